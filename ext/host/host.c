#include "host/host.h"

#include <math.h>
#include <stdarg.h>

#define FORMAT(text, format)                                                                                 \
    va_list arguments;                                                                                       \
    va_start(arguments, format);                                                                             \
    char *(text) = sqlite3_vmprintf(format, arguments);                                                      \
    va_end(arguments)

Status host_fail(Host *host, Status code, const char *format, ...) {
    FORMAT(message, format);
    sqlite3_free(host->error);
    host->error = message;
    return message ? code : SQLITE_NOMEM;
}

Status host_check(Host *host, int code) {
    if (code == SQLITE_OK || code == SQLITE_NOMEM) return code;
    return host_fail(host, code, "%s", sqlite3_errmsg(host->db));
}

char *host_take_error(Host *host) {
    char *error = host->error;
    host->error = NULL;
    return error;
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
    while (!status) {
        int stepped = sqlite3_step(statement);
        if (stepped != SQLITE_ROW)
            status = stepped == SQLITE_DONE ? stepped : host_check(host, stepped);
        else if (visit)
            status = visit(context, statement);
    }
    sqlite3_reset(statement);
    return status == SQLITE_DONE ? SQLITE_OK : status;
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
    return SQLITE_DONE;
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

Status replace_text(char **text, const char *format, ...) {
    FORMAT(replacement, format);
    if (!replacement) return SQLITE_NOMEM;
    sqlite3_free(*text);
    *text = replacement;
    return SQLITE_OK;
}

Status finish_text(sqlite3_str *builder, char **text) {
    Status status = sqlite3_str_errcode(builder);
    bool empty = sqlite3_str_length(builder) == 0;
    sqlite3_free(*text);
    *text = sqlite3_str_finish(builder);
    if (status) return status;
    if (empty) return replace_text(text, "");
    return *text ? SQLITE_OK : SQLITE_NOMEM;
}

void append_json_text(sqlite3_str *json, const char *text) {
    sqlite3_str_appendchar(json, 1, '"');
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            sqlite3_str_appendf(json, *at < ' ' ? "\\u%04x" : "\\%c", *at);
        else
            sqlite3_str_appendchar(json, 1, (char)*at);
    }
    sqlite3_str_appendchar(json, 1, '"');
}

void append_json_number(sqlite3_str *json, double number) {
    if (isfinite(number))
        sqlite3_str_appendf(json, "%!.15g", number);
    else
        sqlite3_str_appendall(json, isnan(number) ? "null" : "9e999");
}

void forget_statement(sqlite3_stmt **statement) {
    sqlite3_finalize(*statement);
    *statement = NULL;
}
