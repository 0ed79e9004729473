/* What auraknn keeps for one database connection. */
#ifndef AURAKNN_CONNECTION_H
#define AURAKNN_CONNECTION_H

#include "analysis/job.h"
#include "store/index.h"

typedef struct Connection {
    sqlite3 *db;
    Settings settings;
    uint32_t holders; /* each registered module and function is one */
    bool finding;
} Connection;

Connection *connection_create(sqlite3 *db);
Connection *connection_hold(Connection *connection);
void connection_release(void *connection);

/*
 * A function finds an index by querying it with a pointer of this type, so SQLite resolves the name. That
 * statement stays open while the index is in use, which holds its snapshot and keeps it from being dropped.
 */
#define FINDER_POINTER "aura_knn_finder"

typedef struct Found {
    Index *index;
    sqlite3_stmt *statement;
} Found;

/* `name` is 'index' or 'database.index'. `found` needs closing whether or not this succeeds. */
Status connection_find_index(Connection *connection, Host *host, const char *function, sqlite3_value *name,
                             Found *found);
/* Moves the index's message for `status` to the host. */
Status found_close(Found *found, Host *host, Status status);

static inline Job index_job(Index *index) {
    return (Job){index->model, index->settings->kernel, &index->source.rows, index->settings->threads,
                 GREATER(index_budget(index), (uint64_t)1 << 30)};
}

#endif
