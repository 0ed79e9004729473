// Writes that are easy to miss, and what the writer sees of the index.
#include "store/upkeep.h"

#define KEYS ", id INTEGER PRIMARY KEY, code UNIQUE"

TEST_EACH(every_connection_sees_each_write, 2) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 300);
    sqlite3 *reader = open_database(text_of("file:%s?mode=ro", path));
    sqlite3 *writer = _i ? open_without_extension(path) : db;
    const char *const writes[] = {"INSERT INTO t VALUES (9, 9, 9)", "UPDATE t SET c0 = -c0 WHERE c2 = 1",
                                  "DELETE FROM t WHERE c0 = 9"};
    for (int i = 0; i < 2 * COUNT(writes); i++) {
        run(writer, "BEGIN; %s", writes[i / 2]);
        expect_answers(db, "nn", plain_model);
        expect_answers(reader, "nn", plain_model);
        run(writer, i % 2 ? "COMMIT" : "ROLLBACK");
        expect_answers(reader, "nn", plain_model);
        expect_sound(db);
    }
    ck_assert_int_eq(work_so_far(reader).builds, 0);
}

enum { LARGE = 20000 };

TEST(a_new_connection_reads_the_stored_matrix_and_few_rows) {
    const char *path = scratch_path("db");
    run(open_indexed(path, "", LARGE), ONE_WRITE);
    sqlite3 *db = open_database(path);
    run(db, NEAREST);
    Work work = work_so_far(db);
    ck_assert(work.loads == 1 && work.builds == 0 && work.audits == 0 && work.rows_replayed == 1);
    ck_assert(work.rows_fetched >= 5 && work.rows_fetched < LARGE / 20);
}

TEST(many_searches_load_the_values_once) {
    const char *path = scratch_path("db");
    open_indexed(path, "", LARGE);
    sqlite3 *db = open_database(path);
    run(db, "SELECT count(*) FROM t JOIN nn ON nn.query_id = t.rowid AND nn.k = 5 WHERE t.rowid <= 1000");
    Work work = work_so_far(db);
    ck_assert(work.audits == 1 && work.builds == 0 && work.rows_fetched < LARGE / 4);
}

TEST(a_write_or_a_rollback_costs_only_its_rows) {
    sqlite3 *db = open_indexed(":memory:", "", 2000);
    expect_followed_cheaply(db, "INSERT INTO t(rowid, c0, c1, c2) VALUES (5000, 9, 9, 9), (5001, 8, 8, 8)",
                            "nn", plain_model);
    expect_followed_cheaply(db, "DELETE FROM t WHERE c0 > 7", "nn", plain_model);
    run(db, "BEGIN");
    expect_followed_cheaply(db, "UPDATE t SET c0 = -c0 WHERE rowid <= 10", "nn", plain_model);
    Work before = work_so_far(db);
    run(db, "ROLLBACK");
    expect_answers(db, "nn", plain_model);
    Work work = work_since(db, before);
    ck_assert(work.rows_replayed == 10 && !work.builds && !work.loads && !work.audits && !work.copies);
}

TEST(changing_most_rows_costs_one_build) {
    sqlite3 *db = open_indexed(":memory:", "", 2000);
    Work before = work_so_far(db);
    run(db, "UPDATE t SET c0 = -c0");
    expect_answers(db, "nn", plain_model);
    Work work = work_since(db, before);
    ck_assert(work.builds == 1 && work.rows_replayed == 0);
}

static const char *const endless_limits[] = {"LIMIT -1 OFFSET 2", "LIMIT -5", "LIMIT '-1' OFFSET 2"};

TEST_EACH(a_stream_with_a_negative_limit_outlasts_a_write, COUNT(endless_limits)) {
    const char *path = scratch_path("db");
    open_indexed(path, "", LARGE);
    sqlite3 *db = open_database(path);
    sqlite3_stmt *stream =
        prepare(db, "SELECT id, dist FROM nn WHERE query_id = 1 ORDER BY dist %s", endless_limits[_i]);
    Hits due = oracle_rank_from(oracle_load(db, plain_model), 1);
    int skipped = strstr(endless_limits[_i], "OFFSET") ? 3 : 1;
    ck_assert(next_row(stream));
    run(db, "UPDATE t SET c0 = 1 - c0 WHERE c2 = 1");
    expect_same_hits(read_hits(stream), (Hits){due.count - skipped, due.at + skipped}, 0, "the stream");
    sqlite3_finalize(stream);
}

TEST(searching_never_writes) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 300);
    run(db, "%s", SOME_WRITES);
    close_database(db);
    size_t size, size_after;
    const char *before = read_file(path, &size);
    db = open_database(path);
    expect_answers(db, "nn", plain_model);
    ck_assert_int_eq(sqlite3_total_changes(db), 0);
    const char *after = read_file(path, &size_after);
    ck_assert(size == size_after && memcmp(before, after, size) == 0);
    expect_answers(open_database(text_of("file:%s?immutable=1", path)), "nn", plain_model);
}

TEST(optimize_stores_what_was_pending) {
    const char *path = scratch_path("db"), *pending = "SELECT aura_info('nn') ->> 'pending'";
    sqlite3 *db = open_indexed(path, "", 300);
    ck_assert_int_eq(fetch_int(db, pending), 0);
    run(db, "%s", SOME_WRITES);
    ck_assert_int_gt(fetch_int(db, pending), 0);
    run(db, OPTIMIZE);
    ck_assert_int_eq(fetch_int(db, pending), 0);
    ck_assert_int_eq(work_so_far(open_stored(path)).rows_replayed, 0);
}

TEST(other_writes_to_the_index_are_refused) {
    sqlite3 *db = open_indexed(":memory:", "", 50);
    expect_error(db, "optimize|rebuild|integrity-check", "INSERT INTO nn(nn) VALUES ('polish')");
    ck_assert_int_ne(try_run(db, "INSERT INTO nn(id, dist) VALUES (1, 0)"), SQLITE_OK);
    ck_assert_int_ne(try_run(db, "DELETE FROM nn WHERE query_id = 1 AND k = 1"), SQLITE_OK);
    expect_error(db, "write to the source table", "UPDATE nn SET dist = 0 WHERE query_id = 1 AND k = 1");
    expect_sound(db);
}

static const char *const evictions[] = {
    "INSERT OR REPLACE INTO t(c0, c1, c2, code) VALUES (0.5, -50, 2, 7)",
    "UPDATE OR REPLACE t SET code = 7 WHERE id = 8",
    "INSERT OR REPLACE INTO t(id, c0, c1, c2, code) VALUES (8, 0.5, -50, 2, 7)",
    "UPDATE OR REPLACE t SET code = 7 WHERE id = 8; INSERT INTO t(c0, c1, c2) VALUES (0, 0, 0)",
    // The unique index is gone again before the next search.
    ("CREATE UNIQUE INDEX by_c0 ON t(c0); UPDATE OR REPLACE t SET c0 = (SELECT c0 FROM t WHERE id = 7)"
     " WHERE id = 8; DROP INDEX by_c0"),
};

TEST_EACH(a_row_evicted_by_replace_is_gone, 2 * COUNT(evictions)) {
    const char *path = scratch_path("db"), *eviction = evictions[_i / 2];
    sqlite3 *db =
        open_indexed(path, strstr(eviction, "by_c0") ? ", id INTEGER PRIMARY KEY, code" : KEYS, 200);
    run(db, "UPDATE t SET code = id;" OPTIMIZE);
    expect_sound(db);
    run(_i % 2 ? open_without_extension(path) : db, "%s", eviction);
    for (int round = 0; round < 2; round++, db = open_database(path)) {
        EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE query_id = 1 AND k = 1000 AND +id = 7");
        expect_sound(db);
    }
}

TEST(an_insert_that_skips_the_log_may_take_an_evicted_rowid) {
    sqlite3 *db = open_indexed(":memory:", KEYS, 200);
    run(db, "UPDATE t SET code = id;" OPTIMIZE
            "; CREATE TRIGGER skip AFTER INSERT ON t BEGIN SELECT RAISE(IGNORE); END");
    expect_answers(db, "nn", plain_model);
    run(db,
        "UPDATE OR REPLACE t SET code = 200 WHERE id = 1; INSERT INTO t(c0, c1, c2) VALUES (0.5, -50, 2)");
    EXPECT_ROWS(db, "200|0.0", NEAREST " LIMIT 1");
    expect_sound(db);
}

TEST(an_insert_that_skips_the_log_may_be_rolled_back_repeatedly) {
    sqlite3 *db = open_indexed(":memory:", "", 200);
    run(db, "CREATE TRIGGER skip AFTER INSERT ON t BEGIN SELECT RAISE(IGNORE); END");
    for (int round = 0; round < 2; round++) {
        run(db, "BEGIN; INSERT INTO t VALUES (0.5, -50, 2)");
        EXPECT_ROWS(db, "201|0.0", NEAREST " LIMIT 1");
        run(db, "ROLLBACK");
    }
    expect_sound(db);
}

static const char *const clashes[] = {
    "INSERT OR REPLACE INTO t %s",
    "INSERT OR IGNORE INTO t %s",
    "INSERT OR ABORT INTO t %s",
    "INSERT OR FAIL INTO t %s",
    "INSERT OR ROLLBACK INTO t %s",
    "INSERT INTO t %s ON CONFLICT DO UPDATE SET c0 = excluded.c0",
    "INSERT INTO t %s ON CONFLICT DO NOTHING",
};

TEST_EACH(a_row_written_twice_behaves_as_with_no_index, COUNT(clashes)) {
    sqlite3 *db = open_indexed(":memory:", KEYS, 20), *twin = open_memory();
    create_source(twin, KEYS, 20);
    const char *sql = text_of(clashes[_i], "VALUES (0.1, -40, 1, 77, 'a'), (0.9, -60, 3, 77, 'b')");
    for (int round = 0; round < 2; round++) {
        ck_assert_int_eq(try_run(db, "%s", sql), try_run(twin, "%s", sql));
        const char *state = "SELECT changes(), last_insert_rowid(), * FROM t";
        EXPECT_ROWS(db, fetch_text(twin, state), state);
        expect_answers(db, "nn", plain_model);
    }
}

TEST(rowids_may_be_extreme) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 100);
    run(db, "INSERT INTO t(rowid, c0, c1, c2) VALUES (9223372036854775807, 0.5, -50, 2),"
            " (-9223372036854775808, 0.5, -50, 2), (-1, 0.2, -45, 1), (0, 0.3, -55, 0)");
    // SQLite now picks new rowids at random.
    insert_random_rows(db, &(Random){3}, "t", SHAPES, 100);
    expect_sound(db);
    run(db, OPTIMIZE);
    expect_sound(open_database(path));
}

TEST(a_column_may_be_named_rowid) {
    sqlite3 *db = open_indexed(":memory:", ", rowid DEFAULT 5, oid DEFAULT 6", 100);
    run(db, "%s", SOME_WRITES);
    expect_sound(db);
}

// Each connection numbers categories in the order that it meets them.
TEST_EACH(a_category_may_vanish_before_a_new_connection_reads_it, 2) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_database(path);
    run(db,
        "CREATE TABLE t(x, kind); INSERT INTO t VALUES (1, %Q), (2, %Q), (3, NULL);"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, categorical=kind); DELETE FROM t WHERE x = 1",
        _i ? "a" : "b", _i ? "b" : "a");
    db = open_database(path);
    run(db, "SELECT aura_config('cache_mb', 0)");
    expect_exact_query(oracle_load(db, (Model){.table = "t", .shapes = "uc"}), "nn", "2, 'c'", 2);
}

TEST(a_users_trigger_may_search_from_the_new_row) {
    sqlite3 *db = open_indexed(":memory:", "", 100);
    run(db, "CREATE TABLE seen(id, dist); CREATE TRIGGER look AFTER INSERT ON t BEGIN"
            " INSERT INTO seen SELECT id, dist FROM nn WHERE query_id = new.rowid AND k = 3; END;"
            "INSERT INTO t VALUES (2, -50, 2), (2.1, -50, 2)");
    Hits due = oracle_rank_from(oracle_load(db, plain_model), 102);
    due.count = 3;
    expect_same_hits(fetch_hits(db, "SELECT * FROM seen WHERE rowid > 3"), due, 0, "the trigger");
}

TEST(a_statement_may_write_the_rows_that_it_finds) {
    sqlite3 *db = open_indexed(":memory:", "", 300);
    run(db, "INSERT INTO t SELECT dist, -50, 1 FROM nn WHERE query_id = 1");
    ck_assert_int_eq(sqlite3_changes(db), 299);
    run(db, "DELETE FROM t WHERE rowid IN (SELECT id FROM nn WHERE query_id = 1 AND k = 50)");
    ck_assert_int_eq(sqlite3_changes(db), 50);
    run(db, "UPDATE t SET c0 = (SELECT dist FROM nn WHERE query_id = t.rowid AND k = 1)");
    expect_sound(db);
}

TEST(many_bad_values_fail_searches_and_never_the_write) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 100);
    run(db, "BEGIN; UPDATE t SET c1 = 'oops' WHERE rowid BETWEEN 42 AND 50");
    expect_error(db, "c1|42|oops", NEAREST);
    run(db, "ROLLBACK");
    expect_sound(db);
    run(db, "UPDATE t SET c1 = 'oops' WHERE rowid BETWEEN 42 AND 50");
    // Whether or not this succeeds, it must not hide the values from the next connection.
    try_run(db, OPTIMIZE);
    expect_error(open_database(path), "c1|42|oops", NEAREST);
    run(db, "DELETE FROM t WHERE c1 = 'oops'");
    expect_sound(db);
    expect_sound(open_database(path));
}
