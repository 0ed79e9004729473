// What the libFuzzer targets share. Each has the extension linked in, and reaches it through SQL.
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// A database in memory with a table t(id, a, b, "c d", kind, price, v), then `sql` run on it.
sqlite3 *open_sample(int rows, const char *sql);

// Each of these aborts, which libFuzzer reports, if what it demands does not hold.
void demand(sqlite3 *db, bool holds, const char *what);
void demand_success(sqlite3 *db, const char *sql);
// `search` has a parameter :method. Both exact methods give the same rows, or both fail. True if they
// succeed.
bool demand_exact(sqlite3 *db, sqlite3_stmt *search);
// The same for a search from a stored row of nn, which must succeed.
void demand_exact_from_row(sqlite3 *db);

#endif
