/* Trial distances between points, and each point's best so far. Only their order matters. */
#ifndef AURAKNN_PAIRS_H
#define AURAKNN_PAIRS_H

#include "analysis/points.h"

#include <stdatomic.h>

enum { MAX_GROUP = 128 };

/*
 * An edge is a distance's bits, the other point, and a last bit that is set until the edge has been followed.
 */
static inline uint32_t edge_point(uint64_t edge) {
    return (uint32_t)edge >> 1;
}

#define NO_EDGE (UINT64_MAX - 1)

typedef struct Pairs {
    Points points;
    Arena arena;
    uint32_t width;
    uint64_t *edges;    /* [point][width], sorted */
    atomic_uint *worst; /* the bits of each point's last distance */
    atomic_flag *locks;

    /* Wide points may be held as 7-bit codes; others are floats. */
    uint32_t code_size;
    double codes_a_unit;
    uint8_t *codes;
    int32_t *squares;

    float *blocks, *distances; /* for each worker */
} Pairs;

/* Visits each point as it is compared, with no gaps. `pairs` needs freeing whether or not this succeeds. */
Status pairs_prepare(Pairs *pairs, uint32_t k, uint32_t width, PointVisitor *visit, void *context);
void pairs_free(Pairs *pairs);

/*
 * Compares each of a group's first `fresh` points with all the others, and keeps whatever improves either
 * one's edges. Each list ends as the best of all that it was ever offered, in whatever order threads offered
 * them.
 */
void pairs_introduce(Pairs *pairs, uint32_t worker, const uint32_t *group, uint32_t fresh, uint32_t count);

#endif
