// Generated statements must mean on the index what they mean on a plain table of brute-force distances.
#include "support/test.h"

enum { ROWS = 150, ORIGINS = 4, STATEMENTS = 400 };

// `truth` holds the ranking from each of the first few rows. `askers` names those rows.
static sqlite3 *open_with_truth(Random *random, int variant) {
    sqlite3 *db = open_memory();
    create_random_table(db, random, "t", variant % 2 ? "ttc" : "uTc", ROWS);
    run(db,
        "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(c0, c1));"
        "CREATE TABLE truth(query_id INTEGER, id INTEGER, dist REAL, place INTEGER, PRIMARY KEY (query_id, "
        "id));"
        "CREATE TABLE askers AS SELECT rowid AS origin FROM t WHERE rowid <= %d;"
        "CREATE TABLE tags AS SELECT rowid * rowid %% 170 AS item, rowid %% 3 AS tag FROM t LIMIT 40",
        ORIGINS);
    if (variant & 2) run(db, "CREATE INDEX by_colour ON t(c2); CREATE INDEX by_item ON tags(item)");
    const Oracle *oracle = oracle_load(db, (Model){.table = "t", .columns = "c0, c1"});
    sqlite3_stmt *insert = prepare(db, "INSERT INTO truth VALUES (?, ?, ?, ?)");
    for (int origin = 1; origin <= ORIGINS; origin++) {
        // A gap's cost may differ from the oracle's in its last bit, which comparisons would notice.
        const char *scan = text_of(
            "SELECT id, dist FROM nn WHERE query_id = %d AND k = %d AND method = 'scan'", origin, ROWS);
        expect_nearest(oracle, oracle_rank_from(oracle, origin), ROWS, scan);
        Hits ranking = fetch_hits(db, "%s", scan);
        for (int rank = 0; rank < ranking.count; rank++) {
            sqlite3_bind_int(insert, 1, origin);
            sqlite3_bind_int64(insert, 2, ranking.at[rank].id);
            sqlite3_bind_double(insert, 3, ranking.at[rank].dist);
            sqlite3_bind_int(insert, 4, rank + 1);
            next_row(insert);
            sqlite3_reset(insert);
        }
    }
    sqlite3_finalize(insert);
    if (variant & 4) run(db, "ANALYZE");
    return db;
}

// In these patterns # stands for a row's id, $ for a distance that some row has, and ~ for a comparison.
static const char *const filters[] = {"n.dist ~ $",
                                      "$ ~ n.dist",
                                      "n.dist BETWEEN $ AND $",
                                      "n.dist ~ 0",
                                      "n.dist ~ '0.5'",
                                      "n.dist ~ 'far'",
                                      "n.dist ~ NULL",
                                      "n.dist ~ -1",
                                      "n.dist ~ 1e999",
                                      "n.dist IN ($, $)",
                                      "n.dist * 2 ~ $",
                                      "(n.dist, n.id) ~ ($, #)",
                                      "n.dist NOTNULL",
                                      "n.id ~ #",
                                      "n.id = #",
                                      "n.id = '#'",
                                      "n.id = #.0",
                                      "n.id = #.5",
                                      "n.id IS #",
                                      "n.id IN (#)",
                                      "n.id % 3 = 1",
                                      "n.id NOT IN (#, #)",
                                      "(n.id < # OR n.dist > $)",
                                      "(n.dist < $ OR n.dist > $)",
                                      "(n.id = # OR n.dist < $)",
                                      "EXISTS (SELECT 1 FROM tags WHERE item = n.id)"};
// These are refused beside k.
static const char *const id_lists[] = {"n.id IN (#, #, #, #)",
                                       "n.id IN (#, '#', #.0, #.5, NULL, 'x', 999, 7, 7)",
                                       "(n.id = # OR n.id = #)",
                                       "n.id IN (SELECT item FROM tags)",
                                       "n.id IN (SELECT rowid FROM t WHERE c2 = 'red')",
                                       "n.id IN (SELECT rowid FROM t WHERE 0)",
                                       "n.id IN (SELECT CAST(item AS TEXT) FROM tags)"};
// Each is a FROM clause, with @ for the searched table, and a condition.
static const char *const joins[][2] = {
    {"@ n", "1"},
    {"@ n", "1"},
    {"@ n JOIN t ON t.rowid = n.id", "t.c2 = 'red'"},
    {"t JOIN @ n ON t.rowid = n.id", "t.c2 IN ('blue', 'teal')"},
    {"t CROSS JOIN @ n", "t.rowid = n.id AND t.rowid < 20"},
    {"@ n, t", "n.id = t.rowid AND t.rowid = #"},
    {"@ n LEFT JOIN tags ON item = n.id", "tag ISNULL"},
    {"@ n CROSS JOIN t", "t.rowid = n.id"},
    {"tags JOIN @ n ON item = n.id", "tag ~ 1"},
    {"tags, t, @ n", "item = t.rowid AND n.id = item AND t.c1 ~ 2"},
    {"@ n, tags", "item = # AND n.dist ~ tag / 2.0"},
};
// Each is what comes before and after "FROM ... WHERE ...". Every order fixes the rows that are shown.
static const char *const frames[][2] = {
    {"SELECT n.id, n.dist", "ORDER BY n.dist, n.id"},
    {"SELECT n.dist, n.dist", "ORDER BY n.dist"},
    {"SELECT n.dist, n.dist", "ORDER BY n.dist DESC"},
    {"SELECT n.id, n.dist", "ORDER BY n.dist DESC, n.id DESC"},
    {"SELECT n.id, n.dist", "ORDER BY n.dist, n.id DESC"},
    {"SELECT n.id, n.dist", "ORDER BY n.id, n.dist"},
    {"SELECT n.id, n.dist", "ORDER BY -n.dist, n.id"},
    {"SELECT n.query_id * 1000 + n.id, n.dist", "ORDER BY n.query_id, n.dist, n.id"},
    {"SELECT DISTINCT 0, n.dist", "ORDER BY n.dist"},
    {"SELECT count(*), max(n.dist)", ""},
    {"SELECT count(*), n.dist", "GROUP BY n.dist ORDER BY n.dist"},
    {"SELECT count(*), min(n.dist)", "GROUP BY n.id ORDER BY n.id"},
    {"SELECT sum(n.id), min(n.dist)", "GROUP BY n.id % 5 HAVING count(*) > 1 ORDER BY 1, 2"},
    {"SELECT rank() OVER (ORDER BY n.dist), n.dist", "ORDER BY 1"},
    {"SELECT * FROM (SELECT n.id, n.dist", "ORDER BY n.dist, n.id LIMIT 25) WHERE id > # ORDER BY id, dist"},
    {"WITH near AS (SELECT n.id, n.dist", ") SELECT * FROM near WHERE dist ~ $ ORDER BY dist, id"},
    {"SELECT rowid, c0 FROM t WHERE rowid IN (SELECT n.id", ") ORDER BY 1"},
    {"SELECT 0, 0.5 UNION ALL SELECT n.id, n.dist", "ORDER BY 2, 1"},
};
static const char *const limits[] = {"",        "",        "LIMIT 1",          "LIMIT 5",
                                     "LIMIT #", "LIMIT 0", "LIMIT 4 OFFSET 3", "LIMIT -1 OFFSET #"};

// Terms in a random order, with & where the k nearest are asked for.
static const char *random_statement(Random *random, bool with_k) {
    const char *const *join = RANDOM_ITEM(random, joins), *const *frame = RANDOM_ITEM(random, frames);
    const char *from = join[0], *terms[6] = {join[1]};
    int count = 1, origin = random_below(random, 8);
    if (origin == 0) from = text_of("askers, %s", from);
    terms[count++] = origin == 0   ? "n.query_id = origin"
                     : origin == 1 ? "n.query_id IN (1, 3)"
                                   : text_of("n.query_id = %d", 1 + origin % ORIGINS);
    if (with_k) terms[count++] = "&";
    for (int extra = random_below(random, 4); extra; extra--)
        terms[count++] =
            with_k || random_below(random, 3) ? RANDOM_ITEM(random, filters) : RANDOM_ITEM(random, id_lists);
    const char *where = terms[0];
    for (int i = 1; i < count; i++)
        where = random_below(random, 2) ? text_of("%s AND %s", where, terms[i])
                                        : text_of("%s AND %s", terms[i], where);
    return text_of("%s FROM %s WHERE %s %s %s", frame[0], from, where, frame[1], RANDOM_ITEM(random, limits));
}

// `random` is a copy, so that the same pattern can be filled in the same way twice.
static const char *fill(const char *pattern, Random random, const char *table, const char *nearest) {
    static const char *const comparisons[] = {"<", "<=", ">", ">=", "=", "<>"};
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (const char *mark = pattern; *mark; mark++) {
        if (*mark == '#')
            sqlite3_str_appendf(sql, "%d", 1 + random_below(&random, ROWS));
        else if (*mark == '$')
            sqlite3_str_appendf(sql, "(SELECT dist FROM truth WHERE rowid = %d)",
                                1 + random_below(&random, 2 * ROWS));
        else if (*mark == '~')
            sqlite3_str_appendall(sql, RANDOM_ITEM(&random, comparisons));
        else if (*mark == '@' || *mark == '&')
            sqlite3_str_appendall(sql, *mark == '@' ? table : nearest);
        else
            sqlite3_str_appendchar(sql, 1, *mark);
    }
    return text_of("%z", sqlite3_str_finish(sql));
}

TEST_EACH(generated_statements_match_a_plain_table, 8) {
    Random random = {(uint64_t)_i};
    sqlite3 *db = open_with_truth(&random, _i);
    int with_rows = 0;
    for (int round = 0; round < STATEMENTS; round++) {
        int k = random_below(&random, ROWS + 10);
        const char *pattern = random_statement(&random, round % 3 == 0);
        Random blanks = {random_bits(&random)};
        const char *sql = fill(pattern, blanks, "nn", text_of("n.k = %d", k));
        Hits expected = fetch_hits(db, "%s", fill(pattern, blanks, "truth", text_of("n.place <= %d", k)));
        expect_same_hits(fetch_hits(db, "%s", sql), expected, 0, sql);
        with_rows += expected.count > 0;
    }
    ck_assert_int_gt(with_rows, STATEMENTS / 4);
}
