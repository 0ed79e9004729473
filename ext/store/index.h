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

/* What a connection's indexes have in common. */
typedef struct Environment {
    Settings settings;
    Counters counters;
    Parser parser;
} Environment;

typedef struct Index {
    Site site;
    Source source;
    Log log;
    Environment *environment;
    char **arguments;
    int argument_count;
    char *skipped;

    /* These two, and the source's names, agree with the schema for as long as the log is open. */
    bool has_unique_index;
    uint64_t stamp;

    Model *model;         /* right for the log's position, but for the backlog, if `model_stamp` is `stamp` */
    uint64_t model_stamp; /* the schema under which the model was built or last audited */
    uint64_t disorder_paid; /* by searches since the model was built, in leaves */
    uint64_t generation;    /* tells this model from any other */
    uint32_t loans;         /* models that cursors hold */
} Index;

/* One state of one index. Work saved under it is good while it stands. */
typedef struct Revision {
    uint64_t generation, changes;
} Revision;

static inline Revision index_revision(const Index *index) {
    return (Revision){index->generation, index->model->changes};
}

static inline bool revisions_equal(Revision a, Revision b) {
    return a.generation == b.generation && a.changes == b.changes;
}

static inline uint64_t index_budget(const Index *index) {
    return index->environment->settings.cache_mb << 20;
}

static inline void index_count(const Index *index, Counter counter) {
    index->environment->counters.of[counter]++;
}

/* Reads nothing, so that a damaged index can still be opened and dropped. */
Status index_open(Index *index, sqlite3 *db, Environment *environment, int count,
                  const char *const *arguments);
void index_close(Index *index);

/* Completes the message for a failure, and leaves it with the index's host. */
Status index_explain(Index *index, Status status);

Status index_parse_options(Index *index);
/* Reads the source's present names from the schema, checks that all is in place, and opens the log. */
Status index_inspect(Index *index);

/* Drops the model, and reads the log from where the stored one stands. */
Status index_load_manifest(Index *index, Manifest *manifest);
/* The same, and then reads the stored model, unless there is none or the log no longer reaches back to it. */
Status index_load_model(Index *index, Manifest *manifest);
Status index_build_model(Index *index);
/* Checks the model against the whole source, which also loads its values. It is dropped unless they agree. */
Status index_audit_model(Index *index);
/* Call before changing the model: one that a cursor holds is left to it, and the index takes a copy. */
Status index_own_model(Index *index);
void index_drop_model(Index *index);

#endif
