#include "vtab/plan.h"

const char *const column_names[] = {"id",     "dist",   "query",   "k",     "query_id",
                                    "method", "margin", "outlier", "score", "candidates",
                                    "detail", "rowid",  NULL};

/*
 * Costs. Looking up one id must be cheaper than a stream, or a join that is forced to read the source first
 * would stream for every row. It must not be much cheaper, or every join would read the source first and none
 * stop early.
 */
enum { STREAM_COST = 100, STREAM_ROWS = 25, ONE_ID_COST = 90, WHOLE_TABLE_FACTOR = 100 };

static bool take_inputs(Planner *planner) {
    static const struct {
        int column;
        char role;
    } inputs[] = {{AT_QUERY, ROLE_QUERY},   {AT_K, ROLE_K},           {AT_QUERY_ID, ROLE_QUERY_ID},
                  {AT_METHOD, ROLE_METHOD}, {AT_MARGIN, ROLE_MARGIN}, {AT_OUTLIER, ROLE_OUTLIER}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        if (!planner_take_input(planner, inputs[i].column, inputs[i].role)) return false;
    /* Either of these two does for both. */
    if (planner_has(planner, ROLE_QUERY) || planner_has(planner, ROLE_QUERY_ID))
        planner->absent_inputs &= ~(uint64_t)(1 << AT_QUERY | 1 << AT_QUERY_ID);
    return true;
}

static bool comes_in_order(const sqlite3_index_info *info, bool outlier) {
    const struct sqlite3_index_orderby *terms = info->aOrderBy;
    if (info->nOrderBy < 1 || info->nOrderBy > 2) return false;
    if (terms[0].iColumn != (outlier ? AT_SCORE : AT_DIST) || terms[0].desc != outlier) return false;
    return info->nOrderBy == 1 || (terms[1].iColumn == AT_ID && !terms[1].desc);
}

static bool limit_is_final(const Planner *planner) {
    const sqlite3_index_info *info = planner->info;
    for (int i = 0; i < info->nConstraint; i++)
        if (!info->aConstraintUsage[i].omit && !planner_matches(planner, i, NO_COLUMN, MATCH_LIMIT) &&
            !planner_matches(planner, i, NO_COLUMN, MATCH_OFFSET))
            return false;
    return planner_has(planner, ROLE_LIMIT) && (info->orderByConsumed || !info->nOrderBy);
}

static void estimate(const Planner *planner) {
    sqlite3_index_info *info = planner->info;
    bool from_one_record = planner_has(planner, ROLE_QUERY) || planner_has(planner, ROLE_QUERY_ID);
    int factor = from_one_record ? 1 : WHOLE_TABLE_FACTOR;
    bool one_id = planner_has(planner, ROLE_ID);
    info->estimatedCost = factor * (one_id ? ONE_ID_COST : STREAM_COST);
    info->estimatedRows = one_id ? 1 : factor * STREAM_ROWS;
    if (!from_one_record && !planner_has(planner, ROLE_OUTLIER)) info->estimatedCost = HOPELESS_COST;
}

/* SQLite then asks one question for each value, and a LIMIT applies to none of them alone. */
static bool has_listed_input(sqlite3_index_info *info) {
    for (int i = 0; i < info->nConstraint; i++)
        if (info->aConstraintUsage[i].argvIndex && sqlite3_vtab_in(info, i, -1)) return true;
    return false;
}

/* Which rows of a stream, or of a table's scores, are of interest. */
static void take_scope(Planner *planner, bool outlier) {
    bool listed = has_listed_input(planner->info);
    if (planner_take(planner, AT_ID, MATCH_ONE, ROLE_ID)) return;
    if (!outlier) {
        planner_take(planner, AT_DIST, MATCH_ABOVE, ROLE_LEAST_DIST);
        planner_take(planner, AT_DIST, MATCH_BELOW, ROLE_GREATEST_DIST);
    }
    planner_take(planner, AT_ID, MATCH_LIST, ROLE_ID_LIST);
    planner_take(planner, AT_ID, MATCH_ABOVE, ROLE_LEAST_ID);
    planner_take(planner, AT_ID, MATCH_BELOW, ROLE_GREATEST_ID);
    if (listed) return;
    planner_take(planner, NO_COLUMN, MATCH_LIMIT, ROLE_LIMIT);
    planner_take(planner, NO_COLUMN, MATCH_OFFSET, ROLE_OFFSET);
}

/* Conditions that would run, but not mean what their writer thinks. */
static Status refuse_misuse(const Planner *planner, Host *host) {
    bool has_k = planner_has(planner, ROLE_K);
    for (int i = 0; i < planner->info->nConstraint; i++) {
        if (!has_k && planner_matches(planner, i, AT_K, MATCH_BELOW))
            return REFUSE(host, "aura_knn: k must be given with =, as in k = 10");
        if (has_k && !planner_has(planner, ROLE_OUTLIER) && planner_matches(planner, i, AT_ID, MATCH_LIST))
            return REFUSE(
                host,
                "aura_knn: k beside id IN (...) is ambiguous. For the nearest among those rows, leave "
                "out k: WHERE query = ? AND id IN (...) ORDER BY dist LIMIT 10. To filter the k nearest "
                "of all, write +id IN (...)");
    }
    return SQLITE_OK;
}

/*
 * Reading an absent input is an error. But without one, scores are those of another question, and a test of
 * them could drop every row before SQLite comes to read it. An UPDATE uses all columns, and has its own
 * error.
 */
static uint64_t withheld_inputs(const Planner *planner) {
    uint64_t used = planner->info->colUsed & low_bits(AT_DETAIL + 1);
    return used >> AT_OUTLIER & 1 && used != low_bits(AT_DETAIL + 1) ? used & planner->absent_inputs : 0;
}

Status plan_choose(Host *host, sqlite3_index_info *info) {
    Planner planner = {.info = info, .id_alias = AT_ROWID};
    if (!take_inputs(&planner)) return planner_decline(&planner);
    TRY(refuse_misuse(&planner, host));
    bool outlier = planner_has(&planner, ROLE_OUTLIER);
    info->orderByConsumed = comes_in_order(info, outlier);
    if (outlier || !planner_has(&planner, ROLE_K)) take_scope(&planner, outlier);
    estimate(&planner);
    info->idxNum = (info->colUsed >> AT_DETAIL & 1 ? PLAN_DETAIL : 0) |
                   (info->orderByConsumed ? PLAN_ORDERED : 0) |
                   (limit_is_final(&planner) ? PLAN_LIMIT_IS_FINAL : 0) |
                   (int)(withheld_inputs(&planner) << PLAN_WITHHELD_SHIFT);
    return planner_finish(&planner);
}
