#include "vtab/plan.h"

#include "vtab/values.h"

/*
 * Costs. Looking up one id must be cheaper than a stream, or a join that is forced to read the source first
 * would stream for every row. It must not be much cheaper, or every join would read the source first and none
 * stop early.
 */
enum { STREAM_COST = 100, STREAM_ROWS = 25, ONE_ID_COST = 90, WHOLE_TABLE_FACTOR = 100 };

typedef struct Planner {
    sqlite3_index_info *info;
    char roles[16];
    int count;
} Planner;

static bool has_role(const Planner *planner, Role role) {
    return strchr(planner->roles, (int)role) != NULL;
}

static int real_column(int column) {
    return column == AT_ROWID ? AT_ID : column;
}

/* Takes the first usable constraint on a column with either operator. */
static bool take(Planner *planner, int column, int op, int other_op, Role role, bool omit) {
    sqlite3_index_info *info = planner->info;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = info->aConstraint + i;
        if (!constraint->usable || (column >= 0 && real_column(constraint->iColumn) != column) ||
            (constraint->op != op && constraint->op != other_op))
            continue;
        if (column == AT_ID && op == SQLITE_INDEX_CONSTRAINT_EQ &&
            sqlite3_vtab_in(info, i, -1) != (role == ROLE_ID_LIST))
            continue;
        if (role == ROLE_ID_LIST) sqlite3_vtab_in(info, i, 1);
        planner->roles[planner->count++] = (char)role;
        info->aConstraintUsage[i].argvIndex = planner->count;
        info->aConstraintUsage[i].omit = omit;
        return true;
    }
    return false;
}

static bool take_equal(Planner *planner, int column, Role role, bool omit) {
    return take(planner, column, SQLITE_INDEX_CONSTRAINT_EQ,
                column == AT_ID ? SQLITE_INDEX_CONSTRAINT_EQ : SQLITE_INDEX_CONSTRAINT_IS, role, omit);
}

/* These are hints: SQLite still checks each row. */
static void take_bounds(Planner *planner, int column, Role least, Role greatest) {
    take(planner, column, SQLITE_INDEX_CONSTRAINT_GT, SQLITE_INDEX_CONSTRAINT_GE, least, false);
    take(planner, column, SQLITE_INDEX_CONSTRAINT_LT, SQLITE_INDEX_CONSTRAINT_LE, greatest, false);
}

/* An input that is given but not yet known would, if left out, change the question. */
static bool take_inputs(Planner *planner) {
    static const struct {
        int column;
        Role role;
    } inputs[] = {{AT_QUERY, ROLE_QUERY},   {AT_K, ROLE_K},           {AT_QUERY_ID, ROLE_QUERY_ID},
                  {AT_METHOD, ROLE_METHOD}, {AT_MARGIN, ROLE_MARGIN}, {AT_OUTLIER, ROLE_OUTLIER}};
    const sqlite3_index_info *info = planner->info;
    for (size_t input = 0; input < COUNT_OF(inputs); input++) {
        if (take_equal(planner, inputs[input].column, inputs[input].role, true)) continue;
        for (const struct sqlite3_index_constraint *constraint = info->aConstraint;
             constraint < info->aConstraint + info->nConstraint; constraint++)
            if (constraint->iColumn == inputs[input].column &&
                (constraint->op == SQLITE_INDEX_CONSTRAINT_EQ ||
                 constraint->op == SQLITE_INDEX_CONSTRAINT_IS))
                return false;
    }
    return true;
}

static bool comes_in_order(const sqlite3_index_info *info, bool outlier) {
    const struct sqlite3_index_orderby *terms = info->aOrderBy;
    if (info->nOrderBy < 1 || info->nOrderBy > 2) return false;
    if (terms[0].iColumn != (outlier ? AT_SCORE : AT_DIST) || terms[0].desc != outlier) return false;
    return info->nOrderBy == 1 || (terms[1].iColumn == AT_ID && !terms[1].desc);
}

static bool limit_is_final(const sqlite3_index_info *info) {
    for (int i = 0; i < info->nConstraint; i++)
        if (!info->aConstraintUsage[i].omit && info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_LIMIT &&
            info->aConstraint[i].op != SQLITE_INDEX_CONSTRAINT_OFFSET)
            return false;
    return info->orderByConsumed || !info->nOrderBy;
}

static void estimate(const Planner *planner) {
    sqlite3_index_info *info = planner->info;
    bool from_one_record = has_role(planner, ROLE_QUERY) || has_role(planner, ROLE_QUERY_ID);
    int factor = from_one_record ? 1 : WHOLE_TABLE_FACTOR;
    bool one_id = has_role(planner, ROLE_ID);
    info->estimatedCost = factor * (one_id ? ONE_ID_COST : STREAM_COST);
    info->estimatedRows = one_id ? 1 : factor * STREAM_ROWS;
    /* Such a plan can only fail, with a message that shows a right query. */
    if (!from_one_record && !has_role(planner, ROLE_OUTLIER)) info->estimatedCost = 1e30;
}

/* With an input that comes by IN, newer SQLite may find no plan at all if the best one also wants an id. */
static bool has_listed_input(sqlite3_index_info *info) {
    for (int i = 0; i < info->nConstraint; i++)
        if (info->aConstraintUsage[i].argvIndex && sqlite3_vtab_in(info, i, -1)) return true;
    return false;
}

/* Which rows of a stream, or of a table's scores, are of interest. */
static void take_scope(Planner *planner, bool outlier) {
    bool listed = has_listed_input(planner->info);
    if (!listed && take_equal(planner, AT_ID, ROLE_ID, false)) return;
    if (!outlier) take_bounds(planner, AT_DIST, ROLE_LEAST_DIST, ROLE_GREATEST_DIST);
    if (listed) return;
    take_equal(planner, AT_ID, ROLE_ID_LIST, true);
    take_bounds(planner, AT_ID, ROLE_LEAST_ID, ROLE_GREATEST_ID);
    take(planner, -1, SQLITE_INDEX_CONSTRAINT_LIMIT, SQLITE_INDEX_CONSTRAINT_LIMIT, ROLE_LIMIT, false);
    take(planner, -1, SQLITE_INDEX_CONSTRAINT_OFFSET, SQLITE_INDEX_CONSTRAINT_OFFSET, ROLE_OFFSET, false);
}

/* Conditions that would run, but not mean what their writer thinks. */
static const char *find_misuse(const Planner *planner) {
    sqlite3_index_info *info = planner->info;
    bool has_k = has_role(planner, ROLE_K);
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = info->aConstraint + i;
        if (constraint->iColumn == AT_K && !has_k &&
            (constraint->op == SQLITE_INDEX_CONSTRAINT_LE || constraint->op == SQLITE_INDEX_CONSTRAINT_LT))
            return "k must be given with =, as in k = 10";
        if (real_column(constraint->iColumn) == AT_ID && has_k && !has_role(planner, ROLE_OUTLIER) &&
            sqlite3_vtab_in(info, i, -1))
            return "k beside id IN (...) is ambiguous. For the nearest among those rows, leave out k: "
                   "WHERE query = ? AND id IN (...) ORDER BY dist LIMIT 10. To filter the k nearest of all, "
                   "write +id IN (...)";
    }
    return NULL;
}

int plan_best_index(sqlite3_vtab *table, sqlite3_index_info *info) {
    Planner planner = {.info = info};
    if (!take_inputs(&planner)) return SQLITE_CONSTRAINT;
    const char *misuse = find_misuse(&planner);
    if (misuse) return table_failure(table, SQLITE_ERROR, sqlite3_mprintf("aura_knn: %s", misuse));
    bool outlier = has_role(&planner, ROLE_OUTLIER);
    info->orderByConsumed = comes_in_order(info, outlier);
    if (outlier || !has_role(&planner, ROLE_K)) take_scope(&planner, outlier);
    estimate(&planner);
    info->idxNum = (info->colUsed >> AT_DETAIL & 1 ? PLAN_DETAIL : 0) |
                   (info->orderByConsumed ? PLAN_ORDERED : 0) |
                   (has_role(&planner, ROLE_LIMIT) && limit_is_final(info) ? PLAN_LIMIT_IS_FINAL : 0);
    info->idxStr = sqlite3_mprintf("%s", planner.roles);
    info->needToFreeIdxStr = true;
    return info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}
