// Outlier scores against their definitions, worked out by brute force.
#include "analysis/setups.h"

typedef enum { KTH, MEAN, LOF, KINDS } Kind;
static const char *const KIND_NAMES[KINDS] = {"kth", "mean", "lof"};

// LOF adds 1e-10 to each mean distance, as scikit-learn does; scores need not agree in that digit.
static const double TOLERANCES[KINDS] = {1e-11, 1e-11, 1e-7};

typedef struct {
    Hits nearest;      // the k nearest, their distances scaled up for the point's gaps
    double k_distance; // for LOF: in a block of duplicates, by the rule for blocks
    bool scored, has_gaps;
} Neighbourhood;

typedef struct {
    Oracle *oracle;
    int k;
    Neighbourhood *of_row;
} Reference;

static int count_within(Hits ranking, double radius) {
    int count = 0;
    while (count < ranking.count && ranking.at[count].dist <= radius) count++;
    return count;
}

// `ranking` is from a row with k or more duplicates.
static double block_k_distance(const Oracle *oracle, Hits ranking, int k) {
    int copies = count_within(ranking, 0), company = 0;
    int witnesses = (int)fmin(copies + 1, fmax(k + 1, 20));
    if (copies == ranking.count) return 0;
    double nearest = ranking.at[copies].dist;
    for (int rank = copies; rank < ranking.count && rank < copies + witnesses; rank++) {
        Hit witness = ranking.at[rank];
        company += witness.dist <= 1.5 * nearest ||
                   count_within(oracle_rank_from(oracle, witness.id), witness.dist / 2) < witnesses;
    }
    return nearest * company / witnesses;
}

static Neighbourhood neighbourhood(const Oracle *oracle, const double *point, Hits ranking, int k) {
    bool squared = oracle->model.metric == METRIC_L2;
    double all_weight = 0, present_weight = 0;
    int gaps = 0, columns = 0;
    for (const OracleColumn *column = oracle->columns; column < oracle->columns + oracle->column_count;
         column++) {
        const Attribute *first = &oracle->attributes[column->first];
        if (column->shape == 'e' || first->weight == 0) continue;
        double weight = pow(first->weight, squared ? 2 : 1) * (first->in_vector ? column->width : 1);
        all_weight += weight;
        present_weight += isnan(point[column->first]) ? 0 : weight;
        gaps += isnan(point[column->first]);
        columns++;
    }
    Neighbourhood result = {{k < ranking.count ? k : ranking.count, ranking.at}, 0, false, gaps > 0};
    result.scored = ranking.count > 0 && 2 * gaps <= columns;
    if (!ranking.count) return result;
    double stretch = pow(all_weight / present_weight, squared ? 0.5 : 1);
    double kth = ranking.at[result.nearest.count - 1].dist;
    result.k_distance = stretch * (kth > 0 ? kth : block_k_distance(oracle, ranking, result.nearest.count));
    for (int rank = 0; rank < result.nearest.count; rank++) ranking.at[rank].dist *= stretch;
    return result;
}

static Reference reference_of(Oracle *oracle, int k) {
    Reference reference = {oracle, k, scratch_alloc((size_t)oracle->rows, sizeof(Neighbourhood))};
    for (int row = 0; row < oracle->rows; row++)
        reference.of_row[row] =
            neighbourhood(oracle, oracle_row(oracle, row), oracle_rank_from(oracle, oracle->ids[row]), k);
    return reference;
}

static Neighbourhood around(Reference reference, sqlite3_int64 id) {
    return reference.of_row[oracle_find(reference.oracle, id)];
}

// The lower of the two middle ones, if there are two.
static double median_k_distance(Reference reference, Hits nearest) {
    double median = INFINITY;
    for (int i = 0; i < nearest.count; i++) {
        double own = around(reference, nearest.at[i].id).k_distance;
        int no_greater = 0;
        for (int j = 0; j < nearest.count; j++)
            no_greater += around(reference, nearest.at[j].id).k_distance <= own;
        if (2 * no_greater >= nearest.count) median = fmin(median, own);
    }
    return median;
}

static double density(Reference reference, Neighbourhood point) {
    Hits nearest = point.nearest;
    double reach = 0, most = point.has_gaps ? 2 * median_k_distance(reference, nearest) : INFINITY;
    for (int i = 0; i < nearest.count; i++)
        reach += fmax(nearest.at[i].dist, fmin(around(reference, nearest.at[i].id).k_distance, most));
    return 1 / (reach / nearest.count + 1e-10);
}

static double score_of(Reference reference, Neighbourhood point, Kind kind) {
    Hits nearest = point.nearest;
    if (!point.scored) return NAN;
    if (kind == KTH) return nearest.at[nearest.count - 1].dist;
    double sum = 0;
    for (int i = 0; i < nearest.count; i++)
        sum += kind == MEAN ? nearest.at[i].dist : density(reference, around(reference, nearest.at[i].id));
    return sum / nearest.count / (kind == LOF ? density(reference, point) : 1);
}

static void expect_score(Reference reference, Neighbourhood point, Kind kind, double score, double dist,
                         const char *context) {
    double due = score_of(reference, point, kind), due_dist = score_of(reference, point, KTH);
    REQUIRE(is_close(score, due, TOLERANCES[kind]), "score %.17g, not %.17g: %s", score, due, context);
    REQUIRE(!point.scored || is_close(dist, due_dist, TOLERANCES[KTH]), "dist %.17g, not %.17g: %s", dist,
            due_dist, context);
}

static const char *scores_from(Reference reference, Kind kind) {
    return text_of("FROM nn WHERE outlier = %Q AND k = %d", KIND_NAMES[kind], reference.k);
}

static bool comes_before(Hit a, Hit b) {
    return is_close(a.dist, b.dist, 0) ? a.id < b.id : a.dist > b.dist || isnan(b.dist);
}

static void expect_every_row(Reference reference, Kind kind) {
    const char *from = scores_from(reference, kind);
    Hits scores = fetch_hits(reference.oracle->db, "SELECT id, score %s", from);
    Hits distances = fetch_hits(reference.oracle->db, "SELECT id, dist %s", from);
    ck_assert_int_eq(scores.count, reference.oracle->rows);
    for (int i = 0; i < scores.count; i++) {
        Hit hit = scores.at[i];
        const char *context = text_of("row %lld %s", hit.id, from);
        expect_score(reference, around(reference, hit.id), kind, hit.dist, distances.at[i].dist, context);
        REQUIRE(i == 0 || comes_before(scores.at[i - 1], hit), "out of order: %s", context);
    }
}

static void expect_one(Reference reference, Neighbourhood point, Kind kind, const char *condition,
                       const char *id) {
    sqlite3 *db = reference.oracle->db;
    const char *from = text_of("%s AND %s", scores_from(reference, kind), condition);
    EXPECT_ROWS(db, id, "SELECT id %s", from);
    expect_score(reference, point, kind, fetch_double(db, "SELECT score %s", from),
                 fetch_double(db, "SELECT dist %s", from), from);
}

static void expect_new_record(Reference reference, Kind kind, const char *values) {
    const double *point = oracle_point(reference.oracle, values);
    Hits ranking = oracle_rank(reference.oracle, point);
    const char *condition = text_of("query = aura_vector(%s)", values);
    if (ranking.count)
        expect_one(reference, neighbourhood(reference.oracle, point, ranking, reference.k), kind, condition,
                   "NULL");
    else
        EXPECT_ROWS(reference.oracle->db, "", "SELECT id %s AND %s", scores_from(reference, kind), condition);
}

// Single rows go first, so that they cannot lean on anything that scoring the whole table leaves behind.
static void expect_stored_rows(Reference reference, Kind kind) {
    for (int row = 0; row < reference.oracle->rows; row += 9) {
        const char *id = text_of("%lld", reference.oracle->ids[row]);
        expect_one(reference, reference.of_row[row], kind, text_of("query_id = %s", id), id);
    }
    expect_every_row(reference, kind);
    const char *from = scores_from(reference, kind);
    expect_same_result(reference.oracle->db, text_of("SELECT id, score %s ORDER BY score DESC LIMIT 3", from),
                       text_of("SELECT id, score %s ORDER BY +score DESC, id LIMIT 3", from));
}

TEST_EACH(scores_equal_brute_force, SETUP_COUNT) {
    Oracle *oracle = open_setup(SETUPS[_i], 300);
    Random random = {1};
    for (int k = 1; k <= 21; k += 10) {
        Reference reference = reference_of(oracle, k);
        for (Kind kind = KTH; kind < KINDS; kind++) {
            for (int round = 0; round < 5; round++)
                expect_new_record(reference, kind, random_values(&random, oracle->model.shapes));
            expect_stored_rows(reference, kind);
        }
    }
}

TEST_EACH(scores_follow_writes, KINDS) {
    static const char *const writes[] = {
        "INSERT INTO t VALUES (9, -50, 0.5)", "UPDATE t SET c0 = NULL WHERE rowid % 10 = 1",
        "BEGIN; DELETE FROM t WHERE rowid % 3 = 0", "ROLLBACK", "INSERT INTO t SELECT * FROM t"};
    Oracle *oracle = open_shapes("ugu", 120);
    expect_stored_rows(reference_of(oracle, 4), (Kind)_i);
    for (int i = 0; i < COUNT(writes); i++) {
        run(oracle->db, "%s", writes[i]);
        expect_stored_rows(reference_of(oracle_load(oracle->db, oracle->model), 4), (Kind)_i);
    }
}

TEST(rows_with_over_half_their_columns_missing_score_null) {
    Oracle *oracle = open_shapes("UUUU", 400);
    run(oracle->db, "INSERT INTO t VALUES (NULL, NULL, NULL, NULL), (NULL, NULL, NULL, 0.5)");
    Reference reference = reference_of(oracle_load(oracle->db, oracle->model), 5);
    for (Kind kind = KTH; kind < KINDS; kind++) {
        expect_new_record(reference, kind, "NULL, 0.5, NULL, NULL");
        expect_stored_rows(reference, kind);
    }
    expect_same_result(oracle->db,
                       "SELECT id, score IS NULL FROM nn WHERE outlier = 'lof' AND k = 5 ORDER BY id",
                       "SELECT rowid, (c0 IS NULL) + (c1 IS NULL) + (c2 IS NULL) + (c3 IS NULL) > 2 FROM t");
}

TEST_EACH(k_is_capped_at_the_other_rows, 4) {
    Reference reference = reference_of(open_shapes("ug", 1 + _i * _i), 1000);
    for (Kind kind = KTH; kind < KINDS; kind++) expect_stored_rows(reference, kind);
    expect_new_record(reference, KTH, "0.5, -50");
    expect_new_record(reference, MEAN, "0.5, -50");
    expect_same_result(reference.oracle->db,
                       "SELECT id, score FROM nn WHERE outlier = 'lof' AND k = 9223372036854775807",
                       "SELECT id, score FROM nn WHERE outlier = 'lof' AND k = 1000");
}

TEST_EACH(an_empty_table_scores_a_new_record_null, KINDS) {
    sqlite3 *db = open_shapes("uu", 0)->db;
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE outlier = %Q", KIND_NAMES[_i]);
    EXPECT_ROWS(db, "NULL|NULL", "SELECT id, score FROM nn WHERE outlier = %Q AND query = '[1, 2]'",
                KIND_NAMES[_i]);
}

TEST(a_block_of_duplicates_has_sane_lof) {
    Oracle *oracle = open_shapes("uu", 70);
    sqlite3 *db = oracle->db;
    for (int copy = 0; copy < 30; copy++) run(db, "INSERT INTO t VALUES (0.5, 0.5)");
    Reference reference = reference_of(oracle_load(db, oracle->model), 10);
    expect_stored_rows(reference, LOF);
    expect_new_record(reference, LOF, "0.5, 0.5");
    expect_new_record(reference, LOF, "0.5, 0.51");
    EXPECT_ROWS(db, "100",
                "SELECT count(*) FROM nn WHERE outlier = 'lof' AND k = 10 AND score BETWEEN 0.5 AND 10");

    run(db, "UPDATE t SET c0 = 0.5, c1 = 0.5");
    EXPECT_ROWS(db, "1.0", "SELECT DISTINCT score FROM nn WHERE outlier = 'lof' AND k = 10");
}

// t(a, b) is 100 rows of zeros, then the two values that `rows` selects for each i from 1 to `count`.
static sqlite3 *open_zeros_and(const char *rows, int count) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b); " SERIES "INSERT INTO t SELECT 0, 0 FROM n", 100);
    run(db, SERIES "INSERT INTO t SELECT %s FROM n", count, rows);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, normalize=none)");
    return db;
}

static Reference plain_reference(sqlite3 *db, int k) {
    return reference_of(oracle_load(db, (Model){.table = "t", .normalize = NORMALIZE_NONE}), k);
}

static const struct {
    const char *rows;
    int count, strays; // the strays come first
} BESIDE_ZEROS[] = {
    {"5000, 0", 1, 1},
    {"iif(i = 1, 5000, -5000), 0", 2, 2},
    {"5000 * (i - 2), 5000 * (i = 2)", 3, 3},
    {"iif(i = 1, 50, 1000 + i * 37 % 101), iif(i = 1, 0, i * 53 % 103)", 100, 1}, // before a cloud
    {"iif(i = 1, 50, 1000), 0", 100, 1},                                          // before another block
    {"iif(i = 1, 500, 1000), 0", 100, 1},                                         // midway to it
};

TEST_EACH(strays_beside_a_block_of_duplicates_come_first, COUNT(BESIDE_ZEROS)) {
    static const int ks[] = {1, 2, 5, 20, 50};
    sqlite3 *db = open_zeros_and(BESIDE_ZEROS[_i].rows, BESIDE_ZEROS[_i].count);
    int strays = BESIDE_ZEROS[_i].strays;
    for (int i = 0; i < COUNT(ks); i++) {
        Hits top = fetch_hits(db, "SELECT id, score FROM nn WHERE outlier = 'lof' AND k = %d", ks[i]);
        for (int rank = 0; rank < strays; rank++)
            REQUIRE(top.at[rank].id > 100 && top.at[rank].id <= 100 + strays && top.at[rank].dist > 5,
                    "k = %d: row %lld is at rank %d with %g", ks[i], top.at[rank].id, rank,
                    top.at[rank].dist);
        expect_stored_rows(plain_reference(db, ks[i]), LOF);
    }
}

TEST_EACH(ordinary_neighbours_of_a_block_score_low, 5) {
    static const char *const rows[] = {
        "i % 21 - 10 + i * 37 % 11 / 20.0, i / 21 - 10 + i * 53 % 13 / 20.0", // a cloud around it
        "1 + i % 21 + i * 37 % 11 / 20.0, i / 21 - 10 + i * 53 % 13 / 20.0",  // a cloud beside it
        "i % 3, i / 3 % 3",                                                   // a lattice of blocks
        "i % 7, i / 7 % 7",                                                   // one of smaller cells
        "1 + i % 63, 0",                                                      // counts, many of them zero
    };
    sqlite3 *db = open_zeros_and(rows[_i], 441);
    for (int k = 5; k <= 20; k += 15) {
        ck_assert_double_lt(fetch_double(db, "SELECT max(score) FROM nn WHERE outlier = 'lof' AND k = %d", k),
                            4);
        expect_stored_rows(plain_reference(db, k), LOF);
    }
}

// Rows that lack the spike's column have it among their neighbours, and beside zeros they are its nearest
// too.
TEST_EACH(rows_with_gaps_do_not_hide_a_spike, 3) {
    static const char *const others[] = {"0, c1", "c0, c1", "0, 0"};
    const Oracle *oracle = open_shapes("uu", 400);
    run(oracle->db,
        "UPDATE t SET (c0, c1) = (%s); UPDATE t SET c0 = NULL WHERE rowid %% 4 = 0;"
        "UPDATE t SET c0 = 5000 WHERE rowid = 101",
        others[_i]);
    for (int k = 5; k <= 20; k += 15) {
        Hits top = fetch_hits(oracle->db, "SELECT id, score FROM nn WHERE outlier = 'lof' AND k = %d", k);
        REQUIRE(top.at[0].id == 101 && top.at[0].dist > 3 * top.at[1].dist,
                "k = %d: row %lld leads with %g, then row %lld with %g", k, top.at[0].id, top.at[0].dist,
                top.at[1].id, top.at[1].dist);
    }
}

TEST_EACH(blank_rows_change_no_score, KINDS) {
    sqlite3 *db = open_setup(SETUPS[WEIGHTLESS], 30)->db;
    const char *scores = "SELECT id, score FROM nn WHERE outlier = %Q AND k = 40 AND score NOT NULL";
    const char *before = fetch_text(db, scores, KIND_NAMES[_i]);
    run(db, SERIES "INSERT INTO t(c0) SELECT nullif(i %% 3, 0) FROM n", 100);
    EXPECT_ROWS(db, before, scores, KIND_NAMES[_i]);
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE outlier = %Q AND query = '{\"c0\": 1}'", KIND_NAMES[_i]);
}

TEST(lof_beside_blocks_depends_on_the_rows_alone) {
    const char *scores =
        "SELECT a, b, score FROM nn JOIN t ON t.rowid = id WHERE outlier = 'lof' AND k = 7 ORDER BY 1, 2";
    sqlite3 *db = open_zeros_and("iif(i < 3, 10 * i * i, 1000 * (1 + i % 40)), 0", 1500);
    expect_same_under_any_config(db, scores);
    const char *before = fetch_text(db, "%s", scores);
    run(db, "UPDATE t SET rowid = -(rowid * 389 %% 1601)");
    EXPECT_ROWS(db, before, "%s", scores);
}

// The first six setups have scalar columns alone.
TEST_EACH(detail_is_each_columns_mean_term, 6) {
    Reference reference = reference_of(open_setup(SETUPS[_i], 100), 6);
    const Oracle *oracle = reference.oracle;
    sqlite3_stmt *terms =
        prepare(oracle->db,
                "SELECT nn.id, substr(part.key, 2), part.value FROM nn, json_each(nn.detail) part "
                "WHERE outlier = %Q AND k = 6",
                KIND_NAMES[_i % KINDS]);
    int count = 0;
    while (next_row(terms)) {
        int row = oracle_find(oracle, sqlite3_column_int64(terms, 0)), column = sqlite3_column_int(terms, 1);
        double own = oracle_row(oracle, row)[column], found = sqlite3_column_double(terms, 2), sum = 0;
        for (int i = 0; i < 6; i++) {
            const double *other =
                oracle_row(oracle, oracle_find(oracle, reference.of_row[row].nearest.at[i].id));
            sum += oracle_term(oracle, column, other[column], own);
        }
        REQUIRE(is_close(found, sum / 6, 1e-12), "c%d of row %lld: %g, not %g", column, oracle->ids[row],
                found, sum / 6);
        count += !isnan(own);
    }
    sqlite3_finalize(terms);
    for (int cell = 0; cell < oracle->rows * oracle->width; cell++) count -= !isnan(oracle->points[cell]);
    ck_assert_int_eq(count, 0);
}
