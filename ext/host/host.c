#include "host/host.h"

#include <stdarg.h>

#define FORMAT(text, format)                                                                                 \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    char *(text) = sqlite3_vmprintf(format, arguments);                                                      \
    va_end(arguments)

Status host_fail(Host *host, Status status, const char *format, ...) {
    FORMAT(message, format);
    sqlite3_free(host->error);
    host->error = message;
    return message ? status : SQLITE_NOMEM;
}

Status host_fail_with(Host *host, Status status, sqlite3_str *message) {
    TRY(finish_text(message, &host->error));
    return status;
}

Status host_check(Host *host, int code) {
    if (code == SQLITE_OK || code == SQLITE_NOMEM) return code;
    return host_fail(host, code, "%s", sqlite3_errmsg(host->db));
}

char *host_take_error(Host *host) {
    char *error = host->error;
    host->error = NULL;
    if (error) mend_utf8(error);
    return error;
}

void host_forget_error(Host *host) {
    sqlite3_free(host->error);
    host->error = NULL;
}

static Status prepare_and_free(Host *host, char *sql, sqlite3_stmt **statement) {
    *statement = NULL;
    Status status =
        sql ? host_check(host, sqlite3_prepare_v2(host->db, sql, -1, statement, NULL)) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

Status host_prepare(Host *host, sqlite3_stmt **statement, const char *format, ...) {
    FORMAT(sql, format);
    return prepare_and_free(host, sql, statement);
}

Status host_execute(Host *host, const char *format, ...) {
    FORMAT(sql, format);
    Status status = sql ? host_check(host, sqlite3_exec(host->db, sql, NULL, NULL, NULL)) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return status;
}

Status host_each(Host *host, sqlite3_stmt *statement, StatementVisitor *visit, void *context) {
    Status status = SQLITE_OK;
    int stepped = SQLITE_DONE;
    while (!status && (stepped = sqlite3_step(statement)) == SQLITE_ROW)
        if (visit) status = visit(context, statement);
    /* For a statement from sqlite3_prepare, only this tells what went wrong. */
    int code = sqlite3_reset(statement);
    if (stepped != SQLITE_ROW && stepped != SQLITE_DONE) return host_check(host, code ? code : stepped);
    return status == STATUS_STOP ? SQLITE_OK : status;
}

static Status query_and_free(Host *host, char *sql, StatementVisitor *visit, void *context) {
    sqlite3_stmt *statement = NULL;
    TRY(prepare_and_free(host, sql, &statement));
    Status status = host_each(host, statement, visit, context);
    sqlite3_finalize(statement);
    return status;
}

Status host_query(Host *host, StatementVisitor *visit, void *context, const char *format, ...) {
    FORMAT(sql, format);
    return query_and_free(host, sql, visit, context);
}

static Status take_integer(void *value, sqlite3_stmt *row) {
    *(int64_t *)value = sqlite3_column_int64(row, 0);
    return STATUS_STOP;
}

Status host_integer(Host *host, int64_t *value, const char *format, ...) {
    FORMAT(sql, format);
    *value = 0;
    return query_and_free(host, sql, take_integer, value);
}

Status column_text(sqlite3_stmt *row, int column, const char **text) {
    *text =
        sqlite3_column_type(row, column) == SQLITE_NULL ? "" : (const char *)sqlite3_column_text(row, column);
    return *text ? SQLITE_OK : SQLITE_NOMEM;
}

void forget_statement(sqlite3_stmt **statement) {
    sqlite3_finalize(*statement);
    *statement = NULL;
}
