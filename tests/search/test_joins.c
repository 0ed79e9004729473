// Joins and subqueries that must neither lose rows in silence nor repeat a whole table's work for each row.
#include "support/test.h"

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

// Long work polls for interrupts with this statement, so counting it counts the work.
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
