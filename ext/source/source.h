/* The user's table, read as the core's rows. */
#ifndef AURAKNN_SOURCE_H
#define AURAKNN_SOURCE_H

#include "source/fields.h"

typedef struct Source {
    RowSource rows; /* first, so that its callbacks can find the rest */
    Host *host;
    Reader reader;

    const char *schema;
    char *table;
    char *rowid; /* a name for the rowid that no column hides */
    Fields fields;
    Layout layout;

    void *row;
    sqlite3_stmt *fetch, *pulse;
    uint64_t fetches;
} Source;

void source_init(Source *source, Host *host, const char *schema);
void source_free(Source *source);

/* Call whenever the table's name or its fields have changed. */
Status source_arrange(Source *source);

/* Looks at the data to tell vectors from numbers, in the named columns whose shape is not yet known. */
Status source_discover_shapes(Source *source);
bool source_has_unknown_shape(const Source *source);

/* `*row` is NULL if there is no such row, and otherwise lasts until the next read. */
Status source_read(Source *source, int64_t id, const void **row);

/* Visits rowids alone, in no order or from the greatest down. */
Status source_each_id(Source *source, bool descending, StatementVisitor *visit, void *context);

/* Fails with a message that names the table, the column, the row and the value. */
Status source_refuse_cell(Source *source, const char *name, const Column *column, int64_t id,
                          const Cell *cell, const char *advice);

#endif
