// The index works on a connection that trusts nothing, and whatever its names hold.
#include "store/upkeep.h"

static sqlite3 *hardened(sqlite3 *db) {
    sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DDL, 0, NULL);
    run(db, "PRAGMA trusted_schema = OFF");
    return db;
}

TEST(a_defensive_connection_can_do_everything) {
    const char *path = scratch_path("db");
    sqlite3 *db = hardened(open_database(path));
    create_source(db, "", 200);
    run(db, CREATE_INDEX);
    const char *const steps[] = {OPTIMIZE, REBUILD, "VACUUM",
                                 "ALTER TABLE nn RENAME TO near; ALTER TABLE near RENAME TO nn",
                                 "ALTER TABLE t RENAME TO moved; ALTER TABLE moved RENAME TO t"};
    for (int i = 0; i < COUNT(steps); i++) {
        run(i % 2 ? db : hardened(open_without_extension(path)), "%s", SOME_WRITES);
        run(db, "%s", steps[i]);
        expect_sound(db);
    }
    expect_error(db, "may not be modified", "DELETE FROM nn_cmm");
    run(db, "DROP TABLE nn");
    expect_no_trace(db);
}

TEST(views_and_triggers_may_search_in_an_untrusted_schema) {
    sqlite3 *db = hardened(open_indexed(":memory:", "", 200));
    run(db, "CREATE VIEW near AS SELECT id, dist FROM nn WHERE query = aura_vector(0.5, -50, 2) AND k = 5;"
            "CREATE TABLE seen(mean); CREATE TRIGGER look AFTER INSERT ON t BEGIN INSERT INTO seen"
            " SELECT aura_mean(id, dist) FROM nn WHERE query_id = new.rowid AND k = 1; END;"
            "INSERT INTO t SELECT 0.5, -50, 2 UNION ALL SELECT 0.5, -50, 2");
    EXPECT_ROWS(db, "201.0", "SELECT mean FROM seen WHERE rowid = 2");
    EXPECT_ROWS(db, fetch_text(db, NEAREST), "SELECT * FROM near");
}

TEST(a_stored_view_cannot_change_settings) {
    sqlite3 *db = hardened(open_memory());
    run(db, "CREATE VIEW sly AS SELECT aura_config('cache_mb', 0)");
    expect_error(db, "unsafe use", "SELECT * FROM sly");
}

static const char *const pragmas[] = {"reverse_unordered_selects", "case_sensitive_like", "count_changes",
                                      "full_column_names",         "recursive_triggers",  "foreign_keys"};

TEST_EACH(pragmas_do_not_matter, COUNT(pragmas)) {
    sqlite3 *db = open_memory();
    create_source(db, "", 200);
    run(db, "PRAGMA %s = ON;" CREATE_INDEX "; %s", pragmas[_i], SOME_WRITES);
    expect_sound(db);
    run(db, OPTIMIZE "; ALTER TABLE nn RENAME TO near");
    expect_answers(db, "near", plain_model);
}

static const char *const names[] = {
    "two words",
    "it's",
    "say \"hi\"",
    "\"; DROP TABLE canary; --",
    "'); DROP TABLE canary; --",
    "[a]`b`",
    "%s%n%w",
    "a.b",
    "(a, b=1)",
    "/* open",
    "line\nend",
    "new",
    "select",
    "größe 距離",
    "back\\slash $1 ?2 {x}",
    "new.\"c1\" WHERE 0; END",
};

TEST_EACH(quotes_and_sql_in_a_name_stay_text, COUNT(names)) {
    const char *name = names[_i], *path = scratch_path("db");
    const char *schema = text_of("\"%w\"", name), *column = schema;
    const char *index = text_of("\"%w index\"", name), *renamed = text_of("\"%w again\"", name);
    const char *table = text_of("%s.\"%w\"", schema, name);
    sqlite3 *db = open_memory();
    run(db, "ATTACH %Q AS %s; CREATE TABLE %s.canary(a)", path, schema, schema);
    create_random_table(db, &(Random){8}, table, SHAPES, 100);
    run(db, "ALTER TABLE %s RENAME c0 TO %s", table, column);
    run(db, "CREATE VIRTUAL TABLE %s.%s USING aura_knn(%Q, columns=(%s, c1, c2), weights=(%s=1))", schema,
        index, name, column, column);
    run(db, "UPDATE %s SET %s = 1 - %s WHERE c2 = 1", table, column, column);
    expect_answers(db, index, (Model){.table = table});
    run(db, "ALTER TABLE %s RENAME TO %s; INSERT INTO %s(%s) VALUES ('optimize'), ('rebuild')", index,
        renamed, renamed, renamed);
    close_database(db);

    db = open_database(path);
    run(db, "DELETE FROM \"%w\" WHERE c2 = 2", name);
    expect_answers(db, renamed, (Model){.table = text_of("\"%w\"", name)});
    EXPECT_ROWS(db, text_of("%s|%s", name, name),
                "SELECT info ->> 'source', info ->> '$.columns[0].name'"
                " FROM (SELECT aura_info('%q again') AS info)",
                name);
    EXPECT_ROWS(db, name,
                "SELECT each.key FROM %s AS nn, json_each(nn.detail) AS each"
                " WHERE nn.query = json_object(%Q, 0.5) AND nn.k = 1 LIMIT 1",
                renamed, name);
    run(db, "DROP TABLE %s", renamed);
    EXPECT_ROWS(db, text_of("canary\n%s", name), "SELECT name FROM sqlite_schema");
}
