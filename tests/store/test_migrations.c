// A change of schema is followed, or ends in an error that names 'rebuild'. It never leaves stale answers.
#include "store/upkeep.h"

// Each test runs three ways: on the searching connection, on another, and on one without the extension.
enum { SAME, OTHER, BARE, WAYS };

typedef struct {
    const char *path;
    sqlite3 *db, *migrator;
} Pair;

static Pair open_pair(int way, const char *extra) {
    Pair pair = {.path = scratch_path("db")};
    pair.migrator = pair.db = open_indexed(pair.path, extra, 200);
    run(pair.db, "%s", SOME_WRITES);
    expect_sound(pair.db);
    if (way != SAME)
        pair.migrator = way == BARE ? open_without_extension(pair.path) : open_database(pair.path);
    return pair;
}

static void expect_followed(Pair pair, const char *index, Model model, const char *column) {
    for (int round = 0; round < 2; round++) {
        run(pair.migrator, "UPDATE %s SET %s = 1 - %s WHERE rowid %% 3 = 0", model.table, column, column);
        expect_answers(pair.db, index, model);
        expect_answers(open_database(pair.path), index, model);
        run(pair.db, "INSERT INTO %s(%s) VALUES ('integrity-check'), ('rebuild')", index, index);
    }
    sqlite3 *later = open_database(pair.path);
    expect_followed_cheaply(
        later, text_of("DELETE FROM %s WHERE rowid = (SELECT min(rowid) FROM %s)", model.table, model.table),
        index, model);
    ck_assert_int_eq(work_so_far(later).builds, 0);
}

TEST_EACH(an_unrelated_change_costs_one_audit, WAYS) {
    Pair pair = open_pair(_i, "");
    Work before = work_so_far(pair.db);
    run(pair.migrator, "CREATE TABLE unrelated(a)");
    expect_answers(pair.db, "nn", plain_model);
    Work work = work_since(pair.db, before);
    ck_assert(work.audits == 1 && work.builds == 0);
}

TEST_EACH(renaming_the_index_is_followed, BARE) {
    Pair pair = open_pair(_i, "");
    run(pair.migrator, "ALTER TABLE nn RENAME TO near");
    expect_no_trace(pair.db);
    expect_followed(pair, "near", plain_model, "c0");
    run(pair.db, CREATE_INDEX "; DROP TABLE near");
    expect_followed(pair, "nn", plain_model, "c0");
}

TEST_EACH(renaming_the_source_is_followed, WAYS) {
    Pair pair = open_pair(_i, "");
    run(pair.migrator, "ALTER TABLE t RENAME TO moved; CREATE TABLE t(c0, c1, c2)");
    expect_followed(pair, "nn", (Model){.table = "moved"}, "c0");
    EXPECT_ROWS(pair.db, "moved", "SELECT aura_info('nn') ->> 'source'");
}

TEST_EACH(renaming_a_column_is_followed, WAYS) {
    Pair pair = open_pair(_i, "");
    run(pair.migrator, "ALTER TABLE t RENAME c0 TO \"new \"\"name\"; ALTER TABLE t ADD COLUMN c0 DEFAULT 5");
    expect_followed(pair, "nn", (Model){.table = "t", .columns = "\"new \"\"name\", c1, c2"},
                    "\"new \"\"name\"");
    EXPECT_ROWS(pair.db, "new \"name", "SELECT aura_info('nn') ->> '$.columns[0].name'");
    run(pair.db, "SELECT id FROM nn WHERE query = json_object('c1', -50) AND k = 1");
    expect_error(pair.db, "c0", "SELECT id FROM nn WHERE query = json_object('c0', 1) AND k = 1");
}

TEST_EACH(options_stay_with_columns_that_swap_names, WAYS) {
    Pair pair = open_pair(_i, "");
    run(pair.db, "DROP TABLE nn; CREATE VIRTUAL TABLE nn USING aura_knn(t, weights=(c0=3), missing=(c2=4))");
    run(pair.migrator, "ALTER TABLE t RENAME c0 TO x; ALTER TABLE t RENAME c2 TO c0;"
                       "ALTER TABLE t RENAME x TO c2");
    const double weights[] = {3, 1, 1};
    expect_followed(pair, "nn", (Model){.table = "t", .columns = "c2, c1, nullif(c0, 4)", .weights = weights},
                    "c2");
}

TEST_EACH(other_columns_come_and_go, WAYS) {
    Pair pair = open_pair(_i, ", note");
    run(pair.db, "DROP TABLE nn; CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    run(pair.migrator, "ALTER TABLE t DROP COLUMN note; ALTER TABLE t ADD COLUMN late REAL DEFAULT 3");
    expect_error(pair.migrator, "c1", "ALTER TABLE t DROP COLUMN c1");
    expect_followed(pair, "nn", plain_model, "c0");
}

static const char *const undone_changes[] = {
    "ALTER TABLE nn RENAME TO near; SELECT * FROM near WHERE query_id = 1",
    "ALTER TABLE t RENAME TO moved;" NEAREST,
    "ALTER TABLE t RENAME c0 TO x;" NEAREST,
    "DROP TABLE nn",
    "DROP TABLE nn; CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(c2, c0, c1), metric=l1);" NEAREST,
    "DROP TABLE t",
    "UPDATE t SET c0 = c0 / 2;" REBUILD ";" NEAREST,
};

TEST_EACH(a_migration_may_be_rolled_back, COUNT(undone_changes)) {
    Pair pair = open_pair(SAME, "");
    run(pair.db, "BEGIN; %s; ROLLBACK", undone_changes[_i]);
    expect_followed(pair, "nn", plain_model, "c0");
}

static const char *const replacements[] = {
    // SQLite's own recipe, which Alembic and Django follow.
    ("BEGIN; CREATE TABLE copy(c2, c1, c0, added); INSERT INTO copy SELECT c2, c1, c0, 1 FROM t;"
     "DROP TABLE t; ALTER TABLE copy RENAME TO t; COMMIT"),
    // As pandas replaces a table.
    "DROP TABLE t; CREATE TABLE t(c0 REAL, c1 REAL, c2 REAL)",
    ("ALTER TABLE t RENAME TO old; CREATE TABLE t AS SELECT * FROM old; DROP TABLE old"),
};

TEST_EACH(a_replaced_source_asks_for_a_rebuild, WAYS *COUNT(replacements)) {
    Pair pair = open_pair(_i % WAYS, "");
    run(pair.migrator, "%s", replacements[_i / WAYS]);
    insert_random_rows(pair.migrator, &(Random){5}, "t", SHAPES, 20);
    expect_error(open_database(pair.path), "'rebuild'", NEAREST);
    expect_rebuild_mends(pair.db);
}

static const char *const unwatched_changes[] = {
    "CREATE TABLE copy AS SELECT * FROM t; DROP TABLE t; ALTER TABLE copy RENAME TO t",
    "UPDATE t SET c0 = 1 - c0",
};

TEST_EACH(restoring_the_triggers_does_not_hide_a_change, 2 * WAYS) {
    Pair pair = open_pair(_i % WAYS, "");
    const char *triggers = drop_triggers(pair.migrator);
    run(pair.migrator, "%s; %s", unwatched_changes[_i / WAYS], triggers);
    expect_answers_or_refusal(open_database(pair.path));
    expect_answers_or_refusal(pair.db);
    run(pair.db, REBUILD);
    expect_sound(pair.db);
}

TEST_EACH(losing_any_one_trigger_asks_for_a_rebuild, WAYS) {
    Pair pair = open_pair(_i, "");
    char *names =
        text_of("%s", fetch_text(pair.db,
                                 "SELECT name FROM sqlite_schema WHERE type = 'trigger' AND tbl_name = 't'"));
    for (const char *name; (name = strsep(&names, "\n"));) {
        run(pair.migrator, "DROP TRIGGER %s; UPDATE t SET c0 = 1 - c0", name);
        insert_random_rows(pair.migrator, &(Random){6}, "t", SHAPES, 20);
        expect_rebuild_mends(pair.db);
    }
}

TEST(a_rebuild_names_the_column_that_a_migration_lost) {
    Pair pair = open_pair(SAME, "");
    run(pair.db, "DROP TABLE t; CREATE TABLE t(c0, c2); INSERT INTO t VALUES (1, 2)");
    expect_error(pair.db, "'rebuild'", NEAREST);
    expect_error(pair.db, "c1", REBUILD);
    run(pair.db, "INSERT INTO t VALUES (3, 4); ALTER TABLE t ADD COLUMN c1 DEFAULT 0;" REBUILD);
    expect_sound(pair.db);
}

static const char *const states_to_drop_in[] = {
    "",
    "DROP TABLE t",
    "ALTER TABLE t RENAME TO moved",
    "DROP TABLE t; CREATE VIEW t AS SELECT 1",
    "UPDATE t SET c0 = 'oops'",
};

TEST_EACH(dropping_the_index_always_works, 2 * COUNT(states_to_drop_in)) {
    Pair pair = open_pair(_i % 2 ? BARE : SAME, "");
    run(pair.migrator, "%s", states_to_drop_in[_i / 2]);
    sqlite3 *db = _i % 2 ? open_database(pair.path) : pair.db;
    run(db, "DROP TABLE nn");
    expect_no_trace(db);
    EXPECT_ROWS(db, "", "SELECT name FROM sqlite_schema WHERE name NOT IN ('t', 'moved')");
}

TEST_EACH(a_failed_create_leaves_nothing, 2) {
    sqlite3 *db = open_memory();
    create_source(db, "", 100);
    run(db, "UPDATE t SET c1 = 'oops' WHERE rowid = 99; %s", _i ? "BEGIN" : "");
    expect_error(db, "oops", CREATE_INDEX);
    expect_no_trace(db);
    run(db, "DELETE FROM t WHERE rowid = 99;" CREATE_INDEX);
    expect_sound(db);
}

TEST(a_users_table_with_a_shadow_name_is_left_alone) {
    static const char *const names[] = {"nn_cmm", "nn_marker", "nn_pending"};
    sqlite3 *db = open_memory();
    create_source(db, "", 10);
    for (int i = 0; i < COUNT(names); i++) {
        run(db, "BEGIN; CREATE TABLE %s AS SELECT 'mine'", names[i]);
        expect_error(db, names[i], CREATE_INDEX);
        EXPECT_ROWS(db, "mine", "SELECT * FROM %s", names[i]);
        run(db, "DROP TABLE %s; COMMIT", names[i]);
        expect_no_trace(db);
    }
}

TEST(rebuild_finds_a_column_that_was_renamed_before_a_migration) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE r(a, b); INSERT INTO r VALUES (1, 2), (3, 5); CREATE VIRTUAL TABLE nn USING "
            "aura_knn(r);"
            "ALTER TABLE r RENAME COLUMN b TO height; CREATE TABLE copy AS SELECT * FROM r; DROP TABLE r;"
            "ALTER TABLE copy RENAME TO r; INSERT INTO nn(nn) VALUES ('rebuild')");
    ck_assert_int_eq(fetch_int(db, "SELECT id FROM nn('{\"height\": 5}', 1)"), 2);
}
