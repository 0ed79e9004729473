// The arguments of CREATE VIRTUAL TABLE.
#include "support/test.h"
#include "tables/indexed.h"

static sqlite3 *open_fruit(void) {
    sqlite3 *db = open_memory();
    run(db,
        "CREATE TABLE fruit(id INTEGER PRIMARY KEY, colour TEXT, mass REAL, \"skin, mm\" REAL, seeds INT);"
        "INSERT INTO fruit VALUES (1, 'red', 100, 1, 0), (2, 'green', 300, 1, 8), (3, 'red', 500, 1, 4);"
        "CREATE VIEW a_view AS SELECT * FROM fruit; CREATE VIRTUAL TABLE boxes USING rtree(id, low, high);"
        "CREATE TABLE keyed(name TEXT PRIMARY KEY, mass REAL) WITHOUT ROWID");
    return db;
}

TEST(options_choose_and_order_the_columns) {
    static const char *const choices[][2] = {
        {"fruit", "mass, skin, mm, seeds"},
        {"'FRUIT', EXCLUDE = Mass", "skin, mm, seeds"},
        {"[fruit], exclude=(\"skin, mm\", seeds)", "mass"},
        {"\"fruit\", columns=( seeds ,`skin, mm`,[mass] )", "seeds, skin, mm, mass"},
        {"fruit, columns='skin, mm'", "skin, mm"},
        {"fruit, columns=id", "id"},
        {"fruit, columns=(seeds, *, id), exclude=mass", "seeds, skin, mm, id"},
        {"fruit, types=(id=log, seeds=log)", "id, mass, skin, mm, seeds"},
        {"fruit, columns=seeds, types=(mass=LOG)", "seeds, mass"},
        {"fruit, categorical=colour", "mass, skin, mm, seeds, colour"},
        {"fruit, categorical=mass", "skin, mm, seeds, mass"},
        {"fruit, categorical=colour, columns=seeds", "seeds, colour"},
        {"fruit, columns=(colour, mass), categorical=(colour)", "colour, mass"},
        {"fruit, columns=(mass, /* grams */ seeds), bins = 2, normalize='ZScore', metric=L1", "mass, seeds"},
    };
    sqlite3 *db = open_fruit();
    for (int i = 0; i < COUNT(choices); i++) {
        create_index(db, choices[i][0]);
        ck_assert_str_eq(names_in(db, "columns"), choices[i][1]);
    }
}

TEST(options_set_the_distance) {
    static const char *const distances[][2] = {
        {"columns=(mass, seeds)", "sqrt(1.25)"},
        {"columns=(mass, seeds), metric=l1", "1.5"},
        {"columns=(mass, seeds), normalize=none, metric=l1", "208"},
        {"columns=mass, normalize=zscore", "sqrt(1.5)"},
        {"columns=(mass, seeds), weights=(MASS=6, seeds=4)", "5"},
        {"columns=(mass, seeds), weights=(seeds=0)", "0.5"},
        {"columns=mass, categorical=colour, weights=(colour=2.5e-1), metric=l1", "0.75"},
    };
    sqlite3 *db = open_fruit();
    for (int i = 0; i < COUNT(distances); i++) {
        create_index(db, text_of("fruit, %s", distances[i][0]));
        ck_assert_double_eq_tol(fetch_double(db, "SELECT dist FROM nn WHERE query_id = 1 AND id = 2"),
                                fetch_double(db, "SELECT %s", distances[i][1]), 1e-14);
    }
}

// Each pair is the arguments and the words that their error must hold.
static const char *const wrong_arguments[][2] = {
    {"", "table"},
    {"vegetables", "vegetables"},
    {"a_view", "a_view|view"},
    {"boxes", "boxes|virtual"},
    {"keyed", "keyed|WITHOUT ROWID"},
    {"fruit, buckets=3", "buckets|bins|columns|weights"},
    {"fruit, mass", "mass"},
    {"fruit, bins=1", "bins|2|1024"},
    {"fruit, bins=1025", "bins|2|1024"},
    {"fruit, bins=4294967316", "bins|2|1024"},
    {"fruit, bins=2.5", "bins|2|1024"},
    {"fruit, bins='20x'", "bins"},
    {"fruit, bins=", "bins"},
    {"fruit, bins=4, bins=8", "bins"},
    {"fruit, normalize=unit", "unit|range|zscore|none"},
    {"fruit, metric=l3", "l3|l1|l2|cosine"},
    {"fruit, metric=cosine", "cosine|vector"},
    {"fruit, columns=(mass, size)", "size|seeds"},
    {"fruit, columns=(mass, MASS)", "twice"},
    {"fruit, columns=()", "columns"},
    {"fruit, columns=(mass seeds)", "columns"},
    {"fruit, columns=colour", "colour|red|categorical"},
    {"fruit, exclude=size", "size"},
    {"fruit, exclude=(mass, seeds, \"skin, mm\")", "columns"},
    {"fruit, categorical=size", "size"},
    {"fruit, weights=(size=2)", "size"},
    {"fruit, weights=(colour=2)", "colour"},
    {"fruit, weights=(mass=-1)", "weight|mass"},
    {"fruit, weights=(mass=heavy)", "weight|mass"},
    {"fruit, weights=(mass=1e999)", "weight|mass"},
    {"fruit, weights=(mass)", "weight"},
    {"fruit, types=(mass=heavy)", "heavy|log|date|float16"},
    {"fruit, types=(mass=latitude)", "unknown type"},
    {"fruit, types=(mass=log[3])", "length"},
    {"fruit, types=(mass=int8[0])", "types"},
    {"fruit, types=mass", "types"},
    {"fruit, types=(size=log)", "size"},
    {"fruit, types=(mass=log), exclude=mass", "both"},
    {"fruit, types=(mass=log), categorical=mass", "both"},
    {"fruit, geo=mass", "geo|lat"},
    {"fruit, geo=(seeds, seeds)", "twice"},
    {"fruit, geo=(seeds, mass), categorical=mass", "geo|categorical"},
    {"fruit, columns=(*, *)", "*"},
    {"fruit, missing=(size=0)", "size"},
    {"fruit, decimal='ab'", "decimal"},
    {"fruit, decimal='1'", "decimal"},
    {"fruit, decimal=',', thousands=','", "decimal|thousands"},
};

TEST_EACH(wrong_arguments_are_explained_and_leave_nothing, COUNT(wrong_arguments)) {
    sqlite3 *db = open_fruit();
    expect_refusal(db, wrong_arguments[_i][0], wrong_arguments[_i][1]);
    run(db, "BEGIN");
    expect_refusal(db, wrong_arguments[_i][0], wrong_arguments[_i][1]);
    run(db, "COMMIT");
    create_index(db, "fruit");
}

TEST_EACH(a_name_in_use_fails_the_creation_and_leaves_nothing, 6) {
    const char *taken = (const char *[]){"nn_cmm", "nn_marker", "nn_pending"}[_i / 2];
    sqlite3 *db = open_fruit();
    run(db, "%s CREATE TABLE %s AS SELECT 'mine'", _i % 2 ? "BEGIN;" : "", taken);
    expect_refusal(db, "fruit", taken);
    EXPECT_ROWS(db, "mine", "SELECT * FROM %s", taken);
}

TEST(too_many_attributes) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t AS SELECT zeroblob(4 * 16384) AS v, 1 AS a");
    expect_refusal(db, "t, columns=(v, a)", "16|384");
    create_index(db, "t, columns=v");
    EXPECT_ROWS(db, "1|0.0", "SELECT * FROM nn(zeroblob(4 * 16384), 1)");
}
