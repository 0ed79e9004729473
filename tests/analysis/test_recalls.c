// The paper's two approximate recalls, against an L-max threshold worked out here.
#include "analysis/setups.h"

typedef struct {
    int attributes, bins, rows_per_bin;
} Grid;

// The later ones overflow 8 bits: in the pyramid's sum, in the 3-bits sum and in the bin number.
static const Grid GRIDS[] = {{1, 10, 30},   {4, 5, 200}, {14, 20, 50}, {40, 64, 10},
                             {500, 16, 12}, {3, 300, 4}, {5, 1024, 2}};

// Each attribute has one value for each bin, all equally common, so equal-count bins can fall only one way.
// A value is its bin number squared, which keeps the distance in bins apart from the true one.
static Oracle *open_grid(Grid grid, Random *random) {
    sqlite3 *db = open_memory();
    int rows = grid.bins * grid.rows_per_bin;
    int *bins = scratch_alloc((size_t)rows * (size_t)grid.attributes, sizeof *bins);
    for (int *column = bins, a = 0; a < grid.attributes; a++, column += rows)
        for (int row = 0; row < rows; row++) {
            int other = random_below(random, row + 1);
            column[row] = column[other];
            column[other] = row % grid.bins;
        }
    run(db, "CREATE TABLE t(%s)", column_names(text_of("%.*c", grid.attributes, 'u')));
    for (int row = 0; row < rows; row++) {
        sqlite3_str *values = sqlite3_str_new(db);
        for (int a = 0; a < grid.attributes; a++)
            sqlite3_str_appendf(values, "%s%d", a ? "," : "", bins[a * rows + row] * bins[a * rows + row]);
        run(db, "INSERT INTO t VALUES (%z)", sqlite3_str_finish(values));
    }
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, bins=%d)", grid.bins);
    return oracle_load(db, (Model){.table = "t"});
}

// How far a row's activation falls short of the greatest possible.
static int shortfall(const Oracle *oracle, sqlite3_int64 id, const double *query, bool pyramid) {
    const double *stored = oracle_row(oracle, oracle_find(oracle, id));
    int sum = 0;
    for (int a = 0; a < oracle->width; a++) {
        if (isnan(query[a])) continue;
        int bins_apart = (int)fabs(sqrt(stored[a]) - sqrt(query[a]));
        sum += pyramid ? bins_apart : bins_apart > 1;
    }
    return sum;
}

// The rows of `ranking` that pass the highest threshold to let at least `least` through.
static Hits l_max(const Oracle *oracle, Hits ranking, const double *query, bool pyramid, int least) {
    int *shortfalls = scratch_alloc((size_t)ranking.count, sizeof *shortfalls);
    for (int i = 0; i < ranking.count; i++)
        shortfalls[i] = shortfall(oracle, ranking.at[i].id, query, pyramid);
    Hits passed = {0, scratch_alloc((size_t)ranking.count, sizeof(Hit))};
    for (int threshold = 0; passed.count < least && passed.count < ranking.count; threshold++) {
        passed.count = 0;
        for (int i = 0; i < ranking.count; i++)
            if (shortfalls[i] <= threshold) passed.at[passed.count++] = ranking.at[i];
    }
    return passed;
}

static void expect_recalls(const Oracle *oracle, const char *condition, const double *query, Hits ranking,
                           int k) {
    static const struct {
        const char *method;
        bool pyramid;
        int margin;
    } recalls[] = {{"'three_bits'", false, 1},
                   {"'pyramid'", true, 10},
                   {"'pyramid' AND margin = 1", true, 1},
                   {"'pyramid' AND margin = 3", true, 3}};
    for (int i = 0; i < COUNT(recalls); i++) {
        Hits candidates = l_max(oracle, ranking, query, recalls[i].pyramid, k * recalls[i].margin);
        const char *from =
            text_of("FROM nn WHERE k = %d AND method = %s AND %s", k, recalls[i].method, condition);
        for (int kernel = 0; use_next_kernel(oracle->db, &kernel);) {
            sqlite3_int64 count = fetch_int(oracle->db, "SELECT candidates %s", from);
            REQUIRE(count == candidates.count, "%lld candidates, not %d: %.200s", count, candidates.count,
                    from);
            expect_nearest(oracle, candidates, k, text_of("SELECT id, dist %s", from));
        }
    }
}

static void expect_recalls_from(const Oracle *oracle, int row, int k) {
    sqlite3_int64 id = oracle->ids[row];
    expect_recalls(oracle, text_of("query_id = %lld", id), oracle_row(oracle, row),
                   oracle_rank_from(oracle, id), k);
}

TEST_EACH(recalls_rerank_the_l_max_candidates, COUNT(GRIDS)) {
    static const int ks[] = {1, 7, 40, 5000};
    Random random = {(uint64_t)_i};
    Oracle *oracle = open_grid(GRIDS[_i], &random);
    for (int round = 0; round < COUNT(ks); round++) {
        const char *values = "";
        for (int a = 0; a < oracle->width; a++) {
            int bin = random_below(&random, GRIDS[_i].bins);
            bool left_out = a && round % 2 && random_below(&random, 4) == 0;
            values = text_of("%s%s%s", values, a ? "," : "", left_out ? "null" : text_of("%d", bin * bin));
        }
        const double *query = oracle_point(oracle, values);
        expect_recalls(oracle, text_of("query = '[%s]'", values), query, oracle_rank(oracle, query),
                       ks[round]);
        expect_recalls_from(oracle, random_below(&random, oracle->rows), ks[round]);
    }
}

TEST(recalls_follow_writes) {
    Random random = {1};
    sqlite3 *db = open_grid(GRIDS[2], &random)->db;
    run(db, "SELECT * FROM nn WHERE query_id = 1 AND k = 1");
    run(db, "DELETE FROM t WHERE rowid IN (SELECT id FROM nn WHERE query_id = 1 AND k = 3);"
            "INSERT INTO t SELECT * FROM t WHERE rowid = 1");
    expect_recalls_from(oracle_load(db, (Model){.table = "t"}), 0, 5);
}

TEST_EACH(a_margin_that_covers_the_table_is_exact, SETUP_COUNT) {
    const Oracle *oracle = open_setup(SETUPS[_i], 300);
    for (int id = 1; id <= 5; id++)
        expect_nearest(oracle, oracle_rank_from(oracle, id), 6,
                       text_of("SELECT id, dist FROM nn WHERE query_id = %d AND k = 6 AND method = 'pyramid' "
                               "AND margin = 9223372036854775807",
                               id));
}

// The percentage of 100 neighbours found, over 100 queries. A row that ties with the 100th counts.
static double recall(sqlite3 *db, const char *method) {
    int found = 0;
    for (int id = 1; id <= 100; id++)
        found += (int)fetch_int(
            db,
            "SELECT count(*) FROM nn WHERE query_id = %d AND k = 100 AND method = %s AND dist <= "
            "(SELECT max(dist) FROM nn WHERE query_id = %d AND k = 100)",
            id, method, id);
    return found / 100.0;
}

// The floors are 0.3 points under the paper's figures for its REAL and LR tables.
TEST(recall_on_uniform_rows_matches_the_paper) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", "uuuuuuuuuuuuuu", 200000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t, bins=20)");
    ck_assert_double_ge(recall(db, "'pyramid'"), 99.6);
    ck_assert_double_eq_tol(recall(db, "'three_bits'"), 12.7, 3);
}

TEST(recall_on_letter_matches_the_paper) {
    sqlite3 *db = open_memory();
    import_example(db, "letter");
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(letter, bins=15)");
    ck_assert_double_ge(recall(db, "'pyramid' AND margin = 1"), 82.9);
    ck_assert_double_ge(recall(db, "'pyramid' AND margin = 2"), 97.1);
    ck_assert_double_ge(recall(db, "'pyramid'"), 98.9);
}

TEST(recalls_of_nothing_give_no_rows) {
    sqlite3 *db = open_shapes("uu", 50)->db;
    EXPECT_ROWS(db, "", "SELECT id FROM nn('[0, 0]', 0) WHERE method = 'pyramid'");
    run(db, "DELETE FROM t");
    EXPECT_ROWS(db, "", "SELECT id FROM nn('[0, 0]', 3) WHERE method = 'pyramid'");
    EXPECT_ROWS(db, "", "SELECT id FROM nn('[0, 0]', 3) WHERE method = 'three_bits'");
}
