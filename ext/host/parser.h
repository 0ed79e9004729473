/*
 * SQLite's own readers of numbers, dates and JSON, on a private in-memory connection that is opened on first
 * use. The caller's will not do: it may have a table or a function of the same name, and SQLite leaves
 * json_each pointing at a freed schema after sqlite3_deserialize.
 */
#ifndef AURAKNN_PARSER_H
#define AURAKNN_PARSER_H

#include "host/cell.h"
#include "host/host.h"

typedef enum {
    PARSE_NUMBER,
    PARSE_ITEMS,
    PARSE_INNER_ITEMS,
    PARSE_LENGTH,
    PARSE_JSONB,
    PARSE_DATE,
    FORMAT_DATE,
    PARSER_STATEMENTS
} ParserStatement;

/* Ready when zeroed. */
typedef struct Parser {
    Host host;
    sqlite3_stmt *statements[PARSER_STATEMENTS];
} Parser;

void parser_free(Parser *parser);

/* Makes the cell a number, if `text` is wholly one in SQL's notation. */
Status parse_number(Parser *parser, const char *text, Cell *cell);

/* What julianday makes of a cell, or STATUS_UNREADABLE. Words such as 'now' are never dates. */
Status parse_date(Parser *parser, const Cell *cell, double *days);

/* As YYYY-MM-DD, with the time unless it is midnight, for the caller to free. */
Status format_date(Parser *parser, double days, char **text);

/* An array's element, or an object's member. */
typedef struct JsonItem {
    Cell value;
    bool nested; /* the value is the text of an array or an object */
    const char *key;
} JsonItem;

typedef Status JsonVisitor(void *context, JsonItem *item);

/* These give STATUS_UNREADABLE for malformed JSON. A visitor may itself go through one nested item. */
Status parse_json_items(Parser *parser, Text json, JsonVisitor *visit, void *context);
Status parse_json_length(Parser *parser, Text json, uint32_t *length);

typedef struct Jsonb {
    char *json;        /* for the caller to free; NULL unless the bytes are an array or an object */
    bool only_numbers; /* it holds a number and no string, which other bytes do not by chance */
} Jsonb;

Status parse_jsonb(Parser *parser, Text bytes, Jsonb *jsonb);

#endif
