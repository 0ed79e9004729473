/* A request for outlier scores, what has been worked out for it, and the scores that one search gives. */
#ifndef AURAKNN_SCORER_H
#define AURAKNN_SCORER_H

#include "analysis/graph/graph.h"
#include "analysis/outliers/blocks.h"
#include "analysis/outliers/score_table.h"

typedef enum { OUTLIER_KTH, OUTLIER_MEAN, OUTLIER_LOF } OutlierKind;

/* The caller sets the first four fields and zeroes the rest. It serves while the model is unchanged. */
typedef struct Scorer {
    Job job;
    OutlierKind kind;
    Request request;
    const Graph *graph; /* if set, stored rows' neighbours come from here */

    ScoreTable known;
    BlockCache *blocks; /* by worker, for the local outlier factor */
} Scorer;

void scorer_free(Scorer *scorer);

/*
 * Leaves in the searcher the neighbours that a score rests on. Its probe is aimed at the stored row at `slot`
 * or else, with NO_SLOT, at a new record.
 */
Status scorer_search(const Scorer *scorer, Searcher *searcher, uint32_t slot);
/* The same, but it may stop once any k rows are nearer than `enough`. */
Status scorer_search_until(const Scorer *scorer, Searcher *searcher, uint32_t slot, double enough);

/* What its missing columns do to a row's score. */
typedef struct GapEffect {
    double stretch;  /* distances are multiplied by this, to make up for them */
    bool unscorable; /* it lacks over half of the columns that have any weight and any values */
} GapEffect;

GapEffect gap_effect(const Probe *probe);

/* After a search. For the local outlier factor, `score` is still to be replaced. */
Score score_from_search(const Scorer *scorer, const Searcher *searcher, GapEffect gaps);

#endif
