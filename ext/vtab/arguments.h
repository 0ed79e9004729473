/* Reading arguments and reporting failures, for all the modules and functions. */
#ifndef AURAKNN_ARGUMENTS_H
#define AURAKNN_ARGUMENTS_H

#include "host/cell.h"
#include "host/host.h"

/* Converts text that is wholly a number, in place, as SQL does when comparing it with a numeric column. */
Status argument_number(sqlite3_value *value, Cell *cell);

/* `owner` and `name` go into the message: "aura_graph: k must be ...". */
Status argument_integer(Host *host, const char *owner, const char *name, sqlite3_value *value, int64_t least,
                        int64_t *integer);
Status argument_word(Host *host, const char *owner, const char *name, sqlite3_value *value,
                     const char *const *words, int *choice);

/* Finishes a message with ", not" and the value that was given. */
Status refuse_argument(Host *host, sqlite3_str *message, const Cell *given);

/*
 * SQLite keeps some terms from a table: those of WHERE in an outer join, and those of an OR that it cannot
 * split. It tests them against what the column reads as, and a default there would lose rows in silence. So
 * reading an input that was not given is an error.
 */
Status refuse_absent_input(Host *host, const char *owner, const char *name);

/* These hand a status and the host's message to SQLite. The last two return its result code. */
void result_failure(sqlite3_context *context, Host *host, Status status);
int table_failure(sqlite3_vtab *table, Host *host, Status status);
int failure_code(Status status);

#endif
