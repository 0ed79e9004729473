#include "vtab/query.h"

#include "vtab/packed.h"

#include <math.h>

/* A query being read. A list gives either an item for each column or, if `flat`, one for each attribute. */
typedef struct Feed {
    Source *source;
    double *values;
    bool flat;
    bool nested;              /* within one vector's own array */
    uint32_t column, element; /* the next to be filled */
    uint32_t count;           /* of items seen */
} Feed;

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
    return host_fail_with(source->host, STATUS_REFUSED, message);
}

static Status refuse_cell(const Feed *feed, Shape shape, const Cell *cell) {
    sqlite3_str *problem = sqlite3_str_new(NULL);
    sqlite3_str_appendf(problem, "in the query's \"%w\", ", feed->source->fields.items[feed->column].name);
    kind_explain(&feed->source->reader, shape, cell, problem);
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

static Status feed_column(Feed *feed, Cell *cell) {
    Source *source = feed->source;
    const Column *column = source->layout.columns + feed->column;
    Shape shape = source_shape(source, feed->column);
    /* The source's row buffer is free between reads. */
    Status status = shape.kind->read(&source->reader, source->fields.items + feed->column, cell, shape.width,
                                     source_values(source, source->row, column));
    TRY(status == STATUS_UNREADABLE ? refuse_cell(feed, shape, cell) : status);
    for (uint32_t i = column->first; i < column->first + column->width; i++)
        feed->values[i] = row_value(&source->layout, source->row, i);
    feed->column++;
    return SQLITE_OK;
}

/* One number of a vector. `missing` speaks of whole cells, so it does not apply. */
static Status feed_element(Feed *feed, Cell *cell) {
    const Column *column = feed->source->layout.columns + feed->column;
    Status status =
        read_number(&feed->source->reader, &(Field){0}, cell, feed->values + column->first + feed->element);
    TRY(status == STATUS_UNREADABLE ? refuse_cell(feed, (Shape){kinds + KIND_NUMBER, 1}, cell) : status);
    if (++feed->element < column->width) return SQLITE_OK;
    feed->column++;
    feed->element = 0;
    return SQLITE_OK;
}

/* A column with no values yet is ignored, and may still turn out to hold vectors of any length. */
static Status skip_undecided_column(Feed *feed) {
    feed->values[feed->source->layout.columns[feed->column++].first] = NAN;
    return SQLITE_OK;
}

static inline Status feed_cell(Feed *feed, Cell *cell) {
    const Source *source = feed->source;
    /* The caller counts the items, and refuses too many. */
    if (feed->column >= source->layout.column_count) return SQLITE_OK;
    const Column *column = source->layout.columns + feed->column;
    const Field *field = source->fields.items + feed->column;
    /* The common case, which a join meets for every value. */
    if (field_takes_plain_numbers(field) && cell_is_number(cell) && fabs(cell->number) <= MAX_MAGNITUDE) {
        feed->values[column->first] = cell->number;
        feed->column++;
        return SQLITE_OK;
    }
    if (!field->shape.kind && cell->type == SQLITE_BLOB) return skip_undecided_column(feed);
    /* For a vector of one value, the two kinds of list are the same length. */
    bool element = column->traits.vector && feed->flat && (cell->type != SQLITE_BLOB || column->width > 1);
    return element ? feed_element(feed, cell) : feed_column(feed, cell);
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

static Status refuse_if_malformed(Feed *feed, Text json, Status status) {
    if (status != STATUS_UNREADABLE) return status;
    return refuse_query(feed,
                        sqlite3_mprintf("the query is malformed JSON: %.*s", text_shown(json), json.bytes));
}

static Status feed_json_item(void *context, JsonItem *item);

static Status feed_nested(Feed *feed, Text json) {
    const Column *column = feed->source->layout.columns + feed->column;
    const Field *field = feed->source->fields.items + feed->column;
    if (!field->shape.kind) return skip_undecided_column(feed);
    if (!column->traits.vector || *json.bytes != '[' || feed->element || feed->nested)
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" a nested array or object", field->name));
    Feed inner = {feed->source, feed->values, .flat = true, .nested = true, .column = feed->column};
    TRY(parse_json_items(feed->source->reader.parser, json, feed_json_item, &inner));
    if (inner.count != column->width)
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" %u values", field->name, inner.count));
    feed->column++;
    return SQLITE_OK;
}

static Status feed_json_item(void *context, JsonItem *item) {
    Feed *feed = context;
    feed->count++;
    return item->nested && feed->column < feed->source->layout.column_count
               ? feed_nested(feed, item->value.text)
               : feed_cell(feed, &item->value);
}

static Status feed_json_member(void *context, JsonItem *member) {
    Feed *feed = context;
    const Fields *fields = &feed->source->fields;
    /* Members usually come in column order, so the search starts after the last one found. */
    for (size_t tried = 0; tried < fields->count; tried++) {
        uint32_t column = (uint32_t)((feed->column + tried) % fields->count);
        if (sqlite3_stricmp(fields->items[column].name, member->key) != 0) continue;
        if (!isnan(feed->values[feed->source->layout.columns[column].first]))
            return refuse_query(feed, sqlite3_mprintf("the query names \"%w\" twice", member->key));
        feed->column = column;
        return feed_json_item(feed, member);
    }
    return refuse_query(
        feed, sqlite3_mprintf("the query names \"%!.100w\", which is not an indexed column", member->key));
}

static Status feed_json_array(Feed *feed, Text json) {
    Parser *parser = feed->source->reader.parser;
    feed->flat = true;
    /* Only with a vector does the length say how to read the items. */
    if (feed->source->layout.attributes != feed->source->layout.column_count) {
        uint32_t length = 0;
        TRY(parse_json_length(parser, json, &length));
        TRY(feed_expect(feed, length));
    }
    TRY(parse_json_items(parser, json, feed_json_item, feed));
    return feed_expect(feed, feed->count);
}

static Status feed_json(Feed *feed, Text json) {
    json = text_trimmed(json);
    if (!json.size || (*json.bytes != '[' && *json.bytes != '{') || memchr(json.bytes, 0, json.size))
        return refuse_query(feed, sqlite3_mprintf("the query '%.*s' is not a JSON array or object",
                                                  text_shown(json), json.bytes));
    if (*json.bytes == '[') return refuse_if_malformed(feed, json, feed_json_array(feed, json));
    for (uint32_t i = 0; i < feed->source->layout.attributes; i++) feed->values[i] = NAN;
    return refuse_if_malformed(feed, json,
                               parse_json_items(feed->source->reader.parser, json, feed_json_member, feed));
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

/*
 * About one short float32 BLOB in ten thousand is also valid JSONB, since a JSONB string may hold any bytes.
 * Such an accident is no query, and it is not made of numbers, so those two tests tell it from the real
 * thing.
 */
static Status feed_blob(Feed *feed, Text bytes) {
    Source *source = feed->source;
    if (is_json_as_bytes(bytes)) return feed_json(feed, bytes);
    Jsonb jsonb;
    TRY(parse_jsonb(source->reader.parser, bytes, &jsonb));
    if (jsonb.json) {
        Status status = feed_json(&(Feed){.source = source, .values = feed->values}, text_from(jsonb.json));
        sqlite3_free(jsonb.json);
        if (status != STATUS_REFUSED || jsonb.only_numbers ||
            bytes.size != source->layout.attributes * sizeof(float))
            return status;
        host_forget_error(source->host);
    }
    return bytes.size % sizeof(float) ? feed_packed(feed, bytes) : feed_floats(feed, bytes);
}

static Status feed_query(Feed *feed, const Cell *query) {
    const Layout *layout = &feed->source->layout;
    if (cell_is_number(query))
        return refuse_query(
            feed, sqlite3_mprintf("the query is a bare number (to search from a row, use query_id)"));
    TRY(query->type == SQLITE_BLOB ? feed_blob(feed, query->text) : feed_json(feed, query->text));
    for (uint32_t i = 1; layout->metric->unit_vectors && i < layout->attributes; i++)
        if (!isnan(feed->values[i]) != !isnan(feed->values[0]))
            return refuse_query(feed,
                                sqlite3_mprintf("under cosine, a query cannot leave out part of the vector"));
    return SQLITE_OK;
}

Status query_read(Source *source, const Cell *query, Holds *holds, double *values) {
    source->reader.holds = holds;
    Status status = feed_query(&(Feed){.source = source, .values = values}, query);
    source->reader.holds = NULL;
    return status;
}
