// aura_graph: exact, by Z-order, and by Z-order with neighbourhood propagation.
#include "analysis/setups.h"

static const char *const METHODS[] = {"exact", "zorder", "znp"};

// Every row must have k distinct other rows, nearest first, at their true distances.
// Returns the share of edges that are no longer than the true k-th.
static double checked_recall(const Oracle *oracle, const char *method, int k) {
    sqlite3_stmt *edges =
        prepare(oracle->db, "SELECT id, neighbor, rank, dist FROM aura_graph('nn', %d, %Q)", k, method);
    int found = 0, count = 0;
    for (int row = 0; row < oracle->rows; row++) {
        sqlite3_int64 id = oracle->ids[row];
        Hits truth = oracle_rank_from(oracle, id);
        int degree = k < truth.count ? k : truth.count;
        Hit last = {0, -1};
        for (int rank = 1; rank <= degree; rank++, count++) {
            REQUIRE(next_row(edges) && sqlite3_column_int64(edges, 0) == id &&
                        sqlite3_column_int(edges, 2) == rank,
                    "%s: row %lld has no edge of rank %d", method, id, rank);
            Hit edge = {sqlite3_column_int64(edges, 1), sqlite3_column_double(edges, 3)};
            double due = oracle_distance(oracle, oracle_find(oracle, edge.id), oracle_row(oracle, row));
            bool in_order = last.dist < edge.dist || (last.dist == edge.dist && last.id < edge.id);
            bool exact = edge.id == truth.at[rank - 1].id ||
                         (oracle->tolerance > 0 && is_close(due, truth.at[rank - 1].dist, oracle->tolerance));
            REQUIRE(edge.id != id && in_order && is_close(edge.dist, due, oracle->tolerance) &&
                        (exact || strcmp(method, "exact") != 0),
                    "%s: edge %d of row %lld goes to %lld at %.17g (truly %.17g)", method, rank, id, edge.id,
                    edge.dist, due);
            found += due <= truth.at[degree - 1].dist;
            last = edge;
        }
    }
    REQUIRE(!next_row(edges), "%s: an edge too many", method);
    sqlite3_finalize(edges);
    return count ? (double)found / count : 1;
}

TEST_EACH(graphs_have_true_distances, SETUP_COUNT) {
    const Oracle *oracle = open_setup(SETUPS[_i], 500);
    checked_recall(oracle, "exact", 1);
    checked_recall(oracle, "exact", 70);
    checked_recall(oracle, "zorder", 10);
    ck_assert_double_ge(checked_recall(oracle, "znp", 15), 0.9);
}

TEST_EACH(propagation_finds_nearly_every_neighbour, 2) {
    sqlite3 *db = open_memory();
    create_vector_table(db, &(Random){1}, 100, 3000);
    run(db,
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=%s);"
        "CREATE TABLE exact AS SELECT id, dist FROM aura_graph('nn', 20) WHERE rank = 20",
        _i ? "cosine" : "l2");
    const char *recall =
        "SELECT avg(g.dist <= exact.dist) FROM aura_graph('nn', 20, %Q) g JOIN exact USING (id)";
    double znp = fetch_double(db, recall, "znp"), zorder = fetch_double(db, recall, "zorder");
    ck_assert_double_ge(znp, 0.98);
    ck_assert_double_le(zorder, znp);
    // Twenty rows picked at random would score under 0.01.
    ck_assert_double_ge(zorder, 0.3);
}

TEST_EACH(duplicates_get_distinct_neighbours, COUNT(METHODS)) {
    const Oracle *oracle = open_shapes("uuu", 600);
    run(oracle->db, "UPDATE t SET c0 = 0.5, c1 = 0.5, c2 = rowid %% 2 WHERE rowid > 30");
    ck_assert_double_ge(checked_recall(oracle_load(oracle->db, oracle->model), METHODS[_i], 10), 0.9);
    run(oracle->db, "UPDATE t SET c0 = 0, c1 = 0, c2 = 0");
    checked_recall(oracle_load(oracle->db, oracle->model), METHODS[_i], 10);
}

TEST_EACH(small_tables_link_every_pair, COUNT(METHODS)) {
    static const int sizes[] = {0, 1, 2, 5, 65};
    for (int i = 0; i < COUNT(sizes); i++) {
        const Oracle *oracle = open_shapes("ug", sizes[i]);
        checked_recall(oracle, METHODS[_i], 64);
        ck_assert_int_eq(fetch_int(oracle->db,
                                   "SELECT count(*) FROM aura_graph('nn', 9223372036854775807, %Q)",
                                   METHODS[_i]),
                         (sqlite3_int64)sizes[i] * (sizes[i] - 1));
    }
}

TEST_EACH(a_blank_row_is_at_neither_end_of_an_edge, COUNT(METHODS)) {
    checked_recall(open_shapes("UU", 200), METHODS[_i], 4);
}

TEST_EACH(graphs_do_not_depend_on_the_configuration, 2 * COUNT(METHODS)) {
    expect_same_under_any_config(
        open_shapes(_i % 2 ? "vvvv" : "uGttsu", 1200)->db,
        text_of("SELECT id, neighbor, dist FROM aura_graph('nn', 6, %Q)", METHODS[_i / 2]));
}

TEST(a_graph_behaves_as_a_plain_table) {
    static const char *const queries[] = {
        "SELECT * FROM %s WHERE id = 17",
        "SELECT * FROM %s WHERE neighbor = 17 AND rank < 4",
        "SELECT * FROM %s ORDER BY dist DESC, id LIMIT 5 OFFSET 3",
        "SELECT * FROM %s ORDER BY id DESC, rank LIMIT 9",
        "SELECT t.rowid, g.neighbor FROM t CROSS JOIN %s g ON g.id = t.rowid AND g.rank = 2",
    };
    sqlite3 *db = open_shapes("uu", 100)->db;
    run(db, "CREATE TABLE plain AS SELECT * FROM aura_graph('nn', 5, 'exact')");
    for (int i = 0; i < COUNT(queries); i++)
        expect_same_result(db, text_of(queries[i], "aura_graph('nn', 5)"), text_of(queries[i], "plain"));
    EXPECT_ROWS(
        db, "1|100\n3|300",
        "WITH asked(n) AS (VALUES (1), (3)) SELECT n, count(*) FROM asked, aura_graph('nn', n) GROUP BY n");
}

// Each row of a block larger than k needs the block's lowest ids, less its own.
TEST(rows_in_a_block_of_duplicates_get_the_lowest_other_ids) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900) "
            "SELECT i %% 3 AS a FROM n; CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    ck_assert_int_eq(fetch_int(db, "SELECT count(*) FROM aura_graph('nn', 4) g WHERE neighbor = "
                                   "(id - 1) %% 3 + 1 + 3 * (rank - 1 + (rank > (id - 1) / 3))"),
                     3600);
}

static double znp_recall(sqlite3 *db) {
    return fetch_double(db, "SELECT avg(z.dist <= e.dist) FROM aura_graph('nn', 10, 'znp') z "
                            "JOIN aura_graph('nn', 10) e ON e.id = z.id AND e.rank = 10");
}

TEST(zero_vectors_do_not_crowd_out_true_neighbours) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){3}, "parts", "vvv", 1500);
    run(db,
        "CREATE TABLE t AS SELECT iif(rowid %% 50, CAST(c0 || c1 || c2 AS BLOB), zeroblob(12 * %d)) AS v "
        "FROM parts;"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=cosine)",
        RANDOM_VECTOR_LENGTH);
    ck_assert_double_gt(znp_recall(db), 0.9);
}

// Each changes some of 3,000 rows of three uniform columns. Single precision then cannot hold them as they
// are.
static const char *const WILD_CHANGES[] = {
    "c0 = 9.97e36 WHERE rowid = 5",
    "c0 = 1e12 WHERE rowid = 5",
    "c0 = 9.97e36, c1 = -1e150 WHERE rowid % 5 < 3",
    "c0 = c0 + 1e9, c1 = c1 + 1e9, c2 = c2 + 1e9 WHERE rowid % 3 = 0",
    "c0 = c0 * 1e-40, c1 = c1 * 1e-40, c2 = c2 * 1e-40 WHERE rowid % 4",
};

// The first two changes are also made under the robust scale, which leaves such values as far away.
TEST_EACH(wild_values_do_not_spoil_approximate_graphs, COUNT(WILD_CHANGES) + 2) {
    const Oracle *oracle =
        _i < COUNT(WILD_CHANGES)
            ? open_setup((Setup){"normalize=none", {.shapes = "uuu", .normalize = NORMALIZE_NONE}}, 3000)
            : open_shapes("uuu", 1500);
    run(oracle->db, "UPDATE t SET %s", WILD_CHANGES[_i % COUNT(WILD_CHANGES)]);
    oracle = oracle_load(oracle->db, oracle->model);
    ck_assert_double_ge(checked_recall(oracle, "zorder", 10), 0.95);
    ck_assert_double_ge(checked_recall(oracle, "znp", 10), 0.99);
}

// Wide enough to be compared as codes. At its column's mean, a NULL vector would seem near to every row.
TEST_EACH(gaps_do_not_crowd_out_true_neighbours, 3) {
    static const Setup setups[] = {{"metric=l2", {.shapes = "vVvvvv"}},
                                   {"metric=l2", {.shapes = "uuuUUxuuuuuu"}},
                                   {"metric=l1", {.shapes = "uuuUUxuuuuuu", .metric = METRIC_L1}}};
    ck_assert_double_ge(checked_recall(open_setup(setups[_i], 1000), "znp", 10), 0.97);
}

TEST(blank_rows_change_no_approximate_graph) {
    sqlite3 *db = open_shapes("vvv", 800)->db;
    const char *before = fetch_text(db, "SELECT * FROM aura_graph('nn', 5, 'zorder')");
    run(db, SERIES "INSERT INTO t(c0) SELECT NULL FROM n", 900);
    ck_assert(strcmp(fetch_text(db, "SELECT * FROM aura_graph('nn', 5, 'zorder')"), before) == 0);
}

TEST(tiny_values_do_not_spoil_approximate_graphs) {
    const Oracle *oracle = open_shapes("uuu", 3000);
    run(oracle->db, "UPDATE t SET c0 = c0 * 1e-300, c1 = c1 * 1e-295");
    ck_assert_double_ge(checked_recall(oracle_load(oracle->db, oracle->model), "znp", 10), 0.99);
}
