#include "source/vectors.h"

#include "source/scalars.h"

#include <math.h>

/* A cell that is no vector may still be a gap. */
static Status read_gap(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values,
                       bool doubles) {
    double number = 0;
    TRY(read_plain(reader, field, cell, 1, &number));
    for (uint32_t i = 0; i < width; i++) {
        if (doubles)
            ((double *)values)[i] = NAN;
        else
            ((float *)values)[i] = NAN;
    }
    return isnan(number) ? SQLITE_OK : STATUS_UNREADABLE;
}

/* What the BLOBs share */

typedef struct Encoding {
    const char *name;
    size_t size; /* of an element */
    void (*encode)(double value, void *element);
} Encoding;

/* A BLOB of an odd size counts too, so that it is explained as a vector. */
static Status measure_blob(const Encoding *encoding, const Cell *cell, uint32_t *width) {
    if (cell->type == SQLITE_BLOB) *width = GREATER((uint32_t)(cell->text.size / encoding->size), 1);
    return SQLITE_OK;
}

static void explain_blob(const Encoding *encoding, const Cell *cell, uint32_t width, sqlite3_str *message) {
    size_t size = width * encoding->size;
    bool blob = cell->type == SQLITE_BLOB;
    if (blob && cell->text.size == size) {
        sqlite3_str_appendf(message, " holds an infinity or a NaN%s",
                            encoding->size == sizeof(double) ? ", or a value beyond 1e150" : "");
    } else if (blob && (!cell->text.size || cell->text.size % encoding->size)) {
        sqlite3_str_appendf(message,
                            " is not a vector of %s values; types=(...) names other encodings, "
                            "such as float16 and int8",
                            encoding->name);
    } else {
        sqlite3_str_appendf(message, " is not a vector of %u %s values (%lld bytes)", width, encoding->name,
                            (long long)size);
        if (blob && cell->text.size == width * sizeof(double))
            sqlite3_str_appendall(message, "; it looks like float64");
        if (blob && cell->text.size == width * sizeof(float))
            sqlite3_str_appendall(message, "; it looks like float32");
        if (blob) sqlite3_str_appendall(message, "; if every stored vector has a new length, run 'rebuild'");
    }
}

static void write_blob(const Encoding *encoding, sqlite3_context *context, const double *means,
                       uint32_t width) {
    uint8_t *bytes = sqlite3_malloc64(width * encoding->size);
    for (uint32_t i = 0; bytes && i < width; i++) encoding->encode(means[i], bytes + i * encoding->size);
    if (bytes)
        sqlite3_result_blob64(context, bytes, width * encoding->size, sqlite3_free);
    else
        sqlite3_result_error_nomem(context);
}

/* float32 */

Status read_float32(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    float *vector = values;
    if (cell->type != SQLITE_BLOB) return read_gap(reader, field, cell, width, values, false);
    if (cell->text.size != width * sizeof(float)) return STATUS_UNREADABLE;
    memcpy(vector, cell->text.bytes, cell->text.size);
    /* The exponent of infinity and NaN is all ones, so adding one to it carries into the top bit. */
    uint32_t carries = 0;
    for (size_t i = 0; i < width; i++) carries |= (float_bits(vector[i]) & 0x7f800000U) + 0x00800000U;
    return carries >> 31 ? STATUS_UNREADABLE : SQLITE_OK;
}

static void encode_float32(double value, void *element) {
    *(float *)element = (float)value;
}

static const Encoding float32_encoding = {"float32", sizeof(float), encode_float32};

Status recognise_float32(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    (void)field;
    return measure_blob(&float32_encoding, cell, width);
}

void explain_float32(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    explain_blob(&float32_encoding, cell, width, message);
}

void write_float32(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    write_blob(&float32_encoding, context, means, width);
}

/* float16 */

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7c00, HALF_FRACTION_BITS = 10, HALF_LEAST_EXPONENT = -14 };

Status read_float16(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    float *vector = values;
    if (cell->type != SQLITE_BLOB) return read_gap(reader, field, cell, width, values, false);
    if (cell->text.size != (size_t)width * FLOAT16_SIZE) return STATUS_UNREADABLE;
    bool finite = true;
    for (size_t i = 0; i < width; i++) {
        uint16_t half = 0;
        memcpy(&half, cell->text.bytes + i * sizeof half, sizeof half);
        int32_t magnitude = half & (HALF_SIGN - 1);
        finite &= magnitude < HALF_INFINITY;
        /* A normal number moves to a float's fields and bias; a subnormal one counts units of 2^-24. */
        uint32_t bits = ((uint32_t)magnitude << (23 - HALF_FRACTION_BITS)) + ((127U - 15U) << 23);
        float value = (float)magnitude * 0x1p-24F;
        if (magnitude >> HALF_FRACTION_BITS) memcpy(&value, &bits, sizeof value);
        vector[i] = half & HALF_SIGN ? -value : value;
    }
    return finite ? SQLITE_OK : STATUS_UNREADABLE;
}

/* The leading bit of the rounded significand carries into the exponent, as rounding up may too. */
static void encode_float16(double value, void *element) {
    int exponent = value == 0 ? HALF_LEAST_EXPONENT : GREATER(ilogb(value), HALF_LEAST_EXPONENT);
    int significand = (int)nearbyint(ldexp(fabs(value), HALF_FRACTION_BITS - exponent));
    int magnitude = ((exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + significand;
    *(uint16_t *)element = (uint16_t)(value < 0 ? HALF_SIGN | magnitude : magnitude);
}

static const Encoding float16_encoding = {"float16", sizeof(uint16_t), encode_float16};

Status recognise_float16(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    (void)field;
    return measure_blob(&float16_encoding, cell, width);
}

void explain_float16(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    explain_blob(&float16_encoding, cell, width, message);
}

void write_float16(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    write_blob(&float16_encoding, context, means, width);
}

/* float64 */

Status read_float64(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    double *vector = values;
    if (cell->type != SQLITE_BLOB) return read_gap(reader, field, cell, width, values, true);
    if (cell->text.size != width * sizeof(double)) return STATUS_UNREADABLE;
    memcpy(vector, cell->text.bytes, cell->text.size);
    bool in_range = true;
    for (size_t i = 0; i < width; i++) in_range &= fabs(vector[i]) <= MAX_MAGNITUDE;
    return in_range ? SQLITE_OK : STATUS_UNREADABLE;
}

static void encode_float64(double value, void *element) {
    *(double *)element = value;
}

static const Encoding float64_encoding = {"float64", sizeof(double), encode_float64};

Status recognise_float64(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    (void)field;
    return measure_blob(&float64_encoding, cell, width);
}

void explain_float64(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    explain_blob(&float64_encoding, cell, width, message);
}

void write_float64(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    write_blob(&float64_encoding, context, means, width);
}

/* int8 */

Status read_int8(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    float *vector = values;
    if (cell->type != SQLITE_BLOB) return read_gap(reader, field, cell, width, values, false);
    if (cell->text.size != width) return STATUS_UNREADABLE;
    const int8_t *elements = (const int8_t *)cell->text.bytes;
    for (size_t i = 0; i < width; i++) vector[i] = elements[i];
    return SQLITE_OK;
}

static void encode_int8(double value, void *element) {
    *(int8_t *)element = (int8_t)nearbyint(value);
}

static const Encoding int8_encoding = {"int8", sizeof(int8_t), encode_int8};

Status recognise_int8(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    (void)field;
    return measure_blob(&int8_encoding, cell, width);
}

void explain_int8(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    explain_blob(&int8_encoding, cell, width, message);
}

void write_int8(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    write_blob(&int8_encoding, context, means, width);
}

/* JSON */

typedef struct Elements {
    double *values;
    uint32_t room, count;
} Elements;

static Status take_element(void *context, JsonItem *item) {
    Elements *elements = context;
    if (!cell_is_number(&item->value) || !(fabs(item->value.number) <= MAX_MAGNITUDE))
        return STATUS_UNREADABLE;
    if (elements->count < elements->room) elements->values[elements->count] = item->value.number;
    elements->count++;
    return SQLITE_OK;
}

static bool opens_array(const Cell *cell) {
    Text text = text_trimmed(cell->text);
    return cell->type == SQLITE_TEXT && text.size && *text.bytes == '[' && !memchr(text.bytes, 0, text.size);
}

static Status parse_elements(Reader *reader, const Cell *cell, Elements *elements) {
    if (!opens_array(cell)) return STATUS_UNREADABLE;
    return parse_json_items(reader->parser, text_trimmed(cell->text), take_element, elements);
}

/* A faulty array counts too, so that it is explained as a vector. */
Status recognise_json(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    if (!opens_array(cell) || cell_is_missing(field, cell)) return SQLITE_OK;
    Status status = parse_json_length(reader->parser, text_trimmed(cell->text), width);
    *width = GREATER(*width, 1);
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}

Status read_json(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    if (!opens_array(cell) || cell_is_missing(field, cell))
        return read_gap(reader, field, cell, width, values, true);
    Elements elements = {.values = values, .room = width};
    TRY(parse_elements(reader, cell, &elements));
    return elements.count == width ? SQLITE_OK : STATUS_UNREADABLE;
}

void explain_json(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    Elements elements = {0};
    if (parse_elements(reader, cell, &elements))
        sqlite3_str_appendall(message, " is not a JSON array of numbers within 1e150, such as [1.5, 2]");
    else
        sqlite3_str_appendf(message,
                            " has %u values, not %u; if every stored vector has a new length, run 'rebuild'",
                            elements.count, width);
}

void write_json(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    sqlite3_str *builder = sqlite3_str_new(NULL);
    for (uint32_t i = 0; i < width; i++) {
        sqlite3_str_appendall(builder, i ? "," : "[");
        append_json_number(builder, means[i]);
    }
    sqlite3_str_appendall(builder, "]");
    char *json = NULL;
    if (finish_text(builder, &json))
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_text(context, json, -1, SQLITE_TRANSIENT);
    sqlite3_free(json);
}
