// Damage to the index's own tables is reported or harmless, and 'rebuild' recovers.
#include "store/upkeep.h"

enum { ROWS = 500 };

// flip(bytes, position) inverts one bit of a BLOB.
static void flip(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    size_t size = (size_t)sqlite3_value_bytes(arguments[0]);
    size_t bit = (size_t)sqlite3_value_int64(arguments[1]) % (8 * size);
    unsigned char *bytes = memcpy(scratch_alloc(size, 1), sqlite3_value_blob(arguments[0]), size);
    bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    sqlite3_result_blob64(context, bytes, size, SQLITE_STATIC);
}

static sqlite3 *open_vandal(void) {
    sqlite3 *db = open_without_extension(scratch_path("db"));
    sqlite3_create_function(db, "flip", 2, SQLITE_UTF8, NULL, flip, NULL, NULL);
    return db;
}

// Returns a connection that was searching before the damage.
static sqlite3 *open_damaged(const char *damage) {
    prefer_files_in_memory();
    sqlite3 *db = open_indexed(scratch_path("db"), "", ROWS), *vandal = open_vandal();
    run(db, NEAREST);
    run(vandal, "%s", SOME_WRITES);
    int changes = sqlite3_total_changes(vandal);
    run(vandal, "%s", damage);
    REQUIRE(strstr(damage, " TABLE ") || sqlite3_total_changes(vandal) > changes, "no effect: %s", damage);
    return db;
}

static void expect_corrupt(sqlite3 *db, const char *sql) {
    ck_assert_int_eq(expect_error(db, "'rebuild'", "%s", sql), SQLITE_CORRUPT_VTAB);
}

static void expect_right_or_corrupt(sqlite3 *db) {
    if (try_run(db, NEAREST) == SQLITE_OK)
        expect_answers(db, "nn", plain_model);
    else
        expect_corrupt(db, NEAREST);
}

static void expect_recovery(sqlite3 *earlier, sqlite3 *db) {
    run(db, REBUILD);
    run(open_vandal(), "UPDATE t SET c0 = 0.5 WHERE rowid = 1");
    expect_answers(earlier, "nn", plain_model);
    expect_sound(open_database(scratch_path("db")));
}

static const char *const chunk_damage[] = {
    "UPDATE nn_cmm SET bytes = substr(bytes, 1, length(bytes) - 1) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = substr(bytes, 1, 5) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = x'' WHERE id = %d",
    "UPDATE nn_cmm SET bytes = zeroblob(length(bytes)) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = zeroblob(1000000) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = flip(bytes, 4 * length(bytes)) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = (SELECT bytes FROM nn_cmm AS other WHERE other.id <> nn_cmm.id) WHERE id = %d",
    "UPDATE nn_cmm SET bytes = 'text' WHERE id = %d",
    "UPDATE nn_cmm SET bytes = NULL WHERE id = %d",
    "UPDATE nn_cmm SET bytes = 42 WHERE id = %d",
    "UPDATE nn_cmm SET id = 1000 WHERE id = %d",
    "DELETE FROM nn_cmm WHERE id = %d",
};

TEST_EACH(a_damaged_chunk_is_reported, 2 * COUNT(chunk_damage)) {
    sqlite3 *earlier = open_damaged(text_of(chunk_damage[_i / 2], _i % 2));
    sqlite3 *db = open_database(scratch_path("db"));
    expect_corrupt(db, NEAREST);
    expect_corrupt(earlier, INTEGRITY_CHECK);
    expect_recovery(earlier, db);
}

static const char *const sequence_damage[] = {
    "UPDATE nn_cmm SET id = -id WHERE id IN (1, 2); UPDATE nn_cmm SET id = 3 + id WHERE id < 0",
    "DELETE FROM nn_cmm WHERE id = 2",
    "DELETE FROM nn_cmm WHERE id = (SELECT max(id) FROM nn_cmm)",
    "REPLACE INTO nn_cmm SELECT * FROM earlier WHERE id = 2",
};

TEST_EACH(a_chunk_out_of_place_is_reported, COUNT(sequence_damage)) {
    sqlite3 *db = open_vectors(scratch_path("db"), 6000);
    run(db,
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v); CREATE TABLE earlier AS SELECT * FROM nn_cmm;"
        "DELETE FROM t WHERE rowid = 2;" OPTIMIZE);
    ck_assert_int_gt(fetch_int(db, "SELECT max(id) FROM nn_cmm"), 2);
    run(db, "%s", sequence_damage[_i]);
    db = open_database(scratch_path("db"));
    expect_corrupt(db, "SELECT id FROM nn WHERE query_id = 1 AND k = 3");
    run(db, REBUILD);
    expect_answers(db, "nn", (Model){.table = "t", .columns = "v"});
}

static const char *const table_damage[] = {
    "DELETE FROM nn_cmm",
    "INSERT INTO nn_cmm SELECT id + 1, bytes FROM nn_cmm WHERE id > 0",
    "INSERT INTO nn_cmm VALUES (-1, x'00')",
    "DROP TABLE nn_cmm",
    "DELETE FROM nn_marker",
    "DELETE FROM nn_marker; VACUUM",
    "UPDATE nn_marker SET rowid = 99",
    "INSERT INTO nn_marker SELECT * FROM nn_marker",
    "DROP TABLE nn_marker",
    "DROP TABLE nn_marker; CREATE TABLE nn_marker(other)",
    "DELETE FROM nn_pending",
    "DELETE FROM nn_pending WHERE rowid < 40",
    "DELETE FROM nn_pending WHERE rowid BETWEEN 20 AND 60",
    "UPDATE nn_pending SET rowid = 9223372036854775807 WHERE rowid = (SELECT max(rowid) FROM nn_pending)",
    "UPDATE nn_pending SET rowid = -rowid",
    "UPDATE nn_pending SET token = 'text'",
    "UPDATE nn_pending SET old_id = 'text', new_id = x'00'",
    "UPDATE nn_pending SET done = 1 - done",
    "DROP TABLE nn_pending",
};

TEST_EACH(a_damaged_table_is_reported_or_harmless, COUNT(table_damage)) {
    sqlite3 *earlier = open_damaged(table_damage[_i]), *db = open_database(scratch_path("db"));
    expect_right_or_corrupt(db);
    expect_right_or_corrupt(earlier);
    expect_recovery(earlier, db);
}

TEST_EACH(a_damaged_index_can_be_dropped, COUNT(table_damage)) {
    open_damaged(table_damage[_i]);
    sqlite3 *db = open_database(scratch_path("db"));
    run(db, "DROP TABLE nn; %s", SOME_WRITES);
    expect_no_trace(db);
}

TEST(every_byte_of_a_small_index_is_guarded) {
    prefer_files_in_memory();
    open_indexed(scratch_path("db"), "", 20);
    sqlite3 *vandal = open_vandal();
    Hits sizes = fetch_hits(vandal, "SELECT id, length(bytes) FROM nn_cmm");
    for (const Hit *chunk = sizes.at; chunk < sizes.at + sizes.count; chunk++)
        for (int byte = 0; byte < chunk->dist; byte++) {
            const char *damage = text_of("UPDATE nn_cmm SET bytes = flip(bytes, %d) WHERE id = %lld",
                                         8 * byte + byte % 8, chunk->id);
            run(vandal, "%s", damage);
            sqlite3 *db = open_database(scratch_path("db"));
            REQUIRE(try_run(db, NEAREST) == SQLITE_CORRUPT_VTAB, "not noticed: %s", damage);
            close_database(db);
            run(vandal, "%s", damage);
        }
    expect_sound(open_database(scratch_path("db")));
}

// The log has no checksum, since plain SQL writes it. These leave it well formed.
static const char *const false_logs[] = {
    "UPDATE nn_pending SET old_id = old_id + 1, new_id = new_id + 1",
    "DELETE FROM nn_pending WHERE seq > 20",
};

TEST_EACH(the_integrity_check_finds_a_false_log, COUNT(false_logs)) {
    sqlite3 *earlier = open_damaged(false_logs[_i]), *db = open_database(scratch_path("db"));
    expect_corrupt(db, INTEGRITY_CHECK);
    expect_recovery(earlier, db);
}

static void write_with_triggers_off(sqlite3 *db, const char *sql) {
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    run(db, "%s", sql);
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 1, NULL);
}

static const char *const unlogged_writes[] = {
    "INSERT INTO t VALUES (0.5, -50, 2)",
    "DELETE FROM t WHERE rowid = 7",
    "UPDATE t SET rowid = 1000 WHERE rowid = 7",
    "UPDATE t SET c0 = 1 - c0 WHERE rowid = 7",
    "UPDATE t SET c0 = NULL WHERE rowid = 7",
    // Too small to change the row's bin.
    "UPDATE t SET c0 = c0 + 1e-12 WHERE rowid = 7",
};

TEST_EACH(the_integrity_check_finds_writes_that_bypass_triggers, 2 * COUNT(unlogged_writes)) {
    sqlite3 *earlier = open_indexed(scratch_path("db"), "", 300);
    run(earlier, "%s", _i % 2 ? SOME_WRITES : "");
    expect_sound(earlier);
    write_with_triggers_off(earlier, unlogged_writes[_i / 2]);
    sqlite3 *db = open_database(scratch_path("db"));
    expect_corrupt(earlier, INTEGRITY_CHECK);
    // With changes pending, only bins tell of the old values. They still hold, so a new connection is right.
    if (_i == 2 * COUNT(unlogged_writes) - 1)
        expect_answers(db, "nn", plain_model);
    else
        expect_corrupt(db, INTEGRITY_CHECK);
    expect_recovery(earlier, db);
}

TEST(the_integrity_check_finds_a_blob_write) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){12}, "t", "v", 100);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=c0);" INTEGRITY_CHECK);
    sqlite3_blob *blob;
    ck_assert_int_eq(sqlite3_blob_open(db, "main", "t", "c0", 7, 1, &blob), SQLITE_OK);
    ck_assert_int_eq(sqlite3_blob_write(blob, &(float){0.125F}, sizeof(float), 0), SQLITE_OK);
    sqlite3_blob_close(blob);
    expect_corrupt(db, INTEGRITY_CHECK);
    run(db, REBUILD ";" INTEGRITY_CHECK);
    expect_answers(db, "nn", (Model){.table = "t"});
}

// SQLite asks virtual tables from 3.44 on.
TEST_EACH(pragma_integrity_check_covers_the_index, sqlite3_libversion_number() >= 3044000 ? 2 : 0) {
    sqlite3 *db = open_indexed(scratch_path("db"), "", 300);
    run(db, "%s", SOME_WRITES);
    EXPECT_ROWS(db, "ok", "PRAGMA integrity_check");
    write_with_triggers_off(open_vandal(), _i ? "DELETE FROM nn_cmm WHERE id = 1" : unlogged_writes[1]);
    ck_assert_ptr_nonnull(strstr(fetch_text(db, "PRAGMA integrity_check"), "'rebuild'"));
    run(db, REBUILD);
    EXPECT_ROWS(db, "ok", "PRAGMA integrity_check");
}

// A command cannot drop a table, so 'rebuild' is no remedy for one that has been replaced by a stranger.
TEST_EACH(a_foreign_table_of_the_same_name_is_reported_and_can_be_dropped, 2) {
    const char *name = _i ? "nn_cmm" : "nn_pending";
    open_damaged(text_of("DROP TABLE %s; CREATE TABLE %s(other)", name, name));
    sqlite3 *db = open_database(scratch_path("db"));
    expect_corrupt(db, NEAREST);
    run(db, "DROP TABLE nn; %s", SOME_WRITES);
    expect_no_trace(db);
}

static const char *const own_tables[][2] = {
    {"nn_cmm", "id, dist AS bytes"},
    {"nn_marker", "id AS rowid"},
    {"nn_pending", "id AS seq, 0 AS token, id AS old_id, id AS new_id, 1 AS done"},
};
static const char *const impostors[] = {
    "CREATE VIEW %s AS SELECT %s FROM nn WHERE query_id = 1",
    "CREATE VIEW %s AS WITH endless(id, dist) AS (SELECT 1, 1 UNION ALL SELECT id + 1, 1 FROM endless) "
    "SELECT %s FROM endless",
};

TEST_EACH(a_view_in_place_of_a_table_is_never_run, 2 * COUNT(own_tables) * COUNT(impostors)) {
    const char *const *table = own_tables[_i / 2 / COUNT(impostors)];
    sqlite3 *db = open_indexed(scratch_path("db"), "", ROWS);
    run(db, NEAREST "; DROP TABLE %s", table[0]);
    run(db, impostors[_i / 2 % COUNT(impostors)], table[0], table[1]);
    if (_i % 2) db = open_database(scratch_path("db"));
    const char *const uses[] = {NEAREST, "SELECT aura_info('nn')", OPTIMIZE, REBUILD, INTEGRITY_CHECK};
    for (int i = 0; i < COUNT(uses); i++)
        ck_assert_int_eq(expect_error(db, text_of("%s|not an ordinary table", table[0]), "%s", uses[i]),
                         SQLITE_CORRUPT_VTAB);
    run(db, "BEGIN; DROP VIEW %s;" REBUILD, table[0]);
    expect_sound(db);
    run(db, "ROLLBACK; DROP TABLE nn; %s", SOME_WRITES);
}

static const char *const reentries[] = {OPTIMIZE, NEAREST, "SELECT aura_info('nn')"};

TEST_EACH(a_trigger_on_its_own_table_cannot_reenter_the_index, COUNT(reentries)) {
    sqlite3 *db = open_indexed(":memory:", "", ROWS);
    run(db, "CREATE TRIGGER again AFTER INSERT ON nn_cmm BEGIN %s; END", reentries[_i]);
    expect_error(db, "from within", OPTIMIZE);
    run(db, "DROP TRIGGER again");
    expect_sound(db);
}

static void seventh(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    double value = sqlite3_value_double(arguments[0]) / 7;
    sqlite3_result_double(context, sqlite3_user_data(context) ? nextafter(value, INFINITY) : value);
}

static sqlite3 *open_with_seventh(bool rounds_up) {
    sqlite3 *db = open_database(scratch_path("db"));
    sqlite3_create_function(db, "seventh", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, rounds_up ? db : NULL,
                            seventh, NULL, NULL);
    return db;
}

// Versions of SQLite differ so in CAST(text AS REAL).
TEST(a_virtual_column_that_is_rounded_differently_is_not_damage) {
    sqlite3 *db = open_with_seventh(false);
    create_source(db, "", ROWS);
    run(db, "ALTER TABLE t ADD COLUMN g REAL AS (seventh(c0));"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=g)");
    run(open_with_seventh(true), INTEGRITY_CHECK);
}
