// Indexed random tables for the analysis suites. The table is always t and its index nn.
#ifndef TESTS_ANALYSIS_SETUPS_H
#define TESTS_ANALYSIS_SETUPS_H

#include "support/test.h"

typedef struct {
    const char *options; // must say what `model` says
    Model model;         // its table is filled in
} Setup;

// Begins a statement that may select i, from 1 to a count, from n.
#define SERIES "WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) "

// Each kind of column, scale and metric. Some have gaps, wild values, blank rows or a column of weight 0.
enum {
    LONE_PLACE = 10,
    EVERY_SCALAR,
    PLACE_UNDER_L1,
    DOUBLES,
    DOUBLES_UNDER_COSINE,
    WEIGHTLESS,
    SETUP_COUNT
};
extern const Setup SETUPS[SETUP_COUNT];

// Opens a database in memory. Some rows are duplicates, and the rowids have holes and negative values.
Oracle *open_setup(Setup setup, int rows);
// The same for a table of `shapes` with default options.
Oracle *open_shapes(const char *shapes, int rows);

// Creates t(v) with vectors that lie around a few centres, as embeddings do.
void create_vector_table(sqlite3 *db, Random *random, int length, int rows);

// `sql` must give the same rows on every kernel, on any number of threads and with a cache that is too small.
void expect_same_under_any_config(sqlite3 *db, const char *sql);

// Fails unless the two queries give the same rows, and at least one.
void expect_same_result(sqlite3 *db, const char *sql, const char *reference);

#endif
