#include "vtab/arguments.h"

#include "base/assert.h"

Status argument_number(sqlite3_value *value, Cell *cell) {
    if (sqlite3_value_type(value) == SQLITE_TEXT) sqlite3_value_numeric_type(value);
    return cell_of_value(value, cell);
}

Status refuse_argument(Host *host, sqlite3_str *message, const Cell *given) {
    sqlite3_str_appendall(message, ", not ");
    append_cell(message, given);
    if (given->type == SQLITE_BLOB &&
        (given->text.size == sizeof(int64_t) || given->text.size == sizeof(int32_t)))
        sqlite3_str_appendall(message, ". Python binds a NumPy integer so; convert it with int()");
    return host_fail_with(host, STATUS_REFUSED, message);
}

Status argument_integer(Host *host, const char *owner, const char *name, sqlite3_value *value, int64_t least,
                        int64_t *integer) {
    Cell cell;
    TRY(argument_number(value, &cell));
    if (cell_integer(&cell, integer) && *integer >= least) return SQLITE_OK;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "%s: %s must be a whole number", owner, name);
    if (least != INT64_MIN) sqlite3_str_appendf(message, ", %lld or more", (long long)least);
    return refuse_argument(host, message, &cell);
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
    return refuse_argument(host, message, &cell);
}

Status refuse_absent_input(Host *host, const char *owner, const char *name) {
    return REFUSE(host,
                  "%s: %s is used, but was not given to the search; give it with =, and in a LEFT JOIN put "
                  "%s = ... in the ON clause",
                  owner, name, name);
}

int failure_code(Status status) {
    ASSERT(status != STATUS_STOP && status != STATUS_UNREADABLE && status != STATUS_TOO_LARGE);
    return status < 0 ? SQLITE_ERROR : status;
}

void result_failure(sqlite3_context *context, Host *host, Status status) {
    char *message = host_take_error(host);
    if (status == SQLITE_NOMEM) {
        sqlite3_result_error_nomem(context);
    } else {
        if (message) sqlite3_result_error(context, message, -1);
        sqlite3_result_error_code(context, failure_code(status));
    }
    sqlite3_free(message);
}

int table_failure(sqlite3_vtab *table, Host *host, Status status) {
    if (!status) return SQLITE_OK;
    sqlite3_free(table->zErrMsg);
    table->zErrMsg = host_take_error(host);
    return failure_code(status);
}
