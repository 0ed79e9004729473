// The ways to write a query, the errors for a wrong one, and the hidden columns.
#include "support/test.h"

#include <locale.h>

// Both ranges are 4, so distances are exact in binary.
static sqlite3 *open_points(void) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(width, \"the height\"); INSERT INTO t VALUES (0, 0), (3, 4), (4, 0), (1, 0);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    return db;
}

TEST(every_form_of_one_query) {
    static const char *const forms[] = {"'[3, 4]'",
                                        "' [ 3.0 ,\n 4e0 ] '",
                                        "json_array(3, 4)",
                                        "'[\"3\", \"4\"]'",
                                        "'{\"width\": 3, \"the height\": 4}'",
                                        "'{\"THE HEIGHT\": 4, \"\\u0077idth\": 3}'",
                                        "json_object('width', 3, 'the height', 4)",
                                        "x'0000404000008040'",
                                        "aura_vector(3, 4.0)",
                                        "aura_vector('3', ' 4e0 ')"};
    sqlite3 *db = open_points();
    const char *expected = fetch_text(db, "VALUES (2, 0.0), (3, sqrt(17) / 4), (4, sqrt(20) / 4), (1, 1.25)");
    for (int i = 0; i < COUNT(forms); i++) {
        EXPECT_ROWS(db, expected, "SELECT * FROM nn WHERE query = %s AND k = 4", forms[i]);
        EXPECT_ROWS(db, expected, "SELECT * FROM nn(%s, 4)", forms[i]);
        EXPECT_ROWS(db, expected, "SELECT * FROM nn(%s)", forms[i]);
    }
}

TEST(a_gap_in_the_query_ignores_its_column) {
    static const char *const forms[] = {
        "'[4, null]'",          "'{\"width\": 4}'",     "'{\"width\": 4, \"the height\": null}'",
        "aura_vector(4, NULL)", "aura_vector(4, 'NA')", "aura_vector(4, '')",
        "x'000080400000c07f'"};
    sqlite3 *db = open_points();
    for (int i = 0; i < COUNT(forms); i++)
        EXPECT_ROWS(db, "3|0.0\n2|0.25\n4|0.75\n1|1.0", "SELECT * FROM nn(%s, 9)", forms[i]);
}

TEST(nothing_to_search_from_gives_no_rows) {
    static const char *const conditions[] = {
        "query = NULL",  "query = '[null, null]'", "query = '{}'",   "query = aura_vector(NULL, '?')",
        "query_id = 99", "query_id = NULL",        "query_id = 1.5", "query_id = 5"};
    sqlite3 *db = open_points();
    run(db, "INSERT INTO t VALUES (NULL, NULL)");
    for (int i = 0; i < COUNT(conditions); i++) {
        EXPECT_ROWS(db, "", "SELECT * FROM nn WHERE %s AND k = 3", conditions[i]);
        EXPECT_ROWS(db, "", "SELECT * FROM nn WHERE %s", conditions[i]);
    }
}

// Each pair is a condition and the words that its error must hold.
static const char *const wrong_queries[][2] = {
    {"query = '[1,,3]'", "JSON"},
    {"query = '[1,2'", "JSON"},
    {"query = '[1,2] x'", "JSON"},
    {"query = '1, 2'", "JSON"},
    {"query = ''", "JSON"},
    {"query = 7", "JSON"},
    {"query = '[1e999,0]'", "width"},
    {"query = '[0,1e151]'", "the height"},
    {"query = '[1,\"tall\"]'", "the height|tall"},
    {"query = aura_vector('wide', 1)", "width|wide"},
    {"query = aura_vector(x'00', 1)", "width"},
    {"query = x'0000807f00000000'", "width"},
    {"query = '[]'", "2"},
    {"query = '[1]'", "2|1"},
    {"query = '[1,2,3]'", "2|3"},
    {"query = aura_vector(1, 2, 3)", "2|3"},
    {"query = zeroblob(12)", "2"},
    {"query = zeroblob(7)", "2"},
    {"query = zeroblob(16)", "float64"},
    {"query = '{\"depth\": 1}'", "depth|width|the height"},
    {"query = '[1,2]' || printf('%1100000s', '')", "1 MB"},
    {"query = '[1,2]' AND k = -1", "k"},
    {"query = '[1,2]' AND k = 2.5", "k"},
    {"query = '[1,2]' AND k = 'many'", "k"},
    {"query = '[1,2]' AND method = 'fast'", "fast|exact|scan|pyramid|three_bits"},
    {"query = '[1,2]' AND method = 'pyramid'", "k"},
    {"query = '[1,2]' AND method = 'three_bits'", "k"},
    {"query = '[1,2]' AND query_id = 1", "query_id"},
    {"query = '[1,2]' AND k = 2 AND id IN (1, 2)", "ORDER BY dist LIMIT"},
    {"query = '[1,2]' AND k = 2 AND id IN (SELECT rowid FROM t)", "ORDER BY dist LIMIT"},
    {"k = 3", "query =|nn"},
    {"1", "query =|nn"},
};

TEST_EACH(a_wrong_query_is_explained, COUNT(wrong_queries)) {
    sqlite3 *db = open_points();
    expect_error(db, wrong_queries[_i][1], "SELECT * FROM nn WHERE %s", wrong_queries[_i][0]);
    EXPECT_ROWS(db, "1|0.0", "SELECT * FROM nn('[0, 0]', 1)");
}

TEST(numbers_may_come_as_text) {
    sqlite3 *db = open_points();
    EXPECT_ROWS(db, "4|0.25\n3|1.0", "SELECT * FROM nn WHERE query_id = '1' AND k = 2.0");
    EXPECT_ROWS(db, "4|0.25\n3|1.0", "SELECT * FROM nn WHERE query_id = 1.0 AND k = '2'");
}

TEST(one_statement_serves_many_bindings) {
    sqlite3 *db = open_points();
    sqlite3_stmt *search = prepare(db, "SELECT id, dist FROM nn WHERE query = ? AND k = ?");
    sqlite3_bind_blob(search, 1, (float[]){4, 0}, 2 * sizeof(float), SQLITE_TRANSIENT);
    sqlite3_bind_int(search, 2, 2);
    expect_same_hits(read_hits(search), (Hits){2, (Hit[]){{3, 0}, {4, 0.75}}}, 0, "a BLOB");
    sqlite3_bind_text(search, 1, "[0,", -1, SQLITE_STATIC);
    ck_assert_int_eq(sqlite3_step(search), SQLITE_ERROR);
    sqlite3_reset(search);
    sqlite3_bind_text(search, 1, "[0, 0]", -1, SQLITE_STATIC);
    sqlite3_bind_text(search, 2, "1", -1, SQLITE_STATIC);
    expect_same_hits(read_hits(search), (Hits){1, (Hit[]){{1, 0}}}, 0, "text");
    sqlite3_finalize(search);
}

TEST(a_packed_query_is_never_taken_for_floats) {
    sqlite3 *db = open_memory();
    for (int length = 0; length < 9; length++)
        EXPECT_ROWS(db, "blob|1",
                    "SELECT typeof(v), length(v) %% 4 > 0 FROM (SELECT aura_vector(1, 2.5, NULL, '%.*c', "
                    "zeroblob(%d)) AS v)",
                    length, 'x', length / 2);
}

TEST(a_packed_query_can_be_stored) {
    sqlite3 *db = open_points();
    run(db, "CREATE TABLE saved AS SELECT aura_vector(width, \"the height\") AS q FROM t");
    EXPECT_ROWS(db, "1|0.0\n2|0.0\n3|0.0\n4|0.0",
                "SELECT id, dist FROM saved, nn(q, 1) ORDER BY saved.rowid");
}

TEST(every_form_of_a_vector_query) {
    static const char *const forms[] = {"'[3, 4]'", "'[[3, 4]]'", "'{\"v\": [3, 4]}'", "x'0000404000008040'",
                                        "aura_vector(x'0000404000008040')"};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(v BLOB); INSERT INTO t VALUES (zeroblob(8)), (x'000040400000a040');"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v)");
    for (int i = 0; i < COUNT(forms); i++)
        EXPECT_ROWS(db, "2|1.0\n1|5.0", "SELECT * FROM nn(%s, 2)", forms[i]);
    expect_error(db, "2|3", "SELECT * FROM nn('{\"v\": [3, 4, 5]}', 2)");
    expect_error(db, "float64", "SELECT * FROM nn(zeroblob(16), 2)");
}

TEST(hidden_columns_show_their_values) {
    sqlite3 *db = open_points();
    EXPECT_ROWS(db, "[0, 0]|1|NULL", "SELECT query, k, query_id FROM nn('[0, 0]', 1)");
    expect_error(db, "margin is used", "SELECT margin FROM nn('[0, 0]', 1)");
    EXPECT_ROWS(db, "3|scan",
                "SELECT query_id, method FROM nn WHERE query_id = 3 AND k = 1 AND method = 'scan'");
}

TEST(detail_gives_each_columns_term) {
    static const char *const shapes = "uGcT";
    Random random = {1};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", shapes, 200);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(c0, c1, c2, c3), categorical=c2, "
            "weights=(c0=2, c2=0.5))");
    Oracle *oracle =
        oracle_load(db, (Model){.table = "t", .shapes = shapes, .weights = (double[]){2, 1, 0.5, 1}});
    const double *query = oracle_point(oracle, "0.3, -45, 'red', 1");
    for (int column = 0; column < 4; column++) {
        Hits terms =
            fetch_hits(db, "SELECT id, detail ->> 'c%d' FROM nn(aura_vector(0.3, -45, 'red', 1))", column);
        ck_assert_int_eq(terms.count, 200);
        for (const Hit *term = terms.at; term < terms.at + terms.count; term++) {
            double stored = oracle_row(oracle, oracle_find(oracle, term->id))[column];
            ck_assert_double_eq_tol(term->dist, oracle_term(oracle, column, stored, query[column]), 1e-13);
        }
    }
}

TEST(each_branch_of_an_or_keeps_its_rows) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a); INSERT INTO t VALUES (1), (2), (3), (9);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    ck_assert_str_eq(fetch_text(db, "SELECT group_concat(rowid) FROM nn "
                                    "WHERE (query = '[1]' AND k = 2) OR (query = '[2]' AND k = 1)"),
                     "1,2,2");
}

TEST(k_as_a_bound_is_refused) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a); INSERT INTO t VALUES (1); CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    expect_error(db, "k = 10", "SELECT id FROM nn WHERE query = '[1]' AND k <= 2");
}

static sqlite3 *open_three_columns(void) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a, b, c); INSERT INTO t VALUES (0, 0, 0), (42, 99, 77), (1, 1, 90);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    return db;
}

// The first two take 12 bytes as JSONB, as three floats do.
static const char *const jsonb_queries[] = {"[42,99,77.3]", "[null,\"99\",77.256]", "[42,99,77]",
                                            "{\"c\":77.3}", "{\"a\":42,\"c\":777}"};

TEST_EACH(jsonb_reads_as_its_text_does, sqlite3_libversion_number() >= 3045000 ? COUNT(jsonb_queries) : 0) {
    sqlite3 *db = open_three_columns();
    EXPECT_ROWS(db, fetch_text(db, "SELECT * FROM nn(%Q)", jsonb_queries[_i]), "SELECT * FROM nn(jsonb(%Q))",
                jsonb_queries[_i]);
    expect_error(db, "has 4 values", "SELECT * FROM nn(jsonb('[1,2,3,4444]'))");
}

TEST(floats_that_happen_to_be_jsonb_are_still_floats) {
    sqlite3 *db = open_three_columns();
    // As JSONB, an array of one string.
    const char *floats = "x'bbaa28420000c64200009a42'";
    EXPECT_ROWS(db, "2|1", "SELECT id, dist < 0.01 FROM nn(%s, 1)", floats);
}

TEST(a_table_named_json_each_does_not_read_the_query) {
    sqlite3 *db = open_three_columns();
    run(db, "CREATE TABLE json_each(value, atom, key)");
    EXPECT_ROWS(db, "2", "SELECT id FROM nn('[42, 99, 77]', 1)");
}

TEST(a_query_id_that_can_be_no_rowid_is_explained) {
    sqlite3 *db = open_three_columns();
    expect_error(db, "query_id|BLOB of 8 bytes|NumPy",
                 "SELECT id FROM nn WHERE query_id = x'0100000000000000'");
    expect_error(db, "query_id|'u-1'", "SELECT id FROM nn WHERE query_id = 'u-1'");
    expect_error(db, "query_id|1.5", "SELECT score FROM nn WHERE query_id = '1.5' AND outlier = 'kth'");
    EXPECT_ROWS(db, "2", "SELECT count(*) FROM nn WHERE query_id = ' 1 '");
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE query_id IN (1.5, 99, NULL)");
}

static const char *const quoting_errors[] = {
    "SELECT * FROM nn(%Q)",
    "SELECT * FROM nn('[%q')",
    "SELECT * FROM nn('{\"%q\": 1}')",
    "SELECT * FROM nn(aura_vector(%Q, 1, 1))",
    "SELECT * FROM nn('[1, 1, 1]', %Q)",
    "SELECT * FROM nn WHERE query_id = 1 AND method = %Q",
    "SELECT aura_info(%Q)",
    "SELECT aura_mean(%Q, 1)",
    "CREATE VIRTUAL TABLE other USING aura_knn(t, %Q=1)",
    "CREATE VIRTUAL TABLE other USING aura_knn(t, bins=%Q)",
    "CREATE VIRTUAL TABLE other USING aura_knn(%Q x)",
};

TEST_EACH(messages_are_valid_utf8_whatever_they_quote, COUNT(quoting_errors)) {
    ck_assert_ptr_nonnull(setlocale(LC_CTYPE, "C.UTF-8"));
    sqlite3 *db = open_three_columns();
    for (int shift = 0; shift < 4; shift++) {
        const char *value = shift < 3 ? text_of("%.*c", shift + 1, 'x') : "caf\xe9";
        for (int i = 0; i < 250; i++) value = text_of("%s\xe8\xb7\x9d", value);
        expect_error(db, "\xe8\xb7\x9d", quoting_errors[_i], value);
        ck_assert_msg(mbstowcs(NULL, sqlite3_errmsg(db), 0) != (size_t)-1, "%s", sqlite3_errmsg(db));
        if (shift < 3) ck_assert_ptr_null(strstr(sqlite3_errmsg(db), "\x9d?"));
    }
}
