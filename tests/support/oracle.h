// Brute force by the documented distance. It reads the source through SQL and shares no code with ext/.
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include "support/database.h"

typedef enum { NORMALIZE_RANGE, NORMALIZE_ZSCORE, NORMALIZE_NONE } Normalize;
typedef enum { METRIC_L2, METRIC_L1, METRIC_COSINE } Metric;

// What an index means. Only `table` is required: `(Model){.table = "t"}` takes all of t's columns.
typedef struct {
    const char *table;
    const char *columns;   // a select list in the index's order; write `missing=-200` as nullif(a, -200)
    const char *shapes;    // a letter a column, as for random tables: c or C is categorical, others are not
    const double *weights; // one a column
    Normalize normalize;
    Metric metric;
} Model;

// A scalar column, or one element of a column of BLOBs.
typedef struct {
    int column;
    bool categorical, in_vector;
    double weight, min, max, scale; // min and max are NAN if the attribute has no values
} Attribute;

// A copy of the table as it was when loaded. A point is `width` doubles: NAN if missing, a code if a
// category.
typedef struct {
    Model model;
    sqlite3 *db;
    int rows, width;
    sqlite3_int64 *ids; // ascending
    double *points;
    Attribute *attributes;
    struct Category *categories;
    double tolerance; // 0 where the extension must agree to the last bit
} Oracle;

Oracle *oracle_load(sqlite3 *db, Model model);

// The place in `ids` of a row, which must exist.
int oracle_find(const Oracle *oracle, sqlite3_int64 id);
const double *oracle_row(const Oracle *oracle, int row);
// The point for a list of SQL values, such as "1.5, NULL, 'red'".
const double *oracle_point(Oracle *oracle, const char *values);

double oracle_term(const Oracle *oracle, int attribute, double stored, double query);
double oracle_distance(const Oracle *oracle, int row, const double *query);

// Every row, nearest first and ties by id; oracle_rank_from leaves out the row that it starts from.
Hits oracle_rank(const Oracle *oracle, const double *query);
Hits oracle_rank_from(const Oracle *oracle, sqlite3_int64 id);

#endif
