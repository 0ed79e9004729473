// Brute force by the documented distance. It reads the source through SQL and shares no code with ext/.
#ifndef TESTS_ORACLE_H
#define TESTS_ORACLE_H

#include "support/database.h"

typedef enum { NORMALIZE_ROBUST, NORMALIZE_RANGE, NORMALIZE_ZSCORE, NORMALIZE_NONE } Normalize;
typedef enum { METRIC_L2, METRIC_L1, METRIC_COSINE } Metric;

// What an index means. Only `table` is required: `(Model){.table = "t"}` takes all of t's columns.
// `shapes` has a letter a column, in either case, as for random tables. These say how a column is read:
//   c  category     d  date       l  log       n  latitude, whose longitude is the next e
//   v  float32      h  float16    w  float64   i  int8       j  a JSON array
// Any other column holds numbers, or float32 vectors if most of its values are BLOBs.
typedef struct {
    const char *table;
    const char *columns; // a select list in the index's order; write `missing=-200` as nullif(a, -200)
    const char *shapes;
    const double *weights; // one a column; a place takes its latitude's
    Normalize normalize;
    Metric metric;
} Model;

// A scalar column, one element of a vector, or one of a place's axes: x, y and z, in km.
typedef struct {
    int column; // for a place, its latitude's
    bool categorical, in_vector, in_place;
    double weight, min, max, scale; // min and max are NAN if the attribute has no values
    double low_fence, high_fence;   // values beyond these are wild
    double mean, deviation;         // of the others
} Attribute;

// A column of the select list. The two halves of a place have the same attributes.
typedef struct {
    char shape; // in lower case
    int first, width;
    int missing, wild, bad;
} OracleColumn;

// A copy of the table as it was when loaded. A point is `width` doubles: NAN if missing or bad, a code if a
// category.
typedef struct {
    Model model;
    sqlite3 *db;
    int rows, width, column_count;
    sqlite3_int64 *ids; // ascending
    double *points;
    Attribute *attributes;
    OracleColumn *columns;
    struct Category *categories;
    double tolerance; // 0 where the extension must agree to the last bit
} Oracle;

Oracle *oracle_load(sqlite3 *db, Model model);

// The place in `ids` of a row, which must exist.
int oracle_find(const Oracle *oracle, sqlite3_int64 id);
const double *oracle_row(const Oracle *oracle, int row);
// The point for a list of SQL values, such as "1.5, NULL, 'red'".
const double *oracle_point(Oracle *oracle, const char *values);

// A blank row has no value in any column of weight above 0.
bool oracle_is_blank(const Oracle *oracle, int row);
bool oracle_is_wild(const Oracle *oracle, int row, int column);

// One attribute's term. For an axis of a place it is measured along that axis, not over the sphere.
double oracle_term(const Oracle *oracle, int attribute, double stored, double query);
// A whole column's term between two points, as `detail` shows it.
double oracle_column_term(const Oracle *oracle, int column, const double *stored, const double *query);
double oracle_distance(const Oracle *oracle, int row, const double *query);

// Every row that is not blank, nearest first and ties by id. oracle_rank_from leaves out the row that it
// starts from.
Hits oracle_rank(const Oracle *oracle, const double *query);
Hits oracle_rank_from(const Oracle *oracle, sqlite3_int64 id);

#endif
