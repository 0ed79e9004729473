#include "vtab/connection.h"

enum { DEFAULT_CACHE_MB = 1024 };

Connection *connection_create(sqlite3 *db) {
    Connection *connection = sqlite3_malloc(sizeof *connection);
    if (connection)
        *connection =
            (Connection){db, {kernel_available(0), parallel_cpu_count(), DEFAULT_CACHE_MB}, 1, false};
    return connection;
}

Connection *connection_hold(Connection *connection) {
    connection->holders++;
    return connection;
}

void connection_release(void *connection) {
    if (--((Connection *)connection)->holders == 0) sqlite3_free(connection);
}

static Status prepare_finder(Host *host, const char *name, sqlite3_stmt **statement) {
    Status status = host_prepare(host, statement, "SELECT 1 FROM \"%w\" t WHERE t.query = ?", name);
    const char *dot = strchr(name, '.');
    if (status != SQLITE_ERROR || !dot) return status;
    return host_prepare(host, statement, "SELECT 1 FROM \"%.*w\".\"%w\" t WHERE t.query = ?",
                        (int)(dot - name), name, dot + 1);
}

Status connection_find_index(Connection *connection, Host *host, const char *function, sqlite3_value *name,
                             Found *found) {
    *found = (Found){0};
    Cell cell;
    TRY(cell_of_value(name, &cell));
    if (cell.type != SQLITE_TEXT)
        return REFUSE(host,
                      "%s: the first argument must be the name of an aura_knn index, as text, such as 'nn'",
                      function);
    /* A view could call this function again, without end. */
    Status status =
        connection->finding ? SQLITE_ERROR : prepare_finder(host, cell.text.bytes, &found->statement);
    if (!status) {
        sqlite3_bind_pointer(found->statement, 1, found, FINDER_POINTER, NULL);
        connection->finding = true;
        int stepped = sqlite3_step(found->statement);
        connection->finding = false;
        if (stepped != SQLITE_ROW) found->index = NULL;
        if (stepped != SQLITE_ROW && stepped != SQLITE_DONE) status = host_check(host, stepped);
    }
    if (found->index) sqlite3_free(host_take_error(host));
    if (found->index || (status && status != SQLITE_ERROR)) return status;
    return REFUSE(host, "%s: there is no aura_knn index named '%.200q'", function, cell.text.bytes);
}

Status found_close(Found *found, Host *host, Status status) {
    char *error = found->index && status ? index_take_error(found->index, status) : NULL;
    if (error) {
        sqlite3_free(host->error);
        host->error = error;
    }
    sqlite3_finalize(found->statement);
    return status;
}
