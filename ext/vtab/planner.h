/* What every table's xBestIndex does: it chooses constraints, and tells xFilter the role of each. */
#ifndef AURAKNN_PLANNER_H
#define AURAKNN_PLANNER_H

#include "base/hash.h"
#include "host/host.h"

/* `id` is column 0 of every table. */
enum { AT_ID = 0, NO_COLUMN = -1, MAX_ROLES = 15 };

/* What a plan costs that can only fail, with a message that shows a right query. */
#define HOPELESS_COST 1e30

typedef struct Planner {
    sqlite3_index_info *info;
    int id_alias;              /* a column that is another name for `id`, or else AT_ID */
    char roles[MAX_ROLES + 1]; /* a character for each argument of xFilter, in order */
    int count;
    uint64_t absent_inputs; /* a bit for each column */
} Planner;

typedef enum {
    MATCH_INPUT,
    MATCH_EQUAL,
    MATCH_ONE,
    MATCH_LIST,
    MATCH_ABOVE,
    MATCH_BELOW,
    MATCH_LIMIT,
    MATCH_OFFSET
} Match;

bool planner_matches(const Planner *planner, int constraint, int column, Match match);

/* Takes the first usable constraint that matches. SQLite still checks all but inputs and whole lists. */
bool planner_take(Planner *planner, int column, Match match, char role);

static inline bool planner_has(const Planner *planner, char role) {
    return strchr(planner->roles, role) != NULL;
}

/* Returns false for an input that is given but not yet known: leaving that out would change the question. */
bool planner_take_input(Planner *planner, int column, char role);

/* These end xBestIndex: with the plan, or for want of an input. */
int planner_finish(Planner *planner);
int planner_decline(Planner *planner);

/*
 * SQLite merges the branches of an OR by rowid. So a row needs the same one under any plan, but another for
 * each question that finds it. `question` is a hash of all the inputs.
 */
static inline sqlite3_int64 rowid_for(uint64_t question, int64_t id, uint32_t member) {
    uint64_t rowid = hash_word(hash_word(question) ^ (uint64_t)id) + member;
    return (sqlite3_int64)rowid;
}

#endif
