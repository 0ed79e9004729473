/* An aura_knn table, and a query on it. */
#ifndef AURAKNN_CURSOR_H
#define AURAKNN_CURSOR_H

#include "vtab/connection.h"
#include "vtab/query.h"
#include "vtab/question.h"

typedef struct IndexTable {
    sqlite3_vtab base;
    Index index;
    QueryReader query_reader;
    int command_column;
    uint32_t open_cursors;
    struct Cursor *spare_cursor; /* closed, but with its buffers */
} IndexTable;

/* The model's state, as far as a cursor's saved work depends on it. */
typedef struct Revision {
    uint64_t generation, changes;
} Revision;

typedef struct Cursor {
    sqlite3_vtab_cursor base;

    /* The batch being read: neighbours, or else scored rows. */
    const Neighbor *neighbors;
    const ScoredRow *scored;
    uint32_t position, count;
    bool more; /* another batch may follow */

    Question question;
    int plan;
    uint32_t subject_slot; /* of query_id, or NO_SLOT */
    Filter *filter;
    Loan loan; /* held only while later batches or `detail` may need the model */
    uint64_t candidates;

    /* Kept from one xFilter call to the next, since a join often repeats its question. */
    Revision revision;
    bool aimed;    /* `values` is the query of `question` */
    bool answered; /* and the batch is its k nearest */
    Searcher searcher;
    double *values;
    char *query_bytes;
    size_t query_capacity;
    Scorer scorer;
    Graph graph;
    ScoredRow *ranking, only_score;
    int64_t changes_at_sync; /* the connection's, if it was only reading then; else -1 */
} Cursor;

static inline Index *cursor_index(const Cursor *cursor) {
    return &((IndexTable *)cursor->base.pVtab)->index;
}

void cursor_free(Cursor *cursor);

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                  sqlite3_value **arguments);
int cursor_next(sqlite3_vtab_cursor *base);
int cursor_eof(sqlite3_vtab_cursor *base);
int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

/* Each kind of answer fills the cursor's first batch, and then later ones. */
Status neighbors_begin(Cursor *cursor);
Status neighbors_continue(Cursor *cursor);
Status scores_begin(Cursor *cursor);
Status scores_continue(Cursor *cursor);

/* Points the probe at the question's record. */
void cursor_aim(Cursor *cursor, Searcher *searcher);
Request cursor_request(const Cursor *cursor);

#endif
