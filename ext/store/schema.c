#include "store/schema.h"

#include "base/assert.h"
#include "base/hash.h"
#include "host/tokens.h"

enum {
    SOURCE_TRIGGER_COUNT = 7, /* in SOURCE_TRIGGER_NAMES */
    MARKER_ROWID = 2          /* any but 1, which it becomes when rows are renumbered */
};

/* Each follows the index's name and an underscore. */
static const char *const table_suffixes[] = {"cmm", "marker", "pending"};

static const char tables_sql[] =
#include "sql/tables.inc"
    ;
static const char triggers_sql[] =
#include "sql/triggers.inc"
    ;
static const char drop_triggers_sql[] =
#include "sql/drop_triggers.inc"
    ;
static const char rename_tables_sql[] =
#include "sql/rename_tables.inc"
    ;

/* The names of the source's triggers, for an index whose name is the statement's `own`. */
#define SOURCE_TRIGGER_NAMES                                                                                 \
    "own || '_aura_before_insert', own || '_aura_after_insert', own || '_aura_before_update', "              \
    "own || '_aura_after_update', own || '_aura_before_delete', own || '_aura_after_delete', "               \
    "own || '_aura_indexed_columns'"

typedef struct Blanks {
    const char *source, *rowid, *new_index;
    const char *columns; /* SQL; the others are names, which the templates put between double quotes */
} Blanks;

/* Fills each {blank} of a file under sql/, and runs it. */
static Status run_template(Site *site, const char *template, Blanks blanks) {
    enum { COLUMNS_BLANK = 5 };
    static const char *const names[] = {"schema", "index", "source", "rowid", "new_index", "columns", NULL};
    const char *values[] = {site->schema, site->name,       blanks.source,
                            blanks.rowid, blanks.new_index, blanks.columns};
    sqlite3_str *builder = sqlite3_str_new(NULL);
    const char *rest = template;
    for (const char *open = NULL; (open = strchr(rest, '{'));) {
        Text name = {open + 1, strcspn(open + 1, "}")};
        int blank = find_word(names, name);
        ASSERT(blank >= 0 && values[blank]);
        sqlite3_str_append(builder, rest, (int)(open - rest));
        sqlite3_str_appendf(builder, blank == COLUMNS_BLANK ? "%s" : "%w", values[blank]);
        rest = name.bytes + name.size + 1;
    }
    sqlite3_str_appendall(builder, rest);
    char *sql = NULL;
    Status status = finish_text(builder, &sql);
    if (!status) status = host_execute(&site->host, "%s", sql);
    sqlite3_free(sql);
    return status;
}

Status site_blame_damage(Site *site, Status status) {
    if (status != STATUS_SQL_FAILED && status != STATUS_REFUSED) return status;
    return host_fail(&site->host, STATUS_CORRUPT, "%s", site->host.error);
}

void triggers_free(Triggers *triggers) {
    sqlite3_free(triggers->table);
    sqlite3_free(triggers->rowid);
    fields_free(&triggers->fields);
    *triggers = (Triggers){0};
}

static bool on_new_column(Tokens *tokens) {
    return tokens_accept(tokens, "new") && tokens_accept(tokens, ".") && tokens_on_name(tokens);
}

/* Reads `SELECT new.rowid; SELECT new.name AS original, ...`. Anything else leaves no fields. */
static Status parse_columns_trigger(const char *sql, Triggers *triggers) {
    Tokens tokens = tokens_open(sql, "(),.;");
    while (tokens.kind != TOKEN_END && !tokens_accept(&tokens, "SELECT")) tokens_advance(&tokens);
    if (!on_new_column(&tokens)) return SQLITE_OK;
    TRY(tokens_take(&tokens, &triggers->rowid));
    bool more = tokens_accept(&tokens, ";") && tokens_accept(&tokens, "SELECT");
    for (; more && on_new_column(&tokens); more = tokens_accept(&tokens, ",")) {
        TRY(fields_add(&triggers->fields, "", ""));
        Field *field = triggers->fields.items + triggers->fields.count - 1;
        TRY(tokens_take(&tokens, &field->name));
        if (!tokens_accept(&tokens, "AS") || !tokens_on_name(&tokens)) break;
        TRY(tokens_take(&tokens, &field->original));
    }
    if (more || !tokens_accept(&tokens, ";")) fields_free(&triggers->fields);
    return SQLITE_OK;
}

static Status take_trigger(void *context, sqlite3_stmt *row) {
    Triggers *triggers = context;
    const char *table = NULL;
    const char *sql = NULL;
    TRY(column_text(row, 0, &table));
    TRY(column_text(row, 1, &sql));
    if (!triggers->table) TRY(replace_text(&triggers->table, "%s", table));
    triggers->count += sqlite3_stricmp(triggers->table, table) == 0;
    triggers->hash += hash_word((uint64_t)sqlite3_column_int64(row, 2));
    return *sql ? parse_columns_trigger(sql, triggers) : SQLITE_OK;
}

Status schema_read_triggers(Site *site, Triggers *triggers) {
    *triggers = (Triggers){0};
    TRY(host_query(&site->host, take_trigger, triggers,
                   "SELECT tbl_name, iif(name LIKE '%%columns', sql, NULL), s.rowid FROM (SELECT %Q own), "
                   "\"%w\".sqlite_schema s "
                   "WHERE type = 'trigger' AND name COLLATE NOCASE IN (" SOURCE_TRIGGER_NAMES ")",
                   site->name, site->schema));
    triggers->complete = triggers->count == SOURCE_TRIGGER_COUNT && triggers->fields.count;
    return SQLITE_OK;
}

Status schema_stamp(Site *site, const Triggers *triggers, uint64_t *stamp, bool *copied) {
    int64_t version = 0;
    int64_t marker = 0;
    TRY(host_integer(&site->host, &version, "PRAGMA \"%w\".schema_version", site->schema));
    TRY(site_blame_damage(site,
                          host_integer(&site->host, &marker, "SELECT max(rowid) FROM \"%w\".\"%w_marker\"",
                                       site->schema, site->name)));
    *copied = marker != MARKER_ROWID;
    *stamp = hash_word(hash_word(triggers->hash + (uint64_t)version) + (uint64_t)marker);
    return SQLITE_OK;
}

static Status refuse_taken_name(void *host, sqlite3_stmt *row) {
    const char *name = NULL;
    TRY(column_text(row, 0, &name));
    return REFUSE(host,
                  "aura_knn: the index needs the name \"%w\", which already exists; drop that, or choose "
                  "another name for the index",
                  name);
}

Status schema_check_names_free(Site *site, const char *name) {
    return host_query(
        &site->host, refuse_taken_name, &site->host,
        "SELECT name FROM (SELECT %Q own), \"%w\".sqlite_schema WHERE name COLLATE NOCASE IN "
        "(own || '_cmm', own || '_marker', own || '_pending', own || '_aura_trim', " SOURCE_TRIGGER_NAMES ")",
        name, site->schema);
}

typedef enum { TABLE_ABSENT, TABLE_ORDINARY, TABLE_FOREIGN } TableState;

/* SQLite goes by the text of the definition, whatever the other columns of sqlite_schema say. */
static Status find_table(Site *site, const char *suffix, int64_t *state) {
    return host_integer(
        &site->host, state,
        "SELECT max(iif(substr(sql, 1, 13) = 'CREATE TABLE ', %d, %d)) FROM \"%w\".sqlite_schema "
        "WHERE type <> 'trigger' AND name = '%q_%s' COLLATE NOCASE",
        TABLE_ORDINARY, TABLE_FOREIGN, site->schema, site->name, suffix);
}

Status schema_check_tables(Site *site) {
    for (size_t i = 0; i < COUNT_OF(table_suffixes); i++) {
        int64_t state = TABLE_ABSENT;
        TRY(find_table(site, table_suffixes[i], &state));
        if (state == TABLE_FOREIGN)
            return host_fail(&site->host, STATUS_CORRUPT,
                             "\"%w_%s\" is not an ordinary table, so drop that first", site->name,
                             table_suffixes[i]);
    }
    return SQLITE_OK;
}

Status schema_create_tables(Site *site) {
    return run_template(site, tables_sql, (Blanks){0});
}

Status schema_create_triggers(Site *site, const char *table, const char *rowid, const Fields *fields) {
    sqlite3_str *builder = sqlite3_str_new(NULL);
    for (size_t i = 0; i < fields->count; i++)
        sqlite3_str_appendf(builder, "%snew.\"%w\" AS \"%w\"", i ? ", " : "", fields->items[i].name,
                            fields->items[i].original);
    char *columns = NULL;
    Status status = finish_text(builder, &columns);
    if (!status)
        status =
            run_template(site, triggers_sql, (Blanks){.source = table, .rowid = rowid, .columns = columns});
    sqlite3_free(columns);
    return status;
}

Status schema_reset_marker(Site *site) {
    return host_execute(
        &site->host, "DELETE FROM \"%w\".\"%w_marker\"; INSERT INTO \"%w\".\"%w_marker\"(rowid) VALUES (%d)",
        site->schema, site->name, site->schema, site->name, MARKER_ROWID);
}

Status schema_drop_triggers(Site *site) {
    return run_template(site, drop_triggers_sql, (Blanks){0});
}

Status schema_drop(Site *site) {
    TRY(schema_drop_triggers(site));
    for (size_t i = 0; i < COUNT_OF(table_suffixes); i++) {
        int64_t state = TABLE_ABSENT;
        TRY(find_table(site, table_suffixes[i], &state));
        if (state == TABLE_ORDINARY)
            TRY(host_execute(&site->host, "DROP TABLE \"%w\".\"%w_%s\"", site->schema, site->name,
                             table_suffixes[i]));
    }
    return SQLITE_OK;
}

static Status move_to_name(Site *site, const Triggers *triggers, const char *new_name) {
    TRY(schema_check_names_free(site, new_name));
    TRY(schema_drop_triggers(site));
    TRY(schema_create_tables(site));
    TRY(run_template(site, rename_tables_sql, (Blanks){.new_index = new_name}));
    Site renamed = {site->host, site->schema, (char *)new_name};
    Status status = triggers->complete ? schema_create_triggers(&renamed, triggers->table, triggers->rowid,
                                                                &triggers->fields)
                                       : SQLITE_OK;
    site->host = renamed.host;
    return status;
}

Status schema_rename(Site *site, const char *new_name) {
    Triggers triggers;
    Status status = schema_read_triggers(site, &triggers);
    if (!status) status = move_to_name(site, &triggers, new_name);
    triggers_free(&triggers);
    return status;
}
