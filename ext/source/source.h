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
    uint32_t *column_fields; /* each column's field; of a place, the latitude's */
    uint32_t query_length;   /* the values in a query that spells out its vectors */

    bool strict; /* a bad cell fails a read; otherwise it counts as missing */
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

/* How a field is read. Until it has a shape of its own, that is as `types` or the metric needs. */
static inline Shape source_shape(const Source *source, size_t field) {
    Shape own = source->fields.items[field].shape;
    if (own.kind) return own;
    const Item *type = list_find(&source->reader.options.types, source->fields.items[field].original);
    const Kind *declared = type ? kind_named(type->value) : NULL;
    if (declared) return (Shape){.kind = declared, .width = 1};
    return shape_of(source->layout.metric->unit_vectors ? KIND_FLOAT32 : KIND_NUMBER, 1);
}

/*
 * Reads a cell into its place in `source->row`, which `row_complete` then needs, or gives STATUS_UNREADABLE.
 */
static inline Status source_read_cell(Source *source, uint32_t field, Cell *cell) {
    const Field *own = source->fields.items + field;
    Shape shape = source_shape(source, field);
    return shape.kind->read(&source->reader, own, cell, shape.width,
                            (void *)row_at(&source->layout, source->row, own->attribute));
}

/* Reads a row that has changed. `*row` is NULL if it has gone, and otherwise lasts until the next read. */
Status source_read_changed(Source *source, int64_t id, const void **row);

/* A copy of a cell as it is stored, for the caller to free, or NULL if there is no such row. */
Status source_copy_cell(Source *source, int64_t id, uint32_t field, sqlite3_value **copy);

/* The cell has been through its kind's `read`. */
typedef Status BadCellVisitor(void *context, int64_t id, uint32_t field, const Cell *cell);

/* Like any scan, it counts each field's bad cells. `visit_bad` meets a row's before `visit` meets the row. */
Status source_scan(Source *source, BadCellVisitor *visit_bad, RowVisitor *visit, void *context);

/* For qsort and bsearch, over rowids or over anything that starts with one. */
int compare_ids(const void *a, const void *b);

/* Visits the rowid and the cell of each row where a column is not NULL. */
Status source_each_value(Source *source, const char *column, StatementVisitor *visit, void *context);

/* Visits rowids alone, in no order or from the greatest down. */
Status source_each_id(Source *source, bool descending, StatementVisitor *visit, void *context);

/* Starts a message with the table, the column and the row. */
sqlite3_str *source_cell_message(const Source *source, const char *name, int64_t id);

/* Gives STATUS_BAD_ROW, with a message that names the table, the column, the row and the value. */
Status source_refuse_cell(Source *source, const char *name, Shape shape, int64_t id, const Cell *cell,
                          const char *advice);

/* The same for a cell of a field. */
Status source_refuse_bad_cell(Source *source, int64_t id, uint32_t field, const Cell *cell);

/* One statement can read this many columns beside the rowid. */
static inline size_t source_most_columns(const Source *source) {
    return (size_t)sqlite3_limit(source->host->db, SQLITE_LIMIT_COLUMN, -1) - 1;
}

#endif
