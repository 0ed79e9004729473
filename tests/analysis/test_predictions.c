// aura_vote and aura_mean.
#include "analysis/setups.h"

static void expect_aggregate(sqlite3 *db, const char *call, const char *rows, const char *expected) {
    EXPECT_ROWS(db, expected, "WITH n(x, dist) AS (VALUES %s) SELECT quote(%s) FROM n", rows, call);
}

TEST(vote_takes_the_commonest_label_then_the_nearest) {
    static const char *const cases[][3] = {
        // rows, plain vote, vote weighted by distance
        {"('a', 1), ('b', 3), ('b', 4)", "'b'", "'a'"},
        {"('a', 1), ('b', 1.5), ('b', 2)", "'b'", "'b'"},
        {"('b', 2), ('b', 3), ('a', 4), ('a', 1)", "'a'", "'a'"},
        {"('a', 2), ('a', 2), ('b', 1)", "'a'", "'b'"},
        {"('b', 1e-300), ('b', 1e-300), ('a', 0)", "'b'", "'a'"},
        {"('a', 0), ('a', 0.1), ('a', 0.1), ('b', 0), ('b', 0)", "'a'", "'b'"},
        {"(NULL, 0), (NULL, 1), ('a', 9)", "'a'", "'a'"},
        {"(NULL, 1)", "NULL", "NULL"},
        {"(7, 1), (7, 1), ('x', 1)", "7", "7"},
        {"(2.5, 1), (2.5, 1), (2, 1)", "2.5", "2.5"},
        {"(x'0001', 1), (x'0002', 1), (x'0002', 1)", "X'0002'", "X'0002'"},
        {"(9007199254740992, 1), (9007199254740993, 1), (9007199254740993, 1)", "9007199254740993",
         "9007199254740993"},
    };
    sqlite3 *db = open_memory();
    for (int i = 0; i < COUNT(cases); i++) {
        expect_aggregate(db, "aura_vote(x, dist)", cases[i][0], cases[i][1]);
        expect_aggregate(db, "aura_vote(x, dist, 'distance')", cases[i][0], cases[i][2]);
    }
    EXPECT_ROWS(db, "NULL|NULL", "SELECT aura_vote(1, 1), aura_mean(1, 1) WHERE 0");
}

TEST(a_tied_vote_survives_group_by) {
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE t(x, label); INSERT INTO t VALUES (4, 'a'), (3, 'b'), (2, 'b'), (1, 'a');"
            "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    EXPECT_ROWS(db, "0.0|a\n2.4|b",
                "WITH q(at) AS (VALUES (0.0), (2.4)) SELECT at, aura_vote(label, dist) FROM q "
                "JOIN nn ON query = aura_vector(at) AND k = 4 JOIN t ON t.rowid = nn.id GROUP BY at");
}

TEST(vote_equals_a_count_in_sql) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", "tuu", 3000);
    run(db, "CREATE TABLE n AS SELECT c0 AS team, CAST(c1 * 200 AS INTEGER) AS label, c2 AS dist FROM t");
    for (int weighted = 0; weighted < 2; weighted++)
        expect_same_result(
            db,
            text_of("SELECT aura_vote(label, dist%s) FROM n GROUP BY team", weighted ? ", 'distance'" : ""),
            text_of("SELECT (SELECT label FROM n WHERE team = o.team GROUP BY label "
                    "ORDER BY sum(%s) DESC, min(dist) LIMIT 1) FROM n AS o GROUP BY team",
                    weighted ? "1 / dist" : "1"));
}

TEST(mean_skips_missing_values) {
    static const char *const cases[][3] = {
        // rows, plain mean, mean weighted by distance
        {"(1, 1), (4, 2)", "2.5", "2.0"},
        {"(1, 0), (3, 0), (11, 1)", "5.0", "2.0"},
        {"(NULL, 0), ('NA', 0), ('', 1), (' ? ', 1), ('n/a', 1), (6, 2)", "6.0", "6.0"},
        {"('3.5', 1), (' 1e1 ', 1)", "6.75", "6.75"},
        {"(NULL, 1), ('NaN', 1)", "NULL", "NULL"},
    };
    sqlite3 *db = open_memory();
    for (int i = 0; i < COUNT(cases); i++) {
        expect_aggregate(db, "aura_mean(x, dist)", cases[i][0], cases[i][1]);
        expect_aggregate(db, "aura_mean(x, dist, 'distance')", cases[i][0], cases[i][2]);
    }
    expect_error(db, "12 kg", "SELECT aura_mean('12 kg', 1)");
}
