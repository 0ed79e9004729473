#include "source/kinds.h"

#include "cmm/place.h"

#include <math.h>

/* The cell has been converted. */
static bool is_missing(const Field *field, const Cell *cell, bool categorical) {
    static const char *const spellings[] = {"NA", "N/A", "NaN", "null", "?", NULL};
    if (cell->type == SQLITE_NULL) return true;
    bool text = cell->type == SQLITE_TEXT;
    if (text && (!cell->text.size || (!categorical && find_word(spellings, cell->text) >= 0))) return true;
    for (size_t i = 0; i < field->marker_count; i++) {
        const Item *marker = field->markers[i];
        if (text ? text_equals(cell->text, marker->value)
                 : cell_is_number(cell) && cell->number == marker->number)
            return true;
    }
    return false;
}

/* Numbers */

static Status read_plain(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    (void)width;
    double *number = values;
    TRY(cell_convert(reader->parser, reader->options.notation, cell));
    *number = NAN;
    if (is_missing(field, cell, false)) return SQLITE_OK;
    if (!cell_is_number(cell) || !(fabs(cell->number) <= MAX_MAGNITUDE)) return STATUS_UNREADABLE;
    *number = cell->number;
    return SQLITE_OK;
}

static Status recognise_plain(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    double number = NAN;
    Status status = read_plain(reader, field, cell, 1, &number);
    if (!isnan(number)) *width = 1;
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}

static void suggest_notations(Reader *reader, const Cell *cell, sqlite3_str *message) {
    static const struct {
        Notation notation;
        const char *options;
    } choices[] = {
        {{',', ""}, "decimal=','"},
        {{'.', ","}, "thousands=','"},
        {{',', "."}, "decimal=',', thousands='.'"},
        {{'.', " "}, "thousands=' '"},
        {{',', " "}, "decimal=',', thousands=' '"},
        {{'.', "'"}, "thousands=''''"},
    };
    bool point_reads = false;
    bool comma_reads = false;
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        bool *reads = choices[i].notation.decimal == '.' ? &point_reads : &comma_reads;
        Cell tried = {.type = SQLITE_TEXT, .text = cell->text};
        if (*reads || cell_convert(reader->parser, choices[i].notation, &tried) || !cell_is_number(&tried))
            continue;
        *reads = true;
        sqlite3_str_appendf(message, "; %s would read it as %.15g", choices[i].options, tried.number);
    }
    if (!point_reads && !comma_reads) {
        sqlite3_str_appendall(message, "; correct it, or if it means no value, list it in missing=(");
        append_cell(message, cell);
        sqlite3_str_appendall(message, ")");
    }
}

static void explain_plain(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)width;
    if (cell_is_number(cell)) {
        sqlite3_str_appendall(
            message, " is out of range; values must be finite and within 1e150, or listed in missing=(...)");
        return;
    }
    sqlite3_str_appendall(message, " is not a number");
    if (cell->type == SQLITE_TEXT && *cell->text.bytes == '[')
        sqlite3_str_appendall(message, "; a vector must be stored as a BLOB of float32 values");
    else if (cell->type == SQLITE_TEXT)
        suggest_notations(reader, cell, message);
}

static void write_plain(sqlite3_context *context, const double *means, uint32_t width) {
    (void)width;
    sqlite3_result_double(context, *means);
}

/* Categories */

/* Codes of twenty digits, or like "12E345", would fall together if they were read as doubles. */
static bool is_code(const Cell *converted) {
    enum { DIGITS_OF_ANY_INT64 = 18 };
    if (converted->type != SQLITE_FLOAT) return false;
    return isinf(converted->number) ||
           (fabs(converted->number) >= 0x1p63 && converted->text.size > DIGITS_OF_ANY_INT64 &&
            !memchr(converted->text.bytes, '.', converted->text.size));
}

static Status read_category(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    (void)width;
    double *number = values;
    bool was_text = cell->type == SQLITE_TEXT;
    TRY(cell_convert(reader->parser, reader->options.notation, cell));
    *number = NAN;
    if (is_missing(field, cell, true)) return SQLITE_OK;
    if (was_text && is_code(cell)) cell->type = SQLITE_TEXT;
    return dictionary_number(&reader->dictionary, cell, reader->holds, number);
}

/* Places */

/* Some data counts longitudes from 0 to 360. */
enum { GREATEST_LATITUDE = 90, LEAST_LONGITUDE = -180, GREATEST_LONGITUDE = 360 };

static Status read_latitude(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    TRY(read_plain(reader, field, cell, width, values));
    return fabs(*(double *)values) > GREATEST_LATITUDE ? STATUS_UNREADABLE : SQLITE_OK;
}

static Status read_longitude(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    TRY(read_plain(reader, field, cell, width, values));
    double degrees = *(double *)values;
    return degrees < LEAST_LONGITUDE || degrees > GREATEST_LONGITUDE ? STATUS_UNREADABLE : SQLITE_OK;
}

static void explain_degrees(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    if (cell_is_number(cell))
        sqlite3_str_appendf(message,
                            " is off the globe; a latitude is from %d to %d, and a longitude from %d to %d",
                            -GREATEST_LATITUDE, GREATEST_LATITUDE, LEAST_LONGITUDE, GREATEST_LONGITUDE);
    else
        explain_plain(reader, cell, width, message);
}

static void write_latitude(sqlite3_context *context, const double *means, uint32_t width) {
    (void)width;
    sqlite3_result_double(context, place_latitude(means));
}

static void write_longitude(sqlite3_context *context, const double *means, uint32_t width) {
    (void)width;
    sqlite3_result_double(context, place_longitude(means));
}

/* Vectors */

/* A BLOB of an odd size counts too, so that it is explained as a vector. */
static Status recognise_float32(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    (void)field;
    if (cell->type == SQLITE_BLOB) *width = GREATER((uint32_t)(cell->text.size / sizeof(float)), 1);
    return SQLITE_OK;
}

static Status read_float32(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    float *vector = values;
    if (cell->type != SQLITE_BLOB) {
        double number = 0;
        TRY(read_plain(reader, field, cell, 1, &number));
        for (uint32_t i = 0; i < width; i++) vector[i] = NAN;
        return isnan(number) ? SQLITE_OK : STATUS_UNREADABLE;
    }
    if (cell->text.size != width * sizeof(float)) return STATUS_UNREADABLE;
    memcpy(vector, cell->text.bytes, cell->text.size);
    /* The exponent of infinity and NaN is all ones, so adding one to it carries into the top bit. */
    uint32_t carries = 0;
    for (size_t i = 0; i < width; i++) carries |= (float_bits(vector[i]) & 0x7f800000U) + 0x00800000U;
    return carries >> 31 ? STATUS_UNREADABLE : SQLITE_OK;
}

static void explain_float32(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    size_t size = width * sizeof(float);
    bool blob = cell->type == SQLITE_BLOB;
    if (blob && cell->text.size == size) {
        sqlite3_str_appendall(message, " holds an infinity or a NaN");
    } else if (blob && (!cell->text.size || cell->text.size % sizeof(float))) {
        sqlite3_str_appendall(message, " is not a vector of float32 values");
    } else {
        sqlite3_str_appendf(message, " is not a vector of %u float32 values (%lld bytes)", width,
                            (long long)size);
        if (blob && cell->text.size == 2 * size) sqlite3_str_appendall(message, "; it looks like float64");
        if (blob) sqlite3_str_appendall(message, "; if every stored vector has a new length, run 'rebuild'");
    }
}

static void write_float32(sqlite3_context *context, const double *means, uint32_t width) {
    float *vector = sqlite3_malloc64(width * sizeof *vector);
    for (uint32_t i = 0; vector && i < width; i++) vector[i] = (float)means[i];
    if (vector)
        sqlite3_result_blob64(context, vector, width * sizeof *vector, sqlite3_free);
    else
        sqlite3_result_error_nomem(context);
}

const Kind kinds[KIND_COUNT] = {
    [KIND_NUMBER] =
        {"number", "numeric", {.scaled = true}, recognise_plain, read_plain, explain_plain, write_plain},
    [KIND_CATEGORY] = {"category", "categorical", {.by_equality = true}, .read = read_category},
    [KIND_LATITUDE] = {"latitude",
                       "place",
                       {.scaled = true, .place = true},
                       NULL,
                       read_latitude,
                       explain_degrees,
                       write_latitude},
    [KIND_LONGITUDE] = {"longitude",
                        "place",
                        {.scaled = true, .place = true},
                        NULL,
                        read_longitude,
                        explain_degrees,
                        write_longitude},
    [KIND_FLOAT32] = {"float32",
                      "vector",
                      {.vector = true},
                      recognise_float32,
                      read_float32,
                      explain_float32,
                      write_float32},
};

const Kind *kind_named(const char *name) {
    for (const Kind *kind = kinds; kind < kinds + KIND_COUNT; kind++)
        if (sqlite3_stricmp(kind->name, name) == 0) return kind;
    return NULL;
}

Status kind_recognise(Reader *reader, Field *field, Cell *cell) {
    for (const Kind *kind = kinds; kind < kinds + KIND_COUNT && !field->shape.kind; kind++) {
        uint32_t width = 0;
        if (kind->recognise) TRY(kind->recognise(reader, field, cell, &width));
        if (width) field->shape = (Shape){.kind = kind, .width = width};
    }
    return SQLITE_OK;
}

void kind_explain(Reader *reader, Shape shape, const Cell *cell, sqlite3_str *message) {
    append_cell(message, cell);
    shape.kind->explain(reader, cell, shape.width, message);
}
