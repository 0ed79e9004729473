// A real CSV, imported as it comes and as other programs would have saved it.
#include "support/test.h"
#include "tables/indexed.h"

static sqlite3 *open_penguins(void) {
    sqlite3 *db = open_memory();
    import_example(db, "penguins");
    return db;
}

TEST(penguins_need_no_options) {
    sqlite3 *db = open_penguins();
    create_index(db, "penguins");
    ck_assert_str_eq(names_in(db, "columns"), PENGUIN_NUMBERS);
    ck_assert_str_eq(names_in(db, "skipped"), "species, island, sex");
    Oracle *oracle = oracle_load(db, (Model){.table = "penguins", .columns = PENGUIN_NUMBERS});
    for (int id = 1; id <= oracle->rows; id++) expect_exact_from(oracle, "nn", id, 5);
    // Two birds were never measured. Read as zeros, they would be the nearest to this query.
    EXPECT_ROWS(db, "", "SELECT id FROM (SELECT id FROM nn('[0, 0, 0, 0, null]', 50)) WHERE +id IN (4, 272)");
}

// `cell` rewrites the text x of each numeric cell. Without the `options`, creation fails with `words`.
static const struct {
    const char *cell, *separator, *line_end, *options, *words;
} resavings[] = {
    {"x", ",", "\r\n", NULL, NULL},
    {"x", ",", "\n\n", NULL, NULL},
    {"x", ",", "\n,,,,,,,\n", NULL, NULL},
    {"x", ",", ",\n", NULL, NULL},
    {"x", "\t", "\n", NULL, NULL},
    {"'  ' || x || ' '", ",", "\n", NULL, NULL},
    {"'\"' || x || '\"'", ",", "\n", NULL, NULL},
    {"iif(x = 'NA', '', printf('%.4E', x))", ",", "\n", NULL, NULL},
    {"iif(x = 'NA', 'NaN', printf('%+.2f', x))", ",", "\n", NULL, NULL},
    {"replace(x, 'NA', 'NULL')", ",", "\n", NULL, NULL},
    {"replace(x, 'NA', '#N/A')", ",", "\n", "missing='#N/A'", "bill_length_mm|#N/A|missing"},
    {"replace(x, 'NA', '-')", ",", "\n", "missing='-'", "bill_length_mm|missing"},
    {"replace(x, 'NA', '.')", ",", "\n", "missing='.'", "bill_length_mm|missing"},
    {"replace(x, '.', ',')", ";", "\r\n", "decimal=','", "bill_length_mm|39,1|decimal=','"},
    {"iif(x + 0 > 999, printf('\"%,d\"', x), x)", ",", "\n", "thousands=','",
     "body_mass_g|3,750|thousands=','"},
    {"iif(x + 0 > 999, replace(printf('%,d', x), ',', ' '), x)", ",", "\n", "thousands=' '",
     "body_mass_g|3 750|thousands"},
    {"iif(x + 0 > 999, replace(printf('%,d', x), ',', '.'), replace(x, '.', ','))", ";", "\n",
     "decimal=',', thousands='.'", "decimal=','"},
};

static const char *resave(sqlite3 *db, const char *cell, const char *separator, const char *line_end) {
    const char *fields = "species, island";
    char *names = text_of("%s", PENGUIN_NUMBERS);
    for (const char *name; (name = strsep(&names, ","));)
        fields = text_of("%s, (SELECT %s FROM (SELECT %s AS x))", fields, cell, name);
    return fetch_text(db,
                      "SELECT replace(%Q, ', ', %Q) || %Q || group_concat(printf(replace(%Q, ',', %Q), %s) "
                      "|| %Q, '') FROM penguins",
                      "species, island, " PENGUIN_NUMBERS, separator, line_end, "%s,%s,%s,%s,%s,%s,%s",
                      separator, fields, line_end);
}

TEST_EACH(a_resaved_file_gives_the_same_neighbours_or_names_the_cause, COUNT(resavings)) {
    sqlite3 *db = open_penguins();
    import_csv(db, "t", resave(db, resavings[_i].cell, resavings[_i].separator, resavings[_i].line_end),
               *resavings[_i].separator);
    const char *options = resavings[_i].options;
    if (options) expect_refusal(db, "t", resavings[_i].words);
    create_index(db, options ? text_of("t, %s", options) : "t");
    ck_assert_str_eq(names_in(db, "columns"), PENGUIN_NUMBERS);

    // Blank lines become rows, which shift the ids.
    run(db, "CREATE TABLE birds AS SELECT rowid AS id FROM t WHERE species <> '' ORDER BY rowid");
    Oracle *oracle = oracle_load(db, (Model){.table = "penguins", .columns = PENGUIN_NUMBERS});
    expect_nearest(oracle, oracle_rank(oracle, oracle_point(oracle, "45.5, 17, 200, 4321, 2008")),
                   oracle->rows,
                   "SELECT birds.rowid, dist FROM nn('[45.5, 17, 200, 4321, 2008]') JOIN birds USING (id) "
                   "ORDER BY dist, id");
}

TEST(semicolons_imported_as_commas_are_refused) {
    sqlite3 *db = open_penguins();
    import_csv(db, "t", resave(db, "x", ";", "\n"), ',');
    expect_refusal(db, "t", "columns");
}

// Each rewrites the table, keeping its rowids.
static const char *const rearrangements[] = {
    "CREATE TABLE t AS SELECT * FROM penguins; INSERT INTO t SELECT 'Total', '', sum(bill_length_mm), "
    "sum(bill_depth_mm), "
    "sum(flipper_length_mm), sum(body_mass_g), '', sum(year) FROM penguins",
    "CREATE TABLE t AS SELECT * FROM penguins; INSERT INTO t(year) VALUES (''), (NULL), (' ')",
    "CREATE TABLE t AS SELECT year, body_mass_g, sex, bill_depth_mm, flipper_length_mm, bill_length_mm FROM "
    "penguins",
};

TEST_EACH(a_total_blank_rows_or_another_order_change_no_neighbour, COUNT(rearrangements)) {
    sqlite3 *db = open_penguins();
    run(db, "%s", rearrangements[_i]);
    create_index(db, "t");
    Oracle *oracle = oracle_load(db, (Model){.table = "penguins", .columns = PENGUIN_NUMBERS});
    oracle->tolerance = 1e-12;
    for (int id = 1; id <= oracle->rows; id++)
        expect_nearest(oracle, oracle_rank_from(oracle, id), 5,
                       text_of("SELECT id, dist FROM nn WHERE query_id = %d AND k = 5", id));
}
