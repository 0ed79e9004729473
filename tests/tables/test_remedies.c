// Untidy tables: what is refused, and that the first remedy offered keeps every real value.
#include "support/test.h"
#include "tables/indexed.h"

// Each is a select list, the first remedy, and then each column's gaps and greatest value.
static const char *const remedies[][4] = {
    {"printf('%,d', n * 45) a", "thousands=", "0", "4500.0"},
    {"iif(n = 100, '2,5', printf('1,%03d', n)) a", "decimal=", "0", "2.5"},
    {"iif(n % 3, n, 'none') a", "missing=", "33", "100.0"},
    {"n a, iif(n % 40, n, 'A/5 100') ticket", "exclude=", "0", "100.0"},
    {"n a, iif(n % 9, n, char(64 + n / 9)) grade", "exclude=", "0", "100.0"},
    {"iif(n % 10, n, -200) a, iif(n % 20, n, -9999) b, -2 * n c", "missing=", "10, 5, 0", "99.0, 99.0, -2.0"},
};

TEST_EACH(the_first_remedy_loses_nothing, COUNT(remedies)) {
    sqlite3 *db = open_memory();
    create_counted_table(db, remedies[_i][0], 100);
    create_index(db, text_of("t, %s", first_remedy(db, "t", remedies[_i][1])));
    ck_assert_str_eq(figures_of(db, "missing"), remedies[_i][2]);
    ck_assert_str_eq(figures_of(db, "max"), remedies[_i][3]);
}

TEST(a_sentinel_is_found_late_and_may_be_insisted_on) {
    sqlite3 *db = open_memory();
    create_counted_table(db, "iif(n > 950, -999, n) a, iif(n = 5, -999, n) b, iif(n % 2, -1, n) c", 1000);
    expect_refusal(db, "t", "missing=(\"a\"=-999)|types=(\"a\"=number)");
    create_index(db, "t, types=(a=number)");
    ck_assert_str_eq(figures_of(db, "min"), "-999.0, -999.0, -1.0");
}

TEST(numpy_integers_are_named) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a REAL, n INTEGER); INSERT INTO t VALUES (1, x'0100000000000000'), (2, "
            "x'0700000000000000')");
    expect_refusal(db, "t", "NumPy|int()");
    expect_refusal(db, "t, columns=n", "NumPy|int()");
}

TEST(codes_and_counters_are_skipped) {
    sqlite3 *db = open_memory();
    create_counted_table(db, "n No, n % 7 row, iif(n % 4, n, 'A/5 ' || n) ticket, n || 'A' seat", 100);
    create_index(db, "t");
    ck_assert_str_eq(names_in(db, "skipped"), "No, ticket, seat");
}

// Each is a file, imported with commas, and the words of its refusal.
static const char *const imports[][2] = {
    {"3,audi,88.6,2548\n1,bmw,94.5,2823\n2,audi,99.8,2337\n", "no header|columns=*"},
    {"a;b\n1;2\n3;4\n", "semicolon"},
    {"a\tb\n1\t2\n3\t4\n", "a tab"},
    {"a,b\r1,2\r3,4", "CR"},
};

TEST_EACH(a_mistaken_import_is_named, COUNT(imports)) {
    sqlite3 *db = open_memory();
    import_csv(db, "t", imports[_i][0], ',');
    expect_refusal(db, "t", imports[_i][1]);
    expect_refusal(db, "t, categorical=*", imports[_i][1]);
}

TEST(numbers_may_be_names) {
    sqlite3 *db = open_memory();
    create_counted_table(db, "n \"0\", n \"1\", n \"2\"", 5);
    create_index(db, "t");
    run(db, "ALTER TABLE t RENAME \"0\" TO \"3\"");
    create_index(db, "t, columns=*");
}

TEST(names_match_despite_spaces_in_the_header) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, \" year\", \" b\", \" kind\"); INSERT INTO t VALUES (1, 2007, 0, 'x'), (2, "
            "2008, 5, 'y')");
    create_index(db, "t, exclude=year, categorical=kind, weights=(b=2), missing=(b=0), types=(b=log)");
    ck_assert_str_eq(figures_of(db, "weight"), "1.0, 2.0, 1.0");
    ck_assert_str_eq(figures_of(db, "missing"), "0, 1, 0");
    EXPECT_ROWS(db, "2|0.0", "SELECT * FROM nn('{\"b\": 5, \"kind\": \"y\"}', 1)");
}
