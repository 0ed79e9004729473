// Every answer in a random history equals brute force, and every write behaves as it does with no index.
//   HISTORIES=100000   how many to run
//   HISTORY_SEED=7     the first seed; the number that Check prints after the test's name adds to it
//   HISTORY_TRACE=1    print each step
#include "store/history.h"

#include <limits.h>

enum { STEPS = 50 };

#define INTO "INTO t(c0, c1, c2, c3, code, owner)"
#define INTO_WITH_ID "INTO t(rowid, c0, c1, c2, c3, code, owner)"

static const char *const writes[] = {
    "INSERT $C " INTO " VALUES ($V)",
    "INSERT $C " INTO " VALUES ($V), ($V), ($V)",
    "INSERT $C " INTO_WITH_ID " VALUES ($R, $V)",
    "INSERT $C " INTO_WITH_ID " VALUES ($R, $V), (NULL, $V), ($R, $V) RETURNING c0",
    "INSERT " INTO_WITH_ID " VALUES ($R, $V), ($R, $V) ON CONFLICT DO UPDATE SET c0 = excluded.c0",
    "INSERT " INTO_WITH_ID " VALUES ($R, $V) ON CONFLICT DO UPDATE SET rowid = $R, c2 = $N",
    "INSERT " INTO " VALUES ($V), ($V) ON CONFLICT DO NOTHING",
    "INSERT $C INTO t(c0, c1, c2) SELECT c0 / 3, c1 + $N, c2 FROM t ORDER BY rowid LIMIT 20 * $N",
    "UPDATE t SET c0 = $X WHERE rowid = $R",
    "UPDATE t SET c0 = $X, c2 = $N, c3 = 'kind $R' WHERE rowid % 5 = $N",
    "UPDATE t SET c1 = c1 * 2 - $N",
    "UPDATE t SET c1 = NULL WHERE rowid > $R",
    "UPDATE t SET c0 = $W WHERE rowid = $R",
    "UPDATE t SET c1 = $W WHERE rowid IN ($R, $R)",
    "UPDATE t SET c0 = NULL, c1 = NULL, c2 = iif($N > 2, c2, NULL), c3 = NULL WHERE rowid IN ($R, $R)",
    "INSERT $C INTO t DEFAULT VALUES",
    "UPDATE $C t SET (c0, c1, c2, c3, code, owner) = ($V) WHERE rowid = $R",
    "UPDATE $C t SET code = $N WHERE rowid = $R",
    "UPDATE $C t SET code = code + 1, c0 = $X WHERE rowid <= $R",
    "UPDATE $C t SET rowid = $R WHERE rowid = $R",
    "UPDATE $C t SET rowid = rowid + $N WHERE rowid % 5 = $N",
    "DELETE FROM t WHERE rowid = $R",
    "DELETE FROM t WHERE rowid = (SELECT max(rowid) FROM t)",
    "DELETE FROM t WHERE c0 = (SELECT max(c0) FROM t)",
    "DELETE FROM t WHERE rowid % 5 = $N",
    "DELETE FROM owners WHERE id = $N",
    "UPDATE $C owners SET id = id + $N WHERE id = $N",
    "INSERT OR IGNORE INTO owners VALUES (0), (1), (2), (3), (4)",
};

static const char *const transaction_steps[] = {
    "BEGIN",  "BEGIN",    "SAVEPOINT a", "SAVEPOINT a",   "SAVEPOINT b",   "RELEASE a",    "RELEASE b",
    "COMMIT", "ROLLBACK", "ROLLBACK",    "ROLLBACK TO a", "ROLLBACK TO a", "ROLLBACK TO b"};

static const char *const rare_steps[] = {
    "VACUUM",
    "VACUUM",
    "DELETE FROM t",
    "CREATE UNIQUE INDEX IF NOT EXISTS by_code ON t(code)",
    "DROP INDEX IF EXISTS by_code",
    "CREATE TABLE IF NOT EXISTS other$N(a)",
};

static Client *writer_of(History *history) {
    return &history->clients[history->writer];
}

static bool in_transaction(const History *history) {
    return !sqlite3_get_autocommit(history->twin);
}

static Role random_reader(History *history) {
    return history->writer != BARE && one_in(history, 2) ? history->writer
                                                         : (Role)random_below(&history->random, BARE);
}

// Ends whatever ties a connection to its snapshot.
static void release_snapshot(History *history, Role role) {
    sqlite3 *db = history->clients[role].db;
    read_stream(history, role, INT_MAX);
    if (!sqlite3_get_autocommit(db) && !(role == history->writer && in_transaction(history)))
        run(db, traced(history, role, "COMMIT"));
}

static void change_writer(History *history) {
    if (in_transaction(history)) return;
    Role next = FIRST + (Role)random_below(&history->random, history->writers_need_extension ? 2 : 3);
    // Under a rollback journal, a reader would block the new writer.
    if (!history->wal) release_snapshot(history, history->writer);
    release_snapshot(history, next);
    history->writer = next;
}

// SQLite itself aborts the readers of a connection that rolls back a change of schema.
static void apply_under_stream(History *history, const char *sql) {
    Client *writer = writer_of(history);
    const char *version = "PRAGMA schema_version";
    sqlite3_int64 before = writer->stream.statement ? fetch_int(writer->db, version) : 0;
    apply_to_both(history, sql);
    if (writer->stream.statement)
        writer->stream.may_abort |=
            writer->caches_nothing || fetch_int(writer->db, version) < before || strstr(sql, "ROLLBACK TO");
}

static void write_rows(History *history) {
    apply_under_stream(history, expand(history, RANDOM_ITEM(&history->random, writes)));
}

static void step_transaction(History *history) {
    apply_under_stream(history, RANDOM_ITEM(&history->random, transaction_steps));
}

static void take_rare_step(History *history) {
    release_snapshot(history, history->writer);
    apply_to_both(history, expand(history, RANDOM_ITEM(&history->random, rare_steps)));
}

static void run_command(History *history, int index, const char *command) {
    sqlite3 *db = writer_of(history)->db;
    sqlite3_set_last_insert_rowid(db, 12345);
    run(db, "%s",
        traced(history, history->writer,
               text_of("INSERT INTO nn%d(nn%d) VALUES (%Q)", index, index, command)));
    REQUIRE(sqlite3_last_insert_rowid(db) == 12345, "'%s' changed last_insert_rowid()", command);
}

static void keep_up(History *history) {
    static const char *const commands[] = {"optimize", "optimize", "optimize", "rebuild", "integrity-check"};
    if (history->writer == BARE) return;
    Client *writer = writer_of(history);
    int index = random_below(&history->random, history->index_count);
    if (one_in(history, 8) && !in_transaction(history)) {
        for (Role role = 0; role < ROLES; role++) release_snapshot(history, role);
        run(writer->db, "%s", traced(history, history->writer, text_of("DROP TABLE nn%d", index)));
        create_history_index(history, index);
    } else {
        writer->stream.may_abort |= writer->caches_nothing;
        run_command(history, index, RANDOM_ITEM(&history->random, commands));
    }
}

static void search(History *history) {
    check_search(history, random_reader(history));
}

static void step_stream(History *history) {
    Role role = history->wal ? random_reader(history) : history->writer;
    if (history->clients[role].stream.statement)
        read_stream(history, role, 1 + random_below(&history->random, 20));
    else if (role != BARE)
        open_stream(history, role);
}

static void step_snapshot(History *history) {
    Role role = random_reader(history);
    sqlite3 *db = history->clients[role].db;
    if (!history->wal || role == history->writer) return;
    if (sqlite3_get_autocommit(db))
        run(db, traced(history, role, "BEGIN; SELECT count(*) FROM t"));
    else
        release_snapshot(history, role);
}

static void reconnect(History *history) {
    Role role = (Role)random_below(&history->random, ROLES);
    if (role == history->writer && in_transaction(history)) return;
    release_snapshot(history, role);
    connect_client(history, role);
}

static void (*const steps[])(History *) = {
    write_rows,       write_rows,
    write_rows,       write_rows,
    write_rows,       write_rows,
    write_rows,       write_rows,
    search,           search,
    search,           search,
    search,           keep_up,
    keep_up,          step_transaction,
    step_transaction, step_transaction,
    step_stream,      step_stream,
    change_writer,    change_writer,
    step_snapshot,    take_rare_step,
    reconnect,        expect_same_tables,
};

static void play_history(int seed, bool large) {
    History history;
    prefer_files_in_memory();
    start_history(&history, setting("HISTORY_SEED", 0) + seed, large);
    for (int step = 0; step < STEPS; step++) RANDOM_ITEM(&history.random, steps)(&history);

    for (Role role = 0; role < ROLES; role++) release_snapshot(&history, role);
    apply_to_both(&history, "COMMIT");
    history.writer = FIRST;
    expect_same_tables(&history);
    for (Role role = 0; role < BARE; role++) check_search(&history, role);
    for (int index = 0; index < history.index_count; index++) run_command(&history, index, "integrity-check");
}

TEST_EACH(histories_match_brute_force_and_a_twin, setting("HISTORIES", 400)) {
    play_history(_i, false);
}

TEST_EACH(so_do_histories_of_large_tables, 1 + setting("HISTORIES", 400) / 200) {
    play_history(_i, true);
}
