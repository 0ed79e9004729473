// Shared by the suites on source tables, whose index is always called `nn`.
#ifndef TESTS_INDEXED_H
#define TESTS_INDEXED_H

#include <sqlite3.h>

// Replaces `nn` with aura_knn(arguments).
void create_index(sqlite3 *db, const char *arguments);
// Creating it must fail with the '|'-separated `words`, and leave the schema as it was.
void expect_refusal(sqlite3 *db, const char *arguments, const char *words);

// The names under aura_info's "columns" or "skipped", as "a, b".
const char *names_in(sqlite3 *db, const char *list);
// The same for one figure of each indexed column, such as "kind".
const char *figures_of(sqlite3 *db, const char *key);

// Makes the table `t` from a select list over n = 1, 2, ...
void create_counted_table(sqlite3 *db, const char *select_list, int rows);
// Creating `nn` must fail, and name `option`, as in "missing=", before any other. Returns the option in full.
const char *first_remedy(sqlite3 *db, const char *arguments, const char *option);

#endif
