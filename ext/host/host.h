/* Running SQL on the caller's connection, and holding the message of whatever fails. */
#ifndef AURAKNN_HOST_H
#define AURAKNN_HOST_H

#include "base/bits.h"
#include "base/status.h"

#include <sqlite3ext.h>
#include <stdbool.h>

SQLITE_EXTENSION_INIT3

_Static_assert(STATUS_NO_MEMORY == SQLITE_NOMEM && STATUS_CORRUPT == SQLITE_CORRUPT_VTAB, "shared numbering");

typedef struct Host {
    sqlite3 *db;
    char *error;
} Host;

/* Formats are SQLite's, with %w for names and %Q for text. */
Status host_fail(Host *host, Status code, const char *format, ...);
#define REFUSE(host, ...) host_fail(host, SQLITE_ERROR, __VA_ARGS__)

/* Passes a result code through, keeping SQLite's message for it. */
Status host_check(Host *host, int code);
char *host_take_error(Host *host);

Status host_prepare(Host *host, sqlite3_stmt **statement, const char *format, ...);
Status host_execute(Host *host, const char *format, ...);
/* The first column of the first row, or 0 if there is none. */
Status host_integer(Host *host, int64_t *value, const char *format, ...);

/* Runs a statement to its end and resets it. A visitor returns SQLITE_DONE to stop early. */
typedef Status StatementVisitor(void *context, sqlite3_stmt *row);
Status host_each(Host *host, sqlite3_stmt *statement, StatementVisitor *visit, void *context);
Status host_query(Host *host, StatementVisitor *visit, void *context, const char *format, ...);

/* NULL becomes empty text. */
Status column_text(sqlite3_stmt *row, int column, const char **text);
/* Frees what `text` held. */
Status replace_text(char **text, const char *format, ...);
Status finish_text(sqlite3_str *builder, char **text);
void append_json_text(sqlite3_str *json, const char *text);
void append_json_number(sqlite3_str *json, double number);
void forget_statement(sqlite3_stmt **statement);

#endif
