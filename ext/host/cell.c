#include "host/cell.h"

#include <math.h>

Status cell_of_value(sqlite3_value *value, Cell *cell) {
    *cell = (Cell){.type = sqlite3_value_type(value)};
    if (cell->type == SQLITE_FLOAT) {
        cell->number = sqlite3_value_double(value);
    } else if (cell->type == SQLITE_INTEGER) {
        cell->integer = sqlite3_value_int64(value);
        cell->number = (double)cell->integer;
    } else if (cell->type != SQLITE_NULL) {
        const void *bytes = cell->type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
        cell->text = (Text){bytes ? bytes : "", (size_t)sqlite3_value_bytes(value)};
        /* No bytes mean a failed allocation, unless this is still an empty BLOB. */
        if (!bytes &&
            (cell->type == SQLITE_TEXT || cell->text.size || sqlite3_value_type(value) != SQLITE_BLOB))
            return SQLITE_NOMEM;
    }
    return SQLITE_OK;
}

Status cell_of_column(sqlite3_stmt *row, int column, Cell *cell) {
    sqlite3_value *value = sqlite3_column_value(row, column);
    TRY(cell_of_value(value, cell));
    cell->scratch = value;
    return SQLITE_OK;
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

void cell_take_number(Cell *cell, sqlite3_value *value) {
    int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
    cell->type = type;
    cell->integer = sqlite3_value_int64(value);
    cell->number = sqlite3_value_double(value);
}

void append_cell(sqlite3_str *message, const Cell *cell) {
    int shown = text_shown(cell->text);
    if (cell->type == SQLITE_NULL)
        sqlite3_str_appendall(message, "NULL");
    else if (cell->type == SQLITE_BLOB)
        sqlite3_str_appendf(message, "a BLOB of %lld bytes", (long long)cell->text.size);
    else if (cell->type == SQLITE_TEXT || cell->text.size)
        sqlite3_str_appendf(message, "'%.*s%s'", shown, cell->text.bytes,
                            (size_t)shown < cell->text.size ? "..." : "");
    else
        sqlite3_str_appendf(message, "%.15g", cell->number);
}
