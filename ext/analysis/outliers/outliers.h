/* Outlier scores, for a new record or for stored rows. A scorer keeps what it can for its next request. */
#ifndef AURAKNN_OUTLIERS_H
#define AURAKNN_OUTLIERS_H

#include "analysis/outliers/scorer.h"

typedef struct ScoredRow {
    Score score;
    int64_t id;
    uint32_t slot;
} ScoredRow;

/* From the searcher's aimed probe, which is the stored row at `slot` or else, with NO_SLOT, a new record. */
Status scorer_score(Scorer *scorer, Searcher *searcher, uint32_t slot, Score *score);

/*
 * The rows that `filter` allows, highest score first, in an array that the caller frees. If `wanted` is not
 * 0, it may give only the first so many, and then leaves `complete` false.
 */
Status scorer_rank(Scorer *scorer, Searcher *searcher, const Filter *filter, uint32_t wanted,
                   ScoredRow **rows, uint32_t *count, bool *complete);

#endif
