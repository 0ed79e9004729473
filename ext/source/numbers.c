#include "source/numbers.h"

/* Room for any double written out in full, with its separators. */
enum { LONGEST_GROUPED_NUMBER = 400 };

#define MINUS_SIGN "\xe2\x88\x92"
#define NARROW_SPACE "\xe2\x80\xaf"

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static size_t copy_digits(Text *text, char **to) {
    size_t count = 0;
    for (; text->size && is_digit(*text->bytes); text->size--, count++) *(*to)++ = *text->bytes++;
    return count;
}

static bool skip_thousands(Text *text, const char *separator) {
    return text_skip_prefix(text, separator) ||
           (*separator == ' ' &&
            (text_skip_prefix(text, NO_BREAK_SPACE) || text_skip_prefix(text, NARROW_SPACE)));
}

/*
 * Writes the text in plain notation, into LONGEST_GROUPED_NUMBER bytes. It fails where a separator is out of
 * place, so that "2,6" is never taken for 26. Inner groups of two digits are the Indian way.
 */
static bool rewrite_plainly(Text text, Notation notation, char *to) {
    if (text.size >= LONGEST_GROUPED_NUMBER) return false;
    if (text_skip_prefix(&text, "-") || text_skip_prefix(&text, MINUS_SIGN))
        *to++ = '-';
    else
        text_skip_prefix(&text, "+");
    const char *first = to;
    size_t digits = copy_digits(&text, &to);
    bool grouped = false;
    for (; skip_thousands(&text, notation.thousands); grouped = true) {
        if (digits < (grouped ? 2U : 1U) || digits > 3 || *first == '0') return false;
        digits = copy_digits(&text, &to);
    }
    if (grouped && digits != 3) return false;
    if (text_skip_prefix(&text, (char[]){notation.decimal, 0})) *to++ = '.';
    digits += copy_digits(&text, &to);
    if (text_skip_prefix(&text, "e") || text_skip_prefix(&text, "E")) {
        *to++ = 'e';
        if (text_skip_prefix(&text, "-") || text_skip_prefix(&text, MINUS_SIGN))
            *to++ = '-';
        else
            text_skip_prefix(&text, "+");
        if (!copy_digits(&text, &to)) return false;
    }
    *to = 0;
    return digits && !text.size;
}

Status cell_convert(Parser *parser, Notation notation, Cell *cell) {
    if (cell->type != SQLITE_TEXT) return SQLITE_OK;
    Text text = cell->text = text_trimmed(cell->text);
    /* SQLite would stop reading at a NUL. */
    if (!text.size || memchr(text.bytes, 0, text.size)) return SQLITE_OK;
    bool plain = notation.decimal == '.' && !*notation.thousands;
    if (plain && cell->scratch) cell_take_number(cell, cell->scratch);
    char rewritten[LONGEST_GROUPED_NUMBER];
    if (cell->type != SQLITE_TEXT || !rewrite_plainly(text, notation, rewritten)) return SQLITE_OK;
    return parse_number(parser, rewritten, cell);
}

/* Only well-known ones, since "12A" and "3rd" are labels. */
static Text without_unit(Text text) {
    static const char *const units[] = {"k",
                                        "m",
                                        "mn",
                                        "bn",
                                        "mg",
                                        "g",
                                        "kg",
                                        "lb",
                                        "lbs",
                                        "oz",
                                        "mm",
                                        "cm",
                                        "km",
                                        "mi",
                                        "in",
                                        "ft",
                                        "m2",
                                        "sqft",
                                        "sq ft",
                                        "ml",
                                        "l",
                                        "cc",
                                        "ms",
                                        "s",
                                        "sec",
                                        "min",
                                        "mins",
                                        "h",
                                        "hr",
                                        "hrs",
                                        "days",
                                        "months",
                                        "years",
                                        "yrs",
                                        "kb",
                                        "mb",
                                        "gb",
                                        "tb",
                                        "hz",
                                        "mhz",
                                        "ghz",
                                        "w",
                                        "kw",
                                        "kwh",
                                        "hp",
                                        "bhp",
                                        "mph",
                                        "km/h",
                                        "kmpl",
                                        "mpg",
                                        "kcal",
                                        "usd",
                                        "eur",
                                        "gbp",
                                        "m\xc2\xb2",
                                        "\xc2\xb0",
                                        "\xc2\xb0\x43",
                                        "\xc2\xb0\x46",
                                        NULL};
    for (size_t digits = text.size; digits; digits--) {
        Text rest = text_trimmed((Text){text.bytes + digits, text.size - digits});
        if (is_digit(text.bytes[digits - 1]) && find_word(units, rest) >= 0)
            return (Text){text.bytes, digits};
    }
    return text;
}

static Text undressed(Text text) {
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
                                           MINUS_SIGN};
    text = text_stripped(text, dressing, COUNT_OF(dressing));
    return text.size && is_digit(*text.bytes) ? without_unit(text) : text;
}

bool text_has_ambiguous_comma(Text text) {
    char rewritten[LONGEST_GROUPED_NUMBER];
    return rewrite_plainly(text, (Notation){',', ""}, rewritten) &&
           rewrite_plainly(text, (Notation){'.', ","}, rewritten);
}

bool text_has_unit(Text text) {
    Text bare = undressed(text);
    return bare.size && bare.size < text.size && is_digit(*bare.bytes) && text_looks_numeric(text);
}

bool text_looks_numeric(Text text) {
    static const Notation notations[] = {{'.', ","}, {',', "."}, {'.', " "}, {',', " "},
                                         {'.', "'"}, {',', "'"}, {'.', "_"}, {'.', "\xe2\x80\x99"}};
    text = undressed(text);
    if (text_equals(text, "inf") || text_equals(text, "infinity")) return true;
    if (!text.size || !(is_digit(*text.bytes) || *text.bytes == '.' || *text.bytes == ',')) return false;
    char rewritten[LONGEST_GROUPED_NUMBER];
    for (size_t i = 0; i < COUNT_OF(notations); i++)
        if (rewrite_plainly(text, notations[i], rewritten)) return true;
    return false;
}
