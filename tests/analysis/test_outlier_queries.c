// Whatever SQL surrounds whole-table scores, the rows are those that a plain table of the scores would give.
#include "analysis/setups.h"

static const char *const KINDS[] = {"kth", "mean", "lof"};

// @ stands for the table, named o; ? for the terms that ask for scores.
static const char *const QUERIES[] = {
    "SELECT id, score, dist FROM @ WHERE ? LIMIT 1",
    "SELECT id, score, dist, detail FROM @ WHERE ? ORDER BY score DESC LIMIT 20",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC LIMIT 7 OFFSET 30",
    "SELECT id, score FROM @ WHERE ? LIMIT 7 OFFSET 30",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC LIMIT -1 OFFSET 500",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC LIMIT 9223372036854775807 OFFSET 5",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC LIMIT 5 OFFSET -3",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC LIMIT (SELECT 2 + 3)",
    "SELECT count(*) FROM (SELECT id FROM @ WHERE ? LIMIT 0)",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC, id LIMIT 590",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC, id DESC LIMIT 50",
    "SELECT id, score FROM @ WHERE ? ORDER BY score DESC NULLS FIRST, id LIMIT 50",
    "SELECT id, score FROM @ WHERE ? ORDER BY score, id LIMIT 50",
    "SELECT score FROM @ WHERE ? ORDER BY score LIMIT 50",
    "SELECT id, score FROM @ WHERE ? ORDER BY -score DESC, id LIMIT 5",
    "SELECT id, score FROM @ WHERE ? ORDER BY id LIMIT 5",
    "SELECT id, score FROM @ WHERE ? ORDER BY id DESC LIMIT 5",
    "SELECT dist FROM @ WHERE ? ORDER BY dist LIMIT 50",
    "SELECT id, dist FROM @ WHERE ? ORDER BY dist, id LIMIT 50",
    "SELECT dist FROM @ WHERE ? ORDER BY dist DESC LIMIT 5",
    "SELECT id, score FROM @ WHERE ? AND id > 500 ORDER BY score DESC LIMIT 3",
    "SELECT id, score FROM @ WHERE ? AND id BETWEEN -20 AND 20 ORDER BY score DESC, id",
    "SELECT id, score FROM @ WHERE ? AND id % 50 = 1 LIMIT 5",
    "SELECT id, score FROM @ WHERE ? AND id = 17",
    "SELECT id, score FROM @ WHERE ? AND (id = 3 OR id = 4) ORDER BY score DESC, id",
    "SELECT id, score FROM @ WHERE ? AND id IN (2, 2, '5', 6.0, 8.5, NULL, -7, 9999) ORDER BY 2 DESC, id",
    "SELECT id, score FROM @ WHERE ? AND id IN (SELECT rowid FROM t WHERE c1 > 0.5) ORDER BY 2 DESC LIMIT 4",
    "SELECT id, score FROM @ WHERE ? AND id NOT IN (SELECT rowid FROM t WHERE c1 > 0.1) LIMIT 4",
    "SELECT count(*) FROM @ WHERE ? AND id = 9999",
    "SELECT id, score FROM @ WHERE ? AND score IS NULL LIMIT 3",
    "SELECT id, score FROM @ WHERE ? AND score < (SELECT avg(score) FROM plain) ORDER BY 2 DESC LIMIT 3",
    "SELECT id, score FROM @ WHERE ? AND score >= (SELECT score FROM plain WHERE rowid = 12)",
    "SELECT id, score FROM @ WHERE ? AND dist <= (SELECT avg(dist) FROM plain) LIMIT 5",
    "SELECT id, score FROM @ WHERE ? AND dist > (SELECT avg(dist) FROM plain)",
    "SELECT count(*), count(score), max(score), min(score) FROM @ WHERE ? LIMIT 1",
    "SELECT DISTINCT round(score, 1) FROM @ WHERE ? LIMIT 4",
    "SELECT id, rank() OVER (ORDER BY score) FROM @ WHERE ? ORDER BY score DESC, id LIMIT 3",
    "SELECT id, score FROM (SELECT id, score FROM @ WHERE ? LIMIT 30) ORDER BY id LIMIT 3",
    "SELECT id FROM @ WHERE ? AND id < 3 UNION ALL SELECT 0 LIMIT 5 OFFSET 2",
    "SELECT id, score FROM @ JOIN t ON t.rowid = id WHERE ? AND c1 > 0.9 ORDER BY score DESC, id LIMIT 5",
    "SELECT t.rowid, score FROM t CROSS JOIN @ ON o.id = t.rowid WHERE ? ORDER BY 1",
    "SELECT t.rowid, score FROM t LEFT JOIN @ ON o.id = t.rowid + 1 AND ? ORDER BY 1",
    "SELECT rowid, (SELECT score FROM @ WHERE ? AND id = t.rowid) FROM t",
    "SELECT rowid, (SELECT id FROM @ WHERE ? AND id > t.rowid ORDER BY score DESC LIMIT 1) FROM t LIMIT 5",
};

static const char *filled_in(const char *query, const char *table, const char *kind) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (; *query; query++)
        if (*query == '@')
            sqlite3_str_appendf(sql, "%s AS o", table);
        else if (*query == '?')
            sqlite3_str_appendf(sql, "outlier = %Q AND k = 5", kind);
        else
            sqlite3_str_appendchar(sql, 1, *query);
    return text_of("%z", sqlite3_str_finish(sql));
}

TEST_EACH(scores_behave_as_a_plain_table, 2 * COUNT(KINDS)) {
    const char *kind = KINDS[_i / 2];
    sqlite3 *db = open_shapes(_i % 2 ? "TtT" : "UuG", 600)->db;
    run(db,
        "CREATE TABLE plain(id INTEGER, dist REAL, score REAL, detail, outlier, k);"
        "INSERT INTO plain SELECT id, dist, score, detail, outlier, k FROM nn WHERE outlier = %Q AND k = 5",
        kind);
    for (int i = 0; i < COUNT(QUERIES); i++) {
        expect_same_result(db, filled_in(QUERIES[i], "nn", kind), filled_in(QUERIES[i], "plain", kind));
    }
}

TEST_EACH(the_top_rows_are_the_start_of_all_rows, SETUP_COUNT) {
    sqlite3 *db = open_setup(SETUPS[_i], 3000)->db;
    for (int i = 0; i < COUNT(KINDS); i++) {
        const char *sql =
            text_of("SELECT id, score FROM nn WHERE outlier = %Q AND k = %d ORDER BY score DESC", KINDS[i],
                    3 + 4 * i);
        Hits top = fetch_hits(db, "%s LIMIT 25", sql), all = fetch_hits(db, "%s", sql);
        ck_assert_int_eq(all.count, 3000);
        expect_same_hits(top, (Hits){25, all.at}, 0, sql);
    }
}

TEST_EACH(scores_do_not_depend_on_the_configuration, COUNT(KINDS)) {
    sqlite3 *db = open_shapes("UgsT", 2000)->db;
    expect_same_under_any_config(
        db, text_of("SELECT id, quote(score), quote(dist) FROM nn WHERE outlier = %Q AND k = 8", KINDS[_i]));
}

TEST(scores_are_right_when_the_values_outgrow_the_cache) {
    sqlite3 *db = open_database(scratch_path("db"));
    create_random_table(db, &(Random){1}, "t", "ssgkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk", 5000);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    sqlite3 *small = open_database(scratch_path("db"));
    run(small, "SELECT aura_config('cache_mb', 1)");
    static const char *const terms[] = {"'lof' AND query_id = 9", "'kth' LIMIT 9", "'mean'", "'lof'"};
    for (int i = 0; i < COUNT(terms); i++) {
        const char *sql = text_of("SELECT id, score FROM nn WHERE k = 3 AND outlier = %s", terms[i]);
        expect_same_hits(fetch_hits(small, "%s", sql), fetch_hits(db, "%s", sql), 0, sql);
    }
}

TEST(k_defaults_to_twenty) {
    expect_same_result(open_shapes("uu", 100)->db, "SELECT id, score FROM nn WHERE outlier = 'kth'",
                       "SELECT id, score FROM nn WHERE outlier = 'kth' AND k = 20");
}

TEST(a_join_may_vary_the_kind_and_k) {
    sqlite3 *db = open_shapes("uu", 100)->db;
    run(db, "CREATE TABLE asked(kind, n); INSERT INTO asked VALUES ('kth', 3), ('lof', 3), ('lof', 4), "
            "('mean', 4)");
    Hits found =
        fetch_hits(db, "SELECT id, score FROM asked CROSS JOIN nn ON outlier = kind AND k = n AND id = 9");
    ck_assert_int_eq(found.count, 4);
    for (int i = 0; i < found.count; i++) {
        const char *terms = fetch_text(
            db, "SELECT 'k = ' || n || ' AND outlier = ' || quote(kind) FROM asked WHERE rowid = %d", i + 1);
        ck_assert_double_eq(found.at[i].dist,
                            fetch_double(db, "SELECT score FROM nn WHERE query_id = 9 AND %s", terms));
    }
}

// Scoring this table again for each of its rows would not end within the test's time limit.
TEST(a_join_does_not_rescore_the_table) {
    EXPECT_ROWS(open_shapes("uu", 40000)->db, "40000",
                "SELECT count(score) FROM t CROSS JOIN nn ON nn.id = t.rowid AND outlier = 'lof' AND k = 5");
}

TEST(nothing_to_score_gives_no_rows) {
    static const char *const terms[] = {"query = NULL", "query = '[null, null]'", "query_id = 9999",
                                        "query_id = NULL"};
    sqlite3 *db = open_shapes("uu", 30)->db;
    for (int i = 0; i < COUNT(terms); i++)
        EXPECT_ROWS(db, "", "SELECT id FROM nn WHERE outlier = 'lof' AND %s", terms[i]);
}

TEST_EACH(scan_and_znp_also_score_the_table, COUNT(KINDS)) {
    sqlite3 *db = open_shapes("uuuuuu", 1500)->db;
    const char *scores = text_of("SELECT id, score FROM nn WHERE outlier = %Q AND k = 10", KINDS[_i]);
    expect_same_result(db, text_of("%s AND method = 'scan'", scores), scores);
    run(db, "CREATE TABLE znp AS %s AND method = 'znp'; CREATE TABLE exact AS %s", scores, scores);
    ck_assert_int_ge(
        fetch_int(
            db,
            "SELECT count(*) FROM znp JOIN exact USING (id) WHERE abs(znp.score / exact.score - 1) < 0.02"),
        1450);
}
