#include "auraknn.h"

#include "vtab/register.h"

SQLITE_EXTENSION_INIT1

enum { OLDEST_SQLITE = 3040001 };

int sqlite3_auraknn_init(sqlite3 *db, char **error, const sqlite3_api_routines *api) {
#ifndef SQLITE_CORE
    /* The library has one pointer to SQLite, which connections in other threads may be reading. */
    const sqlite3_api_routines *first = NULL;
    if (!__atomic_compare_exchange_n(&sqlite3_api, &first, api, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) &&
        first != api) {
        if (error && api)
            *error = api->mprintf("auraknn is already loaded into another copy of SQLite in this process; "
                                  "give this one its own copy of the library file, in another directory");
        return SQLITE_ERROR;
    }
#else
    (void)api;
#endif
    if (sqlite3_libversion_number() < OLDEST_SQLITE) {
        if (error)
            *error =
                sqlite3_mprintf("auraknn needs SQLite 3.40.1 or newer; this is %s", sqlite3_libversion());
        return SQLITE_ERROR;
    }
    return register_all(db);
}
