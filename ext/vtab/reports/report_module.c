#include "vtab/reports/report_module.h"

#include "vtab/arguments.h"
#include "vtab/lookup.h"
#include "vtab/planner.h"
#include "vtab/reports/graph_report.h"
#include "vtab/reports/impute_report.h"
#include "vtab/reports/kmeans_report.h"
#include "vtab/reports/problems_report.h"
#include "vtab/reports/report_cache.h"

const ReportKind *const report_kinds[] = {&graph_report, &kmeans_report, &impute_report, &problems_report,
                                          NULL};

/* An argument's role is its position, as a digit. */
enum { ROLE_FIRST_ARGUMENT = '0', ROLE_ONE_ID = '=' };

/* As for the index itself, one id is only a little cheaper, so that a join reads the whole report once. */
enum { REPORT_COST = 10000, REPORT_ROWS = 2500, ONE_GROUP_COST = 9000 };

typedef struct ReportTable {
    sqlite3_vtab base;
    Connection *connection;
    const ReportKind *kind;
    /* Kept while any cursor is open: a correlated subquery opens its next one before closing the last. */
    ReportCache cache;
    uint32_t cursors;
} ReportTable;

typedef struct ReportCursor {
    sqlite3_vtab_cursor base;
    SharedReport *shared;
    const Group *group, *end;
    uint32_t member;
    sqlite3_value *given[REPORT_ARGUMENTS]; /* copies, to read back */
    ReportArguments arguments;
    bool has_id;
    int64_t id;
    uint64_t question; /* a hash of the arguments */
} ReportCursor;

static ReportTable *table_of(const sqlite3_vtab_cursor *cursor) {
    return (ReportTable *)cursor->pVtab;
}

static Status declare_report(sqlite3 *db, const ReportKind *kind) {
    sqlite3_str *builder = sqlite3_str_new(NULL);
    sqlite3_str_appendf(builder, "CREATE TABLE x(%s", kind->visible_sql);
    for (int i = 0; i < REPORT_ARGUMENTS && kind->argument_names[i]; i++)
        sqlite3_str_appendf(builder, ", %s HIDDEN", kind->argument_names[i]);
    sqlite3_str_appendall(builder, ")");
    char *sql = NULL;
    Status status = finish_text(builder, &sql);
    if (!status) status = sqlite3_declare_vtab(db, sql);
    sqlite3_free(sql);
    return status ? status : sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS);
}

static int report_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                          sqlite3_vtab **opened, char **error) {
    (void)count;
    (void)error;
    const ReportKind *const *kind = report_kinds;
    while (*kind && sqlite3_stricmp((*kind)->name, arguments[0]) != 0) kind++;
    if (!*kind) return SQLITE_INTERNAL;
    TRY(declare_report(db, *kind));
    ReportTable *table = sqlite3_malloc(sizeof *table);
    if (!table) return SQLITE_NOMEM;
    *table = (ReportTable){.connection = connection, .kind = *kind};
    *opened = &table->base;
    return SQLITE_OK;
}

static int report_disconnect(sqlite3_vtab *base) {
    sqlite3_free(base->zErrMsg);
    sqlite3_free(base);
    return SQLITE_OK;
}

static int report_best_index(sqlite3_vtab *base, sqlite3_index_info *info) {
    const ReportKind *kind = ((ReportTable *)base)->kind;
    Planner planner = {.info = info, .id_alias = AT_ID};
    bool complete = true;
    for (int i = 0; i < REPORT_ARGUMENTS; i++) {
        char role = (char)(ROLE_FIRST_ARGUMENT + i);
        if (!planner_take_input(&planner, kind->visible_columns + i, role)) return planner_decline(&planner);
        complete &= i >= kind->required_arguments || planner_has(&planner, role);
    }
    bool one_id = planner_take(&planner, AT_ID, MATCH_EQUAL, ROLE_ONE_ID);
    info->estimatedCost = !complete ? HOPELESS_COST : one_id ? ONE_GROUP_COST : REPORT_COST;
    info->estimatedRows = one_id ? 1 : REPORT_ROWS;
    info->orderByConsumed =
        info->nOrderBy == 1 && info->aOrderBy[0].iColumn == AT_ID && !info->aOrderBy[0].desc;
    return planner_finish(&planner);
}

static int report_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    ReportCursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    ((ReportTable *)base)->cursors++;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void clear_cursor(ReportCursor *cursor) {
    report_release(&cursor->shared);
    for (int i = 0; i < REPORT_ARGUMENTS; i++) sqlite3_value_free(cursor->given[i]);
    *cursor = (ReportCursor){.base = cursor->base};
}

static int report_close(sqlite3_vtab_cursor *base) {
    ReportTable *table = table_of(base);
    clear_cursor((ReportCursor *)base);
    free(base);
    if (!--table->cursors) report_cache_clear(&table->cache);
    return SQLITE_OK;
}

static Status stand_on_report(void *context, Index *index) {
    ReportCursor *cursor = context;
    ReportTable *table = table_of(&cursor->base);
    TRY(report_obtain(&table->cache, table->kind, index, cursor->arguments,
                      cursor->has_id ? &cursor->id : NULL, &cursor->shared));
    if (!cursor->shared) return SQLITE_OK;
    const Report *report = &cursor->shared->report;
    cursor->group = report->groups;
    cursor->end = report->groups + report->group_count;
    if (!cursor->has_id) return SQLITE_OK;
    cursor->group = bsearch(&cursor->id, report->groups, report->group_count, sizeof(Group), compare_ids);
    cursor->end = cursor->group ? cursor->group + 1 : NULL;
    return SQLITE_OK;
}

static Status start_cursor(ReportCursor *cursor, Host *host, const char *roles, sqlite3_value **values) {
    ReportTable *table = table_of(&cursor->base);
    const ReportKind *kind = table->kind;
    sqlite3_value *given[REPORT_ARGUMENTS] = {NULL};
    for (; *roles && *roles != ROLE_ONE_ID; roles++) given[*roles - ROLE_FIRST_ARGUMENT] = *values++;
    for (int i = 0; i < REPORT_ARGUMENTS; i++) {
        if (i < kind->required_arguments && !given[i])
            return REFUSE(host, "%s: arguments are missing; call it as %s", kind->name, kind->usage);
        cursor->given[i] = sqlite3_value_dup(given[i]);
        if (given[i] && !cursor->given[i]) return SQLITE_NOMEM;
    }
    if (kind->read_arguments) TRY(kind->read_arguments(host, given, &cursor->arguments));
    Cell name;
    TRY(cell_of_value(given[0], &name));
    cursor->question = hash_bytes(&cursor->arguments, sizeof cursor->arguments,
                                  hash_bytes(name.text.bytes, name.text.size, 0));
    cursor->has_id = *roles == ROLE_ONE_ID;
    if (cursor->has_id) {
        Cell cell;
        TRY(argument_number(*values, &cell));
        if (!cell_integer(&cell, &cursor->id)) return SQLITE_OK;
    }
    return with_named_index(table->connection, host, kind->name, given[0], stand_on_report, cursor);
}

static int report_filter(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                         sqlite3_value **values) {
    (void)plan;
    (void)count;
    Host host = {table_of(base)->connection->db, NULL};
    clear_cursor((ReportCursor *)base);
    return table_failure(base->pVtab, &host, start_cursor((ReportCursor *)base, &host, roles, values));
}

static int report_next(sqlite3_vtab_cursor *base) {
    ReportCursor *cursor = (ReportCursor *)base;
    if (++cursor->member < cursor->group->size) return SQLITE_OK;
    cursor->member = 0;
    cursor->group++;
    return SQLITE_OK;
}

static int report_eof(sqlite3_vtab_cursor *base) {
    return ((ReportCursor *)base)->group == ((ReportCursor *)base)->end;
}

static int report_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    const ReportCursor *cursor = (const ReportCursor *)base;
    const ReportKind *kind = table_of(base)->kind;
    int argument = column - kind->visible_columns;
    if (column == AT_ID) {
        sqlite3_result_int64(context, cursor->group->id);
    } else if (argument < 0) {
        kind->column(&cursor->shared->report, cursor->group, cursor->member, column, context);
    } else if (cursor->given[argument]) {
        sqlite3_result_value(context, cursor->given[argument]);
    } else {
        Host host = {table_of(base)->connection->db, NULL};
        return table_failure(base->pVtab, &host,
                             refuse_absent_input(&host, kind->name, kind->argument_names[argument]));
    }
    return SQLITE_OK;
}

static int report_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    const ReportCursor *cursor = (const ReportCursor *)base;
    *rowid = rowid_for(cursor->question, cursor->group->id, cursor->member);
    return SQLITE_OK;
}

const sqlite3_module report_module = {
    .xConnect = report_connect,
    .xBestIndex = report_best_index,
    .xDisconnect = report_disconnect,
    .xOpen = report_open,
    .xClose = report_close,
    .xFilter = report_filter,
    .xNext = report_next,
    .xEof = report_eof,
    .xColumn = report_column,
    .xRowid = report_rowid,
};
