#include "vtab/values.h"

#include <math.h>

Status argument_number(sqlite3_value *value, Cell *cell) {
    if (sqlite3_value_type(value) == SQLITE_TEXT) sqlite3_value_numeric_type(value);
    return cell_of_value(value, cell);
}

bool cell_integer(const Cell *cell, int64_t *integer) {
    if (cell->type == SQLITE_INTEGER)
        *integer = cell->integer;
    else if (cell->type == SQLITE_FLOAT && cell->number == trunc(cell->number) && cell->number >= -0x1p63 &&
             cell->number < 0x1p63)
        *integer = (int64_t)cell->number;
    else
        return false;
    return true;
}

static const char *shown(sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    return type == SQLITE_BLOB   ? "a BLOB"
           : type == SQLITE_NULL ? "NULL"
                                 : (const char *)sqlite3_value_text(value);
}

Status argument_integer(Host *host, const char *owner, const char *name, sqlite3_value *value, int64_t least,
                        int64_t *integer) {
    Cell cell;
    TRY(argument_number(value, &cell));
    if (cell_integer(&cell, integer) && *integer >= least) return SQLITE_OK;
    if (least == INT64_MIN)
        return REFUSE(host, "%s: %s must be a whole number, not %.60s", owner, name, shown(value));
    return REFUSE(host, "%s: %s must be a whole number, %lld or more, not %.60s", owner, name,
                  (long long)least, shown(value));
}

Status argument_word(Host *host, const char *owner, const char *name, sqlite3_value *value,
                     const char *const *words, int *choice) {
    Cell cell;
    TRY(cell_of_value(value, &cell));
    *choice = cell.type == SQLITE_TEXT ? find_word(words, text_trimmed(cell.text)) : -1;
    if (*choice >= 0) return SQLITE_OK;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "%s: %s must be", owner, name);
    for (int i = 0; words[i]; i++)
        sqlite3_str_appendf(message, "%s '%s'", !i ? "" : words[i + 1] ? "," : " or", words[i]);
    sqlite3_str_appendf(message, ", not %.60s", shown(value));
    TRY(finish_text(message, &host->error));
    return SQLITE_ERROR;
}

void result_failure(sqlite3_context *context, Status status, char *message) {
    if (status == SQLITE_NOMEM) {
        sqlite3_result_error_nomem(context);
    } else {
        if (message) sqlite3_result_error(context, message, -1);
        sqlite3_result_error_code(context, status);
    }
    sqlite3_free(message);
}

Status table_failure(sqlite3_vtab *table, Status status, char *message) {
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = message;
    return status;
}
