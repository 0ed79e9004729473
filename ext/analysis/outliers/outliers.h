/*
 * Outlier scores, for a new record or for stored rows. What has been worked out is kept for the next request.
 */
#ifndef AURAKNN_OUTLIERS_H
#define AURAKNN_OUTLIERS_H

#include "analysis/graph/graph.h"

typedef enum { OUTLIER_KTH, OUTLIER_MEAN, OUTLIER_LOF } OutlierKind;

/* NaN where a row cannot be scored. */
typedef struct Score {
    double score, distance;
    uint64_t candidates;
} Score;

typedef struct ScoredRow {
    Score score;
    int64_t id;
    uint32_t slot;
} ScoredRow;

typedef struct Scorer {
    Job job;
    OutlierKind kind;
    Request request;
    const Graph *graph; /* if set, stored rows' neighbours come from here */

    Score *scores; /* by slot, where `scored` says so */
    uint64_t *scored;
    struct Neighborhood **neighborhoods; /* by slot, for the local outlier factor */
    uint32_t slot_count;
} Scorer;

void scorer_free(Scorer *scorer);

/* From the searcher's aimed probe, which is the stored row at `slot` or else, with NO_SLOT, a new record. */
Status scorer_score(Scorer *scorer, Searcher *searcher, uint32_t slot, Score *score);

/* The neighbours that such a score rests on, left in the searcher. */
Status scorer_search(const Scorer *scorer, Searcher *searcher, uint32_t slot);

/*
 * The rows that `filter` allows, highest score first, in an array that the caller frees. If `wanted` is not
 * 0, it may give only the first so many, and then leaves `complete` false.
 */
Status scorer_rank(Scorer *scorer, Searcher *searcher, const Filter *filter, uint32_t wanted,
                   ScoredRow **rows, uint32_t *count, bool *complete);

#endif
