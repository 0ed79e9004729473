// Searches without k, and searches inside larger statements.
#include "support/test.h"

static sqlite3 *open_random(const char *shapes, int rows) {
    sqlite3 *db = open_memory();
    create_random_table(db, &(Random){1}, "t", shapes, rows);
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(t)");
    return db;
}

TEST(the_nearest_rows_that_pass_a_filter) {
    static const char *const filters[] = {
        "species = 'Gentoo'", "lower(species) = 'gentoo'", "species NOT IN ('Adelie', 'Chinstrap')",
        "(species = 'Gentoo' OR island = 'Atlantis')", "species = 'GENTOO' COLLATE NOCASE"};
    sqlite3 *db = open_memory();
    import_example(db, "penguins");
    run(db, "CREATE VIRTUAL TABLE nn USING aura_knn(penguins)");
    Oracle *oracle = oracle_load(db, (Model){.table = "penguins", .columns = PENGUIN_NUMBERS});
    Hits ranking = oracle_rank_from(oracle, 1), gentoo = {0, ranking.at};
    for (int i = 0; i < ranking.count; i++)
        if (fetch_int(db, "SELECT species = 'Gentoo' FROM penguins WHERE rowid = %lld", ranking.at[i].id))
            gentoo.at[gentoo.count++] = ranking.at[i];
    ck_assert_int_eq(gentoo.count, 124);
    for (int i = 0; i < COUNT(filters); i++) {
        expect_nearest(oracle, gentoo, 5,
                       text_of("SELECT id, dist FROM nn JOIN penguins p ON p.rowid = id WHERE query_id = 1 "
                               "AND %s ORDER BY dist LIMIT 5",
                               filters[i]));
        expect_nearest(oracle, gentoo, 5,
                       text_of("SELECT id, dist FROM nn WHERE query_id = 1 AND id IN (SELECT rowid FROM "
                               "penguins WHERE %s) ORDER BY dist LIMIT 5",
                               filters[i]));
    }
}

TEST_EACH(a_stream_read_to_its_end_is_the_whole_ranking, 3) {
    sqlite3 *db = open_random((const char *[]){"uuu", "tt", "Sg"}[_i], 9000);
    const Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    expect_nearest(oracle, oracle_rank_from(oracle, 9), 9000, "SELECT * FROM nn WHERE query_id = 9");
}

TEST(pages_join_up_across_ties) {
    sqlite3 *db = open_random("u", 100);
    run(db, "UPDATE t SET c0 = 0.4 WHERE rowid %% 10 < 3");
    Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    Hits ranking = oracle_rank(oracle, oracle_point(oracle, "0.5"));
    for (int start = 0; start < 100; start += 7) {
        Hits rest = {100 - start, ranking.at + start};
        expect_nearest(oracle, rest, 7,
                       text_of("SELECT * FROM nn('[0.5]') ORDER BY dist LIMIT 7 OFFSET %d", start));
        sqlite3_stmt *after =
            prepare(db, "SELECT * FROM nn('[0.5]') WHERE (dist, id) > (?, ?) ORDER BY dist, id LIMIT 7");
        sqlite3_bind_double(after, 1, start ? rest.at[-1].dist : -1);
        sqlite3_bind_int64(after, 2, start ? rest.at[-1].id : 0);
        expect_same_hits(read_hits(after), (Hits){rest.count < 7 ? rest.count : 7, rest.at}, 0,
                         "a page by key");
        sqlite3_finalize(after);
    }
}

TEST_EACH(orders_and_bounds_are_those_of_a_plain_table, 6) {
    static const char *const searches[] = {"k = 40",
                                           "k = 40 AND method = 'scan'",
                                           "k = 40 AND method = 'pyramid'",
                                           "k = 40 AND method = 'three_bits'",
                                           "1",
                                           "method = 'scan'"};
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "=", "<>"};
    static const char *const orders[] = {"dist, id", "dist DESC, id", "dist, id DESC", "id", "id DESC"};
    sqlite3 *db = open_random("ttt", 600);
    const char *search = text_of("nn WHERE query = '[1, 2, 3]' AND %s", searches[_i]);
    run(db, "CREATE TABLE plain AS SELECT id, dist FROM %s", search);
    ck_assert_int_eq(fetch_int(db, "SELECT count(*) FROM plain"), _i < 4 ? 40 : 600);
    for (int i = 0; i < COUNT(comparisons) * COUNT(orders); i++) {
        const char *tail = text_of("dist %s (SELECT dist FROM plain WHERE rowid = 20) ORDER BY %s LIMIT 30",
                                   comparisons[i / COUNT(orders)], orders[i % COUNT(orders)]);
        expect_same_hits(fetch_hits(db, "SELECT * FROM %s AND %s", search, tail),
                         fetch_hits(db, "SELECT * FROM plain WHERE %s", tail), 0, tail);
    }
}

TEST(a_stream_stops_early) {
    static const char *const searches[] = {
        "SELECT candidates FROM nn('[0.5, 0.5, 0.5]') ORDER BY dist LIMIT 10",
        "SELECT candidates FROM nn('[0.5, 0.5, 0.5]') WHERE dist <= 0.05",
        "SELECT candidates FROM nn('[0.5, 0.5, 0.5]') WHERE id IN (5, 50, 500)",
        "SELECT candidates FROM nn('[0.5, 0.5, 0.5]') WHERE id = 500",
        "SELECT candidates FROM t, nn('[0.5, 0.5, 0.5]') ON t.rowid = id AND c0 < 0.5 ORDER BY dist LIMIT 9"};
    sqlite3 *db = open_random("uuu", 20000);
    for (int i = 0; i < COUNT(searches); i++) {
        ck_assert_int_le(fetch_int(db, "SELECT max(candidates) FROM (%s)", searches[i]), 2000);
        // A plan that sorted or filtered every row would take several steps for each.
        sqlite3_stmt *search = prepare(db, "%s", searches[i]);
        while (next_row(search)) continue;
        ck_assert_int_le(sqlite3_stmt_status(search, SQLITE_STMTSTATUS_VM_STEP, 0), 2000);
        sqlite3_finalize(search);
    }
}

TEST(queries_taken_from_another_table) {
    static const char *const statements[] = {
        "SELECT q.rowid, id FROM q, nn WHERE query = aura_vector(q.c0, q.c1) AND k = 3",
        "SELECT q.rowid, id FROM nn, q WHERE k = 3 AND aura_vector(q.c0, q.c1) = query",
        "SELECT q.rowid, id FROM q LEFT JOIN nn ON k = 3 AND query = aura_vector(q.c0, q.c1)",
        "SELECT q.rowid, id FROM q, (SELECT 3 AS n), nn(aura_vector(q.c0, q.c1), n)",
        "SELECT q.rowid, id FROM nn JOIN q ON query = aura_vector(q.c0, q.c1) JOIN t ON t.rowid = id WHERE k "
        "= 3",
        "SELECT q.rowid, t.rowid FROM q, t WHERE t.rowid IN (SELECT id FROM nn(aura_vector(q.c0, q.c1), 3))",
        "SELECT q.rowid, value FROM q, json_each((SELECT json_group_array(id) FROM (SELECT id FROM "
        "nn(aura_vector(q.c0, q.c1)) ORDER BY dist LIMIT 3)))"};
    sqlite3 *db = open_random("uu", 300);
    create_random_table(db, &(Random){2}, "q", "uu", 6);
    run(db, "CREATE TABLE expected(asker, id)");
    Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    const Oracle *askers = oracle_load(db, (Model){.table = "q"});
    for (int row = 0; row < askers->rows; row++) {
        const Hit *best = oracle_rank(oracle, oracle_row(askers, row)).at;
        for (int rank = 0; rank < 3; rank++)
            run(db, "INSERT INTO expected VALUES (%d, %lld)", row + 1, best[rank].id);
    }
    for (int i = 0; i < COUNT(statements); i++)
        EXPECT_ROWS(db, fetch_text(db, "SELECT * FROM expected ORDER BY 1, 2"), "%s ORDER BY 1, 2",
                    statements[i]);
}

// Newer planners turn the EXISTS into a join, and then offer plans without the list.
TEST(a_list_of_origins_beside_a_subquery) {
    EXPECT_ROWS(open_random("u", 10), "5",
                "SELECT count(*) FROM nn WHERE query_id IN (1, 9) AND EXISTS (SELECT 1 FROM t WHERE t.rowid "
                "+ 0 = id AND t.rowid < 4)");
}

TEST(two_cursors_on_one_index) {
    sqlite3 *db = open_random("uu", 500);
    const Oracle *oracle = oracle_load(db, (Model){.table = "t"});
    Hits first = oracle_rank_from(oracle, 1);
    for (int i = 0; i < 100; i++) first.at[i] = oracle_rank_from(oracle, first.at[i].id).at[0];
    first.count = 100;
    expect_same_hits(fetch_hits(db, "SELECT b.id, b.dist FROM nn a, nn b WHERE a.query_id = 1 AND b.query_id "
                                    "= a.id AND b.k = 1 ORDER BY a.dist LIMIT 100"),
                     first, 0, "neighbours of neighbours");
}

TEST(an_open_stream_keeps_its_first_state) {
    sqlite3 *db = open_random("uu", 3000);
    const Oracle *before = oracle_load(db, (Model){.table = "t"});
    sqlite3_stmt *stream = prepare(db, "SELECT * FROM nn WHERE query_id = 1");
    ck_assert(next_row(stream));
    run(db, "DELETE FROM t WHERE rowid %% 3 = 0; UPDATE t SET c0 = c0 * 9 WHERE rowid %% 3 = 1");
    expect_exact_index(db, "nn", (Model){.table = "t"}, &(Random){3});
    expect_same_hits(read_hits(stream), (Hits){2998, oracle_rank_from(before, 1).at + 1}, 0,
                     "the rest of the stream");
    sqlite3_finalize(stream);
}

TEST(views_and_triggers_need_no_trust) {
    sqlite3 *db = open_memory();
    run(db,
        "PRAGMA trusted_schema = OFF; CREATE TABLE t(a, b); INSERT INTO t VALUES (0, 0), (4, 0), (1, 0);"
        "CREATE VIRTUAL TABLE nn USING aura_knn(t); CREATE TABLE matches(added, nearest, dist);"
        "CREATE VIEW pairs AS SELECT t.rowid AS origin, id FROM t, nn(aura_vector(a + 3, b), 1);"
        "CREATE VIEW open_ended AS SELECT id, dist, query AS q FROM nn;"
        "CREATE TRIGGER match_new AFTER INSERT ON t BEGIN"
        "  INSERT INTO matches SELECT new.rowid, id, dist FROM nn WHERE query_id = new.rowid AND k = 1; END");
    EXPECT_ROWS(db, "1|2\n2|2\n3|2", "SELECT * FROM pairs ORDER BY origin");
    EXPECT_ROWS(db, "2\n3", "SELECT id FROM open_ended WHERE q = '[3, 0]' ORDER BY dist LIMIT 2");
    run(db, "INSERT INTO t VALUES (8, 0), (7, 0)");
    EXPECT_ROWS(db, "4|2|0.5\n5|4|0.125", "SELECT * FROM matches");
}
