// What the default distance makes of typos, gaps and blank rows.
#include "support/modelled.h"
#include "support/test.h"

#define NEAREST_OF_EACH                                                                                      \
    "SELECT t.rowid AS origin, id FROM penguins AS t, nn WHERE query_id = t.rowid AND k = 5"

static const char *const penguin_slips[] = {
    "UPDATE penguins SET bill_length_mm = bill_length_mm * 1000 WHERE rowid = 344",
    "REPLACE INTO penguins(rowid, species, " PENGUIN_NUMBERS ") SELECT 344, 'Total', sum(bill_length_mm),"
    " sum(bill_depth_mm), sum(flipper_length_mm), sum(body_mass_g), sum(year) FROM penguins",
};

static double share_of_neighbours_kept(const char *options, const char *slip, sqlite3 *db) {
    import_example(db, "penguins");
    run(db,
        "CREATE VIRTUAL TABLE nn USING aura_knn(penguins%s);"
        "CREATE TABLE earlier AS " NEAREST_OF_EACH " AND origin <> 344; %s",
        options, slip);
    return fetch_double(db, "SELECT avg((origin, id) IN (" NEAREST_OF_EACH ")) FROM earlier");
}

TEST_EACH(a_typo_or_a_total_row_leaves_other_rows_their_neighbours, COUNT(penguin_slips)) {
    sqlite3 *db = open_memory();
    ck_assert_double_ge(share_of_neighbours_kept("", penguin_slips[_i], db), 0.99);
    EXPECT_ROWS(db, "344", "SELECT id FROM nn WHERE outlier = 'kth' AND k = 5 ORDER BY score DESC LIMIT 1");
    EXPECT_ROWS(db, "344", "SELECT DISTINCT id FROM aura_problems('nn')");
    ck_assert_double_lt(share_of_neighbours_kept(", normalize=range", penguin_slips[_i], open_memory()), 0.9);
}

TEST(a_sensor_fault_does_not_hide_a_later_anomaly) {
    const char *score = "SELECT score FROM nn WHERE outlier = 'kth' AND k = 5 AND query_id = 1002";
    sqlite3 *db = open_memory();
    // Both columns have a deviation of 5.8 about -50.
    create_random_table(db, &(Random){1}, "t", "gg", 1000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t);"
            "INSERT INTO t(rowid, c0, c1) VALUES (1002, -50 + 15 * 5.8, -50)");
    double without_fault = fetch_double(db, score);
    run(db, "INSERT INTO t(rowid, c0, c1) VALUES (1001, 65535, -50)");
    ck_assert_double_eq_tol(fetch_double(db, score), without_fault, 0.01 * without_fault);
    EXPECT_ROWS(db, "1001\n1002",
                "SELECT id FROM nn WHERE outlier = 'kth' AND k = 5 ORDER BY score DESC LIMIT 2");
}

TEST(a_row_with_a_gap_is_nearer_than_one_that_differs) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b, c); INSERT INTO t VALUES (1, 1, 1), (1, 1, NULL), (6, 6, 1), (10, 10, 10);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    // The values of c have a mean of 4 and a variance of 18.
    Hit expected[] = {{2, sqrt(9 + 18) / 9}, {3, sqrt(50) / 9}, {4, sqrt(3)}};
    expect_same_hits(fetch_hits(db, "SELECT id, dist FROM nn WHERE query_id = 1"), (Hits){3, expected}, 1e-15,
                     "gap");
}

TEST(wildness_starts_beyond_three_spans_and_needs_ten_values) {
    static const struct {
        const char *write, *scale_and_wild;
    } steps[] = {
        {"INSERT INTO t VALUES (1), (2), (3), (4), (5), (6), (7), (8), (1000)", "999|0"},
        {"INSERT INTO t VALUES (9)", "8|1"},
        {"UPDATE t SET a = 30 WHERE a = 1000", "29|0"},
        {"UPDATE t SET a = 30.000001 WHERE a = 30", "8|1"},
        {"UPDATE t SET a = -19 WHERE a = 1", "28|1"},
        {"UPDATE t SET a = -19.000001 WHERE a = -19", "7|2"},
        {"UPDATE t SET a = 5 WHERE a BETWEEN 2 AND 9", "49|0"},
    };
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a REAL); CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=a)");
    for (int i = 0; i < COUNT(steps); i++) {
        run(db, "%s", steps[i].write);
        EXPECT_ROWS(db, steps[i].scale_and_wild,
                    "SELECT CAST(value ->> 'scale' AS INT), value ->> 'wild'"
                    " FROM json_each(aura_info('nn'), '$.columns')");
    }
}

TEST(a_row_with_no_value_that_counts_is_nobodys_neighbour) {
    static const char *const conditions[] = {"1", "k = 9", "k = 9 AND method = 'scan'", "id IN (1, 2, 3, 4)",
                                             "dist < 1e9"};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b, c); INSERT INTO t VALUES (1, 1, 1), (NULL, 'NA', ''), (NULL, NULL, 1), (3, "
            "NULL, 2);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, weights=(c=0))");
    for (int i = 0; i < COUNT(conditions); i++)
        EXPECT_ROWS(db, "1\n4", "SELECT id FROM nn WHERE query = '[1, 1, 1]' AND %s", conditions[i]);
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE query_id = 3");
    EXPECT_ROWS(db, "", "SELECT id FROM nn('[null, null, 1]')");
    run(db, "UPDATE t SET a = iif(rowid = 2, 2, NULL) WHERE rowid IN (2, 4)");
    EXPECT_ROWS(db, "1\n2", "SELECT id FROM nn('[1, 1, 1]')");
}

TEST_EACH(a_distance_can_be_recomputed_from_aura_info, 8) {
    Model model = {
        .table = "t", .shapes = "XGS", .weights = (double[]){2, 0.5, 1}, .normalize = (Normalize)(_i % 4)};
    int rows = _i < 4 ? 600 : 6000;
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){2}, "t", model.shapes, rows);
    index_as_modelled(db, model, 64);
    ck_assert_int_gt(fetch_int(db, "SELECT aura_info('nn') ->> '$.columns[0].wild'"), 0);
    Hits recomputed = fetch_hits(db, "WITH c AS MATERIALIZED (SELECT key, '[0.5, -45, 3]' ->> key AS q, "
                                     "value ->> 'weight' AS w, value ->> 'scale' AS s,"
                                     "  value ->> 'mean' AS mean, value ->> 'deviation' AS deviation FROM "
                                     "json_each(aura_info('nn'), '$.columns'))"
                                     "SELECT t.rowid, sqrt(sum(pow(w / s, 2) * coalesce(pow(CASE key WHEN 0 "
                                     "THEN c0 WHEN 1 THEN c1 ELSE c2 END - q, 2),"
                                     "  pow(q - mean, 2) + pow(deviation, 2))))"
                                     " FROM t, c WHERE coalesce(c0, c1, c2) NOTNULL GROUP BY 1 ORDER BY 1");
    ck_assert_int_gt(recomputed.count, rows * 9 / 10);
    expect_same_hits(fetch_hits(db, "SELECT id, dist FROM nn('[0.5, -45, 3]') ORDER BY id"), recomputed,
                     1e-12, "aura_info");
}
