/* What auraknn keeps for one database connection. */
#ifndef AURAKNN_CONNECTION_H
#define AURAKNN_CONNECTION_H

#include "analysis/job.h"
#include "store/index.h"

/*
 * An index that SQLite has connected. One that has been dropped stays listed while a statement refers to it.
 */
typedef struct Listing {
    struct Listing *next;
    Index *index;
    bool planned; /* set whenever SQLite plans a query on it */
} Listing;

typedef struct Connection {
    sqlite3 *db;
    Environment environment;
    Listing *indexes;
    uint32_t holders; /* each registered module and function is one */
    bool busy;
} Connection;

Connection *connection_create(sqlite3 *db);
Connection *connection_hold(Connection *connection);
void connection_release(void *connection);

void connection_list(Connection *connection, Listing *listing);
void connection_unlist(Connection *connection, Listing *listing);

/*
 * Brackets all work on an index. That work runs SQL, which a database's triggers could lead back to an index:
 * into the middle of a change, or round and round until the stack ran out. So only one call may be inside.
 */
static inline Status connection_enter(Connection *connection, Host *host) {
    if (connection->busy)
        return REFUSE(host,
                      "aura_knn: an index was used from within the work of an index, as by a trigger on "
                      "one of its own tables; drop that trigger");
    connection->busy = true;
    return SQLITE_OK;
}

static inline void connection_leave(Connection *connection) {
    ASSERT(connection->busy);
    connection->busy = false;
}

Job index_job(Index *index);

#endif
