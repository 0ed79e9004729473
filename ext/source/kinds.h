/* The kinds of column. All that tells one from another is in this table; queries are read by it too. */
#ifndef AURAKNN_KINDS_H
#define AURAKNN_KINDS_H

#include "source/reader.h"

typedef struct Kind {
    const char *name;  /* in the stored index */
    const char *shown; /* in aura_info */
    Traits traits;
    KindReader *read;
    KindExplainer *explain;    /* NULL if it reads anything */
    KindWriter *write;         /* NULL if it has no mean */
    KindRecogniser *recognise; /* NULL if values cannot show it */
    bool declarable;           /* `types` takes its name */
    bool guessed;              /* values may give it to a column that `types` does not name */
    uint32_t element_size;     /* of a vector in a BLOB */
} Kind;

typedef enum {
    KIND_NUMBER,
    KIND_BOOLEAN,
    KIND_LOG,
    KIND_DATE,
    KIND_CATEGORY,
    KIND_CATEGORY_WITH_GAPS, /* NA and the like are missing */
    KIND_LATITUDE,
    KIND_LONGITUDE,
    KIND_FLOAT32,
    KIND_FLOAT16,
    KIND_FLOAT64,
    KIND_INT8,
    KIND_JSON,
    KIND_COUNT
} KindNumber;

extern const Kind kinds[KIND_COUNT];

static inline Shape shape_of(KindNumber kind, uint32_t width) {
    return (Shape){.kind = kinds + kind, .width = width};
}

/* NULL if there is none. */
const Kind *kind_named(const char *name);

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
