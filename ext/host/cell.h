/* One SQL value, wherever it came from. */
#ifndef AURAKNN_CELL_H
#define AURAKNN_CELL_H

#include "host/text.h"

typedef struct Cell {
    int type;
    int64_t integer;        /* exact where the type is SQLITE_INTEGER */
    double number;          /* of both numeric types */
    Text text;              /* of TEXT or a BLOB; it stays when text is converted to a number */
    sqlite3_value *scratch; /* if set, the same value, which may be converted in place */
} Cell;

Status cell_of_value(sqlite3_value *value, Cell *cell);
Status cell_of_column(sqlite3_stmt *row, int column, Cell *cell);

static inline Cell cell_of_text(const char *text) {
    return (Cell){.type = SQLITE_TEXT, .text = text_from(text)};
}

static inline bool cell_is_number(const Cell *cell) {
    return cell->type == SQLITE_INTEGER || cell->type == SQLITE_FLOAT;
}

/* Whether it is a number that equals an integer, and which. */
bool cell_integer(const Cell *cell, int64_t *integer);

/*
 * If the value is text that is wholly a number, makes it and the cell that number, as a numeric column would.
 * The value must be SQLite's own: newer versions crash on a copy from sqlite3_value_dup.
 */
void cell_take_number(Cell *cell, sqlite3_value *value);

/* As a message shows it. */
void append_cell(sqlite3_str *message, const Cell *cell);

#endif
