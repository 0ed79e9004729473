/* Running SQL on a connection, and holding the message of whatever fails. */
#ifndef AURAKNN_HOST_H
#define AURAKNN_HOST_H

#include "host/text.h"

_Static_assert(STATUS_SQL_FAILED == SQLITE_ERROR && STATUS_NO_MEMORY == SQLITE_NOMEM &&
                   STATUS_CORRUPT == SQLITE_CORRUPT_VTAB,
               "shared numbering");

typedef struct Host {
    sqlite3 *db;
    char *error;
} Host;

/* Formats are SQLite's, with %w for names and %Q for text. "%!.60s" cuts at 60 whole characters. */
Status host_fail(Host *host, Status status, const char *format, ...);
#define REFUSE(host, ...) host_fail(host, STATUS_REFUSED, __VA_ARGS__)
/* The same for a message built in parts. It finishes the builder. */
Status host_fail_with(Host *host, Status status, sqlite3_str *message);

/* Passes a result code through, keeping SQLite's message for it. */
Status host_check(Host *host, int code);

/* The message as valid UTF-8, whatever it quotes, for the caller to free. It may be NULL. */
char *host_take_error(Host *host);
void host_forget_error(Host *host);

Status host_prepare(Host *host, sqlite3_stmt **statement, const char *format, ...);
Status host_execute(Host *host, const char *format, ...);
/* The first column of the first row, or 0 if there is none. */
Status host_integer(Host *host, int64_t *value, const char *format, ...);

/* Runs a statement to its end and resets it. A visitor returns STATUS_STOP to end it early. */
typedef Status StatementVisitor(void *context, sqlite3_stmt *row);
Status host_each(Host *host, sqlite3_stmt *statement, StatementVisitor *visit, void *context);
Status host_query(Host *host, StatementVisitor *visit, void *context, const char *format, ...);

/* NULL becomes empty text. */
Status column_text(sqlite3_stmt *row, int column, const char **text);
void forget_statement(sqlite3_stmt **statement);

#endif
