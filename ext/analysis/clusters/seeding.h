/* Greedy k-means++: each seed is the best of a few points drawn in proportion to their squared distance. */
#ifndef AURAKNN_SEEDING_H
#define AURAKNN_SEEDING_H

#include "analysis/points.h"

/* Writes `count` centres, with no gaps. */
Status choose_seeds(const Points *points, uint32_t count, uint64_t *random, float *centres);

#endif
