// A real SQLite with the built extension. Any error that a test did not ask for fails it, quoting the SQL.
#ifndef TESTS_DATABASE_H
#define TESTS_DATABASE_H

#include <sqlite3.h>
#include <stdbool.h>

typedef struct {
    sqlite3_int64 id;
    double dist; // NAN stands for NULL
} Hit;

typedef struct {
    int count;
    Hit *at;
} Hits;

// `path` may be a URI, such as "file:x?mode=ro". Connections left open are closed when the test ends.
sqlite3 *open_memory(void);
sqlite3 *open_database(const char *path);
sqlite3 *open_without_extension(const char *path);
void load_extension(sqlite3 *db); // from $AURAKNN_LIBRARY
void close_database(sqlite3 *db);
void close_all_databases(void);

// Runs one or more statements.
void run(sqlite3 *db, const char *format, ...);
// The same, but hands back the extended result code.
int try_run(sqlite3 *db, const char *format, ...);
// The SQL must fail with a message that holds each of the '|'-separated `words`. Returns the extended code.
int expect_error(sqlite3 *db, const char *words, const char *format, ...);

// The caller finalizes the statement.
sqlite3_stmt *prepare(sqlite3 *db, const char *format, ...);
bool next_row(sqlite3_stmt *statement);

// The first value of the first row, which must exist. fetch_double gives NAN for NULL.
sqlite3_int64 fetch_int(sqlite3 *db, const char *format, ...);
double fetch_double(sqlite3 *db, const char *format, ...);
// All rows as "a|b\nc|d", with NULL as "NULL"; no rows give "".
const char *fetch_text(sqlite3 *db, const char *format, ...);
// The first two columns of all rows. read_hits resets the statement.
Hits fetch_hits(sqlite3 *db, const char *format, ...);
Hits read_hits(sqlite3_stmt *statement);

#define EXPECT_ROWS(db, expected, ...) ck_assert_str_eq(fetch_text(db, __VA_ARGS__), expected)

// As the shell's .import: the first line names the columns, and every value is TEXT.
void import_csv(sqlite3 *db, const char *table, const char *csv, char separator);
// Imports examples/data/NAME.csv as the table NAME.
void import_example(sqlite3 *db, const char *name);
#define PENGUIN_NUMBERS "bill_length_mm, bill_depth_mm, flipper_length_mm, body_mass_g, year"

// `for (int kernel = 0; use_next_kernel(db, &kernel);)` selects in turn each kernel that this CPU has.
bool use_next_kernel(sqlite3 *db, int *position);

#endif
