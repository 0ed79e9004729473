/* The aura_knn module: a table's life, and the commands written to it. */
#include "vtab/cursor.h"
#include "vtab/register.h"
#include "vtab/values.h"

/* In the order of TableColumnNumber. */
static const char *const column_names[] = {"id",     "dist",   "query",   "k",     "query_id",
                                           "method", "margin", "outlier", "score", "candidates",
                                           "detail", "rowid",  NULL};
static const char columns_sql[] =
    "id INTEGER, dist REAL, query HIDDEN, k INTEGER HIDDEN, query_id INTEGER HIDDEN, "
    "method TEXT HIDDEN, margin NUMERIC HIDDEN, outlier TEXT HIDDEN, score REAL HIDDEN, "
    "candidates INTEGER HIDDEN, detail TEXT HIDDEN, rowid INTEGER HIDDEN";

static int table_disconnect(sqlite3_vtab *base) {
    IndexTable *table = (IndexTable *)base;
    cursor_free(table->spare_cursor);
    query_reader_free(&table->query_reader);
    index_close(&table->index);
    sqlite3_free(base->zErrMsg);
    sqlite3_free(table);
    return SQLITE_OK;
}

static Status declare_columns(IndexTable *table, sqlite3 *db, const char *name) {
    int namesake = find_word(column_names, cell_of_text(name).text);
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
    *table = (IndexTable){0};
    Status status = index_open(&table->index, db, &((Connection *)connection)->settings, count, arguments);
    if (!status) status = declare_columns(table, db, arguments[2]);
    if (status)
        table_disconnect(&table->base);
    else
        *opened = &table->base;
    return status;
}

static int table_create(sqlite3 *db, void *connection, int count, const char *const *arguments,
                        sqlite3_vtab **opened, char **error) {
    sqlite3_vtab *base = NULL;
    TRY(table_connect(db, connection, count, arguments, &base, error));
    Index *index = &((IndexTable *)base)->index;
    Status status = index_create(index);
    if (status) {
        *error = host_take_error(&index->site.host);
        table_disconnect(base);
    } else {
        *opened = base;
    }
    return status;
}

static int conclude_call(sqlite3_vtab *base, Status status) {
    return status ? table_failure(base, status, index_take_error(&((IndexTable *)base)->index, status))
                  : SQLITE_OK;
}

static int table_destroy(sqlite3_vtab *base) {
    TRY(conclude_call(base, schema_drop(&((IndexTable *)base)->index.site)));
    return table_disconnect(base);
}

/* SQLite connects afresh under the new name. */
static int table_rename(sqlite3_vtab *base, const char *name) {
    return conclude_call(base, schema_rename(&((IndexTable *)base)->index.site, name));
}

static Status run_command(IndexTable *table, int count, sqlite3_value **values) {
    static const char *const names[] = {"optimize", "rebuild", "integrity-check", NULL};
    static Status (*const commands[])(Index *) = {index_optimize, index_rebuild, index_check};
    Index *index = &table->index;
    bool inserting = count > 1 && sqlite3_value_type(values[0]) == SQLITE_NULL;
    if (!inserting || sqlite3_value_type(values[2 + table->command_column]) == SQLITE_NULL)
        return REFUSE(
            &index->site.host,
            "aura_knn: write to the source table, and index \"%w\" follows. It takes only commands, as in "
            "INSERT INTO \"%w\"(\"%w\") VALUES ('optimize')",
            index->site.name, index->site.name, index->site.name);
    int choice = 0;
    TRY(argument_word(&index->site.host, "aura_knn", "the command", values[2 + table->command_column], names,
                      &choice));
    return commands[choice](index);
}

static int table_update(sqlite3_vtab *base, int count, sqlite3_value **values, sqlite3_int64 *rowid) {
    IndexTable *table = (IndexTable *)base;
    /* SQLite makes this the connection's last_insert_rowid(). */
    *rowid = sqlite3_last_insert_rowid(table->index.site.host.db);
    return conclude_call(base, run_command(table, count, values));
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
    Index *index = &((IndexTable *)base)->index;
    Status status = index_check(index);
    if (status != SQLITE_CORRUPT_VTAB && status != SQLITE_ERROR) return conclude_call(base, status);
    *report = index_take_error(index, status);
    return *report ? SQLITE_OK : SQLITE_NOMEM;
}

/* Built against an older header, the module still offers xIntegrity to a newer SQLite, in the place where it
 * looks. */
static const struct {
    sqlite3_module module;
    int (*integrity)(sqlite3_vtab *, const char *, const char *, int, char **);
} index_module = {
    .module =
        {
            .iVersion = 4,
            .xCreate = table_create,
            .xConnect = table_connect,
            .xBestIndex = plan_best_index,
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

Status register_index_module(Connection *connection) {
    return sqlite3_create_module_v2(connection->db, "aura_knn", &index_module.module,
                                    connection_hold(connection), connection_release);
}
