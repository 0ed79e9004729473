// Scores, votes and means against scikit-learn's, which sklearn_fixture.py recorded.
#include "analysis/setups.h"

// The prefix of the fixture's columns, and the options that match it.
static const char *const VARIANTS[][2] = {{"range_l2", "normalize=range"},
                                          {"zscore_l1", "normalize=zscore, metric=l1"}};
static const char *const ROLES[] = {"role = 'known' AND query_id = f.rowid",
                                    "role = 'new' AND query = aura_vector(f.a, f.b, f.c)"};

static sqlite3 *open_fixture(int variant) {
    sqlite3 *db = open_memory();
    import_csv(db, "f", read_file("tests/analysis/sklearn_fixture.csv", NULL), ',');
    run(db,
        "CREATE TABLE t AS SELECT label, target, a, b, c FROM f WHERE role = 'known';"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(a, b, c), %s)",
        VARIANTS[variant][1]);
    return db;
}

// `from` joins the fixture's rows, as f, to what the index makes of them.
static void expect_column(sqlite3 *db, int variant, const char *column, const char *value, const char *from) {
    const char *due = text_of("f.%s_%s", VARIANTS[variant][0], column);
    Hits found = fetch_hits(db, "SELECT f.rowid, %s %s GROUP BY 1", value, from);
    ck_assert_int_ge(found.count, 20);
    expect_same_hits(found, fetch_hits(db, "SELECT f.rowid, %s %s GROUP BY 1", due, from), 1e-8, due);
}

TEST_EACH(scores_equal_sklearn, COUNT(VARIANTS)) {
    static const char *const kinds[] = {"kth", "mean", "lof"};
    const char *const subjects[] = {ROLES[0], ROLES[1], "nn.id = f.rowid"};
    sqlite3 *db = open_fixture(_i);
    for (int kind = 0; kind < COUNT(kinds); kind++)
        for (int i = 0; i < COUNT(subjects); i++)
            expect_column(
                db, _i, kinds[kind], "score",
                text_of("FROM f JOIN nn ON outlier = %Q AND k = 7 AND %s", kinds[kind], subjects[i]));
}

TEST_EACH(votes_and_means_equal_sklearn, COUNT(VARIANTS)) {
    static const char *const weightings[][2] = {{"uniform", ""}, {"distance", ", 'distance'"}};
    sqlite3 *db = open_fixture(_i);
    for (int role = 0; role < COUNT(ROLES); role++)
        for (int i = 0; i < COUNT(weightings); i++) {
            const char *name = weightings[i][0], *argument = weightings[i][1];
            const char *from =
                text_of("FROM f JOIN nn ON k = 7 AND %s JOIN t ON t.rowid = nn.id", ROLES[role]);
            expect_column(db, _i, text_of("value_%s", name), text_of("aura_mean(t.target, dist%s)", argument),
                          from);
            expect_same_result(
                db, text_of("SELECT aura_vote(t.label, dist%s) %s GROUP BY f.rowid", argument, from),
                text_of("SELECT %s_vote_%s %s GROUP BY f.rowid", VARIANTS[_i][0], name, from));
        }
}
