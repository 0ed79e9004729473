// Joins and subqueries that must neither lose rows in silence nor repeat a whole table's work for each row.
#include "support/test.h"
#include "support/work.h"

static sqlite3 *open_grid(void) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE r(id INTEGER PRIMARY KEY, a REAL, b REAL, note TEXT);"
            "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300) "
            "INSERT INTO r SELECT i, i * 37 %% 101, i * 53 %% 89, NULL FROM n;"
            "CREATE VIRTUAL TABLE nn USING aura_knn(r)");
    return db;
}

TEST(k_that_a_left_join_withholds_is_an_error) {
    expect_error(open_grid(), "ON",
                 "SELECT count(*) FROM r LEFT JOIN nn ON nn.query_id = r.id WHERE nn.k = 2");
}

TEST(rowid_is_planned_as_id) {
    expect_error(open_grid(), "LIMIT",
                 "SELECT id FROM nn WHERE query_id = 1 AND k = 3 AND rowid IN (2, 3, 4)");
}

TEST(json_may_come_as_bytes) {
    ck_assert_int_eq(fetch_int(open_grid(), "SELECT id FROM nn(CAST('[37, 53]' AS BLOB), 1)"), 1);
}

// Long work polls for interrupts with statements of constants, so counting those counts the work.
static int count_poll(unsigned event, void *polls, void *statement, void *text) {
    (void)event, (void)text;
    *(int *)polls += strcmp(sqlite3_sql(statement), "SELECT 1") == 0;
    return 0;
}

static const char *const repeating_statements[] = {
    "SELECT count(*) FROM r LEFT JOIN aura_kmeans('nn', 3) a USING (id) LEFT JOIN aura_kmeans('nn', 5) b "
    "USING (id)",
    "SELECT sum((SELECT score FROM nn WHERE outlier = 'lof' AND method = 'znp' AND nn.id = r.id)) FROM r",
    "UPDATE r SET note = (SELECT cluster FROM aura_kmeans('nn', 3) c WHERE c.id = r.id) || "
    "(SELECT nn.id FROM nn WHERE query_id = r.id ORDER BY dist LIMIT 1)",
};

TEST_EACH(whole_table_work_is_not_repeated_for_each_row, COUNT(repeating_statements)) {
    sqlite3 *db = open_grid();
    int polls = 0;
    sqlite3_trace_v2(db, SQLITE_TRACE_STMT, count_poll, &polls);
    run(db, "%s", repeating_statements[_i]);
    sqlite3_trace_v2(db, 0, NULL, NULL);
    ck_assert_int_gt(polls, 0);
    ck_assert_int_lt(polls, 300);
}

static const char *const withheld_inputs[][2] = {
    {"method", "nn ON nn.query_id = r.id AND nn.k = 2 WHERE nn.method = 'scan'"},
    {"margin", "nn ON nn.query_id = r.id AND nn.k = 2 AND nn.method = 'pyramid' WHERE nn.margin = 3"},
    {"outlier", "nn ON nn.query_id = r.id AND nn.k = 2 WHERE nn.outlier = 'kth'"},
    {"outlier", "nn ON nn.query_id = r.id AND nn.k = 2 WHERE nn.score > 0 AND nn.outlier = 'kth'"},
    {"k", "nn ON nn.query_id = r.id AND nn.outlier = 'kth' WHERE nn.k = 2"},
    {"k", "nn ON nn.query_id = r.id AND nn.outlier = 'kth' WHERE nn.score < (SELECT max(score) + 1e-9 FROM "
          "nn WHERE outlier = 'kth' AND k = 1) AND nn.k = 1"},
    {"outlier", "nn ON nn.query_id = r.id AND nn.k = 2 WHERE nn.id = r.id AND nn.outlier = 'kth'"},
    {"query_id", "nn ON nn.outlier = 'kth' WHERE nn.query_id = r.id"},
    {"seed", "aura_kmeans('nn', 3) c ON c.id = r.id WHERE c.seed = 2"},
    {"method", "aura_graph('nn', 3) g ON g.id = r.id WHERE g.method = 'znp'"},
};

// SQLite may instead see that the join is an inner one, and pass the input on.
TEST_EACH(no_input_that_a_left_join_withholds_loses_rows_in_silence, COUNT(withheld_inputs)) {
    sqlite3 *db = open_grid();
    const char *sql = text_of("SELECT count(*) FROM r LEFT JOIN %s", withheld_inputs[_i][1]);
    if (try_run(db, "%s", sql) == SQLITE_OK)
        ck_assert_int_ge(fetch_int(db, "%s", sql), 300);
    else
        expect_error(db, text_of("put %s = ... in the ON", withheld_inputs[_i][0]), "%s", sql);
}

static const char *const either_question[][3] = {
    {"aura_kmeans", "index_name = 'nn' AND clusters = 2", "index_name = 'nn' AND clusters = 3"},
    {"aura_kmeans", "index_name = 'nn' AND clusters = 2 AND seed = 1",
     "index_name = 'nn' AND clusters = 2 AND seed = 2"},
    {"aura_graph", "index_name = 'nn' AND k = 2", "index_name = 'other' AND k = 2"},
    {"aura_graph", "index_name = 'nn' AND k = 1", "index_name = 'nn' AND k = 3"},
    {"nn", "query_id = 1 AND k = 2 AND method = 'scan'", "query_id = 1 AND k = 2 AND method = 'pyramid'"},
    {"nn", "query_id = 1 AND k = 2 AND outlier = 'mean'", "query_id = 1 AND k = 3 AND outlier = 'kth'"},
};

TEST_EACH(each_branch_of_an_or_keeps_its_own_rows, COUNT(either_question)) {
    const char *const *parts = either_question[_i];
    sqlite3 *db = open_grid();
    run(db, "CREATE VIRTUAL TABLE other USING aura_knn(r, columns=a)");
    const char *count = text_of("SELECT count(*) FROM %s WHERE", parts[0]);
    ck_assert_int_eq(fetch_int(db, "%s (%s) OR (%s)", count, parts[1], parts[2]),
                     fetch_int(db, "%s %s", count, parts[1]) + fetch_int(db, "%s %s", count, parts[2]));
}

static const char *const listed_inputs[] = {
    "nn WHERE outlier IN ('kth', 'mean') AND id = 5",
    "nn WHERE outlier = 'kth' AND k IN (3, 4) AND id = 5",
    "nn WHERE outlier IN ('kth', 'mean') AND id BETWEEN 5 AND 5",
    "nn WHERE outlier IN ('kth', 'mean') AND id IN (5, -1)",
    "t CROSS JOIN nn ON nn.id = t.rowid AND outlier IN ('kth', 'mean') WHERE t.rowid = 5",
};

// Uncached, each search fetches its own rows, so scoring the whole table would fetch them all and more.
TEST_EACH(a_listed_input_still_scores_only_the_rows_asked_for, COUNT(listed_inputs)) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", "uu", 3000);
    run(db, "SELECT aura_config('cache_mb', 0); CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    const char *sql = text_of("SELECT count(score) FROM %s", listed_inputs[_i]);
    EXPECT_ROWS(db, "2", "%s", sql);
    ck_assert_int_lt(count_instructions(db, sql), 10000);
}

static const char *const listed_inputs_read_first[] = {
    "nn CROSS JOIN r ON r.id = nn.id WHERE outlier IN ('kth', 'mean')",
    "nn LEFT JOIN r ON r.id = nn.id WHERE k IN (2, 3) AND outlier = 'kth'",
    "aura_kmeans c CROSS JOIN r ON r.id = c.id WHERE index_name = 'nn' AND clusters IN (2, 3)",
};

TEST_EACH(a_listed_input_leaves_every_join_order_open, COUNT(listed_inputs_read_first)) {
    EXPECT_ROWS(open_grid(), "600", "SELECT count(*) FROM %s", listed_inputs_read_first[_i]);
}

static const char *const id_ranges[] = {"> 150",
                                        "< 4",
                                        "BETWEEN 7 AND 19",
                                        ">= 298.5",
                                        "> 300",
                                        "BETWEEN 9 AND 3",
                                        "> -9223372036854775808",
                                        "< 9223372036854775807",
                                        "BETWEEN 20 AND 280"};

TEST_EACH(a_range_of_ids_gives_what_a_filter_does, COUNT(id_ranges)) {
    sqlite3 *db = open_grid();
    run(db, "DELETE FROM r WHERE id %% 7 = 0; INSERT INTO r VALUES (-5, 1, 1, NULL)");
    const char *const questions[] = {"SELECT id, dist FROM nn WHERE query_id = 2 AND %sid %s",
                                     "SELECT id, score FROM nn WHERE outlier = 'mean' AND %sid %s"};
    for (int i = 0; i < COUNT(questions); i++)
        EXPECT_ROWS(db, fetch_text(db, questions[i], "+", id_ranges[_i]), questions[i], "", id_ranges[_i]);
}
