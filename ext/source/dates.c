#include "source/dates.h"

#include <math.h>

/* Room for "Wednesday, 30 September 2020 12:00:00.000000 +01:00". */
enum { LONGEST_DATE = 60 };

/* In patterns, 0 stands for any digit, and / for any of / . and -. */
static bool matches_any(Text text, const char *const *patterns) {
    char lower[LONGEST_DATE + 1] = "";
    if (text.size > LONGEST_DATE) return false;
    for (size_t i = 0; i < text.size; i++) {
        char letter = text.bytes[i];
        lower[i] = (char)(letter >= 'A' && letter <= 'Z'   ? letter - 'A' + 'a'
                          : letter >= '0' && letter <= '9' ? '0'
                          : letter == '.' || letter == '-' ? '/'
                                                           : letter);
    }
    for (; *patterns; patterns++)
        if (sqlite3_strglob(*patterns, lower) == 0) return true;
    return false;
}

static bool has_year_last(Text text) {
    static const char *const patterns[] = {"0/0/00*", "0/00/00*", "00/0/00*", "00/00/00*", NULL};
    return matches_any(text, patterns);
}

static bool has_month_name(Text text) {
    static const char *const months[] = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                         "aug", "sep", "oct", "nov", "dec", NULL};
    static const char *const forms[] = {"*0[ /]%s*[ /]00*", "%s*[ /]0*[ /]0000*", "*, %s* 0*0000*",
                                        "%s*[ /]0000"};
    for (size_t at = 0; at + 3 <= text.size; at++) {
        int month = text.bytes[at] >= 'A' ? find_word(months, (Text){text.bytes + at, 3}) : -1;
        for (size_t i = 0; month >= 0 && i < COUNT_OF(forms); i++) {
            char pattern[32];
            sqlite3_snprintf(sizeof pattern, pattern, forms[i], months[month]);
            if (matches_any(text, (const char *const[]){pattern, NULL})) return true;
        }
    }
    return false;
}

bool text_looks_like_date(Text text) {
    static const char *const year_first[] = {"0000/0/0*", "0000/00/0*", "0000/00",
                                             "00:00",     "00:00:00*",  NULL};
    enum { FEWEST_DIGITS = 4 };
    size_t digits = 0;
    for (size_t i = 0; i < text.size && text.size <= LONGEST_DATE; i++)
        digits += text.bytes[i] >= '0' && text.bytes[i] <= '9';
    return digits >= FEWEST_DIGITS &&
           (matches_any(text, year_first) || has_year_last(text) || has_month_name(text));
}

Status read_date(Reader *reader, const Field *field, Cell *cell, uint32_t width, void *values) {
    (void)width;
    *(double *)values = NAN;
    TRY(cell_convert(reader->parser, PLAIN_NOTATION, cell));
    return cell_is_missing(field, cell) ? SQLITE_OK : parse_date(reader->parser, cell, values);
}

Status recognise_date(Reader *reader, const Field *field, Cell *cell, uint32_t *width) {
    double days = NAN;
    Status status = read_date(reader, field, cell, 1, &days);
    *width = !isnan(days) && cell->type == SQLITE_TEXT;
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}

void explain_date(Reader *reader, const Cell *cell, uint32_t width, sqlite3_str *message) {
    (void)reader;
    (void)width;
    bool text = cell->type == SQLITE_TEXT;
    sqlite3_str_appendall(message, " is not a date that SQLite reads");
    if (cell_is_number(cell))
        sqlite3_str_appendall(message, "; a number must be a Julian day. Index Unix times as plain numbers, "
                                       "and write other dates as YYYY-MM-DD");
    else if (text && has_year_last(cell->text))
        sqlite3_str_appendall(message,
                              "; the order of day and month is ambiguous, so write it as YYYY-MM-DD");
    else if (text && text_looks_like_date(cell->text))
        sqlite3_str_appendall(message, "; write a real date as YYYY-MM-DD or YYYY-MM-DD HH:MM:SS");
    else if (text && text_equals(cell->text, "now"))
        sqlite3_str_appendall(message, " the same way twice; give the date itself, as from datetime('now')");
    else if (text)
        suggest_missing(cell, message);
}

void write_date(Parser *parser, sqlite3_context *context, const double *means, uint32_t width) {
    (void)width;
    char *text = NULL;
    Status status = format_date(parser, *means, &text);
    if (status)
        sqlite3_result_error_code(context, status);
    else
        sqlite3_result_text(context, text, -1, sqlite3_free);
}
