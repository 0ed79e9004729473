// Exact search equals brute force, whatever the data, the bin count and the kernel.
#include "support/modelled.h"
#include "support/test.h"

static const int bin_counts[] = {2, 3, 16, 20, 33, 64, 65, 129, 256, 257, 1024};

// Every kernel and the plain scan must give the oracle's rows, and agree with each other to the last bit.
static void expect_everywhere(const Oracle *oracle, Hits ranking, const char *condition, int k) {
    const char *sql = text_of("SELECT id, dist FROM nn WHERE %s AND k = %d", condition, k);
    Hits scanned = fetch_hits(oracle->db, "%s AND method = 'scan'", sql);
    for (int kernel = 0; use_next_kernel(oracle->db, &kernel);) {
        const char *named =
            text_of("%s /* %s */", sql, fetch_text(oracle->db, "SELECT aura_config('kernel')"));
        expect_same_hits(fetch_hits(oracle->db, "%s", sql), scanned, 0, named);
        expect_nearest(oracle, ranking, k,
                       text_of("SELECT id, dist FROM nn WHERE %s LIMIT %d", condition, k));
    }
    expect_nearest(oracle, ranking, k, sql);
}

static void expect_query(Oracle *oracle, const char *values, int k) {
    Hits ranking = oracle_rank(oracle, oracle_point(oracle, values));
    expect_everywhere(oracle, ranking, text_of("query = aura_vector(%s)", values), k);
}

static int random_k(Random *random) {
    return 1 + random_below(random, random_below(random, 4) ? 10 : 200);
}

static void expect_from_stored_rows(const Oracle *oracle, Random *random, int count) {
    for (int round = 0; oracle->rows && round < count; round++) {
        sqlite3_int64 id = oracle->ids[random_below(random, oracle->rows)];
        expect_everywhere(oracle, oracle_rank_from(oracle, id), text_of("query_id = %lld", id),
                          random_k(random));
    }
}

static void expect_random_queries(sqlite3 *db, Model model, Random *random, int count) {
    Oracle *oracle = oracle_load(db, model);
    expect_from_stored_rows(oracle, random, count);
    for (int round = 0; round < count; round++)
        expect_query(oracle, random_values(random, model.shapes), random_k(random));
}

static sqlite3 *open_indexed(const char *path, Model model, Random *random, int rows) {
    sqlite3 *db = open_database(path);
    create_random_table(db, random, model.table, model.shapes, rows);
    index_as_modelled(db, model, RANDOM_ITEM(random, bin_counts));
    return db;
}

TEST(the_default_kernel_is_the_widest_that_the_cpu_has) {
    const char *widest = "neon";
#ifdef __x86_64__
    widest = __builtin_cpu_supports("avx512vbmi") ? "avx512"
             : __builtin_cpu_supports("avx2")     ? "avx2"
                                                  : "scalar";
#endif
    EXPECT_ROWS(open_memory(), widest, "SELECT aura_config('kernel')");
}

TEST_EACH(real_data, 2) {
    static const int bins[] = {2, 20, 64, 1024};
    Model model =
        _i ? (Model){.table = "shuttle", .columns = "V1, V2, V3, V4, V5, V6, V7, V8, V9"}
           : (Model){.table = "letter",
                     .columns =
                         "\"x.box\", \"y.box\", width, high, onpix, \"x.bar\", \"y.bar\", x2bar, y2bar, "
                         "xybar, x2ybr, xy2br, \"x.ege\", xegvy, \"y.ege\", yegvx"};
    Random random = {1};
    sqlite3 *db = open_memory();
    import_example(db, model.table);
    const Oracle *oracle = oracle_load(db, model);
    for (int i = 0; i < COUNT(bins); i++) {
        run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(%s, bins=%d)", model.table, bins[i]);
        expect_from_stored_rows(oracle, &random, 8);
        run(db, "DROP TABLE nn");
    }
}

static const char *const table_shapes[] = {"u", "uuuuuuuuuuuuuu", "ssss", "ttt", "kk", "ustkg", "USTKG",
                                           "c", "uCtcG",          "v",    "uVc"};

TEST_EACH(every_bin_count, COUNT(table_shapes)) {
    Random random = {(uint64_t)_i};
    Model model = {.table = "t", .shapes = table_shapes[_i]};
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", model.shapes, 1500);
    for (int i = 0; i < COUNT(bin_counts); i++) {
        index_as_modelled(db, model, bin_counts[i]);
        expect_random_queries(db, model, &random, 2);
    }
}

TEST(sizes_around_whole_blocks) {
    static const int sizes[] = {0, 1, 2, 3, 31, 63, 64, 65, 127, 128, 129, 4095, 4096, 4097};
    Random random = {2};
    Model model = {.table = "t", .shapes = "uts"};
    for (int i = 0; i < COUNT(sizes); i++)
        expect_random_queries(open_indexed(":memory:", model, &random, sizes[i]), model, &random, 3);
}

// More attributes than a byte can count, so that saturating sums are put to work.
TEST(wide_tables) {
    Random random = {3};
    char shapes[301] = {0};
    for (int i = 0; i < 300; i++) shapes[i] = "uUtgs"[i % 5];
    Model model = {.table = "t", .shapes = shapes};
    sqlite3 *db = open_indexed(":memory:", model, &random, 400);
    expect_from_stored_rows(oracle_load(db, model), &random, 5);
}

static Model random_model(Random *random) {
    static const double weight_choices[] = {0, 0.125, 1, 1, 2, 3, 1e-9, 1e12};
    size_t width = 1 + (size_t)random_below(random, 7);
    char *shapes = scratch_alloc(width + 1, 1);
    double *weights = scratch_alloc(width, sizeof *weights);
    for (size_t i = 0; i < width; i++) {
        shapes[i] = "uuUsStTkKgGcCxX"[random_below(random, 15)];
        weights[i] = RANDOM_ITEM(random, weight_choices);
    }
    Model model = {.table = "t", .shapes = shapes, .weights = random_below(random, 2) ? weights : NULL};
    model.normalize = (Normalize)random_below(random, 4);
    model.metric = (Metric)random_below(random, 2);
    return model;
}

TEST_EACH(random_options, 60) {
    Random random = {100 + (uint64_t)_i};
    Model model = random_model(&random);
    expect_random_queries(open_indexed(":memory:", model, &random, 1 + random_below(&random, 1200)), model,
                          &random, 5);
}

TEST_EACH(vector_metrics, 3) {
    Random random = {4};
    Model model = {.table = "t", .shapes = "V", .metric = (Metric)_i};
    sqlite3 *db = open_indexed(":memory:", model, &random, 1000);
    run(db, "UPDATE t SET c0 = zeroblob(length(c0)) WHERE rowid %% 97 = 0 AND c0 NOTNULL");
    expect_random_queries(db, model, &random, 8);
}

// Each maps a uniform value to an awkward part of the number line.
static const char *const distortions[] = {"%s * 1e149",
                                          "(%s - 0.5) * 1.9e150",
                                          "%s * 1e-150",
                                          "%s * 1e-300",
                                          "%s * 1e-320",
                                          "1e15 + %s * 20",
                                          "1 + %s * 1e-14",
                                          "-1700000000 - %s",
                                          "CAST(%s * 1000 AS INT) + 9007199254740000",
                                          "1 / (%s + 1e-9)",
                                          "iif(%s < 0.01, 1e100, 0.5)"};

TEST_EACH(extreme_magnitudes, COUNT(distortions)) {
    Random random = {5};
    const char *select = text_of("SELECT %s AS c0, %s AS c1, c2", text_of(distortions[_i], "c0"),
                                 text_of(distortions[_i], "c1"));
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "plain", "uuu", 800);
    run(db, "CREATE TABLE t AS %s FROM plain", select);
    for (int choice = 0; choice < 8; choice++) {
        Model model = {.table = "t",
                       .shapes = "uuu",
                       .normalize = (Normalize)(choice % 4),
                       .metric = (Metric)(choice / 4)};
        index_as_modelled(db, model, RANDOM_ITEM(&random, bin_counts));
        Oracle *oracle = oracle_load(db, model);
        expect_from_stored_rows(oracle, &random, 3);
        expect_query(
            oracle,
            text_of("%s, %s, NULL", text_of(distortions[_i], "0.3"), text_of(distortions[_i], "0.005")), 10);
    }
}

TEST(queries_far_outside_the_data) {
    static const char *const queries[] = {"2, 2, 2",      "-1e3, 0.5, 1",         "1e9, -1e9, 3",
                                          "0.5, 1e17, 1", "1e149, -1e149, 1e149", "1e-300, -0.0, 1e30"};
    Random random = {6};
    for (int normalize = 0; normalize < 4; normalize++) {
        Model model = {.table = "t", .shapes = "uUt", .normalize = (Normalize)normalize};
        Oracle *oracle = oracle_load(open_indexed(":memory:", model, &random, 2000), model);
        for (int i = 0; i < COUNT(queries); i++) expect_query(oracle, queries[i], 7);
    }
}

TEST(weights_from_tiny_to_huge) {
    static const double weights[][3] = {
        {0, 0, 0}, {1e100, 1, 1}, {1e-100, 1e-100, 1e-100}, {1e-170, 0, 1e-160}, {1e140, 1e140, 1e-140}};
    Random random = {7};
    for (int i = 0; i < COUNT(weights); i++) {
        Model model = {.table = "t", .shapes = "tuc", .weights = weights[i]};
        expect_random_queries(open_indexed(":memory:", model, &random, 1000), model, &random, 4);
    }
}

TEST_EACH(writes_that_move_the_scales, 8) {
    static const char *const writes[] = {
        "INSERT INTO t VALUES (1000, -1e6, 9, 'mauve')",
        "DELETE FROM t WHERE c0 = 1000",
        "DELETE FROM t WHERE c0 > 0.9 OR c0 < 0.1",
        "UPDATE t SET c1 = 1e12 WHERE rowid % 100 = 5",
        "UPDATE t SET c1 = -50 WHERE c1 = 1e12",
        "UPDATE t SET c0 = NULL, c3 = NULL WHERE rowid % 9 = 0",
        "UPDATE t SET c2 = 3",
        "UPDATE t SET c2 = NULL, c3 = NULL",
        "UPDATE t SET c2 = -8, c3 = 'red' WHERE rowid % 50 = 1",
        "INSERT INTO t SELECT c0 + 5, c1 * 2, c2, 'blue' FROM t",
        "INSERT INTO nn(nn) VALUES ('optimize')",
        "DELETE FROM t WHERE rowid % 40",
        "DELETE FROM t",
        "INSERT INTO t VALUES (1, 2, 3, 'teal'), (1, 4, NULL, NULL)",
    };
    Random random = {8 + (uint64_t)_i};
    Model model = {
        .table = "t", .shapes = "uGtc", .normalize = (Normalize)(_i % 4), .metric = (Metric)(_i / 4)};
    sqlite3 *db = open_indexed(":memory:", model, &random, 900);
    for (int i = 0; i < COUNT(writes); i++) {
        expect_random_queries(db, model, &random, 2);
        run(db, "%s", writes[i]);
    }
    expect_random_queries(db, model, &random, 2);
}

// A connection that has only the stored index and no cached values takes another path from a warm one.
TEST_EACH(a_new_connection_to_a_stored_index, 12) {
    Random random = {200 + (uint64_t)_i};
    Model model = _i ? random_model(&random) : (Model){.table = "t", .shapes = "vU"};
    const char *path = scratch_path("stored.db");
    sqlite3 *writer = open_indexed(path, model, &random, 2500);
    for (int round = 0; round < 4; round++) {
        sqlite3 *reader = open_database(text_of("file:%s?mode=ro", path));
        if (round % 2) run(reader, "SELECT aura_config('cache_mb', 0)");
        expect_exact_query(oracle_load(reader, model), "nn", random_values(&random, model.shapes), 5);
        expect_random_queries(reader, model, &random, 1);
        insert_random_rows(writer, &random, "t", model.shapes, 20);
        run(writer, "DELETE FROM t WHERE rowid %% 101 = %d", round);
        if (round == 1) run(writer, "INSERT INTO nn(nn) VALUES ('optimize')");
    }
}

// Only tables this large have their leaves screened by 4-bit codes, and whole subtrees swept at once.
static const Model large_models[] = {
    {.shapes = "uuuuuuuuuuuuuu"},
    {.shapes = "UuGgsStkcCuuu", .metric = METRIC_L1},
    {.shapes = "uuuuuuuuuuuuuuuuuuuuuuuuuuuggUUcC"},
};

TEST_EACH(large_tables_equal_brute_force, COUNT(large_models)) {
    Random random = {900 + (uint64_t)_i};
    Model model = large_models[_i];
    model.table = "t";
    sqlite3 *db = open_memory();
    create_random_table(db, &random, "t", model.shapes, 560000 / (int)strlen(model.shapes));
    index_as_modelled(db, model, _i ? 63 : 20);
    expect_random_queries(db, model, &random, 2);
    insert_random_rows(db, &random, "t", model.shapes, 300);
    run(db, "DELETE FROM t WHERE rowid %% 50 = 0");
    expect_random_queries(db, model, &random, 2);
}
