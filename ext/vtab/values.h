/* Reading arguments and reporting results, for all the modules and functions. */
#ifndef AURAKNN_VALUES_H
#define AURAKNN_VALUES_H

#include "source/options.h"

/*
 * Converts text that is wholly a number, in place, as SQL does when comparing it with a numeric column. The
 * value must be SQLite's own: newer versions crash on a copy from sqlite3_value_dup.
 */
Status argument_number(sqlite3_value *value, Cell *cell);

/* Whether a converted cell equals an integer, and which. */
bool cell_integer(const Cell *cell, int64_t *integer);

/* `owner` and `name` go into the message: "aura_graph: k must be ...". */
Status argument_integer(Host *host, const char *owner, const char *name, sqlite3_value *value, int64_t least,
                        int64_t *integer);
Status argument_word(Host *host, const char *owner, const char *name, sqlite3_value *value,
                     const char *const *words, int *choice);

/* Both take over `message`, which may be NULL. */
void result_failure(sqlite3_context *context, Status status, char *message);
Status table_failure(sqlite3_vtab *table, Status status, char *message);

#endif
