/* A column's donors are the rows that have a value in it. */
#ifndef AURAKNN_DONORS_H
#define AURAKNN_DONORS_H

#include "search/search.h"

static inline bool is_donor(const Model *model, uint32_t slot, const Column *column) {
    return !model_is_missing(model, slot, column->first);
}

/* Fills a zeroed filter. One that is already filled is left as it is. */
Status donors_list(Filter *donors, const Model *model, const Column *column);

/*
 * Leaves in the searcher the k donors nearest to its probe. If `donors` is not yet filled, it is filled only
 * where they are too rare to meet among the probe's nearest rows. Workers must therefore be given a filled
 * one.
 */
Status donors_search(Filter *donors, Searcher *searcher, const Column *column, uint32_t k);

#endif
