// Small tables whose right answers are known, and what an index costs in rows read and bytes stored.
#include "support/test.h"

static sqlite3 *open_with_rows(const char *rows) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(a REAL, b REAL); INSERT INTO t %s; CREATE VIRTUAL TABLE nn USING aura_knn(t)",
        rows);
    return db;
}

TEST(large_offsets_keep_their_differences) {
    sqlite3 *db = open_with_rows("VALUES (1700000000, 0), (1700000050, 0), (1700000100, 0)");
    EXPECT_ROWS(db, "1|0.0\n2|0.5\n3|1.0", "SELECT * FROM nn('[1700000000, 0]', 3)");
}

TEST(equal_rows_come_by_id) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", "kk", 3000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    EXPECT_ROWS(db, "1|0.0\n2|0.0\n3|0.0\n4|0.0", "SELECT * FROM nn('[7, 7]', 4)");
    EXPECT_ROWS(db, "1|0.0\n3|0.0\n4|0.0", "SELECT * FROM nn WHERE query_id = 2 AND k = 3");
}

TEST(any_k_gives_at_most_the_table) {
    static const sqlite3_int64 counts[] = {0, 5000, 10000, 10001, 1LL << 31, (1LL << 32) + 1, INT64_MAX};
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){2}, "t", "ut", 10000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    Hits ranking = oracle_rank(oracle, oracle_point(oracle, "0.5, 2"));
    for (int i = 0; i < 2 * COUNT(counts); i++) {
        sqlite3_int64 k = counts[i / 2];
        expect_nearest(
            oracle, ranking, k < 10000 ? (int)k : 10000,
            text_of("SELECT * FROM nn('[0.5, 2]', %lld) WHERE method = %Q", k, i % 2 ? "scan" : "exact"));
    }
}

TEST(no_rows_one_row_and_a_constant_column) {
    sqlite3 *db = open_with_rows("SELECT 0, 0 WHERE 0");
    EXPECT_ROWS(db, "", "SELECT * FROM nn('[1, 2]', 3) UNION ALL SELECT * FROM nn('[1, 2]')");
    run(db, "INSERT INTO t VALUES (1, 2)");
    EXPECT_ROWS(db, "1|5.0", "SELECT * FROM nn('[4, 6]', 3)");
    EXPECT_ROWS(db, "", "SELECT * FROM nn WHERE query_id = 1 AND k = 3");
    run(db, "INSERT INTO t VALUES (3, 2)");
    EXPECT_ROWS(db, "1|0.0\n2|1.0", "SELECT * FROM nn('[1, 2]', 3)");
}

TEST(deleting_a_twin_leaves_the_other) {
    sqlite3 *db = open_with_rows("VALUES (1, 1), (1, 1), (2, 1)");
    EXPECT_ROWS(db, "1|0.0", "SELECT * FROM nn('[1, 1]', 1)");
    run(db, "DELETE FROM t WHERE rowid = 1");
    EXPECT_ROWS(db, "2|0.0\n3|1.0", "SELECT * FROM nn('[1, 1]', 3)");
}

TEST(ids_span_all_64_bits) {
    sqlite3 *db = open_database(scratch_path("ids.db"));
    run(db, "CREATE TABLE t(id INTEGER PRIMARY KEY, a);"
            "INSERT INTO t VALUES (9223372036854775807, 1), (0, 1), (-9223372036854775808, 1), (-1, 1), "
            "(4294967296, 2);"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    db = open_database(scratch_path("ids.db"));
    EXPECT_ROWS(db, "-9223372036854775808\n-1\n0\n9223372036854775807\n4294967296",
                "SELECT id FROM nn('[1]', 9)");
    EXPECT_ROWS(db, "-9223372036854775808\n-1\n9223372036854775807",
                "SELECT id FROM nn WHERE query_id = 0 AND k = 3");
}

TEST(a_large_index_is_small_and_reads_few_rows) {
    enum { ROWS = 200000 };
    const char *shapes = "uuuuuuuuuuuuuu",
               *size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    Random random = {3};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", shapes, ROWS);
    sqlite3_int64 before = fetch_int(db, "%s", size);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, bins=20)");
    ck_assert_int_le(fetch_int(db, "%s", size) - before, 20LL * ROWS);

    const char *values = random_values(&random, shapes);
    expect_exact_query(oracle_load(db, (Model){.table = "t"}), "nn", values, 100);
    sqlite3_int64 candidates = fetch_int(db, "SELECT candidates FROM nn(aura_vector(%s), 100)", values);
    ck_assert_int_ge(candidates, 100);
    ck_assert_int_le(candidates, ROWS / 50);
    ck_assert_int_eq(
        fetch_int(db, "SELECT candidates FROM nn(aura_vector(%s), 100) WHERE method = 'scan'", values), ROWS);
}
