#include "source/scalars.h"

#include "cmm/place.h"

#include <math.h>

/* Numbers */

Status read_plain(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    (void)width;
    double *number = values;
    TRY(cell_convert(reader->parser, reader->options.notation, cell));
    *number = NAN;
    if (cell_is_missing(field, cell)) return SQLITE_OK;
    if (!cell_is_number(cell) || !(fabs(cell->number) <= MAX_MAGNITUDE)) return STATUS_UNREADABLE;
    *number = cell->number;
    return SQLITE_OK;
}

Status recognise_plain(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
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
        /* Where both read a value, its comma has just three digits after it, which decimals seldom have. */
        {{'.', ","}, "thousands=','"},
        {{',', ""}, "decimal=','"},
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
    if (point_reads || comma_reads) return;
    if (text_has_unit(cell->text)) {
        sqlite3_str_appendall(
            message, "; store the number alone, in one unit, and with no symbol but a leading minus");
    } else {
        suggest_missing(cell, message);
    }
}

void explain_plain(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)width;
    if (cell_is_number(cell)) {
        sqlite3_str_appendall(
            message, " is out of range; values must be finite and within 1e150, or listed in missing=(...)");
        return;
    }
    sqlite3_str_appendall(message, " is not a number");
    if (cell->type == SQLITE_BLOB && blob_may_be_a_number(cell->text.size))
        sqlite3_str_appendall(
            message, "; Python stores a NumPy number so, unless it is converted with int() or float()");
    else if (cell->type == SQLITE_TEXT && *cell->text.bytes == '[')
        sqlite3_str_appendall(message,
                              "; a column of JSON arrays is a vector if it is named in columns=(...)");
    else if (cell->type == SQLITE_TEXT)
        suggest_notations(reader, cell, message);
}

void write_plain(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    (void)width;
    sqlite3_result_double(context, *means);
}

/* True and False */

int cell_truth(const Cell *cell) {
    static const char *const truths[] = {"false", "true", NULL};
    return cell->type == SQLITE_TEXT ? find_word(truths, text_trimmed(cell->text)) : -1;
}

Status recognise_boolean(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    (void)reader;
    *width = cell_truth(cell) >= 0 && !cell_is_missing(field, cell);
    return SQLITE_OK;
}

Status read_boolean(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    double *number = values;
    Status status = read_plain(reader, field, cell, width, values);
    if (status != STATUS_UNREADABLE) return *number < 0 || *number > 1 ? STATUS_UNREADABLE : status;
    *number = cell_truth(cell);
    return *number < 0 ? STATUS_UNREADABLE : SQLITE_OK;
}

void explain_boolean(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    (void)width;
    sqlite3_str_appendall(message, " is not True, False, 1 or 0");
    suggest_missing(cell, message);
}

void write_boolean(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    (void)width;
    sqlite3_result_text(context, *means > 0.5 ? "True" : "False", -1, SQLITE_STATIC);
}

/* Numbers compared by ratio */

Status read_log(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    double *number = values;
    TRY(read_plain(reader, field, cell, width, values));
    if (*number < 0) return STATUS_UNREADABLE;
    *number = log1p(*number);
    return SQLITE_OK;
}

void explain_log(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    if (cell_is_number(cell) && cell->number < 0)
        sqlite3_str_appendall(message,
                              " is negative, and the type log takes 0 or more; leave the column out of "
                              "types, or if this means no value, list it in missing=(...)");
    else
        explain_plain(reader, cell, width, message);
}

void write_log(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    write_plain(parser, context, &(double){expm1(*means)}, width);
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

Status read_category(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    (void)width;
    double *number = values;
    bool was_text = cell->type == SQLITE_TEXT;
    TRY(cell_convert(reader->parser, reader->options.notation, cell));
    *number = NAN;
    if (cell_is_marked_missing(field, cell)) return SQLITE_OK;
    if (was_text && is_code(cell)) cell->type = SQLITE_TEXT;
    return dictionary_number(&reader->dictionary, cell, reader->holds, number);
}

Status read_category_with_gaps(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    if (cell->type == SQLITE_TEXT && gap_spelling(text_trimmed(cell->text))) cell->type = SQLITE_NULL;
    return read_category(reader, field, cell, width, values);
}

/* Places */

/* Some data counts longitudes from 0 to 360. */
enum { GREATEST_LATITUDE = 90, LEAST_LONGITUDE = -180, GREATEST_LONGITUDE = 360 };

Status read_latitude(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    TRY(read_plain(reader, field, cell, width, values));
    return fabs(*(double *)values) > GREATEST_LATITUDE ? STATUS_UNREADABLE : SQLITE_OK;
}

Status read_longitude(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    TRY(read_plain(reader, field, cell, width, values));
    double degrees = *(double *)values;
    return degrees < LEAST_LONGITUDE || degrees > GREATEST_LONGITUDE ? STATUS_UNREADABLE : SQLITE_OK;
}

void explain_degrees(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    if (cell_is_number(cell))
        sqlite3_str_appendf(message,
                            " is off the globe; a latitude is from %d to %d, and a longitude from %d to %d",
                            -GREATEST_LATITUDE, GREATEST_LATITUDE, LEAST_LONGITUDE, GREATEST_LONGITUDE);
    else
        explain_plain(reader, cell, width, message);
}

void write_latitude(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    (void)width;
    sqlite3_result_double(context, place_latitude(means));
}

void write_longitude(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)parser;
    (void)width;
    sqlite3_result_double(context, place_longitude(means));
}
