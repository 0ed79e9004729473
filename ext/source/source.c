#include "source/source.h"

#include "base/hash.h"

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

Status source_refuse_cell(Source *source, const char *name, Shape shape, int64_t id, const Cell *cell,
                          const char *advice) {
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "aura_knn: table \"%w\", column \"%w\", row %lld: ", source->table, name,
                        (long long)id);
    kind_explain(&source->reader, shape, cell, message);
    sqlite3_str_appendall(message, advice);
    return host_fail_with(source->host, STATUS_BAD_ROW, message);
}

static uint64_t mix_cell(uint64_t hash, uint64_t cell) {
    uint64_t mixed = (hash ^ cell) * 0x9e3779b97f4a7c15U;
    return mixed ^ (mixed >> 29);
}

static Status decode_cell(Source *source, sqlite3_stmt *statement, uint32_t field, Cell *cell) {
    Shape shape = source_shape(source, field);
    Status status = shape.kind->read(&source->reader, source->fields.items + field, cell, shape.width,
                                     source_values(source, source->row, source->layout.columns + field));
    if (status != STATUS_UNREADABLE) return status;
    bool word = shape.kind->traits.scaled && cell->type == SQLITE_TEXT && !text_looks_numeric(cell->text);
    return source_refuse_cell(source, source->fields.items[field].name, shape,
                              sqlite3_column_int64(statement, 0), cell,
                              word ? ". A column of words belongs in categorical=(...)" : "");
}

/* Fills `source->row`. If `hash` is set, it takes in each cell. */
static inline Status decode_row(Source *source, sqlite3_stmt *statement, uint64_t *hash) {
    for (uint32_t i = 0; i < source->layout.column_count; i++) {
        sqlite3_value *value = sqlite3_column_value(statement, (int)i + 1);
        if (field_takes_plain_numbers(source->fields.items + i) &&
            sqlite3_value_type(value) <= SQLITE_FLOAT) {
            double number = ((double *)source->row)[source->layout.columns[i].first] =
                sqlite3_value_double(value);
            if (fabs(number) <= MAX_MAGNITUDE) {
                if (hash) *hash = mix_cell(*hash, double_bits(number));
                continue;
            }
        }
        Cell cell;
        TRY(cell_of_value(value, &cell));
        cell.scratch = value;
        if (hash)
            *hash = mix_cell(*hash, cell_is_number(&cell)
                                        ? double_bits(cell.number)
                                        : hash_bytes(cell.text.bytes, cell.text.size, (uint64_t)cell.type));
        TRY(decode_cell(source, statement, i, &cell));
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
    int64_t id = sqlite3_column_int64(statement, 0);
    uint64_t hash = hash_word((uint64_t)id);
    TRY(decode_row(scan->source, statement, &hash));
    scan->source->fingerprint += hash_word(hash);
    return scan->visit(scan->context, id, scan->source->row);
}

static Status scan_rows(RowSource *rows, RowVisitor *visit, void *context) {
    Source *source = (Source *)rows;
    sqlite3_stmt *statement = NULL;
    TRY(prepare_select(source, false, &statement));
    source->fingerprint = 0;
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
    TRY(decode_row(lookup->source, statement, NULL));
    *lookup->row = lookup->source->row;
    return STATUS_STOP;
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
    source->counters->of[COUNT_ROWS_FETCHED]++;
    source->fetches++;
    TRY(source_read(source, id, &found));
    if (!found) return STATUS_CORRUPT;
    memcpy(row, found, source->layout.row_size);
    return SQLITE_OK;
}

static Status poll_host(Poller *poller, uint32_t microseconds) {
    Source *source = (Source *)poller;
    return pulse_beat(&source->pulse, source->host, microseconds);
}

int compare_ids(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

Status source_each_id(Source *source, bool descending, StatementVisitor *visit, void *context) {
    return host_query(source->host, visit, context, "SELECT r.\"%w\" FROM \"%w\".\"%w\" r%s", source->rowid,
                      source->schema, source->table, descending ? " ORDER BY 1 DESC" : "");
}

void source_init(Source *source, Host *host, const char *schema, Parser *parser, Counters *counters) {
    *source = (Source){.rows = {{poll_host}, count_rows, scan_rows, fetch_row},
                       .host = host,
                       .reader.parser = parser,
                       .counters = counters,
                       .schema = schema};
}

void source_free(Source *source) {
    sqlite3_finalize(source->fetch);
    pulse_free(&source->pulse);
    options_free(&source->reader.options);
    dictionary_free(&source->reader.dictionary);
    fields_free(&source->fields);
    sqlite3_free(source->table);
    sqlite3_free(source->rowid);
    free(source->layout.columns);
    free(source->row);
}

static Column field_column(const Source *source, size_t field) {
    const Options *options = &source->reader.options;
    Shape shape = source_shape(source, field);
    Column column = {.traits = shape.kind->traits, .width = shape.width, .weight = 1};
    /* Weighting the only vector changes no angle. */
    for (size_t i = 0; i < options->weights.count && !options->metric->unit_vectors; i++)
        if (sqlite3_stricmp(options->weights.items[i].name, source->fields.items[field].original) == 0)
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
        Field *field = source->fields.items + i;
        TRY(field_find_markers(field, options));
        if (list_has(&options->categorical, field->original))
            field->shape = (Shape){kinds + KIND_CATEGORY, 1};
        layout->columns[layout->column_count++] = field_column(source, i);
        attributes += layout->columns[i].width;
    }
    if (attributes > MAX_ATTRIBUTES)
        return REFUSE(source->host, "aura_knn: %lld attributes are more than the limit of %d",
                      (long long)attributes, MAX_ATTRIBUTES);
    if (source->fields.count > source_most_columns(source))
        return REFUSE(
            source->host,
            "aura_knn: %lld columns are more than the limit of %lld, which is one under SQLite's own; "
            "name some in exclude=(...)",
            (long long)source->fields.count, (long long)source_most_columns(source));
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
    TRY(cell_of_column(row, 0, &cell));
    TRY(kind_recognise(&discovery->source->reader, discovery->field, &cell));
    return discovery->field->shape.kind ? STATUS_STOP : SQLITE_OK;
}

Status source_discover_shapes(Source *source) {
    const Options *options = &source->reader.options;
    for (size_t i = 0; i < source->fields.count; i++) {
        Field *field = source->fields.items + i;
        if (field->shape.kind || list_has(&options->categorical, field->original)) continue;
        if (!list_has(&options->columns, field->original)) {
            field->shape = (Shape){kinds + KIND_NUMBER, 1};
            continue;
        }
        TRY(field_find_markers(field, options));
        TRY(host_query(source->host, take_shape, &(Discovery){source, field},
                       "SELECT r.\"%w\" FROM \"%w\".\"%w\" r NOT INDEXED", field->name, source->schema,
                       source->table));
    }
    return source_arrange(source);
}
