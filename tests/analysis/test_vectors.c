// Columns of float32 BLOBs, and the cosine metric.
#include "analysis/setups.h"

static const char *const METRICS[] = {[METRIC_L2] = "l2", [METRIC_L1] = "l1", [METRIC_COSINE] = "cosine"};

// [1, 0], [0, 1], [3, 4] and [-1, 0].
#define EAST "x'0000803f00000000'"
#define NORTH "x'000000000000803f'"
#define THREE_FOUR "x'0000404000008040'"
#define WEST "x'000080bf00000000'"

static void create_index(sqlite3 *db, int metric) {
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=%s)", METRICS[metric]);
}

static void expect_exact_on_every_kernel(sqlite3 *db, int metric, Random *random) {
    const Oracle *oracle = oracle_load(db, (Model){.table = "t", .metric = (Metric)metric});
    for (int round = 0; round < 6; round++) {
        sqlite3_int64 id = oracle->ids[random_below(random, oracle->rows)];
        int k = round ? 1 + random_below(random, 30) : oracle->rows;
        const char *search = text_of("SELECT id, dist FROM nn WHERE query_id = %lld", id);
        const char *scan = text_of("%s AND k = %d AND method = 'scan'", search, k);
        expect_nearest(oracle, oracle_rank_from(oracle, id), k, scan);
        Hits scanned = fetch_hits(db, "%s", scan);
        for (int kernel = 0; use_next_kernel(db, &kernel);) {
            expect_same_hits(fetch_hits(db, "%s AND k = %d", search, k), scanned, 0, search);
            expect_same_hits(fetch_hits(db, "%s LIMIT %d", search, k), scanned, 0, search);
        }
    }
}

TEST_EACH(vectors_of_any_length_are_searched_exactly, 3 * COUNT(METRICS)) {
    static const int lengths[][3] = {{1, 17, 784}, {2, 64, 257}, {7, 33, 384}};
    Random random = {(uint64_t)_i};
    for (int i = 0; i < COUNT(lengths[0]); i++) {
        sqlite3 *db = open_memory();
        create_vector_table(db, &random, lengths[_i / 3][i], 500);
        run(db,
            "INSERT INTO t SELECT v FROM t LIMIT 20; INSERT INTO t SELECT zeroblob(length(v)) FROM t LIMIT 2;"
            "UPDATE t SET v = NULL WHERE rowid %% 100 = 50");
        create_index(db, _i % 3);
        expect_exact_on_every_kernel(db, _i % 3, &random);
    }
}

// Single precision cannot tell these rows apart, or cannot hold their squares.
TEST_EACH(extreme_vectors_are_searched_exactly, 4 * COUNT(METRICS)) {
    static const double offsets_and_spreads[][2] = {{1000, 0.001}, {0, 1e30}, {0, 1e-30}, {0, 1e-42}};
    const double *shape = offsets_and_spreads[_i / 3];
    sqlite3 *db = open_memory();
    Random random = {1};
    run(db, "CREATE TABLE t(v)");
    sqlite3_stmt *insert = prepare(db, "INSERT INTO t VALUES (?)");
    for (int row = 0; row < 400; row++) {
        float vector[48];
        for (int i = 0; i < COUNT(vector); i++)
            vector[i] = (float)(shape[0] + shape[1] * random_unit(&random));
        sqlite3_bind_blob(insert, 1, vector, sizeof vector, SQLITE_TRANSIENT);
        read_hits(insert);
    }
    sqlite3_finalize(insert);
    create_index(db, _i % 3);
    expect_exact_on_every_kernel(db, _i % 3, &random);
}

TEST_EACH(a_vector_may_stand_beside_other_columns, 3) {
    static const double weights[] = {3, 0.25, 1, 2};
    static const Setup setups[] = {
        {"categorical=c3, weights=(c0=3, c1=0.25, c3=2)", {.shapes = "GVuC", .weights = weights}},
        {"normalize=zscore, metric=l1",
         {.shapes = "vgV", .normalize = NORMALIZE_ZSCORE, .metric = METRIC_L1}},
        {"bins=300", {.shapes = "sv"}},
    };
    Oracle *oracle = open_setup(setups[_i], 700);
    Random random = {1};
    for (int kernel = 0; use_next_kernel(oracle->db, &kernel);)
        for (int k = 1; k < 1000; k *= 3) {
            expect_exact_query(oracle, "nn", random_values(&random, oracle->model.shapes), k);
            expect_exact_from(oracle, "nn", oracle->ids[random_below(&random, oracle->rows)], k);
        }
}

TEST_EACH(an_index_created_empty_learns_the_length, COUNT(METRICS)) {
    sqlite3 *db = open_database(scratch_path("db"));
    Random random = {1};
    run(db, "CREATE TABLE t(c0 BLOB); CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=c0, metric=%s)",
        METRICS[_i]);
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE query = %s AND k = 3", random_values(&random, "v"));
    run(db, "INSERT INTO t VALUES (NULL)");
    for (int rows = 2; rows < 1000; rows *= 7) {
        insert_random_rows(db, &random, "t", "v", rows);
        run(db, "UPDATE t SET c0 = %s WHERE rowid = 2; DELETE FROM t WHERE rowid %% 11 = 0",
            random_values(&random, "v"));
        expect_exact_on_every_kernel(db, _i, &random);
    }
    expect_exact_on_every_kernel(open_database(scratch_path("db")), _i, &random);
    run(db, "INSERT INTO nn(nn) VALUES ('optimize'); INSERT INTO nn(nn) VALUES ('integrity-check')");
    expect_exact_on_every_kernel(open_database(scratch_path("db")), _i, &random);
}

static sqlite3 *open_compass(Metric metric) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(v, size); INSERT INTO t(v) VALUES (" EAST "), (" NORTH "), (" THREE_FOUR
            "), (" WEST "), (zeroblob(8)), (NULL)");
    create_index(db, (int)metric);
    return db;
}

TEST(every_form_of_query_names_the_same_vector) {
    static const char *const queries[] = {"'[3, 4]'", "'[[3, 4]]'", "'{\"v\": [3, 4]}'", (THREE_FOUR),
                                          ("aura_vector(" THREE_FOUR ")")};
    sqlite3 *db = open_compass(METRIC_L1);
    for (int i = 0; i < COUNT(queries); i++)
        EXPECT_ROWS(db, "3|0.0\n1|6.0\n2|6.0\n5|7.0\n4|8.0", "SELECT id, dist FROM nn(%s, 9)", queries[i]);
    EXPECT_ROWS(db, "6.0", "SELECT detail ->> 'v' FROM nn('[3, 4]') WHERE id = 1");
}

TEST(cosine_ignores_length_and_puts_zero_vectors_at_one) {
    sqlite3 *db = open_compass(METRIC_COSINE);
    EXPECT_ROWS(db, "1|0.0\n3|0.4\n2|1.0\n5|1.0\n4|2.0", "SELECT id, round(dist, 12) FROM nn('[50, 0]', 9)");
    EXPECT_ROWS(db, "1|1.0\n2|1.0\n3|1.0", "SELECT id, dist FROM nn('[0, 0]', 3)");
    EXPECT_ROWS(db, "1\n3", "SELECT id FROM nn WHERE query = '[1e-3, 0]' AND dist < 0.5");
    EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE query_id = 6");
}

TEST(a_query_of_another_length_is_refused) {
    sqlite3 *db = open_compass(METRIC_L2);
    expect_error(db, "2", "SELECT id FROM nn('[1, 5, 7]', 1)");
    expect_error(db, "2", "SELECT id FROM nn('{\"v\": [1]}', 1)");
    expect_error(db, "2", "SELECT id FROM nn(zeroblob(20), 1)");
    expect_error(db, "2", "SELECT id FROM nn(aura_vector(zeroblob(4)), 1)");
    expect_error(db, "float64", "SELECT id FROM nn(zeroblob(16), 1)");
}

TEST(a_bad_vector_fails_queries_until_it_is_mended) {
    // Too long, too short, no whole float, infinite, and no BLOB.
    static const char *const values[] = {"zeroblob(12)", "zeroblob(4)", "zeroblob(7)", "x'0000807f00000000'",
                                         "'[1, 2]'"};
    sqlite3 *db = open_compass(METRIC_L2);
    run(db, "ALTER TABLE t RENAME TO films; ALTER TABLE films RENAME v TO embedding");
    for (int i = 0; i < COUNT(values); i++) {
        run(db, "INSERT INTO films(rowid, embedding) VALUES (77, %s)", values[i]);
        expect_error(db, "films|embedding|77", "SELECT id FROM nn('[1, 0]', 1)");
        expect_error(db, "embedding|77",
                     "CREATE VIRTUAL TABLE other USING aura_knn(films, columns=embedding)");
        run(db, "DELETE FROM films WHERE rowid = 77");
        EXPECT_ROWS(db, "1", "SELECT id FROM nn('[1, 0]', 1)");
    }
}

TEST(cosine_needs_one_vector_column) {
    sqlite3 *db = open_compass(METRIC_L2);
    run(db, "UPDATE t SET size = rowid");
    expect_error(db, "cosine",
                 "CREATE VIRTUAL TABLE other USING aura_knn(t, columns=(v, size), metric=cosine)");
    expect_error(db, "cosine", "CREATE VIRTUAL TABLE other USING aura_knn(t, columns=size, metric=cosine)");
}

TEST(equal_vectors_are_at_cosine_distance_zero) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){5}, "parts", "vvv", 100);
    run(db, "CREATE TABLE t AS SELECT CAST(c0 || c1 || c2 AS BLOB) AS v FROM parts; INSERT INTO t SELECT v "
            "FROM t;"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=v, metric=cosine)");
    ck_assert_int_eq(fetch_int(db, "SELECT count(*) FROM aura_graph('nn', 1) WHERE dist = 0"), 200);
}
