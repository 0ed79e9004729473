/* Greedy k-means++: each seed is the best of a few points drawn in proportion to their squared distance. */
#ifndef AURAKNN_SEEDING_H
#define AURAKNN_SEEDING_H

#include "analysis/points.h"

/* Each trial takes a distance for every point, so their number is bounded. */
enum { MOST_TRIALS = 16 };

/* As in scikit-learn. */
static inline uint32_t seeding_trials(uint32_t clusters) {
    return LESSER(2 + (uint32_t)log(clusters), (uint32_t)MOST_TRIALS);
}

/* Writes `count` centres, with no gaps. */
Status choose_seeds(const Points *points, uint32_t count, uint64_t *random, float *centres);

#endif
