/* Sieranoja's approximate neighbour graph: Z-order windows, then neighbourhood propagation by NN-descent. */
#ifndef AURAKNN_ZNP_H
#define AURAKNN_ZNP_H

#include "analysis/job.h"

/* For each searchable slot, `width` other slots that are probably its nearest; at least k. */
typedef struct Shortlists {
    uint32_t *slots;
    uint32_t width;
    double
        *trial_lengths; /* by slot: to the k-th of them, as floats had it. NULL where floats blur nothing */
} Shortlists;

/* What `znp_shortlist` takes for each edge: a trial edge, and a slot of a shortlist. */
enum { ZNP_EDGE_SIZE = sizeof(uint64_t) + sizeof(uint32_t) };

/*
 * Where k is a large part of the table, the windows would cover all of it, and exact search is quicker. And
 * under l1, a sum along a place's axes says too little of its arc.
 */
bool znp_is_worthwhile(const Model *model, uint32_t k);

/*
 * The result depends only on the rows and k: not on threads, the kernel or the order of slots. The caller
 * zeroes `shortlists`, and frees it whether or not this succeeds.
 */
Status znp_shortlist(const Job *job, uint32_t k, bool with_descent, Shortlists *shortlists);
void shortlists_free(Shortlists *shortlists);

#endif
