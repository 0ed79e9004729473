#include "vtab/query.h"

#include "source/dates.h"
#include "vtab/packed.h"

#include <math.h>

/* A query being read. A list gives either an item for each field or, if `flat`, one for each element too. */
typedef struct Feed {
    Source *source;
    double *values;
    bool flat;
    bool nested;             /* within one vector's own array */
    uint32_t field, element; /* the next to be filled */
    uint32_t count;          /* of items seen */
} Feed;

/* A lone vector column takes a query in its own encoding, as well as in float32. */
static bool takes_own_encoding(const Source *source) {
    const Kind *kind = source->fields.items->shape.kind;
    return source->fields.count == 1 && kind && kind->element_size && kind != kinds + KIND_FLOAT32;
}

/* Fails with the problem, and then what a right query is. */
static Status refuse_query(const Feed *feed, char *problem) {
    enum { MOST_LISTED = 20 };
    const Source *source = feed->source;
    if (!problem) return SQLITE_NOMEM;
    sqlite3_str *message = sqlite3_str_new(NULL);
    sqlite3_str_appendf(message, "aura_knn: %z; expected %u value%s, for", problem, source->query_length,
                        source->query_length == 1 ? "" : "s");
    for (size_t i = 0; i < LESSER(source->fields.count, (size_t)MOST_LISTED); i++) {
        Shape shape = source_shape(source, i);
        sqlite3_str_appendf(message, "%s \"%w\"", i ? "," : "", source->fields.items[i].name);
        if (shape.kind->traits.vector) sqlite3_str_appendf(message, " (a vector of %u)", shape.width);
    }
    sqlite3_str_appendf(
        message,
        "%s, as a JSON array, a JSON object by column name, aura_vector(...) or a float32 BLOB of %u bytes",
        source->fields.count > MOST_LISTED ? ", ..." : "", 4 * source->query_length);
    Shape first = source_shape(source, 0);
    if (takes_own_encoding(source))
        sqlite3_str_appendf(message, ", or a %s BLOB of %u", first.kind->name,
                            first.width * first.kind->element_size);
    return host_fail_with(source->host, STATUS_REFUSED, message);
}

static Status refuse_cell(const Feed *feed, Shape shape, const Cell *cell) {
    sqlite3_str *problem = sqlite3_str_new(NULL);
    sqlite3_str_appendf(problem, "in the query's \"%w\", ", feed->source->fields.items[feed->field].name);
    kind_explain(&feed->source->reader, shape, cell, problem);
    return refuse_query(feed, sqlite3_str_finish(problem));
}

static Status feed_expect(Feed *feed, uint32_t count) {
    const Source *source = feed->source;
    feed->flat = count == source->query_length;
    if (feed->flat || count == source->fields.count) return SQLITE_OK;
    bool halved = !source->layout.doubles && 2 * (uint64_t)count == source->query_length;
    return refuse_query(feed, sqlite3_mprintf("the query has %u value%s%s", count, count == 1 ? "" : "s",
                                              halved ? " (were the vectors stored as float64?)" : ""));
}

static Status feed_field(Feed *feed, Cell *cell) {
    Source *source = feed->source;
    uint32_t first = source->fields.items[feed->field].attribute;
    Shape shape = source_shape(source, feed->field);
    /* The source's row buffer is free between reads. */
    Status status = source_read_cell(source, feed->field, cell);
    TRY(status == STATUS_UNREADABLE ? refuse_cell(feed, shape, cell) : status);
    for (uint32_t i = first; i < first + shape.width; i++)
        feed->values[i] = row_value(&source->layout, source->row, i);
    feed->field++;
    return SQLITE_OK;
}

/* One number of a vector. `missing` speaks of whole cells, so it does not apply. */
static Status feed_element(Feed *feed, Cell *cell) {
    Source *source = feed->source;
    Status status = read_number(&source->reader, &(Field){0}, cell,
                                feed->values + source->fields.items[feed->field].attribute + feed->element);
    TRY(status == STATUS_UNREADABLE ? refuse_cell(feed, shape_of(KIND_NUMBER, 1), cell) : status);
    if (++feed->element < source_shape(source, feed->field).width) return SQLITE_OK;
    feed->field++;
    feed->element = 0;
    return SQLITE_OK;
}

/* A column with no values yet is ignored, and may still turn out to hold dates, or vectors of any length. */
static Status skip_undecided_column(Feed *feed) {
    feed->values[feed->source->fields.items[feed->field++].attribute] = NAN;
    return SQLITE_OK;
}

static inline Status feed_cell(Feed *feed, Cell *cell) {
    const Source *source = feed->source;
    /* The caller counts the items, and refuses too many. */
    if (feed->field >= source->fields.count) return SQLITE_OK;
    const Field *field = source->fields.items + feed->field;
    /* The common case, which a join meets for every value. */
    if (field_takes_plain_numbers(field) && cell_is_number(cell) && fabs(cell->number) <= MAX_MAGNITUDE) {
        feed->values[field->attribute] = cell->number;
        feed->field++;
        return SQLITE_OK;
    }
    if (!field->shape.kind &&
        (cell->type == SQLITE_BLOB || (cell->type == SQLITE_TEXT && text_looks_like_date(cell->text))))
        return skip_undecided_column(feed);
    Shape shape = source_shape(source, feed->field);
    /* For a vector of one value, the two kinds of list are the same length. */
    bool element = shape.kind->traits.vector && feed->flat && (cell->type != SQLITE_BLOB || shape.width > 1);
    return element ? feed_element(feed, cell) : feed_field(feed, cell);
}

static Status feed_floats(Feed *feed, Text bytes) {
    uint32_t attributes = feed->source->query_length;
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
    const Field *field = feed->source->fields.items + feed->field;
    if (!field->shape.kind) return skip_undecided_column(feed);
    if (!field->shape.kind->traits.vector || *json.bytes != '[' || feed->element || feed->nested)
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" a nested array or object", field->name));
    Feed inner = {feed->source, feed->values, .flat = true, .nested = true, .field = feed->field};
    TRY(parse_json_items(feed->source->reader.parser, json, feed_json_item, &inner));
    if (inner.count != field->shape.width)
        return refuse_query(feed,
                            sqlite3_mprintf("the query gives \"%w\" %u values", field->name, inner.count));
    feed->field++;
    return SQLITE_OK;
}

static Status feed_json_item(void *context, JsonItem *item) {
    Feed *feed = context;
    feed->count++;
    return item->nested && feed->field < feed->source->fields.count ? feed_nested(feed, item->value.text)
                                                                    : feed_cell(feed, &item->value);
}

/* A name with blanks around it answers to the bare name, unless another column has that. */
static bool stands_in(const Fields *fields, uint32_t field, const char *key) {
    bool matches = name_matches(key, fields->items[field].name);
    for (size_t i = 0; matches && i < fields->count; i++)
        matches = sqlite3_stricmp(fields->items[i].name, key) != 0;
    return matches;
}

static Status feed_json_member(void *context, JsonItem *member) {
    Feed *feed = context;
    const Fields *fields = &feed->source->fields;
    /* Members usually come in column order, so the search starts after the last one found. */
    for (size_t tried = 0; tried < fields->count; tried++) {
        uint32_t column = (uint32_t)((feed->field + tried) % fields->count);
        if (sqlite3_stricmp(fields->items[column].name, member->key) != 0 &&
            !stands_in(fields, column, member->key))
            continue;
        if (!isnan(feed->values[fields->items[column].attribute]))
            return refuse_query(feed, sqlite3_mprintf("the query names \"%w\" twice", member->key));
        feed->field = column;
        return feed_json_item(feed, member);
    }
    return refuse_query(
        feed, sqlite3_mprintf("the query names \"%!.100w\", which is not an indexed column", member->key));
}

static Status feed_json_array(Feed *feed, Text json) {
    Parser *parser = feed->source->reader.parser;
    feed->flat = true;
    /* Only with a vector does the length say how to read the items. */
    if (feed->source->query_length != feed->source->fields.count) {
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
            bytes.size != source->query_length * sizeof(float))
            return status;
        host_forget_error(source->host);
    }
    return bytes.size % sizeof(float) ? feed_packed(feed, bytes) : feed_floats(feed, bytes);
}

static bool is_in_own_encoding(const Source *source, Text bytes) {
    Shape shape = source_shape(source, 0);
    return takes_own_encoding(source) && bytes.size == (size_t)shape.width * shape.kind->element_size;
}

/* JSON may have that length too. It wins only if it is a right query, made of numbers. */
static Status feed_own_encoding(Feed *feed, Cell blob) {
    Source *source = feed->source;
    Jsonb jsonb;
    TRY(parse_jsonb(source->reader.parser, blob.text, &jsonb));
    sqlite3_free(jsonb.json);
    if (jsonb.only_numbers || is_json_as_bytes(blob.text)) {
        Status status = feed_blob(&(Feed){.source = source, .values = feed->values}, blob.text);
        if (status != STATUS_REFUSED) return status;
        host_forget_error(source->host);
    }
    return feed_field(feed, &blob);
}

static Status feed_query(Feed *feed, const Cell *query) {
    const Layout *layout = &feed->source->layout;
    if (cell_is_number(query))
        return refuse_query(
            feed, sqlite3_mprintf("the query is a bare number (to search from a row, use query_id)"));
    if (query->type != SQLITE_BLOB)
        TRY(feed_json(feed, query->text));
    else
        TRY(is_in_own_encoding(feed->source, query->text) ? feed_own_encoding(feed, *query)
                                                          : feed_blob(feed, query->text));
    for (uint32_t i = 1; layout->metric->unit_vectors && i < layout->attributes; i++)
        if (!isnan(feed->values[i]) != !isnan(feed->values[0]))
            return refuse_query(feed,
                                sqlite3_mprintf("under cosine, a query cannot leave out part of the vector"));
    row_complete(layout, feed->values);
    return SQLITE_OK;
}

Status query_read(Source *source, const Cell *query, Holds *holds, double *values) {
    source->reader.holds = holds;
    Status status = feed_query(&(Feed){.source = source, .values = values}, query);
    source->reader.holds = NULL;
    return status;
}
