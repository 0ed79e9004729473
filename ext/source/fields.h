/* The source's indexed columns. */
#ifndef AURAKNN_FIELDS_H
#define AURAKNN_FIELDS_H

#include "source/options.h"

/* What a column turned out to hold. It is stored with the index. */
typedef struct Shape {
    const struct Kind *kind; /* NULL while a column named in `columns` has no value to tell by */
    uint32_t width;          /* the values in a cell: 1, but for a vector */
    uint32_t partner;        /* of a latitude or a longitude: the position of the other's field */
} Shape;

/* Up to 5% of a column's values may be bad, and count as missing. */
static inline bool too_many_are_bad(uint64_t bad, uint64_t good) {
    enum { VALUES_A_TOLERATED_BAD_VALUE = 20 };
    return bad * VALUES_A_TOLERATED_BAD_VALUE > good + bad;
}

/* The cells that a field's kind cannot read. The log does not say what a row held before, so it may drift. */
typedef struct BadCells {
    uint64_t at_most;
    bool exact;
} BadCells;

typedef struct Field {
    char *name;
    char *original; /* its name when the index was created, which the options use */
    Shape shape;
    BadCells bad;
    uint32_t column, attribute; /* in the source's layout; a place's two fields share a column */
    const Item **markers;       /* the items of `missing` that apply to it */
    size_t marker_count;
} Field;

typedef struct Fields {
    Field *items;
    size_t count, capacity;
} Fields;

Status fields_add(Fields *fields, const char *name, const char *original);
void fields_free(Fields *fields);
/* By the name that options use. NULL if there is none. */
Field *fields_find(const Fields *fields, const char *original);
Status field_find_markers(Field *field, const Options *options);

/*
 * Gives `to` what is known of the cells of `from`. It returns false, and does nothing, unless they are the
 * same fields.
 */
bool fields_pass_shapes(const Fields *from, Fields *to);

/* How many have no kind yet. */
size_t fields_undecided(const Fields *fields);

#endif
