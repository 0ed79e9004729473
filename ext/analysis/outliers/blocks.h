/*
 * The k-distance of a row with k or more duplicates, which by definition is 0 and would give the block's
 * neighbours infinite outlier factors. It is instead the distance to the nearest row that differs, times the
 * share of the nearest such rows that keep the block company. That share is near 1 in a cloud or on a
 * lattice, and small beside a stray row, which would otherwise set the standard that it is judged by.
 */
#ifndef AURAKNN_BLOCKS_H
#define AURAKNN_BLOCKS_H

#include "search/search.h"

typedef struct KnownBlock {
    double k_distance;
    double values[]; /* by attribute; infinite where one cannot affect a distance */
} KnownBlock;

/*
 * The blocks that one thread has met lately, placed by hash. In kd order a block's rows are together, but
 * mixed with others within a leaf. Starts zeroed, and serves one k.
 */
typedef struct BlockCache {
    KnownBlock *known[LEAF_ROWS];
    KnownBlock *spare;
    Neighbor *witnesses;
    size_t witness_capacity;
} BlockCache;

/* For the stored row that the probe is aimed at; 0 if no row differs. It may aim the probe elsewhere. */
Status block_k_distance(BlockCache *cache, Searcher *searcher, uint32_t k, double *k_distance);
void block_cache_free(BlockCache *cache);

#endif
