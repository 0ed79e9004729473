/* From the name that a function is given to the index that it means. */
#ifndef AURAKNN_LOOKUP_H
#define AURAKNN_LOOKUP_H

#include "vtab/connection.h"

typedef Status IndexWork(void *context, Index *index);

/*
 * Runs `work` on the index 'name' or 'database.name', within one snapshot. `function` is the caller's name in
 * SQL. The message of any failure is left with `host`.
 */
Status with_named_index(Connection *connection, Host *host, const char *function, sqlite3_value *name,
                        IndexWork *work, void *context);

#endif
