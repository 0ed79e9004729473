// A random history: connections take turns on an indexed file, and a twin with no index gets the same writes.
#ifndef TESTS_HISTORY_H
#define TESTS_HISTORY_H

#include "store/upkeep.h"

// BARE never loads the extension.
typedef enum { READ_ONLY, FIRST, SECOND, BARE, ROLES } Role;

typedef struct {
    const char *options;
    const char *query; // the shapes of a random query
    Model model;
} Design;

// A search that is read a few rows at a time, while the history goes on.
typedef struct {
    sqlite3_stmt *statement;
    Hits due;
    int position;
    double tolerance;
    bool may_abort;
} Stream;

typedef struct {
    sqlite3 *db;
    bool caches_nothing;
    Stream stream;
} Client;

typedef struct {
    Random random;
    const char *path;
    bool large, tracing, wal, recursive_triggers, writers_need_extension;
    int id_limit;
    Client clients[ROLES];
    Role writer;
    sqlite3 *twin;
    int index_count;
    const Design *designs[2]; // of the indexes nn0 and nn1
} History;

// history_setup.c
void start_history(History *history, int seed, bool large);
void connect_client(History *history, Role role);
void create_history_index(History *history, int index);
bool one_in(History *history, int chances);
// Replaces each $ and letter with something random.
const char *expand(History *history, const char *pattern);
// Prints the SQL under HISTORY_TRACE, and hands it back.
const char *traced(const History *history, Role role, const char *sql);

// history_checks.c
void apply_to_both(History *history, const char *sql);
void expect_same_tables(History *history);
void check_search(History *history, Role role);
void check_from_trigger(sqlite3_context *context, int count, sqlite3_value **arguments);
void open_stream(History *history, Role role);
void read_stream(History *history, Role role, int rows);

#endif
