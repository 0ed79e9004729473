// Fails each event of a statement in turn. The statement gives its usual rows or the fitting error, the
// source is as before or after it, the next search is right, and nothing leaks.
//   FAULT_STRIDE=1   try every one of SQLite's allocations and progress calls, which are many, not a sample
#include "store/faults.h"
#include "store/upkeep.h"

#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *before, *statement;
    bool spares_libc; // only SQLite allocates
} Scenario;

#define WARM "SELECT count(*) FROM nn WHERE query_id = 1;"
#define MIXED_OPTIONS "categorical=label, normalize=zscore, weights=(c0=2), missing=(c2=4, 'none')"
#define MIXED "CREATE VIRTUAL TABLE mixed USING aura_knn(t, " MIXED_OPTIONS ");"
// Its table has a place, a date and a vector, with gaps, a wild value and a bad one.
#define KINDS                                                                                                \
    "CREATE TABLE trips AS SELECT c0 AS lat, c1 AS lon, date(2460000 + rowid) AS day, json_array(c0, c2) "   \
    "AS v FROM t;"                                                                                           \
    "CREATE VIRTUAL TABLE kinds USING aura_knn(trips, columns=(lat, lon, day, v));"                          \
    "UPDATE trips SET day = iif(rowid = 1, 'ERR', '9999-01-01'), v = NULL WHERE rowid < 3;"

static const Scenario scenarios[] = {
    // These write.
    {"DROP TABLE nn", CREATE_INDEX, false},
    {"DROP TABLE nn; BEGIN", CREATE_INDEX, false},
    {WARM, "UPDATE t SET c0 = c0 / 2 WHERE c2 = 1", true},
    {"", OPTIMIZE, false},
    {WARM "BEGIN", OPTIMIZE, false},
    {WARM "BEGIN", REBUILD, false},
    {WARM, "DROP TABLE nn", true},
    {WARM, "ALTER TABLE nn RENAME TO near", false},
    {"", MIXED, false},
    // These only read.
    {"", NEAREST, false},
    {WARM "UPDATE t SET c0 = 2 * c0 WHERE c2 = 1; DELETE FROM t WHERE rowid = 5", NEAREST, false},
    {WARM "INSERT INTO t(c0, c1, c2) SELECT c0 + 1, c1, c2 FROM t", NEAREST, false},
    {WARM "BEGIN; UPDATE t SET c0 = 3 WHERE c2 = 1;" WARM "ROLLBACK", NEAREST, false},
    {WARM "UPDATE OR REPLACE t SET code = 1 WHERE rowid < 4", NEAREST, false},
    {WARM "VACUUM", NEAREST, false},
    {"SELECT aura_config('cache_mb', 0)", "SELECT id, dist FROM nn WHERE query_id = 1 AND id IN (2, 3, 4)",
     false},
    {MIXED, "SELECT id, detail FROM mixed WHERE query = '{\"c0\": 0.5, \"label\": \"new\"}' LIMIT 3", false},
    {WARM, "SELECT id FROM nn WHERE query = aura_vector(0.5, '-50', NULL) AND method = 'pyramid' AND k = 3",
     false},
    {WARM, "SELECT aura_vote(id % 3, dist), aura_mean(id, dist) FROM nn WHERE query_id = 1 AND k = 9", false},
    {WARM, "SELECT aura_info('nn')", false},
    {KINDS, "SELECT id, detail FROM kinds WHERE query_id = 3 AND k = 3", false},
    {KINDS, "SELECT * FROM aura_problems('kinds')", false},
    {WARM, INTEGRITY_CHECK, false},
    {WARM, "SELECT id, score FROM nn WHERE outlier = 'lof' AND k = 3 LIMIT 3", false},
    {WARM, "SELECT score FROM nn WHERE outlier = 'lof' AND k = 3 AND query_id = 1", false},
    {WARM, "SELECT * FROM aura_impute('nn', 3) LIMIT 3", false},
    {WARM, "SELECT * FROM aura_graph('nn', 3) LIMIT 3", false},
    {WARM, "SELECT * FROM aura_graph('nn', 3, 'znp') LIMIT 3", false},
    {WARM, "SELECT * FROM aura_kmeans('nn', 3, 1) LIMIT 3", false},
};

enum { WRITING_SCENARIOS = 9 };

typedef struct {
    Scenario scenario;
    Fault fault;
    bool wal;
    // With no fault:
    uint64_t rows;
    double source_before, source_after;
} Trial;

static double source_digest(sqlite3 *db) {
    return fetch_double(db, "SELECT total(rowid * (c0 + ifnull(c1, 1) + c2)) FROM t");
}

// Hashes the rows, since keeping them would allocate.
static int digest_rows(sqlite3 *db, const char *sql, uint64_t *digest) {
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (code != SQLITE_OK) return code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW)
        for (int i = 0; i < sqlite3_column_count(statement); i++) {
            if (sqlite3_column_type(statement, i) == SQLITE_NULL) continue;
            const unsigned char *text = sqlite3_column_text(statement, i);
            if (!text) return sqlite3_finalize(statement), SQLITE_NOMEM;
            while (*text) *digest = *digest * 31 + *text++;
        }
    sqlite3_finalize(statement);
    return code;
}

static sqlite3 *open_copy(const Trial *trial) {
    copy_file(scratch_path("original"), scratch_path("db"));
    sqlite3 *db = open_database(scratch_path("db"));
    // So small a cache makes a statement read and write pages all the way through.
    run(db, "PRAGMA cache_size = 4; PRAGMA synchronous = FULL; SELECT aura_config('threads', 2); %s",
        trial->scenario.before);
    return db;
}

static Trial plan_trial(int scenario, Fault fault, bool wal) {
    Trial trial = {.scenario = scenarios[scenario], .fault = fault, .wal = wal};
    prefer_files_in_memory();
    install_fault(fault);
    sqlite3 *db = open_database(scratch_path("original"));
    run(db, "PRAGMA page_size = 1024; PRAGMA journal_mode = %s", wal ? "WAL" : "DELETE");
    create_source(db, ", code UNIQUE, label DEFAULT 'red'", 80);
    run(db, CREATE_INDEX "; %s", SOME_WRITES);
    close_database(db);

    db = open_copy(&trial);
    trial.source_before = source_digest(db);
    REQUIRE(digest_rows(db, trial.scenario.statement, &trial.rows) == SQLITE_DONE, "%s", sqlite3_errmsg(db));
    trial.source_after = source_digest(db);
    close_database(db);
    return trial;
}

static void expect_recovery(const Trial *trial, sqlite3 *db, bool succeeded) {
    double digest = source_digest(db);
    REQUIRE(digest == trial->source_after || (!succeeded && digest == trial->source_before),
            "the source is damaged");
    const char *index = fetch_text(db, "SELECT name FROM sqlite_schema WHERE name IN ('nn', 'near')");
    if (strcmp(index, "nn") != 0) expect_no_trace(db);
    if (!*index) return;
    run(db, "UPDATE t SET c0 = 0.25 WHERE rowid = 3");
    expect_answers(db, index, plain_model);
    run(db, "INSERT INTO %s(%s) VALUES ('integrity-check')", index, index);
}

// Tells whether the statement got as far as the fault.
static bool survive_fault(const Trial *trial, int events, bool lasting) {
    static const int codes[] = {[FAULT_SQLITE_MEMORY] = SQLITE_NOMEM,
                                [FAULT_LIBC_MEMORY] = SQLITE_NOMEM,
                                [FAULT_IO] = SQLITE_IOERR,
                                [FAULT_DISK_FULL] = SQLITE_FULL,
                                [FAULT_INTERRUPT] = SQLITE_INTERRUPT};
    long memory = memory_in_use();
    sqlite3 *db = open_copy(trial);
    uint64_t rows = 0;
    arm_fault(db, events, lasting);
    int code = digest_rows(db, trial->scenario.statement, &rows);
    bool struck = disarm_fault(db);
    REQUIRE(code == SQLITE_DONE ? rows == trial->rows : struck && code == codes[trial->fault],
            "a fault at event %d gave %s (%d: %s)\n  in: %s", events,
            code == SQLITE_DONE ? "other rows" : "the wrong error", code, sqlite3_errmsg(db),
            trial->scenario.statement);
    if (!sqlite3_get_autocommit(db)) run(db, "COMMIT");
    expect_recovery(trial, db, code == SQLITE_DONE);
    close_database(db);
    REQUIRE(memory_in_use() == memory, "a fault at event %d leaked %ld bytes\n  in: %s", events,
            memory_in_use() - memory, trial->scenario.statement);
    return struck;
}

static void fail_each_event(int scenario, Fault fault, bool wal, int stride) {
    Trial trial = plan_trial(scenario, fault, wal);
    int faults = 0;
    for (int lasting = 0; lasting < 2; lasting++)
        for (int events = lasting * stride / 2; survive_fault(&trial, events, lasting); events += stride)
            faults++;
    bool immune = fault == FAULT_LIBC_MEMORY && trial.scenario.spares_libc;
    REQUIRE((faults == 0) == immune, "%d faults were injected into: %s", faults, trial.scenario.statement);
}

TEST_EACH(sqlite_runs_out_of_memory, COUNT(scenarios)) {
    fail_each_event(_i, FAULT_SQLITE_MEMORY, false, setting("FAULT_STRIDE", 37));
}

TEST_EACH(libc_runs_out_of_memory, COUNT(scenarios)) {
    fail_each_event(_i, FAULT_LIBC_MEMORY, false, 1);
}

TEST_EACH(the_progress_handler_says_stop, COUNT(scenarios)) {
    fail_each_event(_i, FAULT_INTERRUPT, false, setting("FAULT_STRIDE", 97));
}

TEST_EACH(the_disk_fails, COUNT(scenarios)) {
    fail_each_event(_i, FAULT_IO, _i % 2, 1);
}

TEST_EACH(the_disk_fills, WRITING_SCENARIOS) {
    fail_each_event(_i, FAULT_DISK_FULL, _i % 2 == 0, 1);
}

// Tells whether the writer got as far as being killed.
static bool survive_kill(const Trial *trial, int events) {
    pid_t writer = fork();
    if (writer == 0) {
        sqlite3 *db = open_copy(trial);
        arm_fault(db, events, false);
        run(db, "%s", trial->scenario.statement);
        if (!sqlite3_get_autocommit(db)) run(db, "COMMIT");
        _exit(EXIT_SUCCESS);
    }
    int status = 0;
    REQUIRE(waitpid(writer, &status, 0) == writer, "cannot fork");
    bool killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    REQUIRE(killed || status == 0, "the writer failed by itself");
    sqlite3 *db = open_database(scratch_path("db"));
    expect_recovery(trial, db, !killed);
    EXPECT_ROWS(db, "ok", "PRAGMA integrity_check");
    close_database(db);
    return killed;
}

TEST_EACH(the_writer_is_killed, 2 * WRITING_SCENARIOS) {
    Trial trial = plan_trial(_i / 2, FAULT_KILL, _i % 2);
    int events = 0;
    while (survive_kill(&trial, events)) events++;
    ck_assert_int_gt(events, 0);
}
