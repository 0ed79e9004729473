// What the upkeep tests share: a table t(c0, c1, c2) with an index nn, and checks on the pair.
#ifndef TESTS_UPKEEP_H
#define TESTS_UPKEEP_H

#include "support/test.h"
#include "support/work.h"

#define SHAPES "uGt"
#define CREATE_INDEX "CREATE VIRTUAL TABLE nn USING aura_knn(t, columns=(c0, c1, c2), bins=16)"
#define NEAREST "SELECT id, dist FROM nn WHERE query = '[0.5, -50, 2]' AND k = 5"
#define OPTIMIZE "INSERT INTO nn(nn) VALUES ('optimize')"
#define REBUILD "INSERT INTO nn(nn) VALUES ('rebuild')"
#define INTEGRITY_CHECK "INSERT INTO nn(nn) VALUES ('integrity-check')"
// Leaves an insert, updates and deletes in the log, and gaps in the rowids.
#define SOME_WRITES                                                                                          \
    "INSERT INTO t(c0, c1, c2) VALUES (0.5, -50, 2);"                                                        \
    "UPDATE t SET c0 = 1 - c0 WHERE _rowid_ % 11 = 0; DELETE FROM t WHERE _rowid_ % 13 = 0;"

#define ONE_WRITE "UPDATE t SET c0 = c0 / 2 + 0.125 WHERE _rowid_ = (SELECT min(_rowid_) FROM t)"

extern const Model plain_model;

// `extra` adds to the columns of t, as in ", id INTEGER PRIMARY KEY".
void create_source(sqlite3 *db, const char *extra, int rows);
sqlite3 *open_indexed(const char *path, const char *extra, int rows);
// Instead, ten rows of t(v, x), where v is a vector. There is no index.
sqlite3 *open_vectors(const char *path, int length);

// Searches agree with brute force.
void expect_answers(sqlite3 *db, const char *index, Model model);
// Searches of nn agree with brute force, and it passes its integrity check.
void expect_sound(sqlite3 *db);
// Opens a new connection, which must answer rightly from the stored matrix, with no build.
sqlite3 *open_stored(const char *path);
// After `write`, searches are right at the cost of reading the changed rows alone.
void expect_followed_cheaply(sqlite3 *db, const char *write, const char *index, Model model);
// A search of nn fails and names 'rebuild', which mends it.
void expect_rebuild_mends(sqlite3 *db);
// Searches of nn agree with brute force, or fail and name 'rebuild'.
void expect_answers_or_refusal(sqlite3 *db);
// No table or trigger of nn is left.
void expect_no_trace(sqlite3 *db);

// Runs a DROP TRIGGER for each trigger, and returns the SQL that made them.
const char *drop_triggers(sqlite3 *db);
void copy_file(const char *from, const char *to);
// Puts this test's files in memory, where the system has a place for that and TMPDIR is not set.
void prefer_files_in_memory(void);
int setting(const char *variable, int otherwise);

#endif
