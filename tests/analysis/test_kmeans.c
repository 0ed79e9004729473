// aura_kmeans. It does not report its centres, so the tests work them out from the rows' distances.
#include "analysis/setups.h"

enum { MAX_WIDTH = 8 };

// A row's cluster is the `id` of its Hit. Rows are in the oracle's order.
static Hits assignments(const Oracle *oracle, int clusters) {
    Hits rows =
        fetch_hits(oracle->db, "SELECT cluster, dist FROM aura_kmeans('nn', %d, 1) ORDER BY id", clusters);
    ck_assert_int_eq(rows.count, oracle->rows);
    for (int row = 0; row < rows.count; row++)
        REQUIRE(oracle_is_blank(oracle, row) ? rows.at[row].id == 0 && isnan(rows.at[row].dist)
                                             : rows.at[row].id >= 1 && rows.at[row].id <= clusters,
                "row %lld cannot be in cluster %lld", oracle->ids[row], rows.at[row].id);
    return rows;
}

// Gauss-Jordan elimination; normal equations need no pivoting. Column `size` ends up as the solution.
static void solve(long double system[][MAX_WIDTH + 2], int size) {
    for (int pivot = 0; pivot < size; pivot++)
        for (int row = 0; row < size; row++) {
            long double factor = (system[row][pivot] - (row == pivot)) / system[pivot][pivot];
            for (int column = pivot; column <= size; column++)
                system[row][column] -= factor * system[pivot][column];
        }
}

// In scaled space, |x|^2 - dist^2 = 2 x.c - |c|^2 is linear in x: a least-squares fit gives the centre c.
static const double *locate_centre(const Oracle *oracle, Hits rows, int cluster) {
    int width = oracle->width;
    long double system[MAX_WIDTH + 1][MAX_WIDTH + 2] = {{0}};
    for (int row = 0; row < rows.count; row++) {
        if (rows.at[row].id != cluster) continue;
        long double equation[MAX_WIDTH + 2] = {0};
        equation[width] = 1;
        equation[width + 1] = -rows.at[row].dist * rows.at[row].dist;
        for (int i = 0; i < width; i++) {
            equation[i] = oracle_term(oracle, i, oracle_row(oracle, row)[i], oracle->attributes[i].min);
            equation[width + 1] += equation[i] * equation[i];
        }
        for (int i = 0; i <= width; i++)
            for (int j = 0; j <= width + 1; j++) system[i][j] += equation[i] * equation[j];
    }
    solve(system, width + 1);
    double *centre = scratch_alloc((size_t)width, sizeof *centre);
    for (int i = 0; i < width; i++) {
        const Attribute *a = &oracle->attributes[i];
        centre[i] = a->min + (double)system[i][width + 1] / 2 * a->scale / a->weight;
    }
    return centre;
}

static void raise_to_surface(double *place) {
    double height = hypot(hypot(place[0], place[1]), place[2]) / 6371.0088;
    for (int axis = 0; axis < 3; axis++) place[axis] /= height;
}

// The mean of the values present, the commonest category, or the place above the mean point.
static const double *mean_centre(const Oracle *oracle, Hits rows, int cluster) {
    double *centre = scratch_alloc((size_t)oracle->width, sizeof *centre);
    for (int i = 0; i < oracle->width; i++) {
        int count = 0, votes[8] = {0}, best = 0;
        for (int row = 0; row < rows.count; row++) {
            double value = oracle_row(oracle, row)[i];
            if (rows.at[row].id != cluster || isnan(value)) continue;
            centre[i] += (value - centre[i]) / ++count;
            if (oracle->attributes[i].categorical && ++votes[(int)value] > votes[best]) best = (int)value;
        }
        if (oracle->attributes[i].categorical) centre[i] = best;
    }
    for (int column = 0; column < oracle->column_count; column++)
        if (oracle->columns[column].shape == 'n') raise_to_surface(centre + oracle->columns[column].first);
    return centre;
}

static double distance_to_centre(const Oracle *oracle, int row, const double *centre) {
    double sum = 0;
    for (int column = 0; column < oracle->column_count; column++)
        if (oracle->columns[column].shape != 'e')
            sum += pow(oracle_column_term(oracle, column, centre, oracle_row(oracle, row)), 2);
    return sqrt(sum);
}

typedef const double *CentreFinder(const Oracle *oracle, Hits rows, int cluster);

// Returns the squared error about the centres.
static double expect_nearest_centres(const Oracle *oracle, Hits rows, int clusters,
                                     CentreFinder *find_centre) {
    double error = 0;
    for (int cluster = 1; cluster <= clusters; cluster++) {
        const double *centre = find_centre(oracle, rows, cluster);
        for (int row = 0; row < rows.count; row++) {
            if (oracle_is_blank(oracle, row)) continue;
            double dist = distance_to_centre(oracle, row, centre), reported = rows.at[row].dist;
            bool own = rows.at[row].id == cluster;
            REQUIRE(own ? fabs(dist - reported) < 1e-6 : dist > reported - 1e-6,
                    "row %lld is %.9g from centre %d, and is said to be %.9g from centre %lld",
                    oracle->ids[row], dist, cluster, reported, rows.at[row].id);
            if (own) error += dist * dist;
        }
    }
    return error;
}

TEST_EACH(each_row_ends_at_its_nearest_centre, 4) {
    static const double weights[] = {2, 0.5, 1};
    static const struct {
        Setup setup;
        int rows, clusters;
    } cases[] = {
        {{"bins=20", {.shapes = "ug"}}, 500, 1},
        {{"normalize=zscore", {.shapes = "uugu", .normalize = NORMALIZE_ZSCORE}}, 2000, 10},
        {{"weights=(c0=2, c1=0.5)", {.shapes = "uuu", .weights = weights}}, 4000, 70},
        {{"normalize=none", {.shapes = "uuuuuuuu", .normalize = NORMALIZE_NONE}}, 12000, 300},
    };
    const Oracle *oracle = open_setup(cases[_i].setup, cases[_i].rows);
    int clusters = cases[_i].clusters;
    Hits rows = assignments(oracle, clusters);
    double error = expect_nearest_centres(oracle, rows, clusters, locate_centre), least_error = 0;
    // Moving the centres to their rows' means must have little left to gain.
    for (int cluster = 1; cluster <= clusters; cluster++) {
        const double *mean = mean_centre(oracle, rows, cluster);
        for (int row = 0; row < rows.count; row++)
            if (rows.at[row].id == cluster) least_error += pow(distance_to_centre(oracle, row, mean), 2);
    }
    ck_assert_double_le(error, 1.005 * least_error);
}

// Groups this far apart let k-means converge, so that each centre is its cluster's mean.
TEST(gaps_are_skipped_and_categories_take_the_commonest_value) {
    static const double weights[] = {1, 1, 1, 0.1};
    const Oracle *oracle =
        open_setup((Setup){"categorical=c3, weights=(c3=0.1)", {.shapes = "uUGC", .weights = weights}}, 600);
    run(oracle->db, "UPDATE t SET c0 = c0 + abs(rowid) %% 3 * 100, c1 = c1 + abs(rowid) %% 3 * 50, c2 = c2 - "
                    "abs(rowid) %% 3 * 900,"
                    " c3 = iif(rowid %% 2, abs(rowid) %% 3, substr(c3, 1, 1) = 'r')");
    oracle = oracle_load(oracle->db, oracle->model);
    expect_nearest_centres(oracle, assignments(oracle, 3), 3, mean_centre);
    EXPECT_ROWS(oracle->db, "3",
                "SELECT count(*) FROM (SELECT DISTINCT cluster, abs(id) %% 3 FROM aura_kmeans('nn', 3, 1))");
}

// Any one seed may end in a local optimum, so this takes the best of five.
TEST_EACH(vectors_fall_into_the_groups_they_came_from, 2) {
    sqlite3 *db = open_memory();
    create_vector_table(db, &(Random){1}, 100, 800);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=%s)", _i ? "cosine" : "l2");
    run(db, "CREATE TABLE c AS SELECT * FROM aura_kmeans('nn', 8, (SELECT s.value FROM json_each('[1, 2, 3, "
            "4, 5]') s, "
            "aura_kmeans('nn', 8, s.value) GROUP BY 1 ORDER BY sum(dist * dist) LIMIT 1))");
    EXPECT_ROWS(db, "8|1.0",
                "SELECT count(DISTINCT a.cluster), avg(a.cluster = b.cluster) FROM aura_graph('nn', 20) g "
                "JOIN c a ON a.id = g.id JOIN c b ON b.id = g.neighbor");
}

// Tables this small let k-means converge, whatever their shape.
TEST_EACH(centres_are_their_clusters_means, 6) {
    static const int setups[] = {1, 3, 8, LONE_PLACE, DOUBLES, WEIGHTLESS};
    const Oracle *oracle = open_setup(SETUPS[setups[_i]], 900);
    for (int clusters = 2; clusters < 20; clusters *= 3)
        expect_nearest_centres(oracle, assignments(oracle, clusters), clusters, mean_centre);
}

// Single precision about the mean cannot tell the ordinary rows apart.
TEST_EACH(one_huge_value_does_not_blur_the_other_rows, 2) {
    const Oracle *oracle =
        open_setup((Setup){"normalize=none", {.shapes = "uu", .normalize = NORMALIZE_NONE}}, 900);
    run(oracle->db, "UPDATE t SET c0 = %s WHERE rowid = 1", _i ? "1e10" : "999999999");
    oracle = oracle_load(oracle->db, oracle->model);
    int clusters = _i ? 6 : 30;
    expect_nearest_centres(oracle, assignments(oracle, clusters), clusters, mean_centre);
}

// Groups this far apart are the same by chords, which the steps use, and by arcs. One spans the date line.
TEST(a_place_beside_other_columns_is_measured_by_its_arc) {
    const Oracle *oracle = open_setup(SETUPS[EVERY_SCALAR], 600);
    run(oracle->db, "UPDATE t SET c0 = abs(rowid) %% 3, c1 = c1 / 9, c2 = c2 / 18 + abs(rowid) %% 3 * 90,"
                    " c3 = date('2020-01-01', abs(rowid) %% 3 || ' years'), c4 = abs(rowid) %% 3;"
                    "UPDATE t SET c2 = c2 - 360 WHERE c2 > 180");
    oracle = oracle_load(oracle->db, oracle->model);
    for (int clusters = 1; clusters <= 3; clusters += 2)
        expect_nearest_centres(oracle, assignments(oracle, clusters), clusters, mean_centre);
    expect_same_under_any_config(oracle->db, "SELECT id, cluster, quote(dist) FROM aura_kmeans('nn', 40)");
}

TEST(a_lone_place_is_clustered_in_km) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(lat, lon); INSERT INTO t VALUES (0, 179), (0, -179), (60, 0), (60, 0), (NULL, 1);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    EXPECT_ROWS(db, "1|111.195\n1|111.195\n2|0.0\n2|0.0\nNULL|NULL",
                "SELECT cluster, iif(dist, round(dist, 3), dist) FROM aura_kmeans('nn', 2)");
    run(db, "DELETE FROM t; INSERT INTO t VALUES (90, 0), (-90, 0)");
    EXPECT_ROWS(db, "10008.0\n10008.0", "SELECT round(dist) FROM aura_kmeans('nn', 1)");
}

// Its term is too large for a double.
TEST(a_wild_value_among_tiny_ones_gets_its_own_cluster) {
    sqlite3 *db = open_shapes("uu", 300)->db;
    run(db, "UPDATE t SET c0 = iif(rowid = 1, 1e150, c0 * 1e-300)");
    EXPECT_ROWS(db, "300", "SELECT count(dist) FROM aura_kmeans('nn', 1)");
    EXPECT_ROWS(db, "5|1", "SELECT max(cluster), max(dist) < 1 FROM aura_kmeans('nn', 5)");
}

TEST(a_row_with_no_values_joins_no_cluster) {
    expect_same_result(open_shapes("UU", 200)->db,
                       "SELECT id, cluster IS NULL FROM aura_kmeans('nn', 4) ORDER BY id",
                       "SELECT rowid, c0 IS NULL AND c1 IS NULL FROM t");
}

TEST(seeding_finds_small_distant_groups) {
    sqlite3 *db = open_setup((Setup){"normalize=none", {.shapes = "uu"}}, 3000)->db;
    run(db, "UPDATE t SET c0 = 1000 * rowid WHERE rowid BETWEEN 1 AND 6");
    for (int seed = 0; seed < 5; seed++)
        ck_assert_double_lt(fetch_double(db, "SELECT max(dist) FROM aura_kmeans('nn', 7, %d)", seed), 1);
}

TEST_EACH(the_seed_alone_decides_the_result, 2) {
    sqlite3 *db = open_shapes("uGuus", 2500)->db;
    const char *sql = "SELECT id, cluster, dist FROM aura_kmeans('nn', %d, %d)";
    int clusters = _i ? 200 : 9;
    expect_same_under_any_config(db, text_of(sql, clusters, 5));
    ck_assert(strcmp(fetch_text(db, sql, clusters, 5), fetch_text(db, sql, clusters, 6)) != 0);
    expect_same_result(db, "SELECT * FROM aura_kmeans('nn', 4)", "SELECT * FROM aura_kmeans('nn', 4)");
}

TEST(spare_clusters_leave_one_for_each_distinct_row) {
    static const char *const counts[] = {"25", "26", "400", "9223372036854775807"};
    sqlite3 *db = open_shapes("tt", 300)->db;
    EXPECT_ROWS(db, "25", "SELECT count(*) FROM (SELECT DISTINCT * FROM t)");
    for (int i = 0; i < COUNT(counts); i++)
        EXPECT_ROWS(db, "300|25|25|1",
                    "SELECT count(*), count(DISTINCT cluster), max(cluster), max(dist) < 1e-12 FROM "
                    "aura_kmeans('nn', %s)",
                    counts[i]);
    run(db, "DELETE FROM t WHERE rowid <> 1");
    EXPECT_ROWS(db, "1|1|0.0", "SELECT * FROM aura_kmeans('nn', 3)");
    run(db, "DELETE FROM t");
    EXPECT_ROWS(db, "", "SELECT * FROM aura_kmeans('nn', 3)");
}

TEST(kmeans_refuses_l1) {
    expect_error(open_setup(SETUPS[4], 20)->db, "l1", "SELECT * FROM aura_kmeans('nn', 2)");
}

TEST(rows_that_floats_cannot_tell_apart_still_fill_every_cluster) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000) "
            "SELECT iif(i > 900, 1e9 + i %% 10, 0) AS a FROM n; CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    ck_assert_int_eq(fetch_int(db, "SELECT count(DISTINCT cluster) FROM aura_kmeans('nn', 5)"), 5);
}

// By the documented terms, but in an order and with a sum that neither overflow nor vanish.
static double wide_distance(const Oracle *oracle, int row, const double *centre) {
    double distance = 0;
    for (int i = 0; i < oracle->width; i++) {
        const Attribute *a = &oracle->attributes[i];
        double gap = fabs(oracle_row(oracle, row)[i] - centre[i]);
        if (!isnan(gap)) distance = hypot(distance, (a->categorical ? gap > 0 : gap / a->scale) * a->weight);
    }
    return distance;
}

// Rows must be at their nearest means. `slack` is the rounding of a mean, as a distance.
static void expect_exact_clusters(const Oracle *oracle, Hits rows, int clusters, double slack) {
    for (int cluster = 1; cluster <= clusters; cluster++) {
        const double *mean = mean_centre(oracle, rows, cluster);
        int size = 0;
        for (int row = 0; row < rows.count; row++) {
            double dist = wide_distance(oracle, row, mean), reported = rows.at[row].dist;
            double margin = 1e-9 * dist + slack;
            bool own = rows.at[row].id == cluster;
            REQUIRE(own ? fabs(dist - reported) <= margin : dist >= reported - margin,
                    "row %lld is %.9g from centre %d, and is said to be %.9g from centre %lld",
                    oracle->ids[row], dist, cluster, reported, rows.at[row].id);
            size += own;
        }
        REQUIRE(size, "cluster %d is empty", cluster);
    }
}

// Six tight groups, told by `abs(rowid) % 6`, which a good clustering finds whatever else is in the table.
#define SIX_GROUPS "c0 = c0 / 50 + abs(rowid) %% 3, c1 = c1 / 50 + abs(rowid) %% 2"

static const double HUGE_WEIGHTS[] = {1e150, 1e150}, TINY_WEIGHTS[] = {1e-290, 1e-290},
                    LIGHT_THIRD[] = {1, 1, 0.01};
#define UNSCALED(shapes_)                                                                                    \
    {                                                                                                        \
        "normalize=none", {                                                                                  \
            .shapes = (shapes_), .normalize = NORMALIZE_NONE                                                 \
        }                                                                                                    \
    }
#define ONE_WILD "c0 = 9.97e36, c1 = 9.97e36 WHERE rowid = 1"
#define ALL_TINY "c0 = c0 * 1e-300, c1 = c1 * 1e-300"

static const struct {
    Setup setup;
    const char *change;
    int groups;
    double slack;
} EXTREMES[] = {
    {UNSCALED("uu"), "c0 = 9.97e36 WHERE rowid = 1", 7, 0},
    {{"normalize=robust", {.shapes = "uu"}}, ONE_WILD, 7, 0},
    {{"normalize=range", {.shapes = "uu", .normalize = NORMALIZE_RANGE}}, ONE_WILD, 7, 0},
    {{"normalize=zscore", {.shapes = "uu", .normalize = NORMALIZE_ZSCORE}}, ONE_WILD, 7, 0},
    {UNSCALED("uu"), ALL_TINY, 6, 0},
    {{"normalize=robust", {.shapes = "uu"}}, ALL_TINY, 6, 0},
    {{"weights=(c0=1e150, c1=1e150)", {.shapes = "uu", .weights = HUGE_WEIGHTS}}, ALL_TINY, 6, 0},
    {{"weights=(c0=1e-290, c1=1e-290)", {.shapes = "uu", .weights = TINY_WEIGHTS}}, "c0 = c0", 6, 0},
    {{"normalize=none, weights=(c0=1e150, c1=1e150)",
      {.shapes = "uu", .weights = HUGE_WEIGHTS, .normalize = NORMALIZE_NONE}},
     "c0 = c0 * 1e149, c1 = c1 * 1e149",
     6,
     0},
    // Wild values of several sizes; one in most rows; a second set of groups far away.
    {UNSCALED("uu"),
     "c0 = CASE rowid WHEN 1 THEN 1e30 WHEN 2 THEN 9.97e36 ELSE 1e150 END WHERE rowid IN (1, 2, 3)", 9, 0},
    {UNSCALED("uuk"), "c2 = iif(abs(rowid) % 5 < 3, 9.97e36, 0)", 12, 0},
    {UNSCALED("uu"), "c0 = c0 + 1e9, c1 = c1 + 1e9 WHERE abs(rowid) % 5 < 2", 12, 1e-5},
    {{"normalize=none, categorical=c2, weights=(c2=0.01)",
      {.shapes = "uuC", .weights = LIGHT_THIRD, .normalize = NORMALIZE_NONE}},
     "c2 = iif(rowid % 11, 'x', c2), c0 = CASE rowid WHEN 1 THEN 1e30 WHEN 2 THEN 1e60 ELSE c0 END",
     8,
     0},
};

TEST_EACH(extreme_values_and_weights_are_clustered_exactly, COUNT(EXTREMES)) {
    const Oracle *oracle = open_setup(EXTREMES[_i].setup, 900);
    run(oracle->db, "UPDATE t SET " SIX_GROUPS "; UPDATE t SET %s", EXTREMES[_i].change);
    oracle = oracle_load(oracle->db, oracle->model);
    int groups = EXTREMES[_i].groups;
    for (int clusters = 1; clusters <= 40; clusters += clusters < groups ? 1 : 11)
        expect_exact_clusters(oracle, assignments(oracle, clusters), clusters, EXTREMES[_i].slack);
    EXPECT_ROWS(oracle->db, "1",
                "SELECT max(mixed) FROM (SELECT count(DISTINCT abs(id) %% 6) AS mixed "
                "FROM aura_kmeans('nn', %d) GROUP BY cluster)",
                groups);
    expect_same_under_any_config(
        oracle->db, text_of("SELECT id, cluster, quote(dist) FROM aura_kmeans('nn', %d)", groups));
}

// The oracle's own deviation would vanish, so this compares with the same table before it was shrunk.
TEST(shrinking_every_value_changes_no_zscore_cluster) {
    sqlite3 *db = open_setup((Setup){"normalize=zscore", {.shapes = "uu"}}, 900)->db;
    run(db, "UPDATE t SET " SIX_GROUPS);
    Hits before = fetch_hits(db, "SELECT cluster, dist FROM aura_kmeans('nn', 6)");
    run(db, "UPDATE t SET " ALL_TINY);
    expect_same_hits(fetch_hits(db, "SELECT cluster, dist FROM aura_kmeans('nn', 6)"), before, 1e-9,
                     "shrunk");
}

// Categories this light do not keep clusters pure, so centres change theirs as rows come and go.
TEST(a_centre_keeps_the_commonest_category_as_rows_move) {
    static const double weights[] = {1, 1, 0.03};
    const Oracle *oracle =
        open_setup((Setup){"categorical=c2, weights=(c2=0.03)", {.shapes = "uuc", .weights = weights}}, 3000);
    for (int clusters = 3; clusters < 60; clusters *= 4) {
        Hits rows = assignments(oracle, clusters);
        for (int cluster = 1; cluster <= clusters; cluster++) {
            const double *mean = mean_centre(oracle, rows, cluster);
            double reported = 0, least = 0;
            for (int row = 0; row < rows.count; row++) {
                if (rows.at[row].id != cluster) continue;
                reported += pow(rows.at[row].dist, 2);
                least += pow(distance_to_centre(oracle, row, mean), 2);
            }
            ck_assert_double_eq_tol(reported, least, 1e-9);
        }
    }
}
