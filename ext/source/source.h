/* The user's table, read as the core's rows. */
#ifndef AURAKNN_SOURCE_H
#define AURAKNN_SOURCE_H

#include "host/counters.h"
#include "host/pulse.h"
#include "source/kinds.h"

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
    sqlite3_stmt *fetch;
    Pulse pulse;
    Counters *counters;
    uint64_t fetches; /* since its owner last cleared this */

    /*
     * Of the last scan. It is made from cells as they are stored, since versions of SQLite differ in how they
     * round a number that is held as text. It is part of the stored format.
     */
    uint64_t fingerprint;
} Source;

void source_init(Source *source, Host *host, const char *schema, Parser *parser, Counters *counters);
void source_free(Source *source);

/* Call whenever the table's name or its fields have changed. */
Status source_arrange(Source *source);

/* Gives a shape to each field that has none, by the options or else by its first value, and arranges them. */
Status source_discover_shapes(Source *source);

/* How a field is read. Until it has a shape of its own, that is as whatever the metric needs. */
static inline Shape source_shape(const Source *source, size_t field) {
    Shape own = source->fields.items[field].shape;
    return own.kind ? own
                    : (Shape){kinds + (source->layout.metric->unit_vectors ? KIND_FLOAT32 : KIND_NUMBER), 1};
}

/* Where a column's values lie in a row. */
static inline void *source_values(const Source *source, void *row, const Column *column) {
    const Layout *layout = &source->layout;
    return column->traits.vector ? (void *)row_vector(layout, row, column->first)
                                 : (double *)row + column->first;
}

/* `*row` is NULL if there is no such row, and otherwise lasts until the next read. */
Status source_read(Source *source, int64_t id, const void **row);

/* For qsort and bsearch, over rowids or over anything that starts with one. */
int compare_ids(const void *a, const void *b);

/* Visits rowids alone, in no order or from the greatest down. */
Status source_each_id(Source *source, bool descending, StatementVisitor *visit, void *context);

/* Gives STATUS_BAD_ROW, with a message that names the table, the column, the row and the value. */
Status source_refuse_cell(Source *source, const char *name, Shape shape, int64_t id, const Cell *cell,
                          const char *advice);

/* One statement can read this many columns beside the rowid. */
static inline size_t source_most_columns(const Source *source) {
    return (size_t)sqlite3_limit(source->host->db, SQLITE_LIMIT_COLUMN, -1) - 1;
}

#endif
