#include "host/text.h"

#include <math.h>
#include <stdarg.h>

/* Enough to recognise a value by, within one line of a message. */
enum { MOST_SHOWN_BYTES = 60 };

bool text_skip_prefix(Text *text, const char *prefix) {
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

Text text_stripped(Text text, const char *const *pieces, size_t count) {
    for (size_t i = 0; i < count;)
        i = text_skip_prefix(&text, pieces[i]) || skip_suffix(&text, pieces[i]) ? 0 : i + 1;
    return text;
}

Text text_trimmed(Text text) {
    static const char *const blanks[] = {" ", "\t", "\r", "\n", "\f", "\v", NO_BREAK_SPACE, "\xef\xbb\xbf"};
    if (text.size && (signed char)text.bytes[0] > ' ' && (signed char)text.bytes[text.size - 1] > ' ')
        return text;
    return text_stripped(text, blanks, COUNT_OF(blanks));
}

bool text_equals(Text text, const char *other) {
    return text.size == strlen(other) && sqlite3_strnicmp(text.bytes, other, (int)text.size) == 0;
}

bool name_matches(const char *written, const char *column) {
    return sqlite3_stricmp(written, column) == 0 || text_equals(text_trimmed(text_from(column)), written);
}

int find_word(const char *const *words, Text word) {
    for (int i = 0; words[i]; i++)
        if (text_equals(word, words[i])) return i;
    return -1;
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

int text_shown(Text text) {
    size_t shown = LESSER(text.size, (size_t)MOST_SHOWN_BYTES);
    while (shown && shown < text.size && continues_character(text.bytes[shown])) shown--;
    return (int)shown;
}

/* 0 for a stray byte, an overlong form, a surrogate or anything past U+10FFFF. */
static size_t character_size(const char *at) {
    static const uint32_t least_of_size[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t first = (uint8_t)*at;
    if (first < 0x80) return 1;
    if (first < 0xc0 || first >= 0xf8) return 0;
    size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    uint32_t point = first & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!continues_character(at[i])) return 0;
        point = point << 6 | (at[i] & 0x3f);
    }
    return point >= least_of_size[size] && point <= 0x10ffff && (point < 0xd800 || point > 0xdfff) ? size : 0;
}

void mend_utf8(char *string) {
    for (char *at = string; *at; at += character_size(at))
        if (!character_size(at)) *at = '?';
}

Status replace_text(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *replacement = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    if (!replacement) return SQLITE_NOMEM;
    sqlite3_free(*text);
    *text = replacement;
    return SQLITE_OK;
}

Status finish_text(sqlite3_str *builder, char **text) {
    Status status = sqlite3_str_errcode(builder);
    bool empty = sqlite3_str_length(builder) == 0;
    sqlite3_free(*text);
    *text = sqlite3_str_finish(builder);
    if (status) return status;
    if (empty) return replace_text(text, "");
    return *text ? SQLITE_OK : SQLITE_NOMEM;
}

void append_json_escaped(sqlite3_str *json, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\')
            sqlite3_str_appendf(json, *at < ' ' ? "\\u%04x" : "\\%c", *at);
        else
            sqlite3_str_appendchar(json, 1, (char)*at);
    }
}

void append_json_text(sqlite3_str *json, const char *text) {
    sqlite3_str_appendchar(json, 1, '"');
    append_json_escaped(json, text);
    sqlite3_str_appendchar(json, 1, '"');
}

void append_json_number(sqlite3_str *json, double number) {
    if (isfinite(number))
        sqlite3_str_appendf(json, "%!.15g", number);
    else
        sqlite3_str_appendall(json, isnan(number) ? "null" : "9e999");
}
