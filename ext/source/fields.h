/* The source's indexed columns, and how a cell of each is read. Queries are read the same way. */
#ifndef AURAKNN_FIELDS_H
#define AURAKNN_FIELDS_H

#include "source/dictionary.h"
#include "source/options.h"

/* A field's shape is one of these, or the length of its vectors. */
#define SHAPE_UNKNOWN 0U
#define SHAPE_SCALAR UINT32_MAX

typedef struct Field {
    char *name;
    char *original; /* its name when the index was created, which the options use */
    uint32_t shape;
    const Item **markers; /* the items of `missing` that apply to it */
    size_t marker_count;
} Field;

typedef struct Fields {
    Field *items;
    size_t count, capacity;
} Fields;

Status fields_add(Fields *fields, const char *name, const char *original);
void fields_free(Fields *fields);
Status field_find_markers(Field *field, const Options *options);

typedef struct Reader {
    NumberReader numbers;
    Options options;
    Dictionary dictionary;
} Reader;

/*
 * These give NaN for a missing value, and SQLITE_MISMATCH for a cell that the column cannot hold.
 * `read_vector` writes `length` floats.
 */
Status read_number(Reader *reader, const Field *field, Cell *cell, double *number);
Status read_category(Reader *reader, const Field *field, Cell *cell, double *number);
Status read_vector(Reader *reader, const Field *field, Cell *cell, uint32_t length, float *vector);

/* Says what is wrong with a refused cell and how to mend it: "'2,6' is not a number; ...". */
void explain_cell(Reader *reader, const Cell *cell, const Column *column, sqlite3_str *message);

#endif
