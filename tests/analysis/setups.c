#include "analysis/setups.h"

static const double WEIGHTS[] = {2, 0.5, 1, 3}, TWO_WEIGHTLESS[] = {0, 1, 0, 1};
#define WEIGHTED "weights=(c0=2, c1=0.5, c3=3)"

const Setup SETUPS[SETUP_COUNT] = {
    {"bins=20", {.shapes = "uuuuu"}},
    {"bins=300", {.shapes = "sgku"}},
    {"bins=2", {.shapes = "ttt"}},
    {WEIGHTED, {.shapes = "UGuu", .weights = WEIGHTS}},
    {"metric=l1, " WEIGHTED, {.shapes = "UGut", .weights = WEIGHTS, .metric = METRIC_L1}},
    {"categorical=(c2, c3), " WEIGHTED, {.shapes = "uGcC", .weights = WEIGHTS}},
    {"normalize=zscore", {.shapes = "gggsu", .normalize = NORMALIZE_ZSCORE}},
    {"normalize=none", {.shapes = "uuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuuu", .normalize = NORMALIZE_NONE}},
    {"bins=16", {.shapes = "uvg"}},
    {"metric=cosine", {.shapes = "v", .metric = METRIC_COSINE}},
    [LONE_PLACE] = {"geo=(c0, c1)", {.shapes = "Ne"}},
    [EVERY_SCALAR] = {"geo=(c1, c2), types=(c3=date, c4=log)", {.shapes = "XNeDl"}},
    [PLACE_UNDER_L1] = {"geo=(c0, c1), metric=l1", {.shapes = "nEu", .metric = METRIC_L1}},
    [DOUBLES] = {"types=(c1=float64)", {.shapes = "xWu"}},
    [DOUBLES_UNDER_COSINE] = {"types=(c0=float64), metric=cosine", {.shapes = "W", .metric = METRIC_COSINE}},
    [WEIGHTLESS] = {"weights=(c0=0, c2=0)", {.shapes = "UXUU", .weights = TWO_WEIGHTLESS}},
};

Oracle *open_setup(Setup setup, int rows) {
    sqlite3 *db = open_memory();
    Random random = {(uint64_t)rows};
    create_random_table(db, &random, "t", setup.model.shapes, rows - rows / 20);
    run(db, "INSERT INTO t SELECT * FROM t LIMIT %d; UPDATE t SET rowid = -rowid WHERE rowid %% 7 = 0",
        rows / 20);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(%s), %s)", column_names(setup.model.shapes),
        setup.options);
    setup.model.table = "t";
    return oracle_load(db, setup.model);
}

Oracle *open_shapes(const char *shapes, int rows) {
    return open_setup((Setup){"metric=l2", {.shapes = shapes}}, rows);
}

void create_vector_table(sqlite3 *db, Random *random, int length, int rows) {
    float *vector = scratch_alloc((size_t)length, sizeof *vector);
    run(db, "CREATE TABLE t(v BLOB)");
    sqlite3_stmt *insert = prepare(db, "INSERT INTO t VALUES (?)");
    for (int row = 0; row < rows; row++) {
        Random centre = {(uint64_t)random_below(random, 8)};
        for (int i = 0; i < length; i++)
            vector[i] = (float)(2 * random_unit(&centre) + random_unit(random) - 1.5);
        sqlite3_bind_blob(insert, 1, vector, length * (int)sizeof *vector, SQLITE_STATIC);
        next_row(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
}

static void expect_text(sqlite3 *db, const char *sql, const char *expected, const char *context) {
    const char *found = fetch_text(db, "%s", sql);
    size_t line = 0, at = 0;
    REQUIRE(*expected, "no rows to compare\n  in: %s", sql);
    for (; found[at] && found[at] == expected[at]; at++)
        if (found[at] == '\n') line = at + 1;
    REQUIRE(found[at] == expected[at], "%s: found\n%.100s\nwhere this was due\n%.100s\n  in: %s", context,
            found + line, expected + line, sql);
}

void expect_same_result(sqlite3 *db, const char *sql, const char *reference) {
    expect_text(db, sql, fetch_text(db, "%s", reference), "against the reference");
}

void expect_same_under_any_config(sqlite3 *db, const char *sql) {
    static const char *const settings[] = {"'threads', 2", "'threads', 7", "'cache_mb', 0"};
    run(db, "SELECT aura_config('threads', 1)");
    const char *expected = fetch_text(db, "%s", sql);
    for (int kernel = 0; use_next_kernel(db, &kernel);)
        expect_text(db, sql, expected, fetch_text(db, "SELECT aura_config('kernel')"));
    for (int i = 0; i < COUNT(settings); i++) {
        run(db, "SELECT aura_config(%s)", settings[i]);
        expect_text(db, sql, expected, settings[i]);
    }
}
