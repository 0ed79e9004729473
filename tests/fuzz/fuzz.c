#include "fuzz/fuzz.h"

#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>

int sqlite3_auraknn_init(sqlite3 *db, char **error, const sqlite3_api_routines *api);

void demand(sqlite3 *db, bool holds, const char *what) {
    if (holds) return;
    (void)fprintf(stderr, "failed: %s\nSQLite says: %s\n", what, sqlite3_errmsg(db));
    abort();
}

void demand_success(sqlite3 *db, const char *sql) {
    demand(db, sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK, sql);
}

sqlite3 *open_sample(int rows, const char *sql) {
    sqlite3 *db;
    sqlite3_auto_extension((void (*)(void))sqlite3_auraknn_init);
    sqlite3_open(":memory:", &db);
    char *setup = sqlite3_mprintf(
        "SELECT aura_config('threads', 1);"
        "CREATE TABLE t(id INTEGER PRIMARY KEY, a REAL, b TEXT, \"c d\" INT, kind TEXT, price TEXT, v BLOB);"
        "WITH RECURSIVE counter(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < %d)"
        "INSERT INTO t SELECT n, n * 37 %% 101 / 7.0, iif(n %% 9, n * n %% 83, 'NA'), nullif(n %% 5, 4),"
        " char(97 + n %% 3), iif(n = 1, NULL, n || ',5'),"
        " CAST(printf('%%03d?%%03d@', n * 7 %% 100, n) AS BLOB) FROM counter; %s",
        rows, sql);
    demand_success(db, setup);
    sqlite3_free(setup);
    return db;
}

// 0 if the search fails.
static uint64_t digest_rows(sqlite3_stmt *search, const char *method) {
    uint64_t digest = 1;
    int code;
    sqlite3_bind_text(search, sqlite3_bind_parameter_index(search, ":method"), method, -1, SQLITE_STATIC);
    while ((code = sqlite3_step(search)) == SQLITE_ROW) {
        demand(sqlite3_db_handle(search), sqlite3_column_type(search, 1) == SQLITE_FLOAT, "dist is a number");
        double row[] = {sqlite3_column_double(search, 0), sqlite3_column_double(search, 1)};
        digest = hash_bytes(row, sizeof row, digest);
    }
    sqlite3_reset(search);
    return code == SQLITE_DONE ? digest : 0;
}

bool demand_exact(sqlite3 *db, sqlite3_stmt *search) {
    uint64_t exact = digest_rows(search, "exact");
    demand(db, exact == digest_rows(search, "scan"), "'exact' and 'scan' agree");
    return exact != 0;
}

void demand_exact_from_row(sqlite3 *db) {
    sqlite3_stmt *search;
    const char *sql = "SELECT id, dist, detail FROM nn WHERE query_id = 2 AND k = 4 AND method = :method";
    demand(db, sqlite3_prepare_v2(db, sql, -1, &search, NULL) == SQLITE_OK && demand_exact(db, search), sql);
    sqlite3_finalize(search);
}
