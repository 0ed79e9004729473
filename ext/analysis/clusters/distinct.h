/* With no more distinct points than clusters, each is its own. */
#ifndef AURAKNN_DISTINCT_H
#define AURAKNN_DISTINCT_H

#include "analysis/clusters/clustering.h"
#include "analysis/points.h"

/* Ends with STATUS_STOP as soon as it has met more than `most`. */
Status cluster_distinct_points(const Points *points, uint32_t most, Clustering *clustering);

#endif
