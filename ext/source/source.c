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

sqlite3_str *source_cell_message(const Source *source, const char *name, int64_t id) {
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "aura_knn: table \"%w\", column \"%w\", row %lld: ", source->table, name,
                        (long long)id);
    return message;
}

Status source_refuse_cell(Source *source, const char *name, Shape shape, int64_t id, const Cell *cell,
                          const char *advice) {
    sqlite3_str *message = source_cell_message(source, name, id);
    kind_explain(&source->reader, shape, cell, message);
    sqlite3_str_appendall(message, advice);
    return host_fail_with(source->host, STATUS_BAD_ROW, message);
}

static uint64_t mix_cell(uint64_t hash, uint64_t cell) {
    uint64_t mixed = (hash ^ cell) * 0x9e3779b97f4a7c15U;
    return mixed ^ (mixed >> 29);
}

Status source_refuse_bad_cell(Source *source, int64_t id, uint32_t field, const Cell *cell) {
    Shape shape = source_shape(source, field);
    bool word =
        shape.kind == kinds + KIND_NUMBER && cell->type == SQLITE_TEXT && !text_looks_numeric(cell->text);
    return source_refuse_cell(source, source->fields.items[field].name, shape, id, cell,
                              word ? ". A column of words belongs in categorical=(...)" : "");
}

/* A read of one row or of all. */
typedef struct Reading {
    Source *source;
    bool counts_bad;
    BadCellVisitor *visit_bad;
    RowVisitor *visit;
    void *context;
} Reading;

/*
 * Nobody asked for a place that was found by name, so a few numbers off the globe must not refuse its table.
 */
static bool is_stray_angle(const Source *source, uint32_t field, const Cell *cell) {
    return source_shape(source, field).kind->traits.place && cell_is_number(cell) &&
           fabs(cell->number) <= MAX_MAGNITUDE &&
           !list_has(&source->reader.options.geo, source->fields.items[field].original);
}

static Status pass_over_bad_cell(const Reading *reading, int64_t id, uint32_t field, const Cell *cell) {
    Source *source = reading->source;
    if (source->strict && !is_stray_angle(source, field, cell))
        return source_refuse_bad_cell(source, id, field, cell);
    source->fields.items[field].bad.at_most += reading->counts_bad;
    TRY(source_read_cell(source, field, &(Cell){.type = SQLITE_NULL}));
    return reading->visit_bad ? reading->visit_bad(reading->context, id, field, cell) : SQLITE_OK;
}

/* Fills `source->row`. If `hash` is set, it takes in each cell. */
static inline Status decode_row(const Reading *reading, sqlite3_stmt *statement, uint64_t *hash) {
    Source *source = reading->source;
    for (uint32_t i = 0; i < source->fields.count; i++) {
        const Field *field = source->fields.items + i;
        sqlite3_value *value = sqlite3_column_value(statement, (int)i + 1);
        if (field_takes_plain_numbers(field) && sqlite3_value_type(value) <= SQLITE_FLOAT) {
            double number = ((double *)source->row)[field->attribute] = sqlite3_value_double(value);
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
        Status status = source_read_cell(source, i, &cell);
        TRY(status == STATUS_UNREADABLE
                ? pass_over_bad_cell(reading, sqlite3_column_int64(statement, 0), i, &cell)
                : status);
    }
    if (source->layout.doubles > source->layout.scalars) row_complete(&source->layout, source->row);
    return SQLITE_OK;
}

static Status scan_row(void *context, sqlite3_stmt *statement) {
    const Reading *reading = context;
    int64_t id = sqlite3_column_int64(statement, 0);
    uint64_t hash = hash_word((uint64_t)id);
    TRY(decode_row(reading, statement, &hash));
    reading->source->fingerprint += hash_word(hash);
    return reading->visit ? reading->visit(reading->context, id, reading->source->row) : SQLITE_OK;
}

Status source_scan(Source *source, BadCellVisitor *visit_bad, RowVisitor *visit, void *context) {
    Field *fields = source->fields.items;
    sqlite3_stmt *statement = NULL;
    TRY(prepare_select(source, false, &statement));
    source->counters->of[COUNT_SCANS]++;
    source->fingerprint = 0;
    for (size_t i = 0; i < source->fields.count; i++) fields[i].bad.at_most = 0;
    Status status =
        host_each(source->host, statement, scan_row, &(Reading){source, true, visit_bad, visit, context});
    sqlite3_finalize(statement);
    /* A scan that fails has counted only some. */
    for (size_t i = 0; i < source->fields.count; i++)
        fields[i].bad = (BadCells){status ? MAX_ROWS : fields[i].bad.at_most, !status};
    return status;
}

static Status scan_rows(RowSource *rows, RowVisitor *visit, void *context) {
    return source_scan((Source *)rows, NULL, visit, context);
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

static Status visit_stored_row(Source *source, int64_t id, StatementVisitor *visit, void *context) {
    if (!source->fetch) TRY(prepare_select(source, true, &source->fetch));
    sqlite3_bind_int64(source->fetch, 1, id);
    return host_each(source->host, source->fetch, visit, context);
}

static Status decode_found(void *context, sqlite3_stmt *statement) {
    const Reading *reading = context;
    TRY(decode_row(reading, statement, NULL));
    *(const void **)reading->context = reading->source->row;
    return STATUS_STOP;
}

static Status read_row(Source *source, int64_t id, bool counts_bad, const void **row) {
    *row = NULL;
    return visit_stored_row(source, id, decode_found,
                            &(Reading){.source = source, .counts_bad = counts_bad, .context = row});
}

Status source_read_changed(Source *source, int64_t id, const void **row) {
    for (size_t i = 0; i < source->fields.count; i++) source->fields.items[i].bad.exact = false;
    return read_row(source, id, true, row);
}

static Status fetch_row(RowSource *rows, int64_t id, void *row) {
    Source *source = (Source *)rows;
    const void *found = NULL;
    source->counters->of[COUNT_ROWS_FETCHED]++;
    source->fetches++;
    TRY(read_row(source, id, false, &found));
    if (!found) return STATUS_CORRUPT;
    memcpy(row, found, source->layout.row_size);
    return SQLITE_OK;
}

typedef struct CellCopy {
    uint32_t field;
    sqlite3_value **copy;
} CellCopy;

static Status copy_found(void *context, sqlite3_stmt *statement) {
    const CellCopy *wanted = context;
    *wanted->copy = sqlite3_value_dup(sqlite3_column_value(statement, (int)wanted->field + 1));
    return *wanted->copy ? STATUS_STOP : SQLITE_NOMEM;
}

Status source_copy_cell(Source *source, int64_t id, uint32_t field, sqlite3_value **copy) {
    *copy = NULL;
    return visit_stored_row(source, id, copy_found, &(CellCopy){field, copy});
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

Status source_each_value(Source *source, const char *column, StatementVisitor *visit, void *context) {
    return host_query(source->host, visit, context,
                      "SELECT r.\"%w\", r.\"%w\" FROM \"%w\".\"%w\" r NOT INDEXED WHERE r.\"%w\" IS NOT NULL",
                      source->rowid, column, source->schema, source->table, column);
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
    free(source->column_fields);
    free(source->row);
}
