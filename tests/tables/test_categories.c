// categorical=*, and when NA is a category.
#include "support/test.h"
#include "tables/indexed.h"

TEST(a_star_takes_the_text_that_repeats) {
    sqlite3 *db = open_memory();
    create_counted_table(db,
                         "char(97 + n % 3) kind, 'x' || n name, n a, 'u' || (n % 2) user_id, "
                         "date('2020-01-01', (n % 2) || ' days') day, "
                         "n % 3 class, char(97 + n % 2) side",
                         60);
    create_index(db, "t, categorical=(*, class)");
    run(db, "INSERT INTO nn(nn) VALUES ('rebuild')");
    ck_assert_str_eq(names_in(db, "columns"), "a, kind, side, class");
    ck_assert_str_eq(figures_of(db, "weight"), "1.0, 0.25, 0.25, 1.0");
    create_index(db, "t, columns=(side, a), categorical=*, normalize=zscore, weights=(kind=3)");
    ck_assert_str_eq(names_in(db, "columns"), "side, a, kind");
    ck_assert_str_eq(figures_of(db, "weight"), "1.0, 1.0, 3.0");
}

TEST(na_is_a_gap_where_numbers_spell_gaps_so) {
    sqlite3 *db = open_database(scratch_path("db"));
    import_example(db, "penguins");
    create_index(db, "penguins, categorical=sex");
    run(db, "INSERT INTO nn(nn) VALUES ('rebuild')");
    EXPECT_ROWS(
        open_database(scratch_path("db")), "11",
        "SELECT count(*) FROM aura_impute('nn', 5) WHERE name = 'sex' AND value IN ('male', 'female')");
}

TEST_EACH(na_is_otherwise_a_region, 3) {
    sqlite3 *db = open_memory();
    const char *gap = (const char *[]){"NULL", "'?'", "'NA'"}[_i];
    create_counted_table(db, text_of("iif(n = 400, %s, n) a, iif(n %% 2, 'NA', 'EU') region", gap), 400);
    create_index(db, "t, categorical=region");
    ck_assert_str_eq(figures_of(db, "missing"), _i == 2 ? "1, 200" : "1, 0");
}
