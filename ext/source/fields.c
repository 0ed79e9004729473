#include "source/fields.h"

#include "base/memory.h"

#include <math.h>

enum { LONGEST_QUOTE = 60 };

Status fields_add(Fields *fields, const char *name, const char *original) {
    TRY(RESERVE(fields->items, fields->capacity, fields->count + 1));
    Field field = {.name = sqlite3_mprintf("%s", name), .original = sqlite3_mprintf("%s", original)};
    if (field.name && field.original) {
        fields->items[fields->count++] = field;
        return SQLITE_OK;
    }
    sqlite3_free(field.name);
    sqlite3_free(field.original);
    return SQLITE_NOMEM;
}

void fields_free(Fields *fields) {
    for (size_t i = 0; i < fields->count; i++) {
        sqlite3_free(fields->items[i].name);
        sqlite3_free(fields->items[i].original);
        free(fields->items[i].markers);
    }
    free(fields->items);
    *fields = (Fields){0};
}

Status field_find_markers(Field *field, const Options *options) {
    if (field->markers || !options->missing.count) return SQLITE_OK;
    field->markers = calloc(options->missing.count, sizeof(const Item *));
    if (!field->markers) return SQLITE_NOMEM;
    for (size_t i = 0; i < options->missing.count; i++) {
        const Item *item = options->missing.items + i;
        if (!item->name || sqlite3_stricmp(item->name, field->original) == 0)
            field->markers[field->marker_count++] = item;
    }
    return SQLITE_OK;
}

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

Status read_number(Reader *reader, const Field *field, Cell *cell, double *number) {
    TRY(cell_convert(&reader->numbers, reader->options.notation, cell));
    *number = NAN;
    if (is_missing(field, cell, false)) return SQLITE_OK;
    if (!cell_is_number(cell) || !(fabs(cell->number) <= MAX_MAGNITUDE)) return SQLITE_MISMATCH;
    *number = cell->number;
    return SQLITE_OK;
}

Status read_category(Reader *reader, const Field *field, Cell *cell, double *number) {
    bool was_text = cell->type == SQLITE_TEXT;
    TRY(cell_convert(&reader->numbers, reader->options.notation, cell));
    *number = NAN;
    if (is_missing(field, cell, true)) return SQLITE_OK;
    /* Codes of twenty digits, or like "12E345", would fall together as doubles. */
    bool too_long = cell->type == SQLITE_FLOAT && fabs(cell->number) >= 0x1p63 && cell->text.size > 18 &&
                    !memchr(cell->text.bytes, '.', cell->text.size);
    if (was_text && cell_is_number(cell) && (too_long || isinf(cell->number))) cell->type = SQLITE_TEXT;
    return dictionary_number(&reader->dictionary, cell, number);
}

Status read_vector(Reader *reader, const Field *field, Cell *cell, uint32_t length, float *vector) {
    if (cell->type != SQLITE_BLOB) {
        double number = 0;
        TRY(read_number(reader, field, cell, &number));
        for (uint32_t i = 0; i < length; i++) vector[i] = NAN;
        return isnan(number) ? SQLITE_OK : SQLITE_MISMATCH;
    }
    if (cell->text.size != length * sizeof(float)) return SQLITE_MISMATCH;
    memcpy(vector, cell->text.bytes, cell->text.size);
    /* The exponent of infinity and NaN is all ones, so adding one to it carries into the top bit. */
    uint32_t carries = 0;
    for (size_t i = 0; i < length; i++) carries |= (float_bits(vector[i]) & 0x7f800000U) + 0x00800000U;
    return carries >> 31 ? SQLITE_MISMATCH : SQLITE_OK;
}

static void quote_cell(const Cell *cell, sqlite3_str *message) {
    size_t shown = LESSER(cell->text.size, (size_t)LONGEST_QUOTE);
    while (shown < cell->text.size && shown && (cell->text.bytes[shown] & 0xc0) == 0x80) shown--;
    if (cell->type == SQLITE_BLOB)
        sqlite3_str_appendf(message, "a BLOB of %lld bytes", (long long)cell->text.size);
    else if (cell->text.size)
        sqlite3_str_appendf(message, "'%.*s%s'", (int)shown, cell->text.bytes,
                            shown < cell->text.size ? "..." : "");
    else
        sqlite3_str_appendf(message, "%.15g", cell->number);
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
        if (*reads || cell_convert(&reader->numbers, choices[i].notation, &tried) || !cell_is_number(&tried))
            continue;
        *reads = true;
        sqlite3_str_appendf(message, "; %s would read it as %.15g", choices[i].options, tried.number);
    }
    if (!point_reads && !comma_reads) {
        sqlite3_str_appendall(message, "; correct it, or if it means no value, list it in missing=(");
        quote_cell(cell, message);
        sqlite3_str_appendall(message, ")");
    }
}

void explain_cell(Reader *reader, const Cell *cell, const Column *column, sqlite3_str *message) {
    quote_cell(cell, message);
    if (column->traits.vector) {
        size_t size = column->width * sizeof(float);
        if (cell->type == SQLITE_BLOB && cell->text.size == size) {
            sqlite3_str_appendall(message, " holds an infinity or a NaN");
            return;
        }
        sqlite3_str_appendf(message, " is not a vector of %u float32 values (%lld bytes)", column->width,
                            (long long)size);
        if (cell->type == SQLITE_BLOB && cell->text.size == 2 * size)
            sqlite3_str_appendall(message, "; it looks like float64");
        if (cell->type == SQLITE_BLOB)
            sqlite3_str_appendall(message, "; if every stored vector has a new length, run 'rebuild'");
    } else if (cell_is_number(cell)) {
        sqlite3_str_appendall(
            message, " is out of range; values must be finite and within 1e150, or listed in missing=(...)");
    } else {
        sqlite3_str_appendall(message, " is not a number");
        if (cell->type == SQLITE_TEXT && *cell->text.bytes == '[')
            sqlite3_str_appendall(message, "; a vector must be stored as a BLOB of float32 values");
        else if (cell->type == SQLITE_TEXT)
            suggest_notations(reader, cell, message);
    }
}
