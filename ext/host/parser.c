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
    [PARSE_DATE] = "SELECT julianday(?)",
    [FORMAT_DATE] = "SELECT replace(datetime(?), ' 00:00:00', '')",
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

static Status bind_cell(sqlite3_stmt *statement, const Cell *cell) {
    Text text = cell->text;
    if (cell_is_number(cell)) return sqlite3_bind_double(statement, 1, cell->number);
    if (cell->type == SQLITE_BLOB)
        return sqlite3_bind_blob64(statement, 1, text.bytes, text.size, SQLITE_STATIC);
    return sqlite3_bind_text64(statement, 1, text.bytes, text.size, SQLITE_STATIC, SQLITE_UTF8);
}

static Status run_on_cell(Parser *parser, ParserStatement which, const Cell *input, StatementVisitor *visit,
                          void *context) {
    sqlite3_stmt **statement = parser->statements + which;
    if (!parser->host.db) TRY(open_connection(parser));
    if (!*statement) TRY(host_prepare(&parser->host, statement, "%s", statement_sql[which]));
    ASSERT(!sqlite3_stmt_busy(*statement));
    TRY(bind_cell(*statement, input));
    Status status = host_each(&parser->host, *statement, visit, context);
    sqlite3_clear_bindings(*statement);
    return status == STATUS_SQL_FAILED ? STATUS_UNREADABLE : status;
}

static Status run(Parser *parser, ParserStatement which, Text input, StatementVisitor *visit, void *context) {
    Cell cell = {.type = which == PARSE_JSONB ? SQLITE_BLOB : SQLITE_TEXT, .text = input};
    return run_on_cell(parser, which, &cell, visit, context);
}

static Status take_number(void *cell, sqlite3_stmt *row) {
    cell_take_number(cell, sqlite3_column_value(row, 0));
    return STATUS_STOP;
}

Status parse_number(Parser *parser, const char *text, Cell *cell) {
    return run(parser, PARSE_NUMBER, text_from(text), take_number, cell);
}

static Status take_days(void *days, sqlite3_stmt *row) {
    if (sqlite3_column_type(row, 0) == SQLITE_NULL) return STATUS_UNREADABLE;
    *(double *)days = sqlite3_column_double(row, 0);
    return STATUS_STOP;
}

Status parse_date(Parser *parser, const Cell *cell, double *days) {
    Text text = cell->text;
    /* A word would read the clock, and SQLite would stop reading at a NUL. */
    bool figures =
        cell->type == SQLITE_TEXT && text.size && *text.bytes <= '9' && !memchr(text.bytes, 0, text.size);
    return figures || cell_is_number(cell) ? run_on_cell(parser, PARSE_DATE, cell, take_days, days)
                                           : STATUS_UNREADABLE;
}

static Status take_text(void *copy, sqlite3_stmt *row) {
    const char *text = NULL;
    TRY(column_text(row, 0, &text));
    TRY(replace_text(copy, "%s", text));
    return STATUS_STOP;
}

Status format_date(Parser *parser, double days, char **text) {
    /*
     * datetime drops a fraction of a second, so that a mean just short of midnight would be the day before.
     */
    const double half_a_second = 0.5 / 86400;
    const double last_second = 5373484.5 - 2 * half_a_second; /* of the year 9999 */
    Cell cell = {.type = SQLITE_FLOAT, .number = LESSER(days + half_a_second, last_second)};
    return run_on_cell(parser, FORMAT_DATE, &cell, take_text, text);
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
