// How work and memory grow. Work is counted in calls of the progress handler, which follow it on one thread.
#include "analysis/setups.h"

#include <sys/resource.h>

enum { FEW_ROWS = 4000, MANY_ROWS = 10 * FEW_ROWS };

// `values` gives a, b and c from i, and from x and y, which are spread evenly from 0 to 1.
static sqlite3 *open_table(const char *values, int rows) {
    sqlite3 *db = open_memory();
    run(db,
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a REAL, b REAL, c REAL); SELECT aura_config('threads', 1)");
    run(db,
        SERIES "INSERT INTO t SELECT i, %s FROM "
               "(SELECT i, i * 618033 %% 1000003 / 1e6 AS x, i * 414213 %% 999983 / 1e6 AS y FROM n)",
        rows, values);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(a, b, c))");
    // Loads the values.
    run(db, "SELECT * FROM aura_kmeans('nn', 1) LIMIT 1");
    return db;
}

typedef struct {
    long calls, most; // with no `most`, it never interrupts
} Progress;

static int on_progress(void *argument) {
    Progress *progress = argument;
    return ++progress->calls == progress->most;
}

static long work_of(sqlite3 *db, const char *sql) {
    Progress progress = {0};
    sqlite3_progress_handler(db, 1, on_progress, &progress);
    run(db, "%s", sql);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    return progress.calls;
}

static void expect_growth(const char *values, const char *sql, double most) {
    long few = work_of(open_table(values, FEW_ROWS), sql), many = work_of(open_table(values, MANY_ROWS), sql);
    REQUIRE((double)many <= most * (double)few, "%ld calls, then %ld for ten times the rows of %s\n  in: %s",
            few, many, values, sql);
}

static const char *const GAPS[] = {
    "x, y, NULL",
    "x, y, iif(i % 2000, NULL, x)",
    "x, y, iif(x < 0.02 AND y < 0.1, x, NULL)",
    "i % 3, 0, iif(i % 2, NULL, x)",                                 // many equal rows
    "iif(i % 2, NULL, x), iif(i % 2, NULL, y), iif(i % 2, NULL, x)", // many with no values
    "x, y, iif(i % 2, NULL, x)",
};

TEST_EACH(imputing_the_table_is_linear_however_few_donors_there_are, 3) {
    expect_growth(GAPS[_i], "SELECT * FROM aura_impute('nn', 5) LIMIT 1", 15);
}

TEST_EACH(imputing_row_by_row_is_linear, COUNT(GAPS)) {
    expect_growth(GAPS[_i], "SELECT sum((SELECT value FROM aura_impute('nn', 5) f WHERE f.id = t.id)) FROM t",
                  15);
}

// With no cache, each row that is read counts.
TEST(equal_rows_are_imputed_once) {
    const char *sql =
        "SELECT sum((SELECT value FROM aura_impute('nn', 5) f WHERE f.id = t.id)) FROM t WHERE id <= %d";
    sqlite3 *db = open_table(GAPS[3], FEW_ROWS);
    run(db, "SELECT aura_config('cache_mb', 0)");
    ck_assert_int_lt(work_of(db, text_of(sql, 120)), 3 * work_of(db, text_of(sql, 6)));
}

TEST(imputing_a_row_after_each_write_does_not_grow_with_the_table) {
    const char *insert = "INSERT INTO t VALUES (NULL, 0.5, 0.5, NULL);"
                         "SELECT * FROM aura_impute('nn', 5) WHERE id = last_insert_rowid();";
    expect_growth(GAPS[5], text_of("%s%s%s%s", insert, insert, insert, insert), 1.5);
}

TEST_EACH(scoring_a_few_rows_does_not_grow_with_the_table, 3) {
    static const char *const kinds[] = {"kth", "mean", "lof"};
    expect_growth(
        "x, y, 0",
        text_of("SELECT score FROM nn WHERE outlier = %Q AND k = 5 AND id IN (5, 500, 900)", kinds[_i]), 1.5);
}

TEST_EACH(lof_of_blocks_of_duplicates_is_linear, 2) {
    const char *sql = "SELECT score FROM nn WHERE outlier = 'lof' AND k = 5 LIMIT 1";
    expect_growth(_i ? "iif(i < 4, i, i % 2 * 1000), 0, 0" : "iif(i % 2, x, 0), iif(i % 2, y, 0), 0", sql,
                  15);
}

// Each would take over a gigabyte.
static const char *const TOO_LARGE[] = {
    "nn WHERE outlier = 'lof' AND k = 20000 AND query_id = 7",
    "nn WHERE outlier = 'lof' AND k = 20000 AND query = '[0.5, 0.5, 0]'",
    "nn WHERE outlier = 'lof' AND k = 3000 AND id IN (1, 2, 3)",
    "nn WHERE outlier = 'lof' AND k = 9223372036854775807",
    "nn WHERE outlier = 'lof' AND k = 1500 AND method = 'znp'",
    "aura_graph('nn', 3000)",
    "aura_graph('nn', 1500, 'zorder')",
};

TEST_EACH(lists_that_would_outgrow_memory_are_refused_before_any_work, COUNT(TOO_LARGE)) {
    sqlite3 *db = open_table("x, y, 0", MANY_ROWS);
    sqlite3_progress_handler(db, 1, on_progress, &(Progress){.most = 200});
    expect_error(db, "cache_mb", "SELECT * FROM %s", TOO_LARGE[_i]);
    sqlite3_progress_handler(db, 0, NULL, NULL);
}

TEST(a_large_k_is_allowed_where_its_lists_fit) {
    sqlite3 *db = open_table("x, y, 0", MANY_ROWS);
    EXPECT_ROWS(db, "1", "SELECT score > 0 FROM nn WHERE outlier = 'lof' AND k = 150 AND query_id = 7");
    EXPECT_ROWS(db, "1\n1", "SELECT score > 0 FROM nn WHERE outlier = 'mean' AND k = 30000 AND id IN (1, 2)");
    run(db, "SELECT aura_config('cache_mb', 2000)");
    // The work begins.
    sqlite3_progress_handler(db, 1, on_progress, &(Progress){.most = 200});
    ck_assert_int_eq(try_run(db, "SELECT * FROM %s", TOO_LARGE[2]), SQLITE_INTERRUPT);
    sqlite3_progress_handler(db, 0, NULL, NULL);
}

static long peak_megabytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
    usage.ru_maxrss /= 1024;
#endif
    return usage.ru_maxrss / 1024;
}

// The table takes 3 MB, and scratch for 256 workers would take 250 MB or more.
TEST_EACH(threads_with_nothing_to_do_take_no_memory, 2) {
    sqlite3 *db = open_memory();
    create_vector_table(db, &(Random){1}, 8000, 100);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=%s)", _i ? "l1" : "l2");
    const char *sql =
        _i ? "SELECT * FROM aura_graph('nn', 3, 'zorder')" : "SELECT * FROM aura_kmeans('nn', 3)";
    run(db, "SELECT aura_config('threads', 1); %s", sql);
    long before = peak_megabytes();
    run(db, "SELECT aura_config('threads', 256); %s", sql);
    ck_assert_int_lt(peak_megabytes() - before, 100);
}
