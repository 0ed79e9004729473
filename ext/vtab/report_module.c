/* One eponymous virtual table for each kind of report. */
#include "base/hash.h"
#include "vtab/register.h"
#include "vtab/reports.h"
#include "vtab/values.h"

/* The plan's number has a bit for each argument given, and then one for `id =`. */
enum { PLAN_ONE_ID = 1 << REPORT_ARGUMENTS, KEPT_REPORTS = 16 };

typedef struct SharedReport {
    Report report;
    uint32_t holders;
    Order order;
    const Index *index;           /* only to tell it from others */
    uint64_t generation, changes; /* of the model that it was made from */
} SharedReport;

typedef struct ReportTable {
    sqlite3_vtab base;
    Connection *connection;
    const ReportKind *kind;
    /* Kept while any cursor is open, since a correlated subquery opens its next cursor before closing the
     * last. */
    SharedReport *kept[KEPT_REPORTS];
    uint32_t cursors;
} ReportTable;

typedef struct ReportCursor {
    sqlite3_vtab_cursor base;
    SharedReport *shared;
    const struct Group *group, *end;
    uint32_t member;
    sqlite3_value *arguments[REPORT_ARGUMENTS];
} ReportCursor;

static void release_report(const ReportKind *kind, SharedReport **held) {
    SharedReport *shared = *held;
    *held = NULL;
    if (!shared || --shared->holders) return;
    if (shared->report.contents) kind->free_contents(shared->report.contents);
    free(shared->report.contents);
    free(shared->report.groups);
    free(shared);
}

static int report_connect(sqlite3 *db, void *connection, int count, const char *const *arguments,
                          sqlite3_vtab **opened, char **error) {
    (void)count;
    (void)error;
    size_t position = 0;
    while (sqlite3_stricmp(report_kind(position)->name, arguments[0]) != 0) position++;
    TRY(sqlite3_declare_vtab(db, report_kind(position)->declaration));
    TRY(sqlite3_vtab_config(db, SQLITE_VTAB_INNOCUOUS));
    ReportTable *table = sqlite3_malloc(sizeof *table);
    if (!table) return SQLITE_NOMEM;
    *table = (ReportTable){.connection = connection, .kind = report_kind(position)};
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
    int taken = 0;
    for (int place = 0; place <= REPORT_ARGUMENTS; place++) {
        bool argument = place < REPORT_ARGUMENTS;
        bool given = false;
        for (int i = 0; i < info->nConstraint && !(info->idxNum >> place & 1); i++) {
            const struct sqlite3_index_constraint *constraint = info->aConstraint + i;
            if (constraint->iColumn != (argument ? kind->visible_columns + place : 0) ||
                constraint->op != SQLITE_INDEX_CONSTRAINT_EQ)
                continue;
            given = true;
            if (!constraint->usable) continue;
            info->aConstraintUsage[i].argvIndex = ++taken;
            info->aConstraintUsage[i].omit = argument;
            info->idxNum |= 1 << place;
        }
        if (argument && given && !(info->idxNum >> place & 1)) return SQLITE_CONSTRAINT;
    }
    /*
     * As for the index itself, one id is only a little cheaper, so that a join reads the whole report once.
     */
    info->estimatedCost = (info->idxNum & 3) != 3 ? 1e30 : info->idxNum & PLAN_ONE_ID ? 9000 : 10000;
    info->estimatedRows = info->idxNum & PLAN_ONE_ID ? 1 : 2500;
    info->orderByConsumed = info->nOrderBy == 1 && info->aOrderBy[0].iColumn == 0 && !info->aOrderBy[0].desc;
    return SQLITE_OK;
}

static int report_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    ReportCursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    ((ReportTable *)base)->cursors++;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void clear_cursor(ReportCursor *cursor) {
    release_report(((ReportTable *)cursor->base.pVtab)->kind, &cursor->shared);
    for (int i = 0; i < REPORT_ARGUMENTS; i++) sqlite3_value_free(cursor->arguments[i]);
    *cursor = (ReportCursor){.base = cursor->base};
}

static int report_close(sqlite3_vtab_cursor *base) {
    ReportTable *table = (ReportTable *)base->pVtab;
    clear_cursor((ReportCursor *)base);
    free(base);
    table->cursors--;
    for (size_t i = 0; i < KEPT_REPORTS && !table->cursors; i++) release_report(table->kind, table->kept + i);
    return SQLITE_OK;
}

/* Where the report for these arguments is kept, or else will be. */
static SharedReport **place_for(ReportTable *table, const Index *index, Order order) {
    SharedReport **place = table->kept + KEPT_REPORTS - 1;
    for (size_t i = KEPT_REPORTS; i--;) {
        const SharedReport *kept = table->kept[i];
        if (!kept)
            place = table->kept + i;
        else if (kept->index == index && kept->order.count == order.count &&
                 kept->order.option == order.option)
            return table->kept + i;
    }
    return place;
}

/* `id` is set if only that row is wanted. If there is no such row, there may be no report. */
static Status obtain_report(ReportTable *table, Index *index, Order order, const int64_t *id,
                            SharedReport **obtained) {
    bool one_row = id && table->kind->can_do_one_row;
    SharedReport **place = place_for(table, index, order);
    TRY(index_sync(index, one_row || *place ? DEMAND_ALL_VALUES : DEMAND_ALL_SEARCHES));
    if (one_row) TRY(model_find(index->model, *id, &order.only));
    if (one_row && order.only == NO_SLOT) return SQLITE_OK;
    const SharedReport *kept = *place;
    if (!kept || kept->generation != index->generation || kept->changes != index->model->changes ||
        kept->order.count != order.count || kept->order.option != order.option ||
        (kept->order.only != NO_SLOT && kept->order.only != order.only)) {
        release_report(table->kind, place);
        *place = calloc(1, sizeof(SharedReport));
        if (!*place) return SQLITE_NOMEM;
        **place = (SharedReport){.holders = 1,
                                 .order = order,
                                 .index = index,
                                 .generation = index->generation,
                                 .changes = index->model->changes};
        Status status = table->kind->fill(&(*place)->report, index, &order);
        if (status) release_report(table->kind, place);
        TRY(status);
    }
    (*place)->holders++;
    *obtained = *place;
    return SQLITE_OK;
}

static int compare_with_group(const void *id, const void *group) {
    int64_t other = ((const struct Group *)group)->id;
    return (*(const int64_t *)id > other) - (*(const int64_t *)id < other);
}

static Status start_cursor(ReportCursor *cursor, Host *host, int plan, sqlite3_value **values) {
    ReportTable *table = (ReportTable *)cursor->base.pVtab;
    const ReportKind *kind = table->kind;
    sqlite3_value *given[REPORT_ARGUMENTS];
    for (int i = 0; i < REPORT_ARGUMENTS; i++) {
        given[i] = plan >> i & 1 ? *values++ : NULL;
        cursor->arguments[i] = sqlite3_value_dup(given[i]);
        if (given[i] && !cursor->arguments[i]) return SQLITE_NOMEM;
    }
    if (!given[0] || !given[1])
        return REFUSE(host, "%s: arguments are missing; call it as %s", kind->name, kind->usage);
    Order order = {.only = NO_SLOT};
    TRY(kind->read_order(host, given, &order));
    int64_t id = 0;
    if (plan & PLAN_ONE_ID) {
        Cell cell;
        TRY(argument_number(*values, &cell));
        if (!cell_integer(&cell, &id)) return SQLITE_OK;
    }

    Found found;
    Status status = connection_find_index(table->connection, host, kind->name, given[0], &found);
    if (!status)
        status = obtain_report(table, found.index, order, plan & PLAN_ONE_ID ? &id : NULL, &cursor->shared);
    TRY(found_close(&found, host, status));
    if (!cursor->shared) return SQLITE_OK;
    const Report *report = &cursor->shared->report;
    cursor->group = report->groups;
    cursor->end = report->groups + report->group_count;
    if (!(plan & PLAN_ONE_ID)) return SQLITE_OK;
    cursor->group =
        bsearch(&id, report->groups, report->group_count, sizeof *report->groups, compare_with_group);
    cursor->end = cursor->group ? cursor->group + 1 : NULL;
    return SQLITE_OK;
}

static int report_filter(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                         sqlite3_value **values) {
    (void)unused;
    (void)count;
    Host host = {((ReportTable *)base->pVtab)->connection->db, NULL};
    clear_cursor((ReportCursor *)base);
    Status status = start_cursor((ReportCursor *)base, &host, plan, values);
    return table_failure(base->pVtab, status, host.error);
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
    const ReportKind *kind = ((ReportTable *)base->pVtab)->kind;
    if (column == 0)
        sqlite3_result_int64(context, cursor->group->id);
    else if (column < kind->visible_columns)
        kind->column(&cursor->shared->report, cursor->group, cursor->member, column, context);
    else if (cursor->arguments[column - kind->visible_columns])
        sqlite3_result_value(context, cursor->arguments[column - kind->visible_columns]);
    return SQLITE_OK;
}

/* The same for a row under any plan, since SQLite uses it to merge the branches of an OR. */
static int report_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    const ReportCursor *cursor = (const ReportCursor *)base;
    uint64_t number = hash_word((uint64_t)cursor->group->id) + cursor->member;
    *rowid = (sqlite3_int64)number;
    return SQLITE_OK;
}

Status register_report_modules(Connection *connection) {
    static const sqlite3_module module = {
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
    for (size_t i = 0; report_kind(i); i++)
        TRY(sqlite3_create_module_v2(connection->db, report_kind(i)->name, &module,
                                     connection_hold(connection), connection_release));
    return SQLITE_OK;
}
