/* The kinds of column. All that tells one from another is in this table; queries are read by it too. */
#ifndef AURAKNN_KINDS_H
#define AURAKNN_KINDS_H

#include "source/dictionary.h"
#include "source/fields.h"

typedef struct Reader {
    Parser *parser;
    Options options;
    Dictionary dictionary;
    Holds *holds; /* set while a query is being read */
} Reader;

typedef struct Kind {
    const char *name;  /* in the stored index */
    const char *shown; /* in aura_info */
    Traits traits;

    /*
     * Sets `width` if a value shows its column to be of this kind, and otherwise leaves it 0. NULL for a kind
     * that must be asked for.
     */
    Status (*recognise)(Reader *reader, const Field *field, Cell *cell, uint32_t *width);
    /* Writes a cell's `width` values as they lie in a row, with NaN if missing, or gives STATUS_UNREADABLE.
     */
    Status (*read)(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values);
    /* Follows an unreadable cell in a message, with what is wrong and how to mend it: " is not a number". */
    void (*explain)(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message);
    /*
     * Gives the mean of some rows' values, one for each attribute of the field's column, as the field would
     * hold it. NULL for a kind that has no mean.
     */
    void (*write)(sqlite3_context *context, const double *means, uint32_t width);
} Kind;

typedef enum {
    KIND_NUMBER,
    KIND_CATEGORY,
    KIND_LATITUDE,
    KIND_LONGITUDE,
    KIND_FLOAT32,
    KIND_COUNT
} KindNumber;

extern const Kind kinds[KIND_COUNT];

static inline Shape shape_of(KindNumber kind, uint32_t width) {
    return (Shape){.kind = kinds + kind, .width = width};
}

/* NULL if there is none. */
const Kind *kind_named(const char *name);

/* Gives a field the shape that a value shows, if it shows any. */
Status kind_recognise(Reader *reader, Field *field, Cell *cell);

/* "'2,6' is not a number; ..." */
void kind_explain(Reader *reader, Shape shape, const Cell *cell, sqlite3_str *message);

static inline Status read_number(Reader *reader, const Field *field, Cell *cell, double *number) {
    return kinds[KIND_NUMBER].read(reader, field, cell, 1, number);
}

/* Whether the field takes any number within range just as it is, so that hot loops may skip `read`. */
static inline bool field_takes_plain_numbers(const Field *field) {
    return field->shape.kind == kinds + KIND_NUMBER && !field->marker_count;
}

#endif
