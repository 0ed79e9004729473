// aura_info, aura_config and aura_version.
#include "support/test.h"

TEST(info_describes_the_index) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, a, note, colour);"
            "INSERT INTO t VALUES (1, -2.5, 'x', 'red'), (2, 4, 'y', 'blue'), (3, NULL, 'z', 'red');"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, categorical=colour, bins=8);"
            "CREATE TEMP VIEW info AS SELECT aura_info('NN') AS i");
    EXPECT_ROWS(db, "t|3|0|1",
                "SELECT i ->> 'source', i ->> 'rows', i ->> 'pending', i ->> 'kernel' = "
                "aura_config('kernel') FROM info");
    EXPECT_ROWS(db, "a|numeric\ncolour|categorical",
                "SELECT value ->> 'name', value ->> 'kind' FROM info, json_each(i, '$.columns')");
    EXPECT_ROWS(db, "1|1|1",
                "SELECT i ->> '$.columns[0].min' = -2.5, i ->> '$.columns[0].max' = 4, i ->> "
                "'$.columns[0].bins' BETWEEN 2 AND 8 FROM info");
    EXPECT_ROWS(
        db, "id|1\nnote|1",
        "SELECT value ->> 'name', length(value ->> 'reason') > 0 FROM info, json_each(i, '$.skipped')");
    run(db, "INSERT INTO t VALUES (4, 10, 'w', 'red')");
    EXPECT_ROWS(db, "4|1|1",
                "SELECT i ->> 'rows', i ->> 'pending' > 0, i ->> '$.columns[0].max' = 10 FROM info");
    run(db, "INSERT INTO nn(nn) VALUES ('optimize')");
    EXPECT_ROWS(db, "4|0", "SELECT i ->> 'rows', i ->> 'pending' FROM info");
}

TEST(info_needs_an_index) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE plain(a)");
    expect_error(db, "nowhere", "SELECT aura_info('nowhere')");
    expect_error(db, "plain", "SELECT aura_info('plain')");
}

static const char *const calls_on_a_view[] = {"aura_info('v')", "* FROM aura_graph('v', 2)",
                                              "* FROM aura_impute('v', 2)"};

TEST_EACH(a_view_of_an_index_is_no_index, COUNT(calls_on_a_view)) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", "uu", 40);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t);"
            "CREATE VIEW v AS SELECT t.*, nn.id, nn.dist, nn.query FROM nn JOIN t ON t.rowid = nn.id");
    expect_error(db, "no aura_knn index named 'v'", "SELECT %s", calls_on_a_view[_i]);
}

TEST(a_name_means_what_it_does_now) {
    sqlite3 *db = open_database(scratch_path("db")), *other = open_database(scratch_path("db"));
    run(db, "CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 2); CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    // This keeps the first index connected.
    sqlite3_stmt *old = prepare(db, "SELECT id FROM nn WHERE query_id = 1");
    run(other, "DROP TABLE nn; CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=b, metric=l1)");
    EXPECT_ROWS(db, "l1", "SELECT aura_info('nn') ->> 'metric'");
    run(other, "DROP TABLE nn; CREATE TABLE nn(id)");
    expect_error(db, "no aura_knn index", "SELECT aura_info('nn')");
    sqlite3_finalize(old);
}

static const char *const votes[][2] = {
    {"'x'", "('10000000000000000001'), ('10000000000000000002'), ('10000000000000000003'), ('x'), ('x')"},
    {"'x'", "('12E345'), ('13E345'), ('14E345'), ('x'), ('X ')"},
    {"'m'", "(''), (' '), ('m')"},
    {"NULL", "(''), (NULL)"},
    {"7", "('a'), (7), (char(160) || '007'), ('a'), ('7.0')"},
};

TEST_EACH(labels_compare_as_categories_do, COUNT(votes)) {
    EXPECT_ROWS(open_memory(), votes[_i][0], "SELECT quote(aura_vote(column1, 1)) FROM (VALUES %s)",
                votes[_i][1]);
}

TEST(settings_belong_to_one_connection) {
    sqlite3 *db = open_memory(), *other = open_memory();
    const char *all = "SELECT aura_config('threads'), aura_config('cache_mb'), aura_config('kernel')";
    const char *defaults = fetch_text(other, "%s", all);
    EXPECT_ROWS(db, "1|1024", "SELECT aura_config('threads') >= 1, aura_config('cache_mb')");
    EXPECT_ROWS(
        db, "3|7|scalar",
        "SELECT aura_config('threads', 3), aura_config('cache_mb', 7), aura_config('kernel', 'scalar')");
    EXPECT_ROWS(db, "3|7|scalar", "%s", all);
    EXPECT_ROWS(other, defaults, "%s", all);
}

TEST(a_wrong_setting_is_explained) {
    sqlite3 *db = open_memory();
    expect_error(db, "speed|threads|cache_mb|kernel", "SELECT aura_config('speed')");
    expect_error(db, "threads", "SELECT aura_config('threads', 0)");
    expect_error(db, "threads", "SELECT aura_config('threads', 'all')");
    expect_error(db, "cache_mb", "SELECT aura_config('cache_mb', -1)");
    expect_error(db, "mmx|scalar", "SELECT aura_config('kernel', 'mmx')");
    expect_error(db, "kernel", "SELECT aura_config('kernel', 'avx2'), aura_config('kernel', 'neon')");
    EXPECT_ROWS(db, "1024", "SELECT aura_config('cache_mb')");
}

TEST(the_version_has_three_numbers) {
    EXPECT_ROWS(open_memory(), "1", "SELECT aura_version() GLOB '[0-9]*.[0-9]*.[0-9]*'");
}
