// Dates, logs, truths and vectors of each encoding, in rows and in queries.
#include "support/test.h"
#include "tables/indexed.h"

// Each is the shape of c0, its type, and a value that it cannot read.
static const char *const typed[][3] = {{"d", "date", "'soon'"},
                                       {"d", "date", "'now'"},
                                       {"d", "date", "1600000000"},
                                       {"l", "log", "-1"},
                                       {"v", "float32[12]", "zeroblob(44)"},
                                       {"h", "float16", "zeroblob(48)"},
                                       {"w", "float64", "zeroblob(48)"},
                                       {"i", "int8", "zeroblob(13)"},
                                       {"j", "json", "'[1, 2]'"},
                                       {"j", "json", "'[1, 2'"},
                                       {"j", "json", "'[1,2,3,4,5,6,7,8,9,10,11,null]'"}};

TEST_EACH(each_type_is_exact_and_lets_a_stray_value_by, COUNT(typed)) {
    Random random = {1};
    const char *shapes = text_of("%su", typed[_i][0]), *path = scratch_path("db");
    Model model = {.table = "t", .columns = "c0, c1", .shapes = shapes};
    sqlite3 *db = open_database(path);
    create_random_table(db, &random, "t", shapes, 200);
    const char *arguments = text_of("t, types=(c0=%s)", typed[_i][1]);
    create_index(db, arguments);
    expect_exact_index(db, "nn", model, &random);
    run(db, "UPDATE t SET c0 = %s WHERE rowid = 1; ALTER TABLE t RENAME c0 TO renamed", typed[_i][2]);
    model.columns = "iif(rowid = 1, NULL, renamed), c1";
    for (int i = 0; i < 3; i++) {
        db = open_database(path);
        EXPECT_ROWS(db, "1|renamed", "SELECT id, name FROM aura_problems('nn') WHERE id = 1");
        expect_exact_index(db, "nn", model, &random);
        run(db, "INSERT INTO nn(nn) VALUES (%Q)", i ? "rebuild" : "optimize");
    }
    run(db, "ALTER TABLE t RENAME renamed TO c0");
    expect_refusal(db, arguments, "c0|row 1:");
}

TEST_EACH(an_empty_table_takes_its_first_vector_by_its_type, 4) {
    const char *shape = (const char *[]){"h", "w", "i", "j"}[_i];
    Random random = {2};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(c0)");
    create_index(db, text_of("t, metric=cosine, types=(c0=%s)",
                             (const char *[]){"float16", "float64", "int8", "json"}[_i]));
    insert_random_rows(db, &random, "t", shape, 50);
    expect_exact_index(db, "nn", (Model){.table = "t", .shapes = shape, .metric = METRIC_COSINE}, &random);
}

// Each is a type, two values, what lies halfway, and a query for the first.
static const char *const halfway[][5] = {
    {"date", "'2020-01-01'", "'2020-01-05'", "'2020-01-03'", "'[\"2020-01-01T00:00Z\"]'"},
    {"date", "'2020-01-01'", "'2020-01-02'", "'2020-01-01 12:00:00'", "aura_vector(julianday('2020-01-01'))"},
    {"log", "0", "99", "9", "'{\"x\": \"0\"}'"},
    {"float16", "x'003c00c00200'", "x'004200c40400'", "x'004000c20300'", "x'003c00c00200'"},
    {"float16", "x'003c00c0'", "x'004200c4'", "x'004000c2'", "x'0000803f000000c0'"},
    {"float64", "x'000000000000f03f'", "x'0000000000000840'", "x'0000000000000040'", "x'000000000000f03f'"},
    {"int8", "x'01ff80'", "x'03fd80'", "x'02fe80'", "x'01ff80'"},
    {"int8", "x'5b5d'", "x'5d5f'", "x'5c5e'", "x'5b5d'"},
    {"int8", "x'01ff80'", "x'03fd80'", "x'02fe80'", "'[1, -1, -128]'"},
    {"json", "'[0.1, 2]'", "' [0.9, 4] '", "'[0.5,3.0]'", "'[0.1, 2]'"},
    {"json", "'[0.1, 2]'", "'[0.9, 4]'", "'[0.5,3.0]'", "aura_vector('[0.1, 2]')"},
};

TEST_EACH(queries_and_imputed_values_are_written_as_rows_are, COUNT(halfway)) {
    const char *const *row = halfway[_i];
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, x); INSERT INTO t VALUES (0, %s), (2, %s), (1, NULL)", row[1], row[2]);
    create_index(db, text_of("t, types=(x=%s)", row[0]));
    EXPECT_ROWS(
        db, "3|x|1",
        "SELECT id, name, iif(typeof(value) = 'real', round(value, 9), value) = %s FROM aura_impute('nn', 2)",
        row[3]);
    create_index(db, text_of("t, exclude=a, types=(x=%s)", row[0]));
    EXPECT_ROWS(db, "1|0.0", "SELECT * FROM nn(%s, 1)", row[4]);
}

TEST(named_columns_show_their_kinds) {
    sqlite3 *db = open_memory();
    create_counted_table(db,
                         "date('2020-01-01', n || ' days') day, n visits, json_array(n, 1) e, iif(n % 2, "
                         "'True', 'false') paid",
                         30);
    create_index(db, "t");
    ck_assert_str_eq(names_in(db, "columns"), "visits, paid");
    create_index(db, "t, columns=(e, *, day)");
    ck_assert_str_eq(figures_of(db, "kind"), "vector, numeric, boolean, date");
    EXPECT_ROWS(db, "3|0.0", "SELECT * FROM nn('[[3, 1], 3, true, \"2020-01-04\"]', 1)");
    EXPECT_ROWS(db, "4|0.0", "SELECT * FROM nn(aura_vector(4, 1, 4, 'FALSE', '2020-01-05'), 1)");
    expect_error(db, "day|now", "SELECT * FROM nn('{\"day\": \"now\"}', 1)");
    run(db, "UPDATE t SET paid = 'maybe' WHERE rowid = 2");
    EXPECT_ROWS(db, "2|paid", "SELECT id, name FROM aura_problems('nn')");
}

// Each is a way to write the date d, and the words of its refusal if SQLite cannot read it.
static const char *const date_spellings[][2] = {
    {"d || ' 00:00:00'", NULL},
    {"d || 'T02:00+02:00'", NULL},
    {"' ' || d || 'T00:00:00.000Z '", NULL},
    {"iif(rowid % 5, d, julianday(d))", NULL},
    {"strftime('%d/%m/%Y', d)", "ambiguous|YYYY-MM-DD"},
    {"strftime('%d.%m.%Y', d)", "ambiguous"},
    {"strftime('%Y/%m/%d', d)", "YYYY-MM-DD"},
    {"strftime('%d Jan %Y', d)", "YYYY-MM-DD"},
    {"strftime('January %d, %Y', d)", "YYYY-MM-DD"},
    {"iif(rowid = 1, 'subsec', d)", "row 1:|not a date"},
};

TEST_EACH(other_date_spellings_agree_or_name_the_cause, COUNT(date_spellings)) {
    const char *graph = "SELECT t.rowid, nn.id, dist FROM t, nn WHERE query_id = t.rowid AND k = 3";
    sqlite3 *db = open_memory();
    create_counted_table(db, "date('2020-01-01', (n * n) || ' days') d, n % 7 visits", 40);
    create_index(db, "t, columns=(d, visits)");
    const char *expected = fetch_text(db, "%s", graph);
    run(db, "UPDATE t SET d = %s", date_spellings[_i][0]);
    if (date_spellings[_i][1]) {
        expect_refusal(db, "t, columns=(d, visits)", date_spellings[_i][1]);
    } else {
        create_index(db, "t, columns=(d, visits)");
        EXPECT_ROWS(db, expected, "%s", graph);
    }
}

TEST(one_stray_value_does_not_decide_a_shape) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(e); CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=e); INSERT INTO t VALUES "
            "(zeroblob(4)), (7);"
            "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 60) INSERT INTO t "
            "SELECT zeroblob(8) FROM c");
    EXPECT_ROWS(db, "1\n2", "SELECT id FROM aura_problems('nn')");
    run(db, "UPDATE t SET e = zeroblob(12); INSERT INTO nn(nn) VALUES ('rebuild')");
    EXPECT_ROWS(db, "1|3.0", "SELECT * FROM nn('[1, 2, 2]', 1)");
}

TEST_EACH(other_encodings_are_not_taken_for_float32, 3) {
    const char *shape = (const char *[]){"h", "w", "i"}[_i];
    Random random = {3};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", shape, 100);
    create_index(db, text_of("t, %s", first_remedy(db, "t, columns=c0", "types=")));
    expect_exact_index(db, "nn", (Model){.table = "t", .shapes = shape}, &random);
}
