// How cells are read: numbers held as text, gaps, categories, and values that cannot be read.
#include "support/test.h"
#include "tables/indexed.h"

// Each is the options, a cell, and the number that it stands for.
static const struct {
    const char *options, *cell;
    double number;
} numbers[] = {
    {"", "' 1e3 '", 1000},
    {"", "'+.5'", 0.5},
    {"", "'5.'", 5},
    {"", "'007'", 7},
    {"", "'\t2.5E-1\r'", 0.25},
    {"", "'12345678901234567890'", 12345678901234567890.0},
    {"", "'0.1'", 0.1},
    {"", "'25e−1'", 2.5},
    {", decimal=','", "'2,6'", 2.6},
    {", decimal=','", "'2'", 2},
    {", decimal=','", "'11,9'", 11.9},
    {", decimal=','", "2.5", 2.5},
    {", decimal=','", "'1,5e2'", 150},
    {", thousands=','", "'3,995.383'", 3995.383},
    {", thousands=','", "'1,200,000'", 1200000},
    {", thousands=','", "'1200'", 1200},
    {", decimal=',', thousands='.'", "'1.234,5'", 1234.5},
    {", decimal=',', thousands='.'", "'3.750'", 3750},
    {", thousands=' '", "'12 345.5'", 12345.5},
    {", thousands=''''", "'1''000'", 1000},
};

TEST_EACH(numbers_are_read_alike_in_rows_and_queries, COUNT(numbers)) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a); INSERT INTO t VALUES (0), (%s)", numbers[_i].cell);
    create_index(db, text_of("t, normalize=none, metric=l1%s", numbers[_i].options));
    ck_assert_double_eq(fetch_double(db, "SELECT dist FROM nn WHERE query_id = 1"), numbers[_i].number);
    ck_assert_double_eq(
        fetch_double(db, "SELECT dist FROM nn(aura_vector(%s)) WHERE id = 1", numbers[_i].cell),
        numbers[_i].number);
}

TEST(a_separator_in_the_wrong_place_is_no_number) {
    static const char *const cells[][2] = {{"thousands=','", "2,6"},
                                           {"thousands=','", "1,2345"},
                                           {"thousands=','", "1.234,567"},
                                           {"thousands=','", "0,125"},
                                           {"decimal=','", "1,2,3"},
                                           {"decimal=','", "3.750"},
                                           {"decimal=',', thousands='.'", "39.1"}};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(price); INSERT INTO t VALUES ('1'), ('2'), ('3')");
    for (int i = 0; i < COUNT(cells); i++) {
        run(db, "UPDATE t SET price = %Q WHERE rowid = 3", cells[i][1]);
        expect_refusal(db, text_of("t, %s", cells[i][0]), text_of("price|%s", cells[i][1]));
    }
}

TEST(each_spelling_of_a_gap_is_missing) {
    static const char *const gaps[] = {"NULL",   "''",  "'  '", "'NA'",     "' n/a '",    "'nan'",
                                       "'NULL'", "'?'", "-200", "'-200.0'", "' Unknown'", "99"};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a); INSERT INTO t VALUES (0), (8), (4)");
    create_index(db, "t, missing=(-200, 'unknown', a=99)");
    for (int i = 0; i < COUNT(gaps); i++) {
        run(db, "UPDATE t SET a = %s WHERE rowid = 3", gaps[i]);
        EXPECT_ROWS(db, "1|0.25\n2|0.75", "SELECT * FROM nn('[2]', 3)");
        EXPECT_ROWS(db, "2|0.125\n1|1.125", "SELECT * FROM nn('[9]', 3)");
        EXPECT_ROWS(db, "", "SELECT * FROM nn(aura_vector(%s), 3)", gaps[i]);
    }
}

TEST(a_missing_value_may_belong_to_one_column) {
    Random random = {1};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", "tttc", 300);
    create_index(db, "t, categorical=c3, missing=(4, c0=0, c0=1, c3='teal')");
    expect_exact_index(
        db, "nn",
        (Model){.table = "t",
                .shapes = "tttc",
                .columns =
                    "iif(c0 IN (0, 1, 4), NULL, c0), nullif(c1, 4), nullif(c2, 4), nullif(c3, 'teal')"},
        &random);
}

TEST(a_column_with_no_values_is_ignored) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a REAL, b REAL, c TEXT); INSERT INTO t(a) VALUES (0), (2)");
    create_index(db, "t, categorical=c");
    EXPECT_ROWS(db, "1|0.0\n2|1.0", "SELECT * FROM nn('[0, 50, \"red\"]', 2)");
}

TEST(categories_compare_loosely) {
    // Each is a query and the rows at distance 0 from it.
    static const char *const matches[][2] = {{"'RED'", "1,2"},    {"'na'", "3"},      {"7", "4,5,6"},
                                             {"'7.00'", "4,5,6"}, {"'É'", "9"},       {"'?'", "11"},
                                             {"-0.0", "12"},      {"'mauve'", "NULL"}};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(c); INSERT INTO t VALUES ('red'), (' Red '), ('NA'), (7), (7.0), (' 7'), (NULL), "
            "(''), ('É'), ('é'), ('?'), (0)");
    create_index(db, "t, categorical=c");
    for (int i = 0; i < COUNT(matches); i++) {
        EXPECT_ROWS(db, matches[i][1], "SELECT group_concat(id) FROM nn(aura_vector(%s)) WHERE dist = 0",
                    matches[i][0]);
        EXPECT_ROWS(db, "10", "SELECT count(*) FROM nn(json_array(%s)) WHERE dist IN (0, 1)", matches[i][0]);
    }
    EXPECT_ROWS(db, "", "SELECT * FROM nn WHERE query_id = 8");
}

TEST(long_integer_categories_stay_apart) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(c); INSERT INTO t VALUES (9007199254740992), (9007199254740993), "
            "('9007199254740993')");
    create_index(db, "t, categorical=c");
    EXPECT_ROWS(db, "3|0.0\n1|1.0", "SELECT * FROM nn WHERE query_id = 2");
}

TEST(more_categories_than_bins) {
    Random random = {2};
    Model model = {.table = "t", .shapes = "uc"};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", "uc", 3000);
    run(db, "UPDATE t SET c1 = 'shop ' || (rowid %% 1100)");
    create_index(db, "t, categorical=c1, bins=16");
    expect_exact_index(db, "nn", model, &random);
    run(db, "UPDATE t SET c1 = 'stall ' || (rowid %% 7) WHERE rowid %% 50 = 0");
    expect_exact_query(oracle_load(db, model), "nn", "0.5, 'stall 3'", 20);
}

// Each is a column, a value, and what the error shows of it.
static const char *const bad_writes[][3] = {
    {"price", "'cheap'", "cheap"}, {"price", "'2,6'", "2,6"},           {"price", "-1e999", "Inf"},
    {"price", "2e150", "e+150"},   {"price", "x'0102'", "BLOB"},        {"shape", "zeroblob(12)", "12"},
    {"shape", "'round'", "round"}, {"shape", "x'0000807f00000000'", ""}};

TEST_EACH(a_bad_write_fails_queries_until_it_is_mended, COUNT(bad_writes)) {
    const char *path = scratch_path("goods.db"), *column = bad_writes[_i][0];
    sqlite3 *db = open_database(path);
    run(db, "CREATE TABLE goods(id INTEGER PRIMARY KEY, price, shape); INSERT INTO goods VALUES (1, 1, "
            "zeroblob(8)), (42, 3, zeroblob(8))");
    create_index(db, "goods, columns=(price, shape)");
    run(db, "UPDATE goods SET %s = %s WHERE id = 42", column, bad_writes[_i][1]);
    sqlite3 *connections[] = {db, db, open_database(path)};
    for (int i = 0; i < 3; i++)
        expect_error(connections[i], text_of("goods|%s|42|%s", column, bad_writes[_i][2]),
                     "SELECT * FROM nn('[1, 0, 0]', 1)");
    run(db, "UPDATE goods SET price = 5, shape = zeroblob(8) WHERE id = 42");
    for (int i = 0; i < 3; i++)
        EXPECT_ROWS(connections[i], "1|0.0\n42|1.0", "SELECT * FROM nn('[1, 0, 0]', 2)");
}
