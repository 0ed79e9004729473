// Values that another program writes and that an index cannot read: a few stop nothing, and all are listed.
#include "store/upkeep.h"
#include "support/modelled.h"

// The one that has the index in memory, and a new one.
enum { CONNECTIONS = 2 };

static void expect_true_reports(sqlite3 *db) {
    const Oracle *oracle = oracle_load(db, plain_model);
    expect_true_problems(oracle, "nn");
    expect_true_info(oracle, "nn");
}

static const struct {
    const char *column, *value, *listed;
} strays[] = {
    {"c0", "'ERR'", "42|c0|'ERR'"}, {"c0", "1e999", "42|c0|Inf"},
    {"c0", "x'00'", "42|c0|X'00'"}, {"c1", "x'0000803f'", "42|c1|X'0000803F'"},
    {"c1", "'ERR'", "42|c1|'ERR'"},
};

TEST_EACH(one_bad_value_counts_as_missing_and_is_listed, COUNT(strays)) {
    const char *path = scratch_path("db");
    Model model = {.table = "t", .shapes = "uvg"};
    sqlite3 *db = open_database(path);
    create_random_table(db, &(Random){1}, "t", model.shapes, 1000);
    index_as_modelled(db, model, 64);
    run(open_without_extension(path), "UPDATE t SET %s = %s WHERE rowid = 42", strays[_i].column,
        strays[_i].value);
    sqlite3 *const connections[CONNECTIONS] = {db, open_database(path)};
    for (int i = 0; i < CONNECTIONS; i++) {
        const Oracle *oracle = oracle_load(connections[i], model);
        expect_exact_from(oracle, "nn", 7, 1000);
        expect_exact_from(oracle, "nn", 42, 5);
        expect_true_info(oracle, "nn");
        EXPECT_ROWS(connections[i], strays[_i].listed,
                    "SELECT id, name, iif(value = 1e999, 'Inf', quote(value)) FROM aura_problems('nn') WHERE "
                    "reason GLOB 'bad: *'");
    }
    expect_error(db, text_of("%s|42", strays[_i].column),
                 "CREATE VIRTUAL TABLE other USING aura_knn(t, columns=(c0, c1))");
}

TEST_EACH(commands_let_stray_bad_values_by_and_do_not_hide_them, 3) {
    const char *const commands[] = {OPTIMIZE, REBUILD, INTEGRITY_CHECK};
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 200);
    run(db, "UPDATE t SET c0 = 'ERR' WHERE rowid IN (1, 50); UPDATE t SET c2 = 1e999 WHERE rowid = 50; %s",
        commands[_i]);
    expect_sound(db);
    expect_true_reports(db);
    sqlite3 *reader = open_stored(path);
    EXPECT_ROWS(reader, "1|c0\n50|c0\n50|c2", "SELECT id, name FROM aura_problems('nn')");
    expect_true_reports(reader);
    run(db, "UPDATE t SET c0 = iif(rowid = 1, NULL, 0.5) WHERE c0 = 'ERR'; %s", commands[_i]);
    expect_true_reports(reader);
    expect_true_reports(open_stored(path));
    expect_sound(reader);
}

// Gaps are not values, so 10 of the 200 that are left is the most.
TEST_EACH(over_a_twentieth_fails_queries_but_not_the_reports, 2) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 300);
    run(db, "UPDATE t SET c0 = NULL WHERE rowid > 200; UPDATE t SET c0 = 'ERR' WHERE rowid <= 10; %s",
        _i ? OPTIMIZE : "");
    expect_sound(db);
    run(db, "UPDATE t SET c0 = 'ERR' WHERE rowid = 11");
    sqlite3 *const connections[CONNECTIONS] = {db, open_database(path)};
    for (int i = 0; i < CONNECTIONS; i++) {
        expect_error(connections[i], "c0|ERR|5%|aura_problems", NEAREST);
        expect_true_reports(connections[i]);
        expect_error(connections[i], "c0|ERR|5%|aura_problems", NEAREST);
    }
    run(db, "UPDATE t SET c0 = 0.5 WHERE rowid = 3");
    for (int i = 0; i < CONNECTIONS; i++) expect_sound(connections[i]);
    run(db, "DELETE FROM t WHERE rowid = 100");
    for (int i = 0; i < CONNECTIONS; i++) expect_error(connections[i], "5%", NEAREST);
    expect_error(open_database(path), "5%", NEAREST);
}

TEST(a_column_of_nothing_but_bad_values_is_reported_and_recovers) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_indexed(path, "", 100);
    run(db, "UPDATE t SET c0 = c0 || ' kg'");
    expect_error(db, "c0|kg", NEAREST);
    expect_true_reports(db);
    // Whether or not this succeeds, it must not hide the values from the next connection.
    try_run(db, OPTIMIZE);
    sqlite3 *reader = open_database(path);
    expect_true_reports(reader);
    expect_error(reader, "c0|kg", NEAREST);
    run(db, "UPDATE t SET c0 = c0 + 0");
    expect_sound(db);
    expect_sound(reader);
    EXPECT_ROWS(reader, "", "SELECT * FROM aura_problems('nn')");
}

TEST(one_cell_spoilt_again_and_again_is_one_bad_value) {
    sqlite3 *db = open_indexed(":memory:", "", 100);
    for (int i = 0; i < 20; i++) run(db, "UPDATE t SET c0 = 'ERR %d' WHERE rowid = 9;" NEAREST, i);
    EXPECT_ROWS(db, "9|ERR 19", "SELECT id, value FROM aura_problems('nn')");
    expect_true_reports(db);
}

// A column's kind and length must come from its good values, wherever the bad one stands.
TEST_EACH(a_rebuild_is_not_misled_by_a_bad_first_row, 7) {
    static const char *const spoilers[] = {"c0 = x'0000803f'", "c1 = x'0000803f'", "c1 = 7",
                                           "c2 = 'soon'",      "c3 = '[1, 2]'",    "c4 = 400",
                                           "c6 = zeroblob(8)"};
    const char *path = scratch_path("db");
    Model model = {.table = "t", .shapes = "uvdjnew"};
    sqlite3 *db = open_database(path);
    create_random_table(db, &(Random){1}, "t", model.shapes, 100);
    index_as_modelled(db, model, 64);
    run(db, "UPDATE t SET %s WHERE rowid = 1;" REBUILD, spoilers[_i]);
    db = open_database(path);
    EXPECT_ROWS(db, "1", "SELECT id FROM aura_problems('nn')");
    expect_answers(db, "nn", model);
    run(db, INTEGRITY_CHECK);
}

TEST(a_rebuild_keeps_a_detected_place_and_date_despite_stray_values) {
    Model model = {.table = "t", .shapes = "ned"};
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "plain", model.shapes, 100);
    run(db, "CREATE TABLE t AS SELECT c0 AS lat, c1 AS lon, c2 AS day FROM plain;"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(lat, lon, day));"
            "UPDATE t SET lat = 999, day = 'soon' WHERE rowid = 1;" REBUILD);
    EXPECT_ROWS(db, "1|lat\n1|day", "SELECT id, name FROM aura_problems('nn')");
    expect_answers(db, "nn", model);
}

TEST(a_column_of_no_weight_stops_nothing) {
    sqlite3 *db = open_database(":memory:");
    run(db, "CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 1), (2, 2), (4, 3);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, weights=(b=0)); UPDATE t SET b = 'ERR'");
    EXPECT_ROWS(db, "2", "SELECT id FROM nn WHERE query_id = 1 AND k = 1");
    EXPECT_ROWS(db, "3", "SELECT count(*) FROM aura_problems('nn')");
}
