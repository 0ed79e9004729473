#include "vtab/module.h"

#include "store/commands.h"
#include "vtab/arguments.h"
#include "vtab/columns.h"
#include "vtab/cursor.h"

/* In the order of TableColumnNumber. */
static const char columns_sql[] =
    "id INTEGER, dist REAL, query HIDDEN, k INTEGER HIDDEN, query_id INTEGER HIDDEN, "
    "method TEXT HIDDEN, margin NUMERIC HIDDEN, outlier TEXT HIDDEN, score REAL HIDDEN, "
    "candidates INTEGER HIDDEN, detail TEXT HIDDEN, rowid INTEGER HIDDEN";

static int table_disconnect(sqlite3_vtab *base) {
    IndexTable *table = (IndexTable *)base;
    cursor_free(table->spare_cursor);
    connection_unlist(table->connection, &table->listing);
    index_close(&table->index);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(table);
    return SQLITE_OK;
}

static Status declare_columns(IndexTable *table, sqlite3 *db, const char *name) {
    int namesake = find_word(column_names, text_from(name));
    table->command_column = namesake < 0 ? AT_COMMAND : namesake;
    char *sql = namesake < 0 ? sqlite3_mprintf("CREATE TABLE x(%s, \"%w\" HIDDEN)", columns_sql, name)
                             : sqlite3_mprintf("CREATE TABLE x(%s)", columns_sql);
    Status status = sql ? sqlite3_declare_vtab(db, sql) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status ? status : sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int table_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                         sqlite3_vtab **opened, char **error) {
    (void)error;
    IndexTable *table = sqlite3_malloc(sizeof *table);
    if (!table) return SQLITE_NOMEM;
    *table = (IndexTable){.connection = connection, .listing.index = &table->index};
    connection_list(connection, &table->listing);
    Status status = index_open(&table->index, db, &table->connection->environment, count, arguments);
    if (!status) status = declare_columns(table, db, arguments[2]);
    if (status)
        table_disconnect(&table->base);
    else
        *opened = &table->base;
    return status;
}

typedef Status Command(Index *index);

/* Leaves the message of any failure with the index's host. */
static Status run_alone(IndexTable *table, Command *command) {
    TRY(connection_enter(table->connection, &table->index.site.host));
    Status status = command(&table->index);
    connection_leave(table->connection);
    return index_explain(&table->index, status);
}

static int conclude_call(IndexTable *table, Status status) {
    return table_failure(&table->base, &table->index.site.host, status);
}

static int table_create(sqlite3 *db, void *connection, int count, const char *const *arguments,
                        sqlite3_vtab **opened, char **error) {
    sqlite3_vtab *base = NULL;
    TRY(table_connect(db, connection, count, arguments, &base, error));
    IndexTable *table = (IndexTable *)base;
    Status status = run_alone(table, index_create);
    if (status) {
        *error = host_take_error(&table->index.site.host);
        table_disconnect(base);
    } else {
        *opened = base;
    }
    return failure_code(status);
}

static int table_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    IndexTable *table = (IndexTable *)base;
    /* A host of its own, since a statement may be prepared while the index holds a message. */
    Host host = {table->connection->db, NULL};
    table->listing.planned = true;
    return table_failure(base, &host, plan_choose(&host, info));
}

static Status drop_index(Index *index) {
    return schema_drop(&index->site);
}

static int table_destroy(sqlite3_vtab *base) {
    IndexTable *table = (IndexTable *)base;
    TRY(conclude_call(table, run_alone(table, drop_index)));
    return table_disconnect(base);
}

/* SQLite connects afresh under the new name. */
static int table_rename(sqlite3_vtab *base, const char *name) {
    IndexTable *table = (IndexTable *)base;
    TRY(conclude_call(table, connection_enter(table->connection, &table->index.site.host)));
    Status status = schema_rename(&table->index.site, name);
    connection_leave(table->connection);
    return conclude_call(table, status);
}

static Status run_command(IndexTable *table, int count, sqlite3_value **values) {
    static const char *const names[] = {"optimize", "rebuild", "integrity-check", NULL};
    static Command *const commands[] = {index_optimize, index_rebuild, index_check};
    Site *site = &table->index.site;
    bool inserting = count > 1 && sqlite3_value_type(values[0]) == SQLITE_NULL;
    if (!inserting || sqlite3_value_type(values[2 + table->command_column]) == SQLITE_NULL)
        return REFUSE(
            &site->host,
            "aura_knn: write to the source table, and index \"%w\" follows. It takes only commands, as in "
            "INSERT INTO \"%w\"(\"%w\") VALUES ('optimize')",
            site->name, site->name, site->name);
    int choice = 0;
    TRY(argument_word(&site->host, "aura_knn", "the command", values[2 + table->command_column], names,
                      &choice));
    return run_alone(table, commands[choice]);
}

static int table_update(sqlite3_vtab *base, int count, sqlite3_value **values, sqlite3_int64 *rowid) {
    IndexTable *table = (IndexTable *)base;
    /* SQLite makes this the connection's last_insert_rowid(). */
    *rowid = sqlite3_last_insert_rowid(table->connection->db);
    return conclude_call(table, run_command(table, count, values));
}

/* The log is left unclaimed: in DEFENSIVE mode, triggers may not write a shadow table. */
static int is_shadow_name(const char *suffix) {
    return sqlite3_stricmp(suffix, "cmm") == 0 || sqlite3_stricmp(suffix, "marker") == 0;
}

static int table_integrity(sqlite3_vtab *base, const char *schema, const char *name, int quick,
                           char **report) {
    (void)schema;
    (void)name;
    (void)quick;
    IndexTable *table = (IndexTable *)base;
    Status status = run_alone(table, index_check);
    if (status != STATUS_CORRUPT && failure_code(status) != SQLITE_ERROR) return conclude_call(table, status);
    *report = host_take_error(&table->index.site.host);
    return *report ? SQLITE_OK : SQLITE_NOMEM;
}

/* Even built against an older header, the module has xIntegrity where a newer SQLite looks for it. */
static const struct {
    sqlite3_module module;
    int (*integrity)(sqlite3_vtab *, const char *, const char *, int, char **);
} methods = {
    .module =
        {
            .iVersion = 4,
            .xCreate = table_create,
            .xConnect = table_connect,
            .xBestIndex = table_best_index,
            .xDisconnect = table_disconnect,
            .xDestroy = table_destroy,
            .xOpen = cursor_open,
            .xClose = cursor_close,
            .xFilter = cursor_filter,
            .xNext = cursor_next,
            .xEof = cursor_eof,
            .xColumn = cursor_column,
            .xRowid = cursor_rowid,
            .xUpdate = table_update,
            .xRename = table_rename,
            .xShadowName = is_shadow_name,
#if SQLITE_VERSION_NUMBER >= 3044000
            .xIntegrity = table_integrity,
#endif
        },
    .integrity = table_integrity,
};

const sqlite3_module *index_module(void) {
    return &methods.module;
}
