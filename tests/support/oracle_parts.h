// The steps of loading an oracle.
#ifndef TESTS_ORACLE_PARTS_H
#define TESTS_ORACLE_PARTS_H

#include "support/oracle.h"

#define EARTH_RADIUS 6371.0088

// Counts the rows and gives each column its attributes. The statement's last column is the rowid.
void oracle_lay_out(Oracle *oracle, sqlite3_stmt *rows);
// `tally` is NULL, or the columns in which to count missing and bad cells.
void oracle_read_point(Oracle *oracle, sqlite3_stmt *row, double *point, OracleColumn *tally);
// Finds the fences, means, deviations and scales of the points that have been read.
void oracle_measure(Oracle *oracle);

#endif
