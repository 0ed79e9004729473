/* One index on one connection: its place in the database, its source, and its model of that source. */
#ifndef AURAKNN_INDEX_H
#define AURAKNN_INDEX_H

#include "store/shadow.h"

/* What aura_config sets. */
typedef struct Settings {
    const Kernel *kernel;
    uint32_t threads;
    uint64_t cache_mb;
} Settings;

typedef struct Index {
    Site site;
    Source source;
    Log log;
    const Settings *settings;
    char **arguments;
    int argument_count;
    char *skipped;

    bool inspected; /* the source and the next two agree with the schema */
    bool has_unique_index;
    uint64_t stamp;

    Model *model;
    uint64_t model_stamp;   /* the schema under which the model is known to be right */
    uint64_t disorder_paid; /* by searches since the model was built, in leaves */
    uint64_t generation; /* tells this model from any other; with its `changes`, this state from any other */

    uint32_t loans; /* models that cursors hold */
} Index;

/* Reads nothing, so that a damaged index can still be opened and dropped. */
Status index_open(Index *index, sqlite3 *db, const Settings *settings, int count,
                  const char *const *arguments);
void index_close(Index *index);

/* The message for a status, for the caller to free. It may be NULL. */
char *index_take_error(Index *index, Status status);

/* What is to be asked of the model, which decides how much of the source is worth loading. */
typedef enum { DEMAND_FEW_ROWS, DEMAND_ALL_VALUES, DEMAND_ALL_SEARCHES } Demand;

/* Brings `index->model` up to the source in the caller's snapshot. Writes nothing to the database. */
Status index_sync(Index *index, Demand demand);

/* A borrowed model never changes: the index goes on with a copy. */
typedef struct Loan {
    Index *index;
    Model *model;
    Position position;
    uint64_t stamp;
} Loan;

Loan index_lend(Index *index);
void loan_return(Loan *loan);
/* Fails if the model needs values from the source and the source has changed since the loan. */
Status loan_check(Loan *loan);

Status index_create(Index *index);
Status index_optimize(Index *index);
Status index_rebuild(Index *index);
Status index_check(Index *index);

/* Shared by the files that implement the above. */
Status index_parse_options(Index *index);
Status index_inspect(Index *index);
Status index_build_model(Index *index);
/* Drops the model, and reads the log from where the stored one stands. */
Status index_load_manifest(Index *index, Manifest *manifest);
/* Leaves no model if the log no longer reaches back to the stored one. */
Status index_load_model(Index *index);
Status index_replay(Index *index);
Status index_own_model(Index *index);
void index_drop_model(Index *index);

static inline uint64_t index_budget(const Index *index) {
    return index->settings->cache_mb << 20;
}

#endif
