/*
 * Each point's best edges so far, by trial distance. A list ends as the best of all that it was ever offered,
 * in whatever order threads offered them.
 */
#ifndef AURAKNN_EDGE_LISTS_H
#define AURAKNN_EDGE_LISTS_H

#include "analysis/points.h"

#include <stdatomic.h>

/*
 * From the top: the distance's 32 bits, 31 for the other point, and EDGE_IS_NEW. A float that is not negative
 * sorts as its bits do, so edges sort as integers: by distance, then by point.
 */
typedef uint64_t Edge;

/* Set until NN-descent has followed the edge. */
enum { EDGE_IS_NEW = 1 };

static inline uint32_t edge_point(Edge edge) {
    return (uint32_t)edge >> 1;
}

static inline float edge_distance(Edge edge) {
    return bits_float((uint32_t)(edge >> 32));
}

typedef struct EdgeLists {
    Arena arena;
    const Kernel *kernel;
    uint32_t count, width;
    Edge *edges;        /* [point][width], sorted */
    atomic_uint *worst; /* the bits of each list's last distance, to be read without its lock */
    atomic_flag *locks;
} EdgeLists;

/* `lists` needs freeing whether or not this succeeds. Then each list must be emptied. */
Status edge_lists_create(EdgeLists *lists, const Points *points, uint32_t width);
void edge_lists_empty(const EdgeLists *lists, uint32_t point);
void edge_lists_free(EdgeLists *lists);

static inline Edge *edges_of(const EdgeLists *lists, uint32_t point) {
    return lists->edges + (size_t)point * lists->width;
}

/* `others` may include the point itself. `distances` is readable up to a multiple of LEAF_ROWS. */
void edge_lists_offer(const EdgeLists *lists, uint32_t point, const uint32_t *others, const float *distances,
                      uint32_t count);

#endif
