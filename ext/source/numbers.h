/* Numbers held as text. SQLite converts them; this file only knows about separators. */
#ifndef AURAKNN_NUMBERS_H
#define AURAKNN_NUMBERS_H

#include "host/parser.h"

typedef struct Notation {
    char decimal;
    char thousands[4]; /* one UTF-8 character, or empty */
} Notation;

#define PLAIN_NOTATION ((Notation){'.', ""})

/* Trims a text cell and, if it is wholly a number, makes it one. Other cells are left alone. */
Status cell_convert(Parser *parser, Notation notation, Cell *cell);

/* Whether a person would take it for a number: "2,6", "3,995.383", "$12", "12 kg". */
bool text_looks_numeric(Text text);

/* A number with a currency or a unit: "$12", "5%", "12 kg", "1.2M". */
bool text_has_unit(Text text);

/* Whether its comma could mark either decimals or thousands: "2,445". */
bool text_has_ambiguous_comma(Text text);

/* Python stores a NumPy number as its bytes. */
static inline bool blob_may_be_a_number(size_t size) {
    return size == sizeof(int64_t) || size == sizeof(int32_t);
}

#endif
