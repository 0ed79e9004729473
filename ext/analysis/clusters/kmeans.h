/* k-means: seeded and iterated in floats, then finished in double precision. */
#ifndef AURAKNN_KMEANS_H
#define AURAKNN_KMEANS_H

#include "analysis/clusters/clustering.h"
#include "analysis/job.h"

/* Makes fewer clusters than `wanted` only if there are fewer distinct rows. The caller frees both arrays. */
Status kmeans(const Job *job, uint32_t wanted, uint64_t seed, Clustering *clustering);

#endif
