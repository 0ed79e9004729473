// The schema, indexes and connections that a history starts from.
#include "store/history.h"

static const double weights[] = {2, 0.5, 0};

static const Design designs[] = {
    {"columns=(c0, c1, c2)", "uGt", {.table = "t", .columns = "c0, c1, c2"}},
    {"columns=(c0, c1)", "ug", {.table = "t", .columns = "c0, c1"}},
    {"columns=(c2, twice, owner)", "tut", {.table = "t", .columns = "c2, twice, owner"}},
    {"columns=(c0, c1, c2), normalize=zscore",
     "ugT",
     {.table = "t", .columns = "c0, c1, c2", .normalize = NORMALIZE_ZSCORE}},
    {"columns=(c0, c1), normalize=range",
     "ug",
     {.table = "t", .columns = "c0, c1", .normalize = NORMALIZE_RANGE}},
    {"columns=(c0, c2), categorical=c3", "utC", {.table = "t", .columns = "c0, c2, c3", .shapes = "utc"}},
    {"columns=(c0, c1, c2), weights=(c0=2, c1=0.5, c2=0), metric=l1, normalize=none",
     "ugt",
     {.table = "t",
      .columns = "c0, c1, c2",
      .weights = weights,
      .normalize = NORMALIZE_NONE,
      .metric = METRIC_L1}},
};

// With this many rows and attributes, a search goes down two levels of boxes and screens by 4-bit codes.
enum { LARGE_ROWS = 36000 };
#define WIDE_COLUMNS "c0, c1, c2, w0, w1, w2, w3, w4, w5, w6, w7, w8, w9, w10, w11"
static const Design wide_design = {
    "columns=(" WIDE_COLUMNS ")", "uGtuuuuuuuuuuuu", {.table = "t", .columns = WIDE_COLUMNS}};

static const char *const user_triggers[] = {
    "BEFORE INSERT ON t WHEN new.c2 = $N BEGIN SELECT RAISE($E); END",
    "BEFORE UPDATE ON t WHEN new.c2 = $N BEGIN SELECT RAISE($E); END",
    "BEFORE DELETE ON t WHEN old.c2 = $N BEGIN SELECT RAISE($E); END",
    "AFTER INSERT ON t WHEN new.c2 = $N BEGIN SELECT RAISE($E); END",
    "AFTER UPDATE ON t WHEN new.c2 = $N BEGIN SELECT RAISE($E); END",
    "AFTER DELETE ON t WHEN old.c2 = $N BEGIN SELECT RAISE($E); END",
    "AFTER INSERT ON t BEGIN UPDATE t SET c0 = c0 / 2 WHERE rowid = new.rowid; END",
    "AFTER INSERT ON t WHEN new.c2 = $N BEGIN DELETE FROM t WHERE rowid = new.rowid - 1; END",
    "AFTER UPDATE OF c0 ON t BEGIN UPDATE t SET c1 = c1 + 1 WHERE rowid = $R; END",
    "AFTER DELETE ON t WHEN old.c2 = $N BEGIN INSERT INTO t(rowid, c0, c1) VALUES (old.rowid, $X, -50); END",
    "BEFORE INSERT ON t BEGIN UPDATE t SET c0 = 1 - c0 WHERE rowid = $R; END",
    "AFTER UPDATE ON t BEGIN INSERT INTO owners VALUES ($N); END",
};

// Each names the row that it searches from.
static const char *const searching_triggers[][2] = {
    {"AFTER INSERT", "new"},  {"AFTER UPDATE", "new"},  {"AFTER DELETE", "old"},
    {"BEFORE INSERT", "new"}, {"BEFORE UPDATE", "old"}, {"BEFORE DELETE", "old"},
};

bool one_in(History *history, int chances) {
    return random_below(&history->random, chances) == 0;
}

const char *traced(const History *history, Role role, const char *sql) {
    static const char *const names[] = {"read-only", "first", "second", "bare"};
    if (history->tracing) (void)fprintf(stderr, "/* %s */ %s;\n", names[role], sql);
    return sql;
}

static const char *random_part(History *history, char letter) {
    static const char *const conflicts[] = {"",          "",         "OR REPLACE", "OR REPLACE",
                                            "OR IGNORE", "OR ABORT", "OR FAIL",    "OR ROLLBACK"};
    static const char *const raises[] = {"IGNORE", "IGNORE", "FAIL, 'no'", "FAIL, 'no'", "ABORT, 'no'"};
    static const char *const far_ids[] = {"0", "-1", "-9000000000000000000", "5000000000"};
    static const char *const odd_values[] = {"NULL", "'NA'", "1e9", "-3", "' 0.25 '"};
    Random *random = &history->random;
    switch (letter) {
    case 'C':
        return RANDOM_ITEM(random, conflicts);
    case 'E':
        return RANDOM_ITEM(random, raises);
    case 'N':
        return text_of("%d", random_below(random, 5));
    case 'R':
        return one_in(history, 12) ? RANDOM_ITEM(random, far_ids)
                                   : text_of("%d", 1 + random_below(random, history->id_limit));
    case 'W':
        return text_of("%de%d", random_below(random, 19) - 9, random_below(random, 7));
    case 'V':
        return text_of("%s, %d, %d", random_values(random, "uGtC"), random_below(random, 12),
                       random_below(random, 5));
    default:
        return one_in(history, 4) ? RANDOM_ITEM(random, odd_values) : random_values(random, "u");
    }
}

// $C a conflict clause   $E the arguments of RAISE   $N 0 to 4   $R a rowid   $X a value for c0
// $V values for c0, c1, c2, c3, code and owner   $W a number that is often wild
const char *expand(History *history, const char *pattern) {
    const char *done = "";
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2)
        done = text_of("%s%.*s%s", done, (int)(mark - pattern), pattern, random_part(history, mark[1]));
    return text_of("%s%s", done, pattern);
}

static void configure(const History *history, sqlite3 *db) {
    run(db, "PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY; PRAGMA recursive_triggers = %d",
        history->recursive_triggers);
    // Under a rollback journal, a writer that spills its cache locks readers out.
    run(db, "PRAGMA cache_spill = %s", history->wal ? "ON" : "OFF");
}

void connect_client(History *history, Role role) {
    Client *client = &history->clients[role];
    if (client->db) close_database(client->db);
    const char *uri = text_of("file:%s?mode=%s", history->path, role == READ_ONLY ? "ro" : "rwc");
    *client = (Client){.db = open_without_extension(uri), .caches_nothing = one_in(history, 4)};
    traced(history, role, "-- connects");
    configure(history, client->db);
    if (role == BARE) return;
    load_extension(client->db);
    sqlite3_db_config(client->db, SQLITE_DBCONFIG_DEFENSIVE, one_in(history, 2), NULL);
    sqlite3_create_function(client->db, "check_from_trigger", 2, SQLITE_UTF8, history, check_from_trigger,
                            NULL, NULL);
    if (client->caches_nothing) run(client->db, traced(history, role, "SELECT aura_config('cache_mb', 0)"));
}

static void run_as_writer(History *history, const char *sql) {
    run(history->clients[history->writer].db, "%s", traced(history, history->writer, sql));
}

void create_history_index(History *history, int index) {
    static const int bins[] = {2, 20, 64, 300};
    const Design *design = history->designs[index] =
        history->large && index == 0 ? &wide_design : &RANDOM_ITEM(&history->random, designs);
    run_as_writer(history, text_of("CREATE VIRTUAL TABLE nn%d USING aura_knn(t, %s, bins=%d)", index,
                                   design->options, RANDOM_ITEM(&history->random, bins)));
}

static void create_tables(History *history) {
    static const char *const keys[] = {"", "", "id INTEGER PRIMARY KEY,",
                                       "id INTEGER PRIMARY KEY AUTOINCREMENT,"};
    static const char *const uniques[] = {"", "", "UNIQUE", "UNIQUE", "UNIQUE ON CONFLICT REPLACE"};
    static const char *const actions[] = {"CASCADE", "CASCADE", "SET NULL"};
    static const int sizes[] = {0, 1, 5, 12, 12, 30, 30, 70, 200};
    Random *random = &history->random;
    const char *key = RANDOM_ITEM(random, keys), *unique = RANDOM_ITEM(random, uniques);
    apply_to_both(history, text_of("CREATE TABLE owners(id INTEGER PRIMARY KEY);"
                                   "INSERT INTO owners VALUES (0), (1), (2), (3), (4);"
                                   "CREATE TABLE t(%s c0 REAL, c1 REAL, c2 INT, c3 TEXT, code %s,"
                                   " owner INT REFERENCES owners ON UPDATE CASCADE ON DELETE %s,"
                                   " twice REAL AS (c0 * 2))",
                                   key, unique, RANDOM_ITEM(random, actions)));
    // SQLite undoes a cascade that RAISE(FAIL) cuts short only if something in the statement could abort.
    apply_to_both(
        history, "CREATE TRIGGER on_delete AFTER DELETE ON owners WHEN 0 BEGIN SELECT RAISE(ABORT, ''); END;"
                 "CREATE TRIGGER on_update AFTER UPDATE ON owners WHEN 0 BEGIN SELECT RAISE(ABORT, ''); END");
    int rows = history->large ? LARGE_ROWS : RANDOM_ITEM(random, sizes);
    history->id_limit = rows + 5;
    Random same = *random;
    insert_random_rows(history->clients[FIRST].db, random, "t", "uGtC", rows);
    insert_random_rows(history->twin, &same, "t", "uGtC", rows);
    traced(history, FIRST, text_of("-- inserts %d random rows", rows));
    apply_to_both(history, "UPDATE t SET code = iif(rowid < 10, rowid, NULL), owner = rowid % 5");
    // Half of the histories start with wild values, and half with blank rows.
    if (one_in(history, 2))
        apply_to_both(history, expand(history, "UPDATE t SET c0 = 1e4, c1 = $W WHERE rowid % 150 = 1 + $N"));
    if (one_in(history, 2))
        apply_to_both(
            history,
            expand(history,
                   "UPDATE t SET (c0, c1, c2, c3) = (NULL, NULL, NULL, NULL) WHERE rowid % 13 = $N"));
    for (int i = 0; history->large && i < 12; i++)
        apply_to_both(history,
                      text_of("ALTER TABLE t ADD w%d REAL AS (CAST(c0 * %d AS INT) %% 1009 / 1009.0)", i,
                              1000003 + 77773 * i));
}

// The newest trigger fires first, so this is called both before and after the indexes are made.
static void create_user_triggers(History *history, const char *prefix) {
    for (int i = 0; i < 3 && one_in(history, 2); i++) {
        const char *body = expand(history, RANDOM_ITEM(&history->random, user_triggers));
        apply_to_both(history, text_of("CREATE TRIGGER %s%d %s", prefix, i, body));
    }
    if (!history->writers_need_extension) return;
    const char *const *trigger = RANDOM_ITEM(&history->random, searching_triggers);
    run_as_writer(history,
                  text_of("CREATE TRIGGER %s_search %s ON t BEGIN SELECT check_from_trigger(%s.rowid,"
                          " (SELECT max(dist) FROM nn0 WHERE query_id = %s.rowid AND k = 3)); END",
                          prefix, trigger[0], trigger[1], trigger[1]));
}

void start_history(History *history, int seed, bool large) {
    *history = (History){.random = {(uint64_t)seed},
                         .large = large,
                         .path = scratch_path("history.db"),
                         .tracing = setting("HISTORY_TRACE", 0),
                         .writer = FIRST,
                         .twin = open_without_extension(":memory:")};
    history->wal = one_in(history, 2);
    history->recursive_triggers = one_in(history, 3);
    history->writers_need_extension = !large && one_in(history, 5);
    history->index_count = one_in(history, 3) ? 2 : 1;
    configure(history, history->twin);
    connect_client(history, FIRST);
    if (history->wal) run_as_writer(history, "PRAGMA journal_mode = WAL");
    apply_to_both(history, "BEGIN");
    create_tables(history);
    create_user_triggers(history, "early");
    for (int index = 0; index < history->index_count; index++) create_history_index(history, index);
    create_user_triggers(history, "late");
    apply_to_both(history, "COMMIT");
    for (Role role = 0; role < ROLES; role++)
        if (role != FIRST) connect_client(history, role);
}
