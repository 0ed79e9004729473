#include "store/upkeep.h"

#include <unistd.h>

const Model plain_model = {.table = "t", .columns = "c0, c1, c2"};

void create_source(sqlite3 *db, const char *extra, int rows) {
    run(db, "CREATE TABLE t(c0 REAL, c1 REAL, c2 REAL%s)", extra);
    insert_random_rows(db, &(Random){1}, "t", SHAPES, rows);
}

sqlite3 *open_indexed(const char *path, const char *extra, int rows) {
    sqlite3 *db = open_database(path);
    create_source(db, extra, rows);
    run(db, CREATE_INDEX);
    return db;
}

sqlite3 *open_vectors(const char *path, int length) {
    sqlite3 *db = open_database(path);
    run(db, "CREATE TABLE t(v BLOB, x REAL)");
    sqlite3_stmt *insert = prepare(db, "INSERT INTO t VALUES (?, 1)");
    float *vector = scratch_alloc((size_t)length, sizeof *vector);
    Random random = {9};
    for (int row = 0; row < 10; row++) {
        for (int i = 0; i < length; i++) vector[i] = (float)random_unit(&random);
        sqlite3_bind_blob(insert, 1, vector, length * (int)sizeof *vector, SQLITE_STATIC);
        next_row(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    return db;
}

void expect_answers(sqlite3 *db, const char *index, Model model) {
    Random random = {2};
    const Oracle *oracle = oracle_load(db, model);
    REQUIRE(oracle->rows > 0, "%s is empty", model.table);
    // Only a small k leans on the stored bins; only a large one shows a missing row.
    const int counts[] = {1, 3, 10, oracle->rows};
    for (int i = 0; i < COUNT(counts); i++)
        expect_exact_from(oracle, index, oracle->ids[random_below(&random, oracle->rows)], counts[i]);
}

void expect_sound(sqlite3 *db) {
    expect_answers(db, "nn", plain_model);
    run(db, INTEGRITY_CHECK);
}

sqlite3 *open_stored(const char *path) {
    sqlite3 *db = open_database(path);
    expect_answers(db, "nn", plain_model);
    Work work = work_so_far(db);
    REQUIRE(work.loads == 1 && work.builds == 0, "%ld loads and %ld builds", work.loads, work.builds);
    return db;
}

void expect_followed_cheaply(sqlite3 *db, const char *write, const char *index, Model model) {
    expect_answers(db, index, model);
    Work before = work_so_far(db);
    run(db, "%s", write);
    long changed = sqlite3_changes(db);
    expect_answers(db, index, model);
    Work work = work_since(db, before);
    REQUIRE(changed > 0 && work.rows_replayed == changed && !work.builds && !work.loads && !work.audits,
            "%ld rows replayed for %ld changed, with %ld builds, %ld loads and %ld audits",
            work.rows_replayed, changed, work.builds, work.loads, work.audits);
}

void expect_rebuild_mends(sqlite3 *db) {
    expect_error(db, "'rebuild'", NEAREST);
    run(db, REBUILD);
    expect_sound(db);
    run(db, "%s", SOME_WRITES);
    expect_sound(db);
}

void expect_answers_or_refusal(sqlite3 *db) {
    if (try_run(db, NEAREST) == SQLITE_OK)
        expect_answers(db, "nn", plain_model);
    else
        expect_error(db, "'rebuild'", NEAREST);
}

void expect_no_trace(sqlite3 *db) {
    const char *left = fetch_text(db, "SELECT name FROM sqlite_schema WHERE name GLOB 'nn*'");
    REQUIRE(!*left, "left behind: %s", left);
}

const char *drop_triggers(sqlite3 *db) {
    const char *triggers = "FROM sqlite_schema WHERE type = 'trigger'";
    const char *creation = fetch_text(db, "SELECT sql || ';' %s", triggers);
    run(db, "%s", fetch_text(db, "SELECT 'DROP TRIGGER ' || name || ';' %s", triggers));
    return creation;
}

void copy_file(const char *from, const char *to) {
    size_t size;
    const char *bytes = read_file(from, &size);
    write_file(to, bytes, size);
}

void prefer_files_in_memory(void) {
    if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 0);
}

int setting(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}
