// Runs each example in the sqlite3 shell, and checks what it prints against brute force or the true labels.
#include "analysis/setups.h"
#include "support/shell.h"

// Loads the rows of the boxes that the example prints into shown(box, a, b, c, d, e, f); box counts from 1.
static sqlite3 *run_example(const char *name) {
    bool succeeded = false;
    char *rest = run_in_shell(text_of("examples/%s.sql", name), &succeeded);
    ck_assert_msg(succeeded, "%s failed: %s", name, rest);
    sqlite3 *db = open_memory();
    run(db, "CREATE TABLE shown(box, a NUMERIC, b NUMERIC, c NUMERIC, d NUMERIC, e NUMERIC, f NUMERIC)");
    int box = 0;
    bool in_body = false;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        if (strstr(line, "┼") || strstr(line, "╪"))
            box++, in_body = true;
        else if (!strstr(line, "│"))
            in_body = false;
        else if (in_body)
            run(db,
                "INSERT INTO shown SELECT %d, trim(j ->> 1), trim(j ->> 2), trim(j ->> 3), trim(j ->> 4), "
                "trim(j ->> 5), trim(j ->> 6) "
                "FROM (SELECT '[\"' || replace(%Q, '│', '\",\"') || '\"]' AS j)",
                box, line);
    }
    return db;
}

// The examples round to four places.
static void expect_shown(sqlite3 *db, const char *sql, Hits ranking, int count) {
    for (int i = 0; i < count; i++) ranking.at[i].dist = round(ranking.at[i].dist * 1e4) / 1e4;
    expect_same_hits(fetch_hits(db, "%s", sql), (Hits){count, ranking.at}, 1e-12, sql);
}

// Imports a data file, and leaves its label out of the oracle.
static Oracle *load_example(sqlite3 *db, const char *name, const char *label) {
    import_example(db, name);
    const char *columns = fetch_text(
        db, "SELECT group_concat(format('\"%%w\"', name)) FROM pragma_table_info(%Q) WHERE name <> %Q", name,
        label);
    return oracle_load(db, (Model){.table = name, .columns = columns});
}

TEST(demo_shows_true_neighbours_and_the_new_row) {
    sqlite3 *db = run_example("demo");
    const Oracle *oracle = load_example(db, "letter", "lettr");
    expect_shown(db, "SELECT a, c FROM shown WHERE box = 1", oracle_rank_from(oracle, 1), 5);
    Hits others = oracle_rank_from(oracle, 1);
    for (int from = 0, kept = 0; kept < 3; from++)
        if (fetch_int(db, "SELECT lettr <> 'T' FROM letter WHERE rowid = %lld", others.at[from].id))
            others.at[kept++] = others.at[from];
    expect_shown(db, "SELECT a, c FROM shown WHERE box = 2", others, 3);
    EXPECT_ROWS(db, "20001|0\n1|0.0667", "SELECT a, b FROM shown WHERE box = 3 LIMIT 2");
}

TEST(classify_gets_most_letters_right) {
    sqlite3 *db = run_example("classify");
    EXPECT_ROWS(db, "4000|1", "SELECT a, b BETWEEN 95 AND 97 FROM shown WHERE box = 1");
    EXPECT_ROWS(db, "5", "SELECT count(*) FROM shown WHERE box = 2 AND a <> b AND c > 1");
}

TEST(outliers_shows_true_scores_and_causes) {
    sqlite3 *db = run_example("outliers");
    const Oracle *oracle = load_example(db, "shuttle", "Class");
    Hits shown = fetch_hits(db, "SELECT a, b FROM shown");
    ck_assert_int_eq(shown.count, 10);
    for (int i = 0; i < shown.count; i++) {
        sqlite3_int64 id = shown.at[i].id;
        const Hit *nearest = oracle_rank_from(oracle, id).at;
        ck_assert_double_eq_tol(shown.at[i].dist, nearest[9].dist, 1e-4);
        double sums[9] = {0};
        int cause = 0;
        for (int a = 0; a < COUNT(sums); a++) {
            for (int rank = 0; rank < 10; rank++)
                sums[a] +=
                    oracle_term(oracle, a, oracle_row(oracle, oracle_find(oracle, nearest[rank].id))[a],
                                oracle_row(oracle, oracle_find(oracle, id))[a]);
            if (sums[a] > sums[cause]) cause = a;
        }
        EXPECT_ROWS(db, text_of("V%d", cause + 1), "SELECT c FROM shown WHERE a = %lld", id);
    }
    // Far beyond an ordinary row.
    ck_assert_double_gt(shown.at[9].dist, 5 * oracle_rank_from(oracle, 2).at[9].dist);
}

TEST(trigger_flags_only_the_mass_in_kilograms) {
    EXPECT_ROWS(run_example("trigger"), "346|body_mass_g", "SELECT a, c FROM shown");
}

TEST(impute_fills_each_gap_with_a_plausible_value) {
    sqlite3 *db = run_example("impute");
    import_example(db, "penguins");
    expect_same_result(db, "SELECT a FROM shown WHERE b = 'sex' AND c IN ('male', 'female')",
                       "SELECT rowid FROM penguins WHERE sex = 'NA'");
    EXPECT_ROWS(db, "8", "SELECT count(*) FROM shown WHERE box = 1 AND b <> 'sex' AND c > 0");
    // Row 4 is an Adelie and row 272 a Gentoo, the heavier species.
    EXPECT_ROWS(db, "4|0\n272|1", "SELECT a, c > 4500 FROM shown WHERE b = 'body_mass_g'");
    EXPECT_ROWS(db, "female,male|344", "SELECT group_concat(a), sum(b) FROM shown WHERE box = 2");
}

TEST(vectors_shows_cosine_distances) {
    sqlite3 *db = run_example("vectors");
    expect_same_result(
        db, "SELECT a, b FROM shown",
        "SELECT column1, round(1 - column2, 4) FROM (VALUES ('Notting Hill', 8 / sqrt(2 * 34)),"
        "('Airplane!', 6 / sqrt(2 * 27)), ('Mr. & Mrs. Smith', 6 / sqrt(2 * 34)),"
        "('Mr. & Mrs. Smith', 23 / sqrt(26 * 34)), ('Hot Fuzz', 25 / sqrt(26 * 41)))");
}

TEST(graph_shows_true_edges_and_a_high_recall) {
    sqlite3 *db = run_example("graph");
    expect_shown(db, "SELECT b, d FROM shown WHERE box = 1",
                 oracle_rank_from(load_example(db, "letter", "lettr"), 1), 5);
    EXPECT_ROWS(db, "200000|1", "SELECT a, b BETWEEN 98 AND 100 FROM shown WHERE box = 2");
}

TEST(kmeans_mostly_separates_the_species) {
    EXPECT_ROWS(run_example("kmeans"), "3|342|1",
                "SELECT count(*), sum(b), sum(max(c, d, e)) > 0.85 * sum(b) FROM shown");
}
