/* Greedy k-means++ by true distances, for the clusters that floats could not start. */
#ifndef AURAKNN_RESEED_H
#define AURAKNN_RESEED_H

#include "analysis/clusters/centres.h"

/*
 * Gives each empty cluster a row as its centre, and the rows that are nearer to that, until every row is at a
 * centre. A row at an infinite distance counts as in no cluster yet. Sets `any` if it gave any.
 */
Status reseed_empty_clusters(const Centres *centres, uint64_t *random, Clustering *clustering, bool *any);

#endif
