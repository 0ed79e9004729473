#include "source/source.h"

#include <math.h>
#include <stdlib.h>

/* A column's name must be qualified: SQLite takes an unknown bare one for a string. */
static Status prepare_select(Source *source, bool one_row, sqlite3_stmt **statement) {
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (size_t i = 0; i < source->fields.count; i++)
        sqlite3_str_appendf(list, ", r.\"%w\"", source->fields.items[i].name);
    sqlite3_str_appendf(list, " FROM \"%w\".\"%w\" r NOT INDEXED", source->schema, source->table);
    if (one_row) sqlite3_str_appendf(list, " WHERE r.\"%w\" = ?", source->rowid);
    char *rest = NULL;
    Status status = finish_text(list, &rest);
    if (!status) status = host_prepare(source->host, statement, "SELECT r.\"%w\"%s", source->rowid, rest);
    sqlite3_free(rest);
    return status;
}

Status source_refuse_cell(Source *source, const char *name, const Column *column, int64_t id,
                          const Cell *cell, const char *advice) {
    sqlite3_str *builder = sqlite3_str_new(NULL);
    explain_cell(&source->reader, cell, column, builder);
    char *problem = NULL;
    Status status = finish_text(builder, &problem);
    if (!status)
        status = REFUSE(source->host, "aura_knn: table \"%w\", column \"%w\", row %lld: %s%s", source->table,
                        name, (long long)id, problem, advice);
    sqlite3_free(problem);
    return status;
}

static Status decode_row(Source *source, sqlite3_stmt *statement, void *row) {
    const Layout *layout = &source->layout;
    for (uint32_t i = 0; i < layout->column_count; i++) {
        const Column *column = layout->columns + i;
        const Field *field = source->fields.items + i;
        double *scalar = (double *)row + LESSER(column->first, layout->scalars);
        sqlite3_value *value = sqlite3_column_value(statement, (int)i + 1);
        if (column->traits.scaled && sqlite3_value_type(value) <= SQLITE_FLOAT && !field->marker_count) {
            *scalar = sqlite3_value_double(value);
            if (fabs(*scalar) <= MAX_MAGNITUDE) continue;
        }
        Cell cell;
        TRY(cell_of_value(value, &cell));
        cell.scratch = value;
        Status status = column->traits.scaled ? read_number(&source->reader, field, &cell, scalar)
                        : column->traits.by_equality
                            ? read_category(&source->reader, field, &cell, scalar)
                            : read_vector(&source->reader, field, &cell, column->width,
                                          (float *)row_vector(layout, row, column->first));
        if (status == SQLITE_MISMATCH)
            return source_refuse_cell(source, field->name, column, sqlite3_column_int64(statement, 0), &cell,
                                      column->traits.scaled && cell.type == SQLITE_TEXT &&
                                              !text_looks_numeric(cell.text)
                                          ? ". A column of words belongs in categorical=(...)"
                                          : "");
        TRY(status);
    }
    return SQLITE_OK;
}

typedef struct Scan {
    Source *source;
    RowVisitor *visit;
    void *context;
} Scan;

static Status scan_row(void *context, sqlite3_stmt *statement) {
    const Scan *scan = context;
    TRY(decode_row(scan->source, statement, scan->source->row));
    return scan->visit(scan->context, sqlite3_column_int64(statement, 0), scan->source->row);
}

static Status scan_rows(RowSource *rows, RowVisitor *visit, void *context) {
    Source *source = (Source *)rows;
    sqlite3_stmt *statement = NULL;
    TRY(prepare_select(source, false, &statement));
    Status status = host_each(source->host, statement, scan_row, &(Scan){source, visit, context});
    sqlite3_finalize(statement);
    return status;
}

static Status count_rows(RowSource *rows, uint32_t *count) {
    Source *source = (Source *)rows;
    int64_t total = 0;
    TRY(host_integer(source->host, &total, "SELECT count(*) FROM \"%w\".\"%w\"", source->schema,
                     source->table));
    if (total > MAX_ROWS)
        return REFUSE(source->host, "aura_knn: table \"%w\" has more than the limit of %d rows",
                      source->table, MAX_ROWS);
    *count = (uint32_t)total;
    return SQLITE_OK;
}

typedef struct Lookup {
    Source *source;
    const void **row;
} Lookup;

static Status decode_found(void *context, sqlite3_stmt *statement) {
    const Lookup *lookup = context;
    TRY(decode_row(lookup->source, statement, lookup->source->row));
    *lookup->row = lookup->source->row;
    return SQLITE_DONE;
}

Status source_read(Source *source, int64_t id, const void **row) {
    if (!source->fetch) TRY(prepare_select(source, true, &source->fetch));
    sqlite3_bind_int64(source->fetch, 1, id);
    *row = NULL;
    return host_each(source->host, source->fetch, decode_found, &(Lookup){source, row});
}

static Status fetch_row(RowSource *rows, int64_t id, void *row) {
    Source *source = (Source *)rows;
    const void *found = NULL;
    source->fetches++;
    TRY(source_read(source, id, &found));
    if (!found) return SQLITE_CORRUPT_VTAB;
    memcpy(row, found, source->layout.row_size);
    return SQLITE_OK;
}

/* Any statement honours sqlite3_interrupt and calls the progress handler. */
static Status poll_host(Poller *poller, uint32_t microseconds) {
    (void)microseconds;
    Source *source = (Source *)poller;
    if (!source->pulse) TRY(host_prepare(source->host, &source->pulse, "SELECT 1"));
    return host_each(source->host, source->pulse, NULL, NULL);
}

Status source_each_id(Source *source, bool descending, StatementVisitor *visit, void *context) {
    return host_query(source->host, visit, context, "SELECT r.\"%w\" FROM \"%w\".\"%w\" r%s", source->rowid,
                      source->schema, source->table, descending ? " ORDER BY 1 DESC" : "");
}

void source_init(Source *source, Host *host, const char *schema) {
    *source = (Source){.rows = {{poll_host}, count_rows, scan_rows, fetch_row},
                       .host = host,
                       .reader.numbers.host = host,
                       .schema = schema};
}

void source_free(Source *source) {
    sqlite3_finalize(source->fetch);
    sqlite3_finalize(source->pulse);
    sqlite3_finalize(source->reader.numbers.echo);
    options_free(&source->reader.options);
    dictionary_clear(&source->reader.dictionary);
    fields_free(&source->fields);
    sqlite3_free(source->table);
    sqlite3_free(source->rowid);
    free(source->layout.columns);
    free(source->row);
}

static Column field_column(const Options *options, const Field *field) {
    Column column = {.traits.scaled = true, .width = 1, .weight = 1};
    if (list_has(&options->categorical, field->original)) {
        column.traits = (Traits){.by_equality = true};
    } else if (field->shape != SHAPE_SCALAR &&
               (field->shape != SHAPE_UNKNOWN || options->metric->unit_vectors)) {
        column.traits = (Traits){.vector = true};
        column.width = GREATER(field->shape, 1);
    }
    /* Weighting the only vector changes no angle. */
    for (size_t i = 0; i < options->weights.count && !options->metric->unit_vectors; i++)
        if (sqlite3_stricmp(options->weights.items[i].name, field->original) == 0)
            column.weight = options->weights.items[i].number;
    return column;
}

Status source_arrange(Source *source) {
    const Options *options = &source->reader.options;
    Layout *layout = &source->layout;
    forget_statement(&source->fetch);
    free(layout->columns);
    *layout = (Layout){.metric = options->metric, .normalize = options->normalize, .bins = options->bins};
    layout->columns = calloc(source->fields.count + 1, sizeof(Column));
    if (!layout->columns) return SQLITE_NOMEM;
    uint64_t attributes = 0;
    for (size_t i = 0; i < source->fields.count; i++) {
        TRY(field_find_markers(source->fields.items + i, options));
        layout->columns[layout->column_count++] = field_column(options, source->fields.items + i);
        attributes += layout->columns[i].width;
    }
    if (attributes > MAX_ATTRIBUTES)
        return REFUSE(source->host, "aura_knn: %lld attributes are more than the limit of %d",
                      (long long)attributes, MAX_ATTRIBUTES);
    layout_arrange(layout);
    if (layout->metric->unit_vectors && (layout->column_count != 1 || layout->scalars))
        return REFUSE(source->host,
                      "aura_knn: metric=cosine needs an index of one vector column (float32 BLOBs), as in "
                      "columns=embedding");
    free(source->row);
    source->row = calloc(1, layout->row_size);
    return source->row ? SQLITE_OK : SQLITE_NOMEM;
}

typedef struct Discovery {
    Source *source;
    Field *field;
} Discovery;

static Status take_shape(void *context, sqlite3_stmt *row) {
    const Discovery *discovery = context;
    Cell cell;
    TRY(cell_of_column(row, 1, &cell));
    if (cell.type == SQLITE_BLOB) {
        if (!cell.text.size || cell.text.size % sizeof(float))
            return REFUSE(discovery->source->host,
                          "aura_knn: table \"%w\", column \"%w\", row %lld: a BLOB of %lld bytes is not a "
                          "vector of float32 values",
                          discovery->source->table, discovery->field->name, sqlite3_column_int64(row, 0),
                          (long long)cell.text.size);
        discovery->field->shape = (uint32_t)(cell.text.size / sizeof(float));
        return SQLITE_DONE;
    }
    double number = 0;
    Status status = read_number(&discovery->source->reader, discovery->field, &cell, &number);
    if (status == SQLITE_MISMATCH || (!status && isnan(number))) return SQLITE_OK;
    TRY(status);
    discovery->field->shape = SHAPE_SCALAR;
    return SQLITE_DONE;
}

Status source_discover_shapes(Source *source) {
    const Options *options = &source->reader.options;
    for (size_t i = 0; i < source->fields.count; i++) {
        Field *field = source->fields.items + i;
        if (!list_has(&options->columns, field->original) || list_has(&options->categorical, field->original))
            field->shape = SHAPE_SCALAR;
        if (field->shape != SHAPE_UNKNOWN) continue;
        TRY(field_find_markers(field, options));
        TRY(host_query(source->host, take_shape, &(Discovery){source, field},
                       "SELECT r.\"%w\", r.\"%w\" FROM \"%w\".\"%w\" r NOT INDEXED", source->rowid,
                       field->name, source->schema, source->table));
    }
    return source_arrange(source);
}

bool source_has_unknown_shape(const Source *source) {
    for (size_t i = 0; i < source->fields.count; i++)
        if (source->fields.items[i].shape == SHAPE_UNKNOWN) return true;
    return false;
}
