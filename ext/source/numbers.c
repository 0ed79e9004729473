#include "source/numbers.h"

enum { LONGEST_GROUPED_NUMBER = 400 };

#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_SPACE "\xe2\x80\xaf"

Status cell_of_value(sqlite3_value *value, Cell *cell) {
    *cell = (Cell){.type = sqlite3_value_type(value)};
    if (cell->type == SQLITE_FLOAT) {
        cell->number = sqlite3_value_double(value);
    } else if (cell->type == SQLITE_INTEGER) {
        cell->integer = sqlite3_value_int64(value);
        cell->number = (double)cell->integer;
    } else if (cell->type != SQLITE_NULL) {
        const void *bytes = cell->type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
        cell->text = (Text){bytes ? bytes : "", (size_t)sqlite3_value_bytes(value)};
        if (!bytes &&
            (cell->type == SQLITE_TEXT || cell->text.size || sqlite3_value_type(value) != SQLITE_BLOB))
            return SQLITE_NOMEM;
    }
    return SQLITE_OK;
}

Status cell_of_column(sqlite3_stmt *row, int column, Cell *cell) {
    sqlite3_value *value = sqlite3_column_value(row, column);
    TRY(cell_of_value(value, cell));
    cell->scratch = value;
    return SQLITE_OK;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool skip_prefix(Text *text, const char *prefix) {
    size_t size = strlen(prefix);
    if (!size || size > text->size || memcmp(text->bytes, prefix, size) != 0) return false;
    text->bytes += size;
    text->size -= size;
    return true;
}

static bool skip_suffix(Text *text, const char *suffix) {
    size_t size = strlen(suffix);
    if (size > text->size || memcmp(text->bytes + text->size - size, suffix, size) != 0) return false;
    text->size -= size;
    return true;
}

/* Strips any of the pieces, in any order, from both ends. */
static Text strip(Text text, const char *const *pieces, size_t count) {
    for (size_t i = 0; i < count;)
        i = skip_prefix(&text, pieces[i]) || skip_suffix(&text, pieces[i]) ? 0 : i + 1;
    return text;
}

Text text_trimmed(Text text) {
    static const char *const blanks[] = {" ", "\t", "\r", "\n", "\f", "\v", NO_BREAK_SPACE, "\xef\xbb\xbf"};
    if (text.size && (signed char)text.bytes[0] > ' ' && (signed char)text.bytes[text.size - 1] > ' ')
        return text;
    return strip(text, blanks, COUNT_OF(blanks));
}

bool text_equals(Text text, const char *other) {
    return text.size == strlen(other) && sqlite3_strnicmp(text.bytes, other, (int)text.size) == 0;
}

static size_t copy_digits(Text *text, char **to) {
    size_t count = 0;
    for (; text->size && is_digit(*text->bytes); text->size--, count++) *(*to)++ = *text->bytes++;
    return count;
}

static bool skip_thousands(Text *text, const char *separator) {
    return skip_prefix(text, separator) ||
           (*separator == ' ' && (skip_prefix(text, NO_BREAK_SPACE) || skip_prefix(text, NARROW_SPACE)));
}

/*
 * Writes the text in plain notation, into LONGEST_GROUPED_NUMBER bytes. It fails where a separator is out of
 * place, so that "2,6" is never taken for 26. Inner groups of two digits are the Indian way.
 */
static bool rewrite_plainly(Text text, Notation notation, char *to) {
    if (text.size >= LONGEST_GROUPED_NUMBER) return false;
    if (skip_prefix(&text, "-"))
        *to++ = '-';
    else
        skip_prefix(&text, "+");
    const char *first = to;
    size_t digits = copy_digits(&text, &to);
    bool grouped = false;
    for (; skip_thousands(&text, notation.thousands); grouped = true) {
        if (digits < (grouped ? 2U : 1U) || digits > 3 || *first == '0') return false;
        digits = copy_digits(&text, &to);
    }
    if (grouped && digits != 3) return false;
    if (skip_prefix(&text, (char[]){notation.decimal, 0})) *to++ = '.';
    digits += copy_digits(&text, &to);
    if (skip_prefix(&text, "e") || skip_prefix(&text, "E")) {
        *to++ = 'e';
        if (skip_prefix(&text, "-"))
            *to++ = '-';
        else
            skip_prefix(&text, "+");
        if (!copy_digits(&text, &to)) return false;
    }
    *to = 0;
    return digits && !text.size;
}

static void convert_in_place(sqlite3_value *value, Cell *cell) {
    int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return;
    cell->type = type;
    cell->integer = sqlite3_value_int64(value);
    cell->number = sqlite3_value_double(value);
}

static Status convert_echo(void *cell, sqlite3_stmt *row) {
    convert_in_place(sqlite3_column_value(row, 0), cell);
    return SQLITE_DONE;
}

Status cell_convert(NumberReader *reader, Notation notation, Cell *cell) {
    if (cell->type != SQLITE_TEXT) return SQLITE_OK;
    Text text = cell->text = text_trimmed(cell->text);
    /* SQLite would stop reading at a NUL. */
    if (!text.size || memchr(text.bytes, 0, text.size)) return SQLITE_OK;
    bool plain = notation.decimal == '.' && !*notation.thousands;
    if (plain && cell->scratch) convert_in_place(cell->scratch, cell);
    char rewritten[LONGEST_GROUPED_NUMBER];
    if (cell->type != SQLITE_TEXT || !rewrite_plainly(text, notation, rewritten)) return SQLITE_OK;
    if (!reader->echo) TRY(host_prepare(reader->host, &reader->echo, "SELECT ?"));
    TRY(sqlite3_bind_text(reader->echo, 1, rewritten, -1, SQLITE_STATIC));
    return host_each(reader->host, reader->echo, convert_echo, cell);
}

bool text_looks_numeric(Text text) {
    static const char *const dressing[] = {" ",
                                           NO_BREAK_SPACE,
                                           NARROW_SPACE,
                                           "$",
                                           "%",
                                           "(",
                                           ")",
                                           "-",
                                           "+",
                                           "<",
                                           ">",
                                           "'",
                                           "\"",
                                           "\xe2\x82\xac",
                                           "\xc2\xa3",
                                           "\xc2\xa5",
                                           "\xe2\x82\xb9",
                                           "\xe2\x88\x92"};
    static const Notation notations[] = {{'.', ","}, {',', "."}, {'.', " "}, {',', " "},
                                         {'.', "'"}, {',', "'"}, {'.', "_"}, {'.', "\xe2\x80\x99"}};
    text = strip(text, dressing, COUNT_OF(dressing));
    if (text_equals(text, "inf") || text_equals(text, "infinity")) return true;
    if (!text.size || !(is_digit(*text.bytes) || *text.bytes == '.' || *text.bytes == ',')) return false;
    char rewritten[LONGEST_GROUPED_NUMBER];
    for (size_t i = 0; i < COUNT_OF(notations); i++)
        if (rewrite_plainly(text, notations[i], rewritten)) return true;
    return false;
}
