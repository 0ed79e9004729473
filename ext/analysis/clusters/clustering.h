/* What a clustering method gives. */
#ifndef AURAKNN_CLUSTERING_H
#define AURAKNN_CLUSTERING_H

#include <stdint.h>

#define NO_CLUSTER UINT32_MAX

/* By slot. Clusters are numbered from 0 in order of their first row's id; a blank row has none. */
typedef struct Clustering {
    uint32_t *clusters;
    double *distances;
} Clustering;

#endif
