#include "vtab/connection.h"

/* Holds ten million rows of eight attributes, and is little for a machine that has such a table. */
enum { DEFAULT_CACHE_MB = 1024 };

Connection *connection_create(sqlite3 *db) {
    Connection *connection = sqlite3_malloc(sizeof *connection);
    if (connection)
        *connection = (Connection){
            .db = db,
            .environment.settings = {kernel_available(0), parallel_cpu_count(), DEFAULT_CACHE_MB},
            .holders = 1};
    return connection;
}

Connection *connection_hold(Connection *connection) {
    connection->holders++;
    return connection;
}

void connection_release(void *connection) {
    Connection *held = connection;
    if (--held->holders) return;
    ASSERT(!held->indexes);
    parser_free(&held->environment.parser);
    sqlite3_free(held);
}

void connection_list(Connection *connection, Listing *listing) {
    listing->next = connection->indexes;
    connection->indexes = listing;
}

void connection_unlist(Connection *connection, Listing *listing) {
    Listing **link = &connection->indexes;
    while (*link != listing) link = &(*link)->next;
    *link = listing->next;
}

Job index_job(Index *index) {
    const Settings *settings = &index->environment->settings;
    return (Job){.model = index->model,
                 .kernel = settings->kernel,
                 .source = &index->source.rows,
                 .threads = settings->threads,
                 .list_budget = GREATER(index_budget(index), (uint64_t)DEFAULT_CACHE_MB << 20)};
}
