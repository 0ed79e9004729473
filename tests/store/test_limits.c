// Stated limits, stopping long work, and the memory that cache_mb allows.
#include "store/upkeep.h"
#include "store/watch.h"

enum { MAX_ATTRIBUTES = 16384, MEGABYTE = 1 << 20 };

TEST(the_attribute_limit_can_be_reached_and_not_passed) {
    sqlite3 *db = open_vectors(":memory:", MAX_ATTRIBUTES);
    expect_error(db, "16|384", "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(v, x))");
    expect_no_trace(db);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v); DELETE FROM t WHERE rowid = 4");
    expect_answers(db, "nn", (Model){.table = "t", .columns = "v"});
    expect_error(open_vectors(":memory:", MAX_ATTRIBUTES + 1), "16|384",
                 "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v)");
}

// This is past SQLite's limits on the depth of an expression and the arguments of a function.
TEST(a_table_may_have_1500_columns) {
    enum { COLUMNS = 1500 };
    char *shapes = memset(scratch_alloc(COLUMNS + 1, 1), 'u', COLUMNS);
    const char *path = scratch_path("db");
    sqlite3 *db = open_database(path);
    create_random_table(db, &(Random){10}, "t", shapes, 20);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t); UPDATE t SET c1499 = 5 WHERE rowid = 1");
    expect_answers(db, "nn", (Model){.table = "t"});
    run(db, OPTIMIZE "; ALTER TABLE t RENAME c1400 TO late;" REBUILD);
    expect_answers(open_database(path), "nn", (Model){.table = "t"});
}

TEST(sqlites_widest_table_needs_one_column_left_out) {
    sqlite3 *db = open_memory();
    int columns = sqlite3_limit(db, SQLITE_LIMIT_COLUMN, 2000) < 2000 ? 0 : 2000;
    create_random_table(db, &(Random){10}, "t",
                        memset(scratch_alloc((size_t)columns + 1, 1), 'u', (size_t)columns), 5);
    expect_error(db, "limit of 1999|exclude", "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    run(db, "UPDATE t SET c1000 = 'word'; CREATE VIRTUAL TABLE nn USING aura_knn(t); UPDATE t SET c1999 = 5 "
            "WHERE rowid < 3");
    ck_assert_int_eq(fetch_int(db, "SELECT id FROM nn('{\"c1999\": 5}', 1)"), 1);
}

TEST(query_text_is_limited_to_a_megabyte) {
    sqlite3 *db = open_indexed(":memory:", "", 100);
    const char *padded = "SELECT id, dist FROM nn WHERE query = printf('[0.5, -50, %%*d]', %d, 2) AND k = 5";
    EXPECT_ROWS(db, fetch_text(db, NEAREST), padded, 999000);
    expect_error(db, "1 MB", padded, MEGABYTE);
    expect_error(db, "query", "SELECT id FROM nn WHERE query = printf('%%.*c', 900000, '[') AND k = 5");
}

static const char *const long_work[] = {
    "SELECT * FROM nn WHERE outlier = 'kth' AND k = 10",
    "SELECT * FROM nn WHERE outlier = 'lof' AND k = 10",
    "SELECT count(*) FROM aura_impute('nn', 10)",
    "SELECT * FROM aura_graph('nn', 10) LIMIT 1",
    "SELECT * FROM aura_graph('nn', 10, 'znp')",
    "SELECT * FROM aura_kmeans('nn', 30, 1)",
    "CREATE VIRTUAL TABLE other USING aura_knn(t)",
    REBUILD,
    INTEGRITY_CHECK,
};

typedef struct {
    sqlite3 *db;
    int calls, stop_at;
    bool by_interrupt;
} Progress;

static int on_progress(void *argument) {
    Progress *progress = argument;
    if (++progress->calls != progress->stop_at) return 0;
    if (progress->by_interrupt) sqlite3_interrupt(progress->db);
    return !progress->by_interrupt;
}

static int first_step(Progress *progress, const char *sql) {
    sqlite3_stmt *statement = prepare(progress->db, "%s", sql);
    sqlite3_progress_handler(progress->db, 1, on_progress, progress);
    int code = sqlite3_step(statement);
    sqlite3_progress_handler(progress->db, 0, NULL, NULL);
    sqlite3_finalize(statement);
    return code;
}

static int count_progress_calls(sqlite3 *db, const char *sql) {
    Progress progress = {.db = db};
    // Only the caller's thread reports, and its share of the work varies when there are others.
    run(db, "SELECT aura_config('threads', 1)");
    expect_answers(db, "nn", plain_model);
    ck_assert_int_ge(first_step(&progress, sql), SQLITE_ROW);
    run(db, "DROP TABLE IF EXISTS other");
    return progress.calls;
}

TEST_EACH(long_work_reports_progress_and_stops_when_told, COUNT(long_work)) {
    sqlite3 *db = open_indexed(":memory:", "", 10000);
    int few = count_progress_calls(open_indexed(":memory:", "", 40), long_work[_i]);
    int many = count_progress_calls(db, long_work[_i]);
    ck_assert_int_gt(many, few + 4);
    for (int by_interrupt = 0; by_interrupt < 2; by_interrupt++) {
        Progress progress = {db, 0, (few + many) / 2, by_interrupt};
        expect_answers(db, "nn", plain_model);
        ck_assert_int_eq(first_step(&progress, long_work[_i]), SQLITE_INTERRUPT);
        ck_assert_int_lt(progress.calls, many);
        expect_sound(db);
    }
}

static const char *const longer_work[] = {
    "SELECT max(score) FROM nn WHERE outlier = 'kth'",
    "SELECT * FROM aura_graph('nn', 20) LIMIT 1",
    "SELECT * FROM aura_kmeans('nn', 300) LIMIT 1",
};

TEST_EACH(a_progress_handler_with_a_long_period_can_stop_long_work, COUNT(longer_work)) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){10}, "t", "uuuuuuuuuuuuuu", 30000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t); SELECT aura_config('threads', 1)");
    Progress progress = {.db = db, .stop_at = 1};
    sqlite3_stmt *statement = prepare(db, "SELECT * FROM (%s)", longer_work[_i]);
    sqlite3_progress_handler(db, 200000, on_progress, &progress);
    ck_assert_int_eq(sqlite3_step(statement), SQLITE_INTERRUPT);
    sqlite3_finalize(statement);
}

static const char *const passing_categories[] = {
    "SELECT count(*) FROM n JOIN nn ON nn.query = aura_vector(1, 'new ' || (i + %d)) AND nn.k = 1",
    // The outer stream holds the model all the while.
    ("SELECT count(*) FROM (SELECT id FROM nn WHERE query_id = 1 AND dist + 0 < 9 LIMIT 1), n "
     "JOIN nn ON nn.query = json_object('kind', 'new ' || (i + %d)) AND nn.k = 1"),
    "INSERT INTO changer SELECT 'new ' || (i + %d) FROM n",
};

TEST_EACH(categories_that_no_row_has_are_forgotten, 2 * COUNT(passing_categories)) {
    enum { EACH = 20000 };
    Watch *watch = watch_extension();
    sqlite3 *db = open_memory();
    run(db,
        "SELECT aura_config('cache_mb', %d); CREATE TABLE t(x, kind); INSERT INTO t VALUES (1, 'a'), (2, "
        "'b');"
        "CREATE TABLE n AS WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT %d) SELECT i FROM n;"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, categorical=kind); CREATE VIEW changer(kind) AS SELECT 1;"
        "CREATE TRIGGER change INSTEAD OF INSERT ON changer BEGIN UPDATE t SET kind = new.kind WHERE x = 2;"
        " SELECT id FROM nn WHERE query_id = 1 AND k = 1; END",
        _i % 2, EACH);
    run(db, passing_categories[_i / 2], 0);
    long before = watch->bytes;
    for (int round = 1; round <= 2; round++) run(db, passing_categories[_i / 2], round * EACH);
    ck_assert_int_lt(watch->bytes - before, MEGABYTE / 2);
    expect_exact_query(oracle_load(db, (Model){.table = "t", .shapes = "uc"}), "nn", "2, 'a'", 2);
}

static const char *const conditions_on_id[] = {
    "nn.dist <= 0.001 AND nn.id > t.rowid",
    "nn.id BETWEEN t.rowid + 1 AND t.rowid + 3",
    "nn.id IN (t.rowid + 1, t.rowid + 2)",
    "nn.id < 4",
};

TEST_EACH(a_condition_on_id_in_a_join_costs_nothing_by_the_size_of_the_table, COUNT(conditions_on_id)) {
    Watch *watch = watch_extension();
    sqlite3 *db = open_indexed(":memory:", "", 50000);
    const char *join =
        "SELECT count(*) FROM t CROSS JOIN nn WHERE t.rowid <= 1000 AND nn.query_id = t.rowid AND %s";
    run(db, join, conditions_on_id[_i]);
    long before = watch->ever;
    run(db, join, conditions_on_id[_i]);
    // A bit for each row, made for each search, would come to 6 MB.
    ck_assert_int_lt(watch->ever - before, MEGABYTE);
}

TEST(memory_stays_within_cache_mb_and_twice_the_index) {
    const char *path = scratch_path("db"), *shapes = "uuuuuuuuuuuuuu";
    Watch *watch = watch_extension();
    Random random = {11};
    sqlite3 *db = open_database(path);
    // The values take 11 MB.
    create_random_table(db, &random, "t", shapes, 100000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, bins=20)");
    long stored = (long)fetch_int(db, "SELECT sum(length(bytes)) FROM nn_cmm");
    close_database(db);

    db = open_database(path);
    run(db, "SELECT aura_config('cache_mb', 1)");
    // The matrix is aligned to a huge page by 2 MB of address space that is never touched.
    watch->cap = MEGABYTE + 2 * stored + 2L * MEGABYTE;
    // SQLite's page cache takes 2 MB of this.
    sqlite3_hard_heap_limit64(4L * MEGABYTE);
    for (int round = 0; round < 2; round++) {
        // Enough searches that loading the values pays.
        run(db,
            "SELECT count(*) FROM t JOIN nn ON nn.query_id = t.rowid AND nn.k = 100 WHERE t.rowid <= 100");
        Oracle *oracle = oracle_load(db, (Model){.table = "t"});
        expect_exact_query(oracle, "nn", random_values(&random, shapes), 100);
        run(db, "UPDATE t SET c0 = 1 - c0 WHERE rowid %% 100 = 0; DELETE FROM t WHERE rowid %% 501 = 0");
    }
    sqlite3_hard_heap_limit64(0);
    watch->cap = 0;
}

TEST(lowering_cache_mb_gives_memory_back) {
    Watch *watch = watch_extension();
    sqlite3 *db = open_indexed(":memory:", "", 50000);
    expect_answers(db, "nn", plain_model);
    long cached = watch->bytes;
    run(db, "SELECT aura_config('cache_mb', 0);" NEAREST);
    ck_assert_int_lt(watch->bytes, cached - MEGABYTE);
    expect_answers(db, "nn", plain_model);
}
