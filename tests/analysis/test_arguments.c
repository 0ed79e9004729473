// A wrong argument is an error that names it or says what is allowed.
#include "analysis/setups.h"

TEST(wrong_arguments_are_explained) {
    static const char *const cases[][2] = {
        {"nn WHERE query_id = 1 AND method = 'pyramid'", "k"},
        {"nn WHERE query_id = 1 AND method = 'three_bits'", "k"},
        {"nn WHERE query_id = 1 AND k = 3 AND method = 'pyramid' AND margin = 0", "margin"},
        {"nn WHERE query_id = 1 AND k = 3 AND method = 'pyramid' AND margin = 'wide'", "margin"},
        {"nn WHERE query_id = 1 AND k = 3 AND method = 'fast'", "exact|scan|pyramid|three_bits"},
        {"nn WHERE query_id = 1 AND k = 3 AND method = 'znp'", "method"},
        {"nn WHERE outlier = 'odd'", "kth|mean|lof"},
        {"nn WHERE outlier = 'kth' AND k = 0", "k|1"},
        {"nn WHERE outlier = 'lof' AND k = -1 AND query_id = 1", "k"},
        {"nn WHERE outlier = 'kth' AND k = 'ten'", "k"},
        {"nn WHERE outlier = 'kth' AND query = '[1]'", "2"},
        {"aura_impute('nn')", "aura_impute"},
        {"aura_impute('nn', 0)", "k|1"},
        {"aura_impute('absent', 3)", "absent"},
        {"aura_graph", "aura_graph"},
        {"aura_graph('nn')", "aura_graph"},
        {"aura_graph('nn', -1)", "k"},
        {"aura_graph('nn', 2.5)", "k"},
        {"aura_graph('nn', 3, 'hnsw')", "exact|znp|zorder"},
        {"aura_graph('absent', 3)", "absent"},
        {"aura_graph('t', 3)", "index"},
        {"aura_kmeans('nn')", "clusters"},
        {"aura_kmeans('nn', 0)", "clusters|1"},
        {"aura_kmeans('nn', 'many')", "clusters"},
        {"aura_kmeans('nn', 2, 'lucky')", "seed"},
        {"aura_kmeans('absent', 2)", "absent"},
        {"(SELECT aura_vote('a', 1, 'heavy'))", "distance"},
        {"(SELECT aura_mean(1, 1, 'heavy'))", "distance"},
        {"(SELECT aura_vote('a'))", "aura_vote"},
        {"(SELECT aura_mean(1, 'far', 'distance'))", "dist"},
        {"(SELECT aura_vote('a', -1, 'distance'))", "dist"},
    };
    sqlite3 *db = open_shapes("uu", 20)->db;
    for (int i = 0; i < COUNT(cases); i++) expect_error(db, cases[i][1], "SELECT * FROM %s", cases[i][0]);
}

TEST(many_unreadable_values_fail_every_analysis) {
    static const char *const sources[] = {"nn WHERE outlier = 'lof'", "aura_impute('nn', 3)",
                                          "aura_graph('nn', 3, 'znp')", "aura_kmeans('nn', 3)"};
    sqlite3 *db = open_shapes("uU", 40)->db;
    for (int i = 0; i < COUNT(sources); i++) {
        run(db, "UPDATE t SET c0 = 'oops' WHERE rowid IN (13, 15, 16)");
        expect_error(db, "c0|13|oops", "SELECT * FROM %s", sources[i]);
        run(db, "UPDATE t SET c0 = 0.5 WHERE rowid IN (15, 16)");
        ck_assert_int_gt(fetch_int(db, "SELECT count(*) FROM %s", sources[i]), 0);
    }
}
