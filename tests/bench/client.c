// Runs one search statement through the C API, in a process small enough to measure its memory.
//
//     client DATABASE EXTENSION SETUP_SQL SEARCH_SQL QUERY_BYTES COUNT < queries
//
// The queries run twice. Prints the seconds that the second pass took, the bytes by which the process's
// peak memory grew, and the last distance that each query returned.
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { DATABASE = 1, EXTENSION, SETUP_SQL, SEARCH_SQL, QUERY_BYTES, COUNT, ARGUMENTS };

static void fail(const char *message) {
    (void)fprintf(stderr, "client: %s\n", message);
    _Exit(EXIT_FAILURE);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

// getrusage would include the peak of the large process that started this one.
static long peak_bytes(void) {
    static const char label[] = "VmHWM:";
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) fail("cannot read /proc/self/status");
    char line[256];
    long kilobytes = 0;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, label, strlen(label)) == 0) kilobytes = strtol(line + strlen(label), NULL, 10);
    (void)fclose(status);
    return kilobytes * 1024;
}

static double last_distance(sqlite3_stmt *search, const char *query, size_t bytes) {
    double distance = 0;
    sqlite3_bind_blob64(search, 1, query, bytes, SQLITE_STATIC);
    while (sqlite3_step(search) == SQLITE_ROW) {
        if (sqlite3_column_int64(search, 0) < 1) fail("a row has no id");
        distance = sqlite3_column_double(search, 1);
    }
    if (sqlite3_reset(search) != SQLITE_OK) fail(sqlite3_errmsg(sqlite3_db_handle(search)));
    return distance;
}

static sqlite3 *open_database(char **arguments) {
    sqlite3 *db = NULL;
    char *error = NULL;
    if (sqlite3_open(arguments[DATABASE], &db) != SQLITE_OK) fail(sqlite3_errmsg(db));
    sqlite3_enable_load_extension(db, 1);
    if (sqlite3_load_extension(db, arguments[EXTENSION], NULL, &error) != SQLITE_OK) fail(error);
    if (sqlite3_exec(db, arguments[SETUP_SQL], NULL, NULL, &error) != SQLITE_OK) fail(error);
    return db;
}

int main(int argc, char **argv) {
    if (argc != ARGUMENTS) fail("expected DATABASE EXTENSION SETUP_SQL SEARCH_SQL QUERY_BYTES COUNT");
    size_t bytes = strtoul(argv[QUERY_BYTES], NULL, 10);
    size_t count = strtoul(argv[COUNT], NULL, 10);
    char *queries = calloc(count, bytes);
    double *distances = calloc(count, sizeof *distances);
    if (!queries || !distances || fread(queries, bytes, count, stdin) != count)
        fail("cannot read the queries");

    sqlite3 *db = open_database(argv);
    long idle_bytes = peak_bytes();
    sqlite3_stmt *search = NULL;
    if (sqlite3_prepare_v2(db, argv[SEARCH_SQL], -1, &search, NULL) != SQLITE_OK) fail(sqlite3_errmsg(db));
    double seconds = 0;
    for (int pass = 0; pass < 2; pass++) {
        double start = now();
        for (size_t i = 0; i < count; i++) distances[i] = last_distance(search, queries + i * bytes, bytes);
        seconds = now() - start;
    }

    printf("%.9f %ld\n", seconds, peak_bytes() - idle_bytes);
    for (size_t i = 0; i < count; i++) printf("%.17g\n", distances[i]);
    sqlite3_finalize(search);
    sqlite3_close(db);
    free(distances);
    free(queries);
    return EXIT_SUCCESS;
}
