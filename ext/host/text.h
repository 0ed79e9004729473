/* Bytes that need not end in a NUL, and strings that SQLite allocates. */
#ifndef AURAKNN_TEXT_H
#define AURAKNN_TEXT_H

#include "base/bits.h"
#include "base/status.h"

#include <sqlite3ext.h>
#include <stdbool.h>

SQLITE_EXTENSION_INIT3

#define NO_BREAK_SPACE "\xc2\xa0"

typedef struct Text {
    const char *bytes;
    size_t size;
} Text;

static inline Text text_from(const char *string) {
    return (Text){string, strlen(string)};
}

/* Without blanks or a byte-order mark at either end. */
Text text_trimmed(Text text);
/* Without any of the pieces, in any order, at either end. */
Text text_stripped(Text text, const char *const *pieces, size_t count);
bool text_skip_prefix(Text *text, const char *prefix);

/* These two ignore ASCII case. The list ends with NULL, and a word that is not in it gives -1. */
bool text_equals(Text text, const char *other);
int find_word(const char *const *words, Text word);

/* Whether what a user wrote names a column. A header such as "a, b" leaves blanks in the column's name. */
bool name_matches(const char *written, const char *column);

/* How many bytes of it a message shows, as the precision of "%.*s". It never splits a character. */
int text_shown(Text text);

/* Puts '?' for each byte that is not part of a UTF-8 character. */
void mend_utf8(char *string);

/* These two free what `text` held. Formats are SQLite's, with %w for names and %Q for text. */
Status replace_text(char **text, const char *format, ...);
Status finish_text(sqlite3_str *builder, char **text);

/* The first leaves out the quotes. */
void append_json_escaped(sqlite3_str *json, const char *text);
void append_json_text(sqlite3_str *json, const char *text);
void append_json_number(sqlite3_str *json, double number);

#endif
