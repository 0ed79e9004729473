#ifndef AURAKNN_KMEANS_H
#define AURAKNN_KMEANS_H

#include "analysis/job.h"

#define NO_CLUSTER UINT32_MAX

/* By slot. Clusters are numbered from 0 in order of their first row's id; a row with no values has none. */
typedef struct Clustering {
    uint32_t *clusters;
    double *distances;
} Clustering;

/* Makes fewer clusters than `wanted` only if there are fewer distinct rows. The caller frees both arrays. */
Status kmeans(const Job *job, uint32_t wanted, uint64_t seed, Clustering *clustering);

#endif
