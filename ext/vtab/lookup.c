#include "vtab/lookup.h"

typedef struct Lookup {
    Connection *connection;
    Host *host;
    const char *function, *name;

    Index *index;
    bool qualified;
    sqlite3_stmt *reference; /* never run; while it exists, SQLite cannot disconnect the index */
    sqlite3_stmt *snapshot;  /* left on its first row, which keeps a read transaction open */
} Lookup;

/*
 * SQLite resolves the name, and connects the table if it has to. Of the listed indexes, the one that it means
 * is the one for which it then asks for a plan. A view may have others planned, but under another name.
 */
static Status resolve(Lookup *lookup, const char *dot) {
    const char *table = dot ? dot + 1 : lookup->name;
    for (Listing *listing = lookup->connection->indexes; listing; listing = listing->next)
        listing->planned = false;
    forget_statement(&lookup->reference);
    Status status = dot ? host_prepare(lookup->host, &lookup->reference, "SELECT t.id FROM \"%.*w\".\"%w\" t",
                                       (int)(dot - lookup->name), lookup->name, table)
                        : host_prepare(lookup->host, &lookup->reference, "SELECT t.id FROM \"%w\" t", table);
    if (status) return status == STATUS_SQL_FAILED ? SQLITE_OK : status;
    for (Listing *listing = lookup->connection->indexes; listing; listing = listing->next)
        if (listing->planned && sqlite3_stricmp(listing->index->site.name, table) == 0)
            lookup->index = listing->index;
    lookup->qualified = dot;
    return SQLITE_OK;
}

static Status find_index(Lookup *lookup) {
    const char *dot = strchr(lookup->name, '.');
    lookup->index = NULL;
    TRY(resolve(lookup, NULL));
    if (!lookup->index && dot) TRY(resolve(lookup, dot));
    if (!lookup->index)
        return REFUSE(lookup->host, "%s: there is no aura_knn index named '%!.200q'", lookup->function,
                      lookup->name);
    host_forget_error(lookup->host);
    return SQLITE_OK;
}

/* Beginning the snapshot may show that another connection has changed the schema, and with it the answer. */
static Status find_index_in_snapshot(Lookup *lookup) {
    for (;;) {
        TRY(find_index(lookup));
        sqlite3_stmt *earlier = lookup->snapshot;
        Status status = host_prepare(lookup->host, &lookup->snapshot, "SELECT 1 FROM \"%w\".sqlite_schema",
                                     lookup->index->site.schema);
        int stepped = status ? SQLITE_ROW : sqlite3_step(lookup->snapshot);
        if (stepped != SQLITE_ROW && stepped != SQLITE_DONE) status = host_check(lookup->host, stepped);
        sqlite3_finalize(earlier);
        if (status || !sqlite3_stmt_status(lookup->snapshot, SQLITE_STMTSTATUS_REPREPARE, 0)) return status;
    }
}

/*
 * A view or a trigger means the index of its own database, but SQLite does not tell a function where a call
 * comes from. So a bare name is refused wherever a call could have meant another index.
 */
static Status refuse_if_ambiguous(const Lookup *lookup) {
    sqlite3 *db = lookup->host->db;
    const Site *site = &lookup->index->site;
    const char *other = NULL;
    for (int i = 0; (other = sqlite3_db_name(db, i)); i++) {
        if (sqlite3_stricmp(other, site->schema) == 0) continue;
        int code = sqlite3_table_column_metadata(db, other, site->name, NULL, NULL, NULL, NULL, NULL, NULL);
        if (code == SQLITE_ERROR) continue;
        TRY(host_check(lookup->host, code));
        int64_t called = 0;
        TRY(host_integer(
            lookup->host, &called,
            "SELECT 1 FROM \"%w\".sqlite_schema WHERE type IN ('view', 'trigger') AND instr(lower(sql), %Q)",
            other, lookup->function));
        if (called)
            return REFUSE(
                lookup->host,
                "%s: the name '%q' is ambiguous, since a view or trigger in database \"%w\" may mean its "
                "own; write '%q.%q' or '%q.%q'",
                lookup->function, site->name, other, site->schema, site->name, other, site->name);
    }
    return SQLITE_OK;
}

static Status find_and_work(Lookup *lookup, IndexWork *work, void *context) {
    TRY(find_index_in_snapshot(lookup));
    if (!lookup->qualified) TRY(refuse_if_ambiguous(lookup));
    Index *index = lookup->index;
    Status status = index_explain(index, work(context, index));
    if (status) {
        host_forget_error(lookup->host);
        lookup->host->error = host_take_error(&index->site.host);
    }
    return status;
}

Status with_named_index(Connection *connection, Host *host, const char *function, sqlite3_value *name,
                        IndexWork *work, void *context) {
    Cell cell;
    TRY(cell_of_value(name, &cell));
    if (cell.type != SQLITE_TEXT)
        return REFUSE(host,
                      "%s: the first argument must be the name of an aura_knn index, as text, such as 'nn'",
                      function);
    TRY(connection_enter(connection, host));
    Lookup lookup = {.connection = connection, .host = host, .function = function, .name = cell.text.bytes};
    Status status = find_and_work(&lookup, work, context);
    sqlite3_finalize(lookup.reference);
    sqlite3_finalize(lookup.snapshot);
    connection_leave(connection);
    return status;
}
