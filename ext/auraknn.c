#include "auraknn.h"

#include "vtab/register.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3040001 };

int sqlite3_auraknn_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
#ifndef SQLITE_CORE
    /* Connections in other threads may be reading the pointer; it is the same for all of them. */
    const sqlite3_api_routines *unset = NULL;
    __atomic_compare_exchange_n(&sqlite3_api, &unset, api, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
#else
    (void)api;
#endif
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        if (error)
            *error =
                sqlite3_mprintf("auraknn needs SQLite 3.40.1 or newer; this is %s", sqlite3_libversion());
        return SQLITE_ERROR;
    }
    Connection *connection = connection_create(db);
    if (!connection) return SQLITE_NOMEM;
    Status (*const steps[])(Connection *) = {register_index_module, register_report_modules,
                                             register_functions, register_info, register_aggregates};
    Status status = SQLITE_OK;
    for (size_t i = 0; i < COUNT_OF(steps) && !status; i++) status = steps[i](connection);
    connection_release(connection);
    return status;
}
