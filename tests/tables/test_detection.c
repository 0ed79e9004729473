// Which columns an index takes when it is not told, on tables as tools make them.
#include "support/test.h"
#include "tables/indexed.h"

static const struct {
    const char *schema, *taken, *skipped;
} tables[] = {
    {"CREATE TABLE t(a, b, c, d); INSERT INTO t VALUES (1, '3.5', 'x', x'00'), (2.5, ' 1e3 ', 'y', x'01'), "
     "(NULL, 'NA', '3', NULL)",
     "a, b", "c, d"},
    {"CREATE TABLE t(a INT, b ANY, c TEXT, d TEXT) STRICT; INSERT INTO t VALUES (1, 2, '3', 'x')", "a, b, c",
     "d"},
    {"CREATE TABLE t(a, b AS (a * 2), c AS (a + 1) STORED, d AS ('x' || a)); INSERT INTO t VALUES (1), (5)",
     "a, b, c", "d"},
    {"CREATE TABLE t AS SELECT 1 ID, 1 \"Index\", 1 user_ID, 1 PassengerId, 1 customerID, 1 \"?\", 1 "
     "\"Unnamed: 0\", 1 a",
     "a", "ID, Index, user_ID, PassengerId, customerID, ?, Unnamed: 0"},
    {"CREATE TABLE t AS SELECT 1 acid, 1 PAID, 1 Humid, 1 idle, 1 index_size, 1 id_count",
     "acid, PAID, Humid, idle, index_size, id_count", ""},
    {"CREATE TABLE t AS SELECT 1 RowNumber, 1 rownames, 1 userid, 1 ACCOUNTID, 1 zipcode, 1 \"Postal Code\", "
     "1 gzip, 1 lipid",
     "gzip, lipid", "RowNumber, rownames, userid, ACCOUNTID, zipcode, Postal Code"},
    {"CREATE TABLE t(code INTEGER PRIMARY KEY, owner REFERENCES people, a UNIQUE); INSERT INTO t VALUES (1, "
     "2, 3)",
     "a", "code, owner"},
    {"CREATE TABLE t(x, y, z, a, PRIMARY KEY (x, y), FOREIGN KEY (Z) REFERENCES zones); INSERT INTO t VALUES "
     "(1, 2, 3, 4)",
     "a", "x, y, z"},
    {"CREATE TABLE t(rowid, oid, a); INSERT INTO t VALUES (70, 8, 1), (50, 9, 2)", "oid, a", "rowid"},
    {"CREATE TABLE t(a INTEGER, b DOUBLE PRECISION, c DECIMAL(5, 2), d FLOAT, e NUMERIC, f TEXT, g, h DATE, "
     "i DATETIME, j TIMESTAMP, l BLOB, m VARCHAR(9))",
     "a, b, c, d, e", "f, g, h, i, j, l, m"},
    {"CREATE TABLE t(a REAL, b TEXT, c); INSERT INTO t VALUES (NULL, 'NA', 1), ('', '', 2)", "a, c", "b"},
    {"CREATE TABLE t(day DATE, hour TEXT, a); INSERT INTO t VALUES ('2024-03-01', '18:00:00', 1), "
     "('2024-03-02', '19:30:00', 2)",
     "a", "day, hour"},
    {"CREATE TABLE t AS SELECT 1 \"größe\", 2 \"体重\", 3 \"a\"\"b\", 4 \"it's\", 5 \"select\", 6 \"x.y\", 7 "
     "\"50%\", 8 \"a\\b\", 9 dist, 10 k",
     "größe, 体重, a\"b, it's, select, x.y, 50%, a\\b, dist, k", ""},
};

TEST_EACH(columns_are_taken_or_skipped, COUNT(tables)) {
    sqlite3 *db = open_database(scratch_path("detected.db"));
    run(db, "%s", tables[_i].schema);
    create_index(db, "t");
    db = open_database(scratch_path("detected.db"));
    ck_assert_str_eq(names_in(db, "columns"), tables[_i].taken);
    ck_assert_str_eq(names_in(db, "skipped"), tables[_i].skipped);
    const char *columns = fetch_text(db, "SELECT group_concat(printf('\"%%w\"', value ->> 'name')) FROM "
                                         "json_each(aura_info('nn'), '$.columns')");
    expect_exact_index(db, "nn", (Model){.table = "t", .columns = columns}, &(Random){1});
}

TEST(odd_names_work_in_queries_and_detail) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE \"my \"\"data\"\"\"(\"größe\", \"a\"\"b\", \"x.y\n\");"
            "INSERT INTO \"my \"\"data\"\"\" VALUES (0, 0, 0), (4, 4, 4);"
            "CREATE VIRTUAL TABLE \"it's near\" USING aura_knn('my \"data\"', columns=(größe, \"a\"\"b\", "
            "[x.y\n]))");
    EXPECT_ROWS(db, "größe|25.0\na\"b|50.0\nx.y\n|75.0",
                "SELECT key, value * 100.0 FROM \"it's near\"(json_object('größe', 1, 'a\"b', 2, 'x.y\n', "
                "3)) n, json_each(detail) WHERE n.id = 1");
    EXPECT_ROWS(db, "my \"data\"", "SELECT aura_info('it''s near') ->> 'source'");
}

TEST(a_table_filled_after_its_index) {
    Random random = {2};
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(c0 REAL, c1 REAL, c2 INTEGER)");
    create_index(db, "t");
    for (int rows = 1; rows <= 4096; rows *= 8) {
        insert_random_rows(db, &random, "t", "uGt", rows);
        expect_exact_index(db, "nn", (Model){.table = "t"}, &random);
    }
    ck_assert_int_le(fetch_int(db, "SELECT candidates FROM nn('[0.5, -50, 2]', 5)"), 1000);
}

TEST(detection_happens_once) {
    sqlite3 *db = open_database(scratch_path("once.db"));
    run(db, "CREATE TABLE t(a, b); INSERT INTO t VALUES (1, 'x')");
    create_index(db, "t");
    run(db, "UPDATE t SET b = 2; ALTER TABLE t ADD COLUMN c REAL DEFAULT 3; INSERT INTO nn(nn) VALUES "
            "('rebuild')");
    ck_assert_str_eq(names_in(open_database(scratch_path("once.db")), "columns"), "a");
}

TEST(each_schema_indexes_its_own_table) {
    static const char *const schemas[] = {"main", "temp", "aux"};
    Random random = {3};
    sqlite3 *db = open_memory();
    run(db, "ATTACH %Q AS aux", scratch_path("aux.db"));
    for (int i = 0; i < 3; i++)
        create_random_table(db, &random, text_of("%s.t", schemas[i]), &"uts"[i], 100 + i);
    for (int i = 0; i < 3; i++) run(db, "CREATE VIRTUAL TABLE %s.nn USING aura_knn(t)", schemas[i]);
    for (int i = 0; i < 3; i++) {
        run(db, "DELETE FROM %s.t WHERE rowid %% 7 = %d", schemas[i], i);
        expect_exact_index(db, text_of("%s.nn", schemas[i]), (Model){.table = text_of("%s.t", schemas[i])},
                           &random);
    }
    expect_exact_index(open_database(scratch_path("aux.db")), "nn", (Model){.table = "t"}, &random);
}

TEST(a_database_in_utf16) {
    Random random = {4};
    sqlite3 *db = open_memory();
    run(db, "PRAGMA encoding = 'UTF-16be'");
    import_example(db, "penguins");
    create_index(db, "penguins, categorical=island");
    Oracle *oracle = oracle_load(
        db, (Model){.table = "penguins", .columns = PENGUIN_NUMBERS ", island", .shapes = "uuuuuc"});
    expect_exact_query(oracle, "nn", "'40', 18, 190, 4000, 2008, 'Dream'", 20);
    expect_exact_index(db, "nn", oracle->model, &random);
}

// Each is the values of a column `price`, and the words that its refusal must hold.
static const char *const almost_numbers[][2] = {
    {"('2,6'), ('2'), ('11,9')", "2,6|decimal=','"},
    {"('3,995.383'), ('12.5'), ('1,200,000')", "3,995.383|thousands=','"},
    {"('$12'), ('$15'), ('$9.50')", "$12"},
    {"('12 kg'), ('7.5kg'), ('9 kg')", "12 kg|unit"},
    {"('1.2M'), ('800K'), ('950')", "1.2M|unit"},
    {"('5%'), ('7%'), ('100%')", "5%"},
    {"(1), (2), ('-'), (4)", "row 3|-|missing"},
    {"(1), (2), ('12abc')", "row 3|12abc"},
    {"(1), (2), ('0x10')", "row 3|0x10"},
    {"(1), (2), ('1e')", "row 3|1e"},
    {"(1), (2), (x'01')", "row 3"},
    {"(1), (2), (1e999)", "row 3"},
    {"(1), (2), ('1e151')", "row 3|1e151"},
    {"('none'), ('none'), ('none'), ('none'), (1), (2), (3)", "row 1|none|missing"},
    {"(1), (1), (1), (1), ('low'), ('mid'), ('high')", "row 5|low"},
};

TEST_EACH(a_column_of_almost_numbers_is_refused, COUNT(almost_numbers)) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a DEFAULT 1, price); INSERT INTO t(price) VALUES %s", almost_numbers[_i][0]);
    expect_refusal(db, "t", text_of("price|%s", almost_numbers[_i][1]));
    create_index(db, "t, exclude=price");
}

TEST(a_table_with_no_numbers_is_refused) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(id, name); INSERT INTO t VALUES (1, 'x'); CREATE TABLE untyped(a, b)");
    expect_refusal(db, "t", "columns");
    expect_refusal(db, "untyped", "columns");
}
