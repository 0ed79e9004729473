// Measures of work that need no clock, and so are the same on every run.
#ifndef TESTS_WORK_H
#define TESTS_WORK_H

#include <sqlite3.h>

// What aura_counters() shows.
typedef struct {
    long loads, builds, audits, copies, rows_replayed, rows_fetched, scans;
} Work;

Work work_so_far(sqlite3 *db);
Work work_since(sqlite3 *db, Work before);

// How many of SQLite's instructions some SQL takes on one thread. Long work runs more, in proportion.
long count_instructions(sqlite3 *db, const char *sql);

#endif
