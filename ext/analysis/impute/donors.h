/* A column's donors are the rows that have a value in it that is not wild. */
#ifndef AURAKNN_DONORS_H
#define AURAKNN_DONORS_H

#include "search/search.h"

static inline bool has_value(const Model *model, uint32_t slot, const Column *column) {
    return !model_is_missing(model, slot, column->first);
}

/* One column's. Empty when zeroed; each part is filled when first needed. */
typedef struct Donors {
    bool wild_known;
    uint64_t *wild; /* a set of slots, or NULL if there are none */
    Filter listed;
} Donors;

void donors_free(Donors *donors);

/* Fills `listed`. */
Status donors_list(Donors *donors, const Model *model, const Column *column);

/* Words whose indexes are the donors' slots, by ascending id, in an array that the caller frees. */
Status donors_by_id(Donors *donors, const Model *model, const Column *column, uint64_t **words);

/*
 * Leaves in the searcher the k donors nearest to its probe. If they are not yet listed, they are listed only
 * where they are too rare to meet among the probe's nearest rows. Workers must therefore be given listed
 * ones.
 */
Status donors_search(Donors *donors, Searcher *searcher, const Column *column, uint32_t k);

#endif
