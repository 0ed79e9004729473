#include "vtab/planner.h"

#include "base/assert.h"

/* A plan that lacks an input which the statement uses must lose to an OR whose every branch gives it. */
enum { ABSENT_INPUT_PENALTY = 1000 };

static bool is_limit(int op) {
    return op == SQLITE_INDEX_CONSTRAINT_LIMIT || op == SQLITE_INDEX_CONSTRAINT_OFFSET;
}

bool planner_matches(const Planner *planner, int constraint, int column, Match match) {
    int op = planner->info->aConstraint[constraint].op;
    int own = planner->info->aConstraint[constraint].iColumn;
    if (is_limit(op)) own = NO_COLUMN;
    if ((own == planner->id_alias ? AT_ID : own) != column) return false;
    switch (match) {
    case MATCH_INPUT:
        return op == SQLITE_INDEX_CONSTRAINT_EQ || op == SQLITE_INDEX_CONSTRAINT_IS;
    case MATCH_EQUAL:
        return op == SQLITE_INDEX_CONSTRAINT_EQ;
    case MATCH_ONE:
    case MATCH_LIST:
        return op == SQLITE_INDEX_CONSTRAINT_EQ &&
               sqlite3_vtab_in(planner->info, constraint, -1) == (match == MATCH_LIST);
    case MATCH_ABOVE:
        return op == SQLITE_INDEX_CONSTRAINT_GT || op == SQLITE_INDEX_CONSTRAINT_GE;
    case MATCH_BELOW:
        return op == SQLITE_INDEX_CONSTRAINT_LT || op == SQLITE_INDEX_CONSTRAINT_LE;
    default:
        return op == (match == MATCH_LIMIT ? SQLITE_INDEX_CONSTRAINT_LIMIT : SQLITE_INDEX_CONSTRAINT_OFFSET);
    }
}

bool planner_take(Planner *planner, int column, Match match, char role) {
    sqlite3_index_info *info = planner->info;
    for (int i = 0; i < info->nConstraint; i++) {
        if (!info->aConstraint[i].usable || !planner_matches(planner, i, column, match)) continue;
        ASSERT(planner->count < MAX_ROLES);
        if (match == MATCH_LIST) sqlite3_vtab_in(info, i, 1);
        planner->roles[planner->count++] = role;
        info->aConstraintUsage[i].argvIndex = planner->count;
        info->aConstraintUsage[i].omit = match == MATCH_INPUT || match == MATCH_LIST;
        return true;
    }
    return false;
}

bool planner_take_input(Planner *planner, int column, char role) {
    uint64_t bit = (uint64_t)1 << column;
    if (planner_take(planner, column, MATCH_INPUT, role)) return true;
    for (int i = 0; i < planner->info->nConstraint; i++)
        if (planner_matches(planner, i, column, MATCH_INPUT)) return false;
    planner->absent_inputs |= bit;
    return true;
}

int planner_finish(Planner *planner) {
    if (planner->absent_inputs & planner->info->colUsed) planner->info->estimatedCost *= ABSENT_INPUT_PENALTY;
    planner->info->idxStr = sqlite3_mprintf("%s", planner->roles);
    planner->info->needToFreeIdxStr = true;
    return planner->info->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

/*
 * After a plan with an IN, SQLite asks for one without. It takes a refusal for a plan that needs no other
 * table, and may then never ask for one that really needs none: "no query solution". So that request gets a
 * hopeless plan, with no roles, that needs every table that it could.
 */
int planner_decline(Planner *planner) {
    sqlite3_index_info *info = planner->info;
    bool withholds_list = false;
    int taken = 0;
    for (int i = 0; i < info->nConstraint; i++) {
        const struct sqlite3_index_constraint *constraint = info->aConstraint + i;
        withholds_list |= !constraint->usable && sqlite3_vtab_in(info, i, -1);
        info->aConstraintUsage[i].argvIndex = constraint->usable && !is_limit(constraint->op) ? ++taken : 0;
        info->aConstraintUsage[i].omit = false;
    }
    if (!withholds_list) return SQLITE_CONSTRAINT;
    info->estimatedCost = HOPELESS_COST;
    planner->roles[0] = 0;
    return planner_finish(planner);
}
