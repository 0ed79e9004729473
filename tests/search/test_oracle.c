// The other suites trust the oracle, so it is held to distances worked out by hand.
#include "support/test.h"

static sqlite3 *open_small_table(void) {
    sqlite3 *db = open_without_extension(":memory:");
    import_csv(db, "t", "a,b,c\n0,10,red\n3,NA,\" RED\"\r\n4,30,NA\n", ',');
    return db;
}

TEST(oracle_scales_by_range_and_puts_gaps_far_away) {
    Oracle *oracle = oracle_load(open_small_table(), (Model){.table = "t", .shapes = "uuc"});
    Hit expected[] = {{1, 0}, {2, 1.25}, {3, sqrt(3)}};
    expect_same_hits(oracle_rank(oracle, oracle_point(oracle, "0, 10, 'Red'")), (Hits){3, expected}, 0,
                     "range");
}

TEST(oracle_weights_standard_scores) {
    Model model = {"t", "b, c", "uc", (double[]){3, 0.5}, NORMALIZE_ZSCORE, METRIC_L1};
    Hit expected[] = {{2, 6}, {3, 6.5}};
    expect_same_hits(oracle_rank_from(oracle_load(open_small_table(), model), 1), (Hits){2, expected}, 0,
                     "zscore");
}
