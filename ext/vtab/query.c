#include "vtab/query.h"

#include "vtab/packed.h"

#include <math.h>

/* A query being read. A list gives either an item for each column or, if `flat`, one for each attribute. */
typedef struct Feed {
    QueryReader *reader;
    Source *source;
    double *values;
    bool flat;
    uint32_t column, element; /* the next to be filled */
    uint32_t count;           /* of items seen */
} Feed;

void query_reader_free(QueryReader *reader) {
    sqlite3_finalize(reader->outer);
    sqlite3_finalize(reader->inner);
    sqlite3_finalize(reader->length);
}

/* Fails with the problem, and then what a right query is. */
static Status refuse_query(const Feed *feed, char *problem) {
    enum { MOST_LISTED = 20 };
    const Source *source = feed->source;
    const Layout *layout = &source->layout;
    if (!problem) return SQLITE_NOMEM;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "aura_knn: %z; expected %u value%s, for", problem, layout->attributes,
                        layout->attributes == 1 ? "" : "s");
    for (uint32_t i = 0; i < LESSER(layout->column_count, (uint32_t)MOST_LISTED); i++) {
        sqlite3_str_appendf(message, "%s \"%w\"", i ? "," : "", source->fields.items[i].name);
        if (layout->columns[i].traits.vector)
            sqlite3_str_appendf(message, " (a vector of %u)", layout->columns[i].width);
    }
    sqlite3_str_appendf(
        message,
        "%s, as a JSON array, a JSON object by column name, aura_vector(...) or a float32 BLOB of %u bytes",
        layout->column_count > MOST_LISTED ? ", ..." : "", 4 * layout->attributes);
    TRY(finish_text(message, &source->host->error));
    return SQLITE_ERROR;
}

static Status refuse_cell(const Feed *feed, const Column *column, const Cell *cell) {
    sqlite3_str *problem = sqlite3_str_new(NULL);
    sqlite3_str_appendf(problem, "in the query's \"%w\", ", feed->source->fields.items[feed->column].name);
    explain_cell(&feed->source->reader, cell, column, problem);
    return refuse_query(feed, sqlite3_str_finish(problem));
}

static Status feed_expect(Feed *feed, uint32_t count) {
    feed->flat = count == feed->source->layout.attributes;
    if (feed->flat || count == feed->source->layout.column_count) return SQLITE_OK;
    return refuse_query(feed, sqlite3_mprintf("the query has %u value%s%s", count, count == 1 ? "" : "s",
                                              !feed->source->layout.scalars &&
                                                      2 * (uint64_t)count == feed->source->layout.attributes
                                                  ? " (were the vectors stored as float64?)"
                                                  : ""));
}

static Status feed_vector(Feed *feed, const Column *column, Cell *cell) {
    /* The source's row buffer is free between reads. */
    Source *source = feed->source;
    float *vector = (float *)row_vector(&source->layout, source->row, column->first);
    TRY(read_vector(&source->reader, source->fields.items + feed->column, cell, column->width, vector));
    for (uint32_t i = 0; i < column->width; i++) feed->values[column->first + i] = vector[i];
    return SQLITE_OK;
}

static Status feed_cell(Feed *feed, Cell *cell) {
    Source *source = feed->source;
    if (feed->column >= source->layout.column_count) return SQLITE_OK;
    const Column *column = source->layout.columns + feed->column;
    const Field *field = source->fields.items + feed->column;
    double *value = feed->values + column->first + feed->element;
    /* The common case, which a join meets for every value. */
    if (column->traits.scaled && cell_is_number(cell) && !field->marker_count &&
        fabs(cell->number) <= MAX_MAGNITUDE) {
        *value = cell->number;
        feed->column++;
        return SQLITE_OK;
    }
    bool whole_vector =
        column->traits.vector && (!feed->flat || (cell->type == SQLITE_BLOB && column->width == 1));
    Status status = SQLITE_OK;
    if (field->shape == SHAPE_UNKNOWN && cell->type == SQLITE_BLOB)
        *value = NAN; /* a column with no values is ignored, and may yet turn out to hold vectors */
    else if (whole_vector)
        status = feed_vector(feed, column, cell);
    else if (column->traits.by_equality)
        status = read_category(&source->reader, field, cell, value);
    else
        status = read_number(&source->reader, column->traits.vector ? &(Field){0} : field, cell, value);
    if (status == SQLITE_MISMATCH)
        return refuse_cell(feed, whole_vector ? column : &(Column){.traits.scaled = true}, cell);
    if (whole_vector || ++feed->element == column->width) {
        feed->column++;
        feed->element = 0;
    }
    return status;
}

static Status feed_floats(Feed *feed, Text bytes) {
    uint32_t attributes = feed->source->layout.attributes;
    if (bytes.size != attributes * sizeof(float))
        return refuse_query(
            feed,
            sqlite3_mprintf("the query is a BLOB of %lld bytes%s", (long long)bytes.size,
                            bytes.size == attributes * sizeof(double) ? ", which looks like float64" : ""));
    feed->flat = true;
    for (uint32_t i = 0; i < attributes; i++) {
        float number = 0;
        memcpy(&number, bytes.bytes + i * sizeof number, sizeof number);
        TRY(feed_cell(feed, &(Cell){.type = isnan(number) ? SQLITE_NULL : SQLITE_FLOAT, .number = number}));
    }
    return SQLITE_OK;
}

static Status feed_packed(Feed *feed, Text bytes) {
    uint32_t count = 0;
    Text rest = bytes;
    if (!packed_open(&rest, &count)) return feed_floats(feed, bytes);
    TRY(feed_expect(feed, count));
    for (uint32_t i = 0; i < count; i++) {
        Cell cell;
        if (!packed_next(&rest, &cell)) return feed_floats(feed, bytes);
        TRY(feed_cell(feed, &cell));
    }
    return SQLITE_OK;
}

/* JSON */

static Status each_json_item(Feed *feed, sqlite3_stmt **statement, const char *sql, Text json,
                             StatementVisitor *visit) {
    Host *host = feed->source->host;
    if (!*statement) TRY(host_prepare(host, statement, "%s", sql));
    TRY(sqlite3_bind_text(*statement, 1, json.bytes, (int)json.size, SQLITE_STATIC));
    Status status = host_each(host, *statement, visit, feed);
    sqlite3_clear_bindings(*statement);
    if (status != SQLITE_ERROR || (host->error && strncmp(host->error, "aura_knn", strlen("aura_knn")) == 0))
        return status;
    return refuse_query(
        feed, sqlite3_mprintf("the query is malformed JSON: %.*s", (int)LESSER(json.size, 60), json.bytes));
}

/* `atom` is NULL for an array or an object, and `value` is then its text. */
static const char items_sql[] = "SELECT value, atom IS NULL, key FROM json_each(?)";

static Status feed_json_item(void *context, sqlite3_stmt *item);

static Status feed_nested(Feed *feed, Text json) {
    const Column *column = feed->source->layout.columns + feed->column;
    const Field *field = feed->source->fields.items + feed->column;
    if (field->shape == SHAPE_UNKNOWN) return feed_cell(feed, &(Cell){.type = SQLITE_BLOB});
    if (!column->traits.vector || *json.bytes != '[' || feed->element ||
        sqlite3_stmt_busy(feed->reader->inner))
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" a nested array or object", field->name));
    Feed inner = {feed->reader, feed->source, feed->values, true, feed->column, 0, 0};
    TRY(each_json_item(&inner, &feed->reader->inner, items_sql, json, feed_json_item));
    if (inner.count != column->width)
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" %u values", field->name, inner.count));
    feed->column++;
    return SQLITE_OK;
}

static Status feed_json_item(void *context, sqlite3_stmt *item) {
    Feed *feed = context;
    Cell cell;
    TRY(cell_of_column(item, 0, &cell));
    feed->count++;
    bool nested = cell.type == SQLITE_TEXT && sqlite3_column_int(item, 1);
    return nested && feed->column < feed->source->layout.column_count ? feed_nested(feed, cell.text)
                                                                      : feed_cell(feed, &cell);
}

static Status feed_json_member(void *context, sqlite3_stmt *member) {
    Feed *feed = context;
    const Fields *fields = &feed->source->fields;
    const char *name = NULL;
    TRY(column_text(member, 2, &name));
    /* Members usually come in column order, so the search starts after the last one found. */
    for (size_t tried = 0; tried < fields->count; tried++) {
        uint32_t column = (uint32_t)((feed->column + tried) % fields->count);
        if (sqlite3_stricmp(fields->items[column].name, name) != 0) continue;
        if (!isnan(feed->values[feed->source->layout.columns[column].first]))
            return refuse_query(feed, sqlite3_mprintf("the query names \"%w\" twice", name));
        feed->column = column;
        return feed_json_item(feed, member);
    }
    return refuse_query(feed,
                        sqlite3_mprintf("the query names \"%.100w\", which is not an indexed column", name));
}

static Status take_length(void *context, sqlite3_stmt *row) {
    return feed_expect(context, (uint32_t)sqlite3_column_int(row, 0));
}

static Status feed_json(Feed *feed, Text json) {
    const Layout *layout = &feed->source->layout;
    json = text_trimmed(json);
    if (!json.size || (*json.bytes != '[' && *json.bytes != '{') || memchr(json.bytes, 0, json.size))
        return refuse_query(feed, sqlite3_mprintf("the query '%.*s' is not a JSON array or object",
                                                  (int)LESSER(json.size, 60), json.bytes));
    if (*json.bytes == '{') {
        for (uint32_t i = 0; i < layout->attributes; i++) feed->values[i] = NAN;
        return each_json_item(feed, &feed->reader->outer, items_sql, json, feed_json_member);
    }
    feed->flat = true;
    if (layout->attributes != layout->column_count)
        TRY(each_json_item(feed, &feed->reader->length, "SELECT json_array_length(?)", json, take_length));
    TRY(each_json_item(feed, &feed->reader->outer, items_sql, json, feed_json_item));
    return feed_expect(feed, feed->count);
}

/* Some JSON libraries give bytes. As float32, they would end in a number above 1e17. */
static bool is_json_as_bytes(Text bytes) {
    if (bytes.size < 2 || (bytes.bytes[0] != '[' && bytes.bytes[0] != '{') ||
        bytes.bytes[bytes.size - 1] != (bytes.bytes[0] == '[' ? ']' : '}'))
        return false;
    for (size_t i = 0; i < bytes.size; i++)
        if ((unsigned char)bytes.bytes[i] < '\t') return false;
    return true;
}

Status query_read(QueryReader *reader, Source *source, const Cell *query, double *values) {
    Feed feed = {.reader = reader, .source = source, .values = values};
    if (query->type == SQLITE_BLOB && !is_json_as_bytes(query->text))
        TRY(query->text.size % sizeof(float) ? feed_packed(&feed, query->text)
                                             : feed_floats(&feed, query->text));
    else if (!cell_is_number(query))
        TRY(feed_json(&feed, query->text));
    else
        return refuse_query(
            &feed, sqlite3_mprintf("the query is a bare number (to search from a row, use query_id)"));
    for (uint32_t i = 1; source->layout.metric->unit_vectors && i < source->layout.attributes; i++)
        if (!isnan(values[i]) != !isnan(values[0]))
            return refuse_query(&feed,
                                sqlite3_mprintf("under cosine, a query cannot leave out part of the vector"));
    return SQLITE_OK;
}
