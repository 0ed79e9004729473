/* Numbers held as text. SQLite converts them; this file only knows about separators. */
#ifndef AURAKNN_NUMBERS_H
#define AURAKNN_NUMBERS_H

#include "host/host.h"

typedef struct Text {
    const char *bytes;
    size_t size;
} Text;

/*
 * One SQL value. `integer` is exact where the type is SQLITE_INTEGER; `number` is set for both numeric types.
 */
typedef struct Cell {
    int type;
    int64_t integer;
    double number;
    Text text;              /* of TEXT or a BLOB */
    sqlite3_value *scratch; /* if set, the same value, which may be converted in place */
} Cell;

typedef struct Notation {
    char decimal;
    char thousands[4]; /* one UTF-8 character, or empty */
} Notation;

#define PLAIN_NOTATION ((Notation){'.', ""})

typedef struct NumberReader {
    Host *host;
    sqlite3_stmt *echo;
} NumberReader;

Status cell_of_value(sqlite3_value *value, Cell *cell);
Status cell_of_column(sqlite3_stmt *row, int column, Cell *cell);

static inline Cell cell_of_text(const char *text) {
    return (Cell){.type = SQLITE_TEXT, .text = {text, strlen(text)}};
}

static inline bool cell_is_number(const Cell *cell) {
    return cell->type == SQLITE_INTEGER || cell->type == SQLITE_FLOAT;
}

/* Trims a text cell and, if it is wholly a number, makes it one. Other cells are left alone. */
Status cell_convert(NumberReader *reader, Notation notation, Cell *cell);

Text text_trimmed(Text text);
bool text_equals(Text text, const char *other); /* ignoring ASCII case */

/* Whether a person would take it for a number: "2,6", "3,995.383", "$12", "5%". */
bool text_looks_numeric(Text text);

#endif
