/* The columns of an aura_knn table, and what xBestIndex tells xFilter. */
#ifndef AURAKNN_PLAN_H
#define AURAKNN_PLAN_H

#include "vtab/planner.h"

/* After AT_ID. */
typedef enum {
    AT_DIST = AT_ID + 1,
    AT_QUERY,
    AT_K,
    AT_QUERY_ID,
    AT_METHOD,
    AT_MARGIN,
    AT_OUTLIER,
    AT_SCORE,
    AT_CANDIDATES,
    AT_DETAIL,
    AT_ROWID,  /* another name for id, hiding the table's own rowid */
    AT_COMMAND /* named after the table, unless that is one of the names above */
} TableColumnNumber;

/* By number, and then NULL. */
extern const char *const column_names[];

/* The plan's text has one of these for each argument of xFilter, in order. */
typedef enum {
    ROLE_QUERY = 'q',
    ROLE_K = 'k',
    ROLE_QUERY_ID = 'r',
    ROLE_METHOD = 'm',
    ROLE_MARGIN = 'g',
    ROLE_OUTLIER = 'o',
    ROLE_ID = '=',
    ROLE_ID_LIST = 'i',
    ROLE_LEAST_ID = '[',
    ROLE_GREATEST_ID = ']',
    ROLE_LEAST_DIST = '>',
    ROLE_GREATEST_DIST = '<',
    ROLE_LIMIT = 'l',
    ROLE_OFFSET = 's'
} Role;

/* The plan's number is a sum of these. */
enum {
    PLAN_DETAIL = 1,         /* the `detail` column is read */
    PLAN_ORDERED = 2,        /* ORDER BY asks for the rows in the order that they come */
    PLAN_LIMIT_IS_FINAL = 4, /* SQLite filters nothing more, so it will stop at the LIMIT */
    PLAN_WITHHELD_SHIFT = 3  /* from here up, a bit for each input whose absence fails the query at once */
};

Status plan_choose(Host *host, sqlite3_index_info *info);

#endif
