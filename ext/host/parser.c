#include "host/parser.h"

#include "base/assert.h"

enum { FIRST_SQLITE_WITH_JSONB = 3045000, JSONB_TYPE_BITS = 15, JSONB_ARRAY = 11, JSONB_OBJECT = 12 };

#define ITEMS_SQL "SELECT value, atom IS NULL, key FROM json_each(?)"

static const char *const statement_sql[PARSER_STATEMENTS] = {
    [PARSE_NUMBER] = "SELECT ?",
    [PARSE_ITEMS] = ITEMS_SQL,
    [PARSE_INNER_ITEMS] = ITEMS_SQL,
    [PARSE_LENGTH] = "SELECT json_array_length(?)",
    /* 8 asks for strictly valid JSONB. */
    [PARSE_JSONB] = ("SELECT json(?1), (SELECT min(type <> 'text') AND max(type IN ('integer', 'real')) "
                     "FROM json_tree(?1)) WHERE json_valid(?1, 8)"),
};

void parser_free(Parser *parser) {
    for (size_t i = 0; i < PARSER_STATEMENTS; i++) sqlite3_finalize(parser->statements[i]);
    sqlite3_close(parser->host.db);
    host_forget_error(&parser->host);
    *parser = (Parser){0};
}

/* Only the thread that holds the caller's connection uses this one, so it needs no mutex. */
static Status open_connection(Parser *parser) {
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
    Status status = sqlite3_open_v2(":memory:", &parser->host.db, flags, NULL);
    if (status) parser_free(parser);
    return status;
}

static Status run(Parser *parser, ParserStatement which, Text input, StatementVisitor *visit, void *context) {
    sqlite3_stmt **statement = parser->statements + which;
    if (!parser->host.db) TRY(open_connection(parser));
    if (!*statement) TRY(host_prepare(&parser->host, statement, "%s", statement_sql[which]));
    ASSERT(!sqlite3_stmt_busy(*statement));
    TRY(which == PARSE_JSONB
            ? sqlite3_bind_blob64(*statement, 1, input.bytes, input.size, SQLITE_STATIC)
            : sqlite3_bind_text64(*statement, 1, input.bytes, input.size, SQLITE_STATIC, SQLITE_UTF8));
    Status status = host_each(&parser->host, *statement, visit, context);
    sqlite3_clear_bindings(*statement);
    return status == STATUS_SQL_FAILED ? STATUS_UNREADABLE : status;
}

static Status take_number(void *cell, sqlite3_stmt *row) {
    cell_take_number(cell, sqlite3_column_value(row, 0));
    return STATUS_STOP;
}

Status parse_number(Parser *parser, const char *text, Cell *cell) {
    return run(parser, PARSE_NUMBER, text_from(text), take_number, cell);
}

typedef struct Walk {
    JsonVisitor *visit;
    void *context;
    bool in_object;
} Walk;

static Status take_item(void *context, sqlite3_stmt *row) {
    const Walk *walk = context;
    JsonItem item = {.key = NULL};
    TRY(cell_of_column(row, 0, &item.value));
    item.nested = item.value.type == SQLITE_TEXT && sqlite3_column_int(row, 1);
    if (walk->in_object) TRY(column_text(row, 2, &item.key));
    return walk->visit(walk->context, &item);
}

Status parse_json_items(Parser *parser, Text json, JsonVisitor *visit, void *context) {
    bool inner = sqlite3_stmt_busy(parser->statements[PARSE_ITEMS]);
    Walk walk = {visit, context, json.size && *json.bytes == '{'};
    return run(parser, inner ? PARSE_INNER_ITEMS : PARSE_ITEMS, json, take_item, &walk);
}

static Status take_length(void *length, sqlite3_stmt *row) {
    *(uint32_t *)length = (uint32_t)sqlite3_column_int(row, 0);
    return STATUS_STOP;
}

Status parse_json_length(Parser *parser, Text json, uint32_t *length) {
    return run(parser, PARSE_LENGTH, json, take_length, length);
}

static Status take_jsonb(void *context, sqlite3_stmt *row) {
    Jsonb *jsonb = context;
    const char *json = NULL;
    TRY(column_text(row, 0, &json));
    jsonb->only_numbers = sqlite3_column_int(row, 1);
    return replace_text(&jsonb->json, "%s", json);
}

Status parse_jsonb(Parser *parser, Text bytes, Jsonb *jsonb) {
    *jsonb = (Jsonb){0};
    int type = bytes.size ? *bytes.bytes & JSONB_TYPE_BITS : 0;
    if ((type != JSONB_ARRAY && type != JSONB_OBJECT) ||
        sqlite3_libversion_number() < FIRST_SQLITE_WITH_JSONB)
        return SQLITE_OK;
    Status status = run(parser, PARSE_JSONB, bytes, take_jsonb, jsonb);
    return status == STATUS_UNREADABLE ? SQLITE_OK : status;
}
