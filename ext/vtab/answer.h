/* An aura_knn table, a cursor on it, and the answer that the cursor is reading. */
#ifndef AURAKNN_ANSWER_H
#define AURAKNN_ANSWER_H

#include "store/loan.h"
#include "vtab/connection.h"
#include "vtab/record.h"
#include "vtab/selection.h"

typedef struct IndexTable {
    sqlite3_vtab base;
    Connection *connection;
    Listing listing;
    Index index;
    int command_column;
    uint32_t open_cursors;
    struct Cursor *spare_cursor; /* closed, but with its buffers */
} IndexTable;

typedef enum { ANSWER_NONE, ANSWER_NEIGHBORS, ANSWER_SCORES } AnswerKind;

typedef struct NeighborAnswer {
    const Neighbor *rows; /* the searcher's */
    uint64_t candidates;  /* over all batches so far */
} NeighborAnswer;

typedef struct ScoreAnswer {
    const ScoredRow *rows; /* `ranking` or `only` */
    ScoredRow *ranking, only;
    Scorer scorer;
    Graph graph; /* under 'znp' */
} ScoreAnswer;

/* What has been worked out for one task, on one revision of the index. It is read a batch at a time. */
typedef struct Answer {
    uint32_t position, count;
    bool more;     /* another batch may follow */
    bool reusable; /* the batch is the whole answer for the cursor's record, whatever the scope */
    AnswerKind kind;
    union {
        NeighborAnswer neighbors;
        ScoreAnswer scores;
    };
} Answer;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    Answer answer;
    Question question;
    int plan;
    Record record;
    Selection selection;
    Loan loan; /* held only while later batches or `detail` may need the model */

    /* These last from one xFilter call to the next, for as long as the revision stands. */
    Revision revision;
    Searcher searcher;
    bool aimed;              /* the searcher's probe is at the record */
    int64_t changes_at_sync; /* the connection's, if it was only reading then; else -1 */
} Cursor;

static inline IndexTable *cursor_table(const Cursor *cursor) {
    return (IndexTable *)cursor->base.pVtab;
}

static inline Index *cursor_index(const Cursor *cursor) {
    return &cursor_table(cursor)->index;
}

/* Frees what it held, and leaves it with no kind and no rows. */
void answer_clear(Answer *answer);

/* Points the probe at the record, unless it is there. Whoever points it elsewhere clears `aimed`. */
void cursor_aim(Cursor *cursor);
Request cursor_request(const Cursor *cursor);

#endif
