// Assertions that an index answers as brute force does.
#ifndef TESTS_EXACT_H
#define TESTS_EXACT_H

#include "support/oracle.h"
#include "support/random.h"

// Within `tolerance`, relative to the larger of `expected` and 0.001. A tolerance of 0 asks for equality.
bool is_close(double found, double expected, double tolerance);

// The same ids in the same order, with close distances. `context` goes into the failure message.
void expect_same_hits(Hits found, Hits expected, double tolerance, const char *context);

// `sql` must give the first k rows of `ranking`. Under a tolerance, rows that all but tie may change places.
void expect_nearest(const Oracle *oracle, Hits ranking, int k, const char *sql);

// Checks the k nearest to aura_vector(values), and to a stored row.
void expect_exact_query(Oracle *oracle, const char *index, const char *values, int k);
void expect_exact_from(const Oracle *oracle, const char *index, sqlite3_int64 id, int k);

// The usual check after a write: loads the oracle afresh and searches from a few random stored rows, once
// for every row of the table and otherwise for a small k.
void expect_exact_index(sqlite3 *db, const char *index, Model model, Random *random);

#endif
