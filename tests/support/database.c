#include "support/test.h"

enum { MAX_CONNECTIONS = 64 };

static sqlite3 *connections[MAX_CONNECTIONS];

// Declares `sql`, filled from the calling function's format and arguments.
#define FORMAT_SQL(format)                                                                                   \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    const char *sql = text_of_list(format, arguments);                                                       \
    va_end(arguments)

static sqlite3 **find_connection(const sqlite3 *db) {
    int slot = 0;
    while (slot < MAX_CONNECTIONS && connections[slot] != db) slot++;
    REQUIRE(slot < MAX_CONNECTIONS, "too many connections, or one closed twice");
    return &connections[slot];
}

sqlite3 *open_without_extension(const char *path) {
    sqlite3 **db = find_connection(NULL);
    int code = sqlite3_open_v2(path, db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, NULL);
    REQUIRE(code == SQLITE_OK, "cannot open %s: %s", path, sqlite3_errstr(code));
    // No test outlives a power cut, and syncing is slow. A locked or damaged file refuses this.
    try_run(*db, "PRAGMA synchronous = OFF");
    return *db;
}

void load_extension(sqlite3 *db) {
    const char *library = getenv("AURAKNN_LIBRARY");
    char *error = NULL;
    REQUIRE(library, "set AURAKNN_LIBRARY to the built extension");
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 1, NULL);
    int code = sqlite3_load_extension(db, library, "sqlite3_auraknn_init", &error);
    REQUIRE(code == SQLITE_OK, "cannot load %s: %s", library, error);
}

sqlite3 *open_database(const char *path) {
    sqlite3 *db = open_without_extension(path);
    load_extension(db);
    return db;
}

sqlite3 *open_memory(void) {
    return open_database(":memory:");
}

void close_database(sqlite3 *db) {
    *find_connection(db) = NULL;
    REQUIRE(sqlite3_close(db) == SQLITE_OK, "cannot close: %s", sqlite3_errmsg(db));
}

void close_all_databases(void) {
    for (int slot = 0; slot < MAX_CONNECTIONS; slot++)
        if (connections[slot]) close_database(connections[slot]);
}

static void require_success(sqlite3 *db, bool succeeded, const char *sql) {
    REQUIRE(succeeded, "%.1000s\n  in: %.1000s", sqlite3_errmsg(db), sql);
}

int try_run(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK ? SQLITE_OK : sqlite3_extended_errcode(db);
}

void run(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    require_success(db, try_run(db, "%s", sql) == SQLITE_OK, sql);
}

int expect_error(sqlite3 *db, const char *words, const char *format, ...) {
    FORMAT_SQL(format);
    int code = try_run(db, "%s", sql);
    REQUIRE(code != SQLITE_OK, "no error, though one with \"%s\" was due\n  in: %.1000s", words, sql);
    const char *message = sqlite3_errmsg(db);
    char *rest = text_of("%s", words);
    for (const char *word; (word = strsep(&rest, "|"));)
        REQUIRE(strstr(message, word), "no \"%s\" in \"%.1000s\"\n  in: %.1000s", word, message, sql);
    return code;
}

sqlite3_stmt *prepare(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    sqlite3_stmt *statement = NULL;
    require_success(db, sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK, sql);
    return statement;
}

bool next_row(sqlite3_stmt *statement) {
    int code = sqlite3_step(statement);
    require_success(sqlite3_db_handle(statement), code == SQLITE_ROW || code == SQLITE_DONE,
                    sqlite3_sql(statement));
    return code == SQLITE_ROW;
}

static sqlite3_stmt *first_row(sqlite3 *db, const char *sql) {
    sqlite3_stmt *statement = prepare(db, "%s", sql);
    REQUIRE(next_row(statement), "no row from: %.1000s", sql);
    return statement;
}

static double column_or_nan(sqlite3_stmt *statement, int column) {
    return sqlite3_column_type(statement, column) == SQLITE_NULL ? NAN
                                                                 : sqlite3_column_double(statement, column);
}

sqlite3_int64 fetch_int(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    sqlite3_stmt *statement = first_row(db, sql);
    REQUIRE(sqlite3_column_type(statement, 0) != SQLITE_NULL, "NULL from: %.1000s", sql);
    sqlite3_int64 value = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return value;
}

double fetch_double(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    sqlite3_stmt *statement = first_row(db, sql);
    double value = column_or_nan(statement, 0);
    sqlite3_finalize(statement);
    return value;
}

const char *fetch_text(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    sqlite3_stmt *statement = prepare(db, "%s", sql);
    sqlite3_str *rows = sqlite3_str_new(NULL);
    for (int row = 0; next_row(statement); row++) {
        if (row) sqlite3_str_appendall(rows, "\n");
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            const char *value = (const char *)sqlite3_column_text(statement, column);
            sqlite3_str_appendf(rows, "%s%s", column ? "|" : "", value ? value : "NULL");
        }
    }
    sqlite3_finalize(statement);
    return text_of("%z", sqlite3_str_finish(rows));
}

Hits read_hits(sqlite3_stmt *statement) {
    size_t capacity = 16;
    Hits hits = {0, scratch_alloc(capacity, sizeof(Hit))};
    while (next_row(statement)) {
        if ((size_t)hits.count == capacity) {
            hits.at = memcpy(scratch_alloc(4 * capacity, sizeof(Hit)), hits.at, capacity * sizeof(Hit));
            capacity *= 4;
        }
        hits.at[hits.count++] = (Hit){sqlite3_column_int64(statement, 0), column_or_nan(statement, 1)};
    }
    sqlite3_reset(statement);
    return hits;
}

Hits fetch_hits(sqlite3 *db, const char *format, ...) {
    FORMAT_SQL(format);
    sqlite3_stmt *statement = prepare(db, "%s", sql);
    Hits hits = read_hits(statement);
    sqlite3_finalize(statement);
    return hits;
}

bool use_next_kernel(sqlite3 *db, int *position) {
    static const char *const kernels[] = {"scalar", "avx2", "avx512", "neon"};
    while (*position < COUNT(kernels)) {
        if (try_run(db, "SELECT aura_config('kernel', %Q)", kernels[(*position)++]) == SQLITE_OK) return true;
        REQUIRE(*position > 1, "every CPU has the scalar kernel: %s", sqlite3_errmsg(db));
    }
    return false;
}
