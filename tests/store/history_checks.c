// What must hold at each step of a history.
#include "store/history.h"
#include "support/modelled.h"

// All that a caller can see of a statement's effect, apart from the tables.
static const char *outcome(sqlite3 *db, const char *sql) {
    sqlite3_set_last_insert_rowid(db, -7);
    int code = try_run(db, "%s", sql);
    bool counts =
        strstr(sql, "INSERT") == sql || strstr(sql, "UPDATE") == sql || strstr(sql, "DELETE") == sql;
    // With any trigger at all, SQLite tests a foreign key after the insert rather than before it.
    bool numbers = counts && code != SQLITE_CONSTRAINT_FOREIGNKEY;
    return text_of("code %d (%s), changes %d, last rowid %lld, autocommit %d", code,
                   code ? sqlite3_errmsg(db) : "", counts ? sqlite3_changes(db) : 0,
                   numbers ? sqlite3_last_insert_rowid(db) : 0, sqlite3_get_autocommit(db));
}

void apply_to_both(History *history, const char *sql) {
    Client *writer = &history->clients[history->writer];
    const char *found = outcome(writer->db, traced(history, history->writer, sql));
    const char *due = outcome(history->twin, sql);
    REQUIRE(strcmp(found, due) == 0, "%s\n  but with no index: %s\n  in: %s", found, due, sql);
    REQUIRE(!strstr(due, "syntax error"), "%s\n  in: %s", due, sql);
}

void expect_same_tables(History *history) {
    const char *sql = "SELECT rowid, c0, c1, c2, unicode(c3), code, owner FROM t ORDER BY rowid";
    sqlite3_stmt *found = prepare(history->clients[history->writer].db, sql);
    sqlite3_stmt *due = prepare(history->twin, sql);
    while (next_row(due)) {
        REQUIRE(next_row(found), "the table has lost a row that its twin has");
        for (int i = 0; i < sqlite3_column_count(due); i++)
            REQUIRE(sqlite3_column_type(found, i) == sqlite3_column_type(due, i) &&
                        sqlite3_column_double(found, i) == sqlite3_column_double(due, i),
                    "%s differs from the twin's in row %lld", sqlite3_column_name(due, i),
                    sqlite3_column_int64(due, 0));
    }
    REQUIRE(!next_row(found), "the table has a row that its twin lacks");
    sqlite3_finalize(found);
    sqlite3_finalize(due);
}

typedef struct {
    const Oracle *oracle;
    Hits ranking;
    const char *index, *sql;
} Search;

static Search random_search(History *history, Role role) {
    Random *random = &history->random;
    int index = random_below(random, history->index_count);
    Oracle *oracle = oracle_load(history->clients[role].db, history->designs[index]->model);
    const char *name = text_of("nn%d", index), *select = text_of("SELECT id, dist FROM %s WHERE", name);
    if (oracle->rows && one_in(history, 2)) {
        sqlite3_int64 id = oracle->ids[random_below(random, oracle->rows)];
        return (Search){oracle, oracle_rank_from(oracle, id), name,
                        text_of("%s query_id = %lld", select, id)};
    }
    const char *values = random_values(random, history->designs[index]->query);
    return (Search){oracle, oracle_rank(oracle, oracle_point(oracle, values)), name,
                    text_of("%s query = aura_vector(%s)", select, values)};
}

void check_search(History *history, Role role) {
    static const char *const forms[] = {
        "AND k =", "AND k =", "AND method = 'scan' AND k =", "ORDER BY dist LIMIT"};
    Search search = random_search(history, role);
    int k = one_in(history, 3) ? search.oracle->rows + 1 : 1 + random_below(&history->random, 6);
    const char *sql = text_of("%s %s %d", search.sql, RANDOM_ITEM(&history->random, forms), k);
    expect_nearest(search.oracle, search.ranking, k, traced(history, role, sql));
    if (!one_in(history, 8)) return;
    traced(history, role, text_of("-- reads aura_info and aura_problems of %s", search.index));
    expect_true_info(search.oracle, search.index);
    expect_true_problems(search.oracle, search.index);
}

// Takes a rowid, and the distance that nn0 gave a user's trigger for the farthest of its 3 neighbours.
void check_from_trigger(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    const History *history = sqlite3_user_data(context);
    const Oracle *oracle = oracle_load(sqlite3_context_db_handle(context), history->designs[0]->model);
    sqlite3_int64 id = sqlite3_value_int64(arguments[0]);
    Hits ranking = {0};
    for (int row = 0; row < oracle->rows; row++)
        if (oracle->ids[row] == id) ranking = oracle_rank_from(oracle, id);
    double due = ranking.count ? ranking.at[ranking.count < 3 ? ranking.count - 1 : 2].dist : NAN;
    double found = sqlite3_value_type(arguments[1]) == SQLITE_NULL ? NAN : sqlite3_value_double(arguments[1]);
    REQUIRE(is_close(found, due, oracle->tolerance), "a trigger on row %lld saw %.17g, not %.17g", id, found,
            due);
}

void open_stream(History *history, Role role) {
    Client *client = &history->clients[role];
    Search search = random_search(history, role);
    const char *sql = text_of("%s%s", search.sql, one_in(history, 4) ? " AND k = 100000" : "");
    traced(history, role, text_of("-- opens %s", sql));
    client->stream = (Stream){.statement = prepare(client->db, "%s", sql),
                              .due = search.ranking,
                              .tolerance = search.oracle->tolerance};
    read_stream(history, role, 1);
}

// Closes the stream if it ends.
void read_stream(History *history, Role role, int rows) {
    Stream *stream = &history->clients[role].stream;
    if (!stream->statement) return;
    traced(history, role, text_of("-- reads up to %d rows", rows));
    int code = SQLITE_ROW;
    for (; rows > 0 && (code = sqlite3_step(stream->statement)) == SQLITE_ROW; rows--) {
        REQUIRE(stream->position < stream->due.count, "the stream has too many rows");
        Hit due = stream->due.at[stream->position++];
        Hit hit = {sqlite3_column_int64(stream->statement, 0), sqlite3_column_double(stream->statement, 1)};
        // Under a tolerance, rows that all but tie may change places.
        Hit own = due;
        for (int i = 0; stream->tolerance > 0 && own.id != hit.id && i < stream->due.count; i++)
            own = stream->due.at[i];
        REQUIRE(hit.id == own.id && is_close(hit.dist, own.dist, stream->tolerance) &&
                    is_close(hit.dist, due.dist, stream->tolerance),
                "row %d of the stream is (%lld, %.17g), not (%lld, %.17g)", stream->position, hit.id,
                hit.dist, due.id, due.dist);
    }
    if (code == SQLITE_ROW) return;
    REQUIRE(code == SQLITE_DONE ? stream->position == stream->due.count
                                : code == SQLITE_ABORT && stream->may_abort,
            "the stream ended after %d of %d rows: %s", stream->position, stream->due.count,
            sqlite3_errmsg(history->clients[role].db));
    sqlite3_finalize(stream->statement);
    stream->statement = NULL;
}
