// aura_vote, aura_mean and aura_impute.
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

// The k nearest rows that have the attribute. A row with no values at all draws on every row.
static Hits donors_for(const Oracle *oracle, int row, int attribute, int k) {
    Hits ranking = oracle_rank_from(oracle, oracle->ids[row]);
    Hits donors = {0, scratch_alloc((size_t)oracle->rows, sizeof(Hit))};
    for (int i = 0; ranking.count ? i < ranking.count && donors.count < k : i < oracle->rows; i++) {
        Hit hit = ranking.count ? ranking.at[i] : (Hit){oracle->ids[i], 0};
        if (!isnan(oracle_row(oracle, oracle_find(oracle, hit.id))[attribute]))
            donors.at[donors.count++] = hit;
    }
    return donors;
}

static void expect_imputed(const Oracle *oracle, int row, int column, int k) {
    Hits donors = donors_for(oracle, row, column, k);
    sqlite3_str *ids = sqlite3_str_new(NULL);
    for (int i = 0; i < donors.count; i++) sqlite3_str_appendf(ids, "%s%lld", i ? "," : "", donors.at[i].id);
    const char *from =
        text_of("FROM json_each('[%z]') AS donor JOIN t ON t.rowid = donor.value", sqlite3_str_finish(ids));
    const char *found =
        text_of("SELECT value FROM filled WHERE id = %lld AND name = 'c%d'", oracle->ids[row], column);
    if (oracle->attributes[column].categorical)
        expect_same_result(
            oracle->db, found,
            text_of("SELECT c%d %s GROUP BY 1 ORDER BY count(*) DESC, min(donor.key) LIMIT 1", column, from));
    else
        REQUIRE(is_close(fetch_double(oracle->db, "%s", found),
                         fetch_double(oracle->db, "SELECT avg(c%d) %s", column, from), 1e-12),
                "wrong mean of %d rows: %s", k, found);
}

TEST_EACH(impute_fills_every_gap_from_rows_that_have_it, 6) {
    const Setup setups[] = {{"bins=8", {.shapes = "UGTS"}}, SETUPS[4], SETUPS[5]};
    int k = _i % 2 ? 6 : 1, gaps = 0;
    const Oracle *oracle = open_setup(setups[_i / 2], 300);
    if (_i < 2) {
        run(oracle->db, "INSERT INTO t VALUES (NULL, NULL, NULL, 1), (NULL, 'NA', '', NULL)");
        oracle = oracle_load(oracle->db, oracle->model);
        run(oracle->db, "UPDATE t SET c1 = nullif(c1, 'NA'), c2 = nullif(c2, '')");
    }
    run(oracle->db, "CREATE TABLE filled AS SELECT id, name, value FROM aura_impute('nn', %d)", k);
    for (int row = 0; row < oracle->rows; row++)
        for (int column = 0; column < oracle->width; column++)
            if (isnan(oracle_row(oracle, row)[column])) {
                expect_imputed(oracle, row, column, k);
                gaps++;
            }
    ck_assert_int_gt(gaps, 50);
    ck_assert_int_eq(fetch_int(oracle->db, "SELECT count(*) FROM filled"), gaps);
}

TEST(impute_takes_what_rows_there_are) {
    sqlite3 *db = open_memory();
    run(db,
        "CREATE TABLE t(a, b, colour); INSERT INTO t VALUES (1, 10, 'Red'), (2, 30, 'Red'), (3, 50, 'blue');"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, categorical=colour, missing=(b=-200))");
    EXPECT_ROWS(db, "", "SELECT * FROM aura_impute('nn', 2)");
    run(db, "INSERT INTO t VALUES (3, -200, ''), (NULL, 'NA', NULL)");
    EXPECT_ROWS(db, "4|b|30.0\n4|colour|Red\n5|a|2.25\n5|b|30.0\n5|colour|Red",
                "SELECT * FROM aura_impute('nn', 9223372036854775807) ORDER BY id, name");
    run(db, "UPDATE t SET b = f.value FROM aura_impute('nn', 1) AS f WHERE f.id = t.rowid AND f.name = 'b'");
    EXPECT_ROWS(db, "50.0\n30.0", "SELECT b FROM t WHERE rowid > 3");
}

TEST(impute_does_not_depend_on_the_configuration) {
    expect_same_under_any_config(open_setup(SETUPS[5], 1500)->db,
                                 "SELECT id, name, quote(value) FROM aura_impute('nn', 4)");
}

// One row finds its donors in other ways than the whole table does, which depend on how rare they are.
TEST_EACH(one_row_is_imputed_as_in_the_whole_table, 4) {
    static const char *const kept[] = {"rowid % 2", "rowid % 40 = 0", "rowid % 1000 = 3", "c0 < 0.1"};
    sqlite3 *db = open_setup((Setup){"categorical=c3, weights=(c4=0)", {.shapes = "UTVCU"}}, 3000)->db;
    run(db, "UPDATE t SET c1 = NULL, c3 = NULL WHERE NOT coalesce(%s, 0)", kept[_i]);
    run(db, "CREATE TABLE asked AS SELECT rowid AS id, 1 + (abs(rowid) > 1500) * 4 AS n FROM t WHERE rowid "
            "%% 3 = 0");
    expect_same_result(db,
                       "SELECT id, (SELECT group_concat(name || quote(value)) FROM aura_impute('nn', n) f "
                       "WHERE f.id = asked.id) AS filled "
                       "FROM asked WHERE filled NOT NULL ORDER BY id",
                       "SELECT id, group_concat(name || quote(value)) FROM "
                       "(SELECT * FROM aura_impute('nn', 1) WHERE abs(id) <= 1500 UNION ALL SELECT * FROM "
                       "aura_impute('nn', 5) WHERE abs(id) > 1500) "
                       "WHERE id % 3 = 0 GROUP BY id");
}
