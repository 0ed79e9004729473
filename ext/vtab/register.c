#include "vtab/register.h"

#include "vtab/aggregates.h"
#include "vtab/functions.h"
#include "vtab/info.h"
#include "vtab/module.h"
#include "vtab/packed.h"
#include "vtab/reports/report_module.h"

static const char index_module_name[] = "aura_knn";

enum { PURE = SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS };

typedef struct Function {
    const char *name;
    int arguments, flags;
    void (*scalar)(sqlite3_context *, int, sqlite3_value **);
    void (*step)(sqlite3_context *, int, sqlite3_value **);
    void (*final)(sqlite3_context *);
} Function;

static const Function functions[] = {
    {"aura_version", 0, PURE, .scalar = version_function},
    {"aura_vector", -1, PURE, .scalar = packed_function},
    /* A database's own views and triggers may read the settings but not change them. */
    {"aura_config", 1, SQLITE_INNOCUOUS, .scalar = config_function},
    {"aura_config", 2, SQLITE_DIRECTONLY, .scalar = config_function},
    {"aura_counters", 0, SQLITE_INNOCUOUS, .scalar = counters_function},
    {"aura_info", 1, SQLITE_INNOCUOUS, .scalar = info_function},
    {"aura_vote", 2, PURE, .step = vote_step, .final = vote_final},
    {"aura_vote", 3, PURE, .step = vote_step, .final = vote_final},
    {"aura_mean", 2, PURE, .step = mean_step, .final = mean_final},
    {"aura_mean", 3, PURE, .step = mean_step, .final = mean_final},
};

/* SQLite calls the destructor even if it fails. */
static Status register_each(Connection *connection) {
    sqlite3 *db = connection->db;
    for (const Function *each = functions; each < functions + COUNT_OF(functions); each++)
        TRY(sqlite3_create_function_v2(db, each->name, each->arguments, SQLITE_UTF8 | each->flags,
                                       connection_hold(connection), each->scalar, each->step, each->final,
                                       connection_release));
    for (const ReportKind *const *kind = report_kinds; *kind; kind++)
        TRY(sqlite3_create_module_v2(db, (*kind)->name, &report_module, connection_hold(connection),
                                     connection_release));
    return sqlite3_create_module_v2(db, index_module_name, index_module(), connection_hold(connection),
                                    connection_release);
}

/* SQLite unloads a library that fails to start, so nothing may be left pointing into it. */
static void unregister_each(sqlite3 *db) {
    for (const Function *each = functions; each < functions + COUNT_OF(functions); each++)
        sqlite3_create_function(db, each->name, each->arguments, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    for (const ReportKind *const *kind = report_kinds; *kind; kind++)
        sqlite3_create_module(db, (*kind)->name, NULL, NULL);
}

static Status note_index_module(void *found, sqlite3_stmt *row) {
    const char *name = NULL;
    TRY(column_text(row, 0, &name));
    *(bool *)found |= strcmp(name, index_module_name) == 0;
    return SQLITE_OK;
}

/*
 * Registering again would leave the indexes that are open with settings that aura_config no longer reaches.
 */
Status register_all(sqlite3 *db) {
    Host host = {db, NULL};
    bool registered = false;
    Status status = host_query(&host, note_index_module, &registered, "PRAGMA module_list");
    host_forget_error(&host);
    /* An authorizer may refuse the pragma, and the extension can do without it. */
    if (registered || status == SQLITE_NOMEM) return status;
    Connection *connection = connection_create(db);
    if (!connection) return SQLITE_NOMEM;
    status = register_each(connection);
    if (status) unregister_each(db);
    connection_release(connection);
    return status;
}
