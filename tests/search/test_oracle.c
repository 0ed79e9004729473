// The other suites trust the oracle, so it is held to distances worked out by hand.
#include "support/test.h"

static sqlite3 *open_small_table(void) {
    sqlite3 *db = open_without_extension(":memory:");
    import_csv(db, "t", "a,b,c\n0,10,red\n3,NA,\" RED\"\r\n4,30,NA\n", ',');
    return db;
}

TEST(oracle_scales_by_range_and_charges_gaps_their_expected_cost) {
    Oracle *oracle = oracle_load(open_small_table(), (Model){.table = "t", .shapes = "uuc"});
    Hit expected[] = {{1, 0}, {2, sqrt(0.75 * 0.75 + 0.5)}, {3, sqrt(3)}};
    expect_same_hits(oracle_rank(oracle, oracle_point(oracle, "0, 10, 'Red'")), (Hits){3, expected}, 1e-15,
                     "range");
}

TEST(oracle_weights_standard_scores) {
    Model model = {"t", "b, c", "uc", (double[]){3, 0.5}, NORMALIZE_ZSCORE, METRIC_L1};
    Hit expected[] = {{2, 3 * sqrt(2)}, {3, 6.5}};
    expect_same_hits(oracle_rank_from(oracle_load(open_small_table(), model), 1), (Hits){2, expected}, 1e-15,
                     "zscore");
}

// The hinges are 2 and 9, so the upper fence is at 30.
TEST_EACH(oracle_leaves_out_wild_values_bad_values_and_blank_rows, 2) {
    sqlite3 *db = open_without_extension(":memory:");
    import_csv(db, "t", text_of("a\n1\n2\n3\n4\n5\n6\n7\n8\n9\n%d\nNA\nERR\n", 30 + _i), ',');
    const Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    ck_assert_double_eq(oracle->attributes->scale, _i ? 8 : 29);
    ck_assert_double_eq(oracle->attributes->mean, _i ? 5 : 7.5);
    ck_assert(oracle->columns->wild == _i && oracle->columns->missing == 1 && oracle->columns->bad == 1);
    ck_assert_int_eq(oracle_rank_from(oracle, 1).count, 9);
}

TEST(oracle_measures_places_over_the_sphere) {
    sqlite3 *db = open_without_extension(":memory:");
    import_csv(db, "t", "lat,lon\n0,179\n0,-179\n90,33\n0,-1\n", ',');
    double degree = 111.1950802335329;
    Hit expected[] = {{2, 2 * degree}, {3, 90 * degree}, {4, 180 * degree}};
    expect_same_hits(oracle_rank_from(oracle_load(db, (Model){.table = "t", .shapes = "ne"}), 1),
                     (Hits){3, expected}, 1e-13, "places");
}

TEST(oracle_reads_each_kind) {
    sqlite3 *db = open_without_extension(":memory:");
    run(db, "CREATE TABLE t AS SELECT '2000-01-01 12:00', 0, x'00c1', x'fe', x'000000000000f83f', '[3, 4]'");
    const Oracle *oracle = oracle_load(db, (Model){.table = "t", .shapes = "dlhiwj"});
    double expected[] = {2451545, 0, -2.5, -2, 1.5, 3, 4};
    ck_assert_int_eq(oracle->width, COUNT(expected));
    ck_assert_mem_eq(oracle_row(oracle, 0), expected, sizeof expected);
}
