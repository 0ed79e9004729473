/* Sieranoja's approximate neighbour graph: Z-order windows, then neighbourhood propagation. */
#ifndef AURAKNN_ZNP_H
#define AURAKNN_ZNP_H

#include "analysis/job.h"

/* For each slot, `width` other slots that are probably its nearest; at least k. */
typedef struct Guesses {
    uint32_t *slots;
    uint32_t width;
    uint32_t attributes_with_values;
} Guesses;

/* Where k is a large part of the table, the windows would cover all of it, and exact search is the quicker
 * way. */
bool znp_is_worthwhile(const Model *model, uint32_t k);

/* The result depends only on the rows and k: not on threads, the kernel or the order of slots. */
Status znp_guess(const Job *job, uint32_t k, bool with_propagation, Guesses *guesses);

#endif
