/* The local join: compares the points of a small group with one another, and offers each pair as an edge. */
#ifndef AURAKNN_LOCAL_JOIN_H
#define AURAKNN_LOCAL_JOIN_H

#include "analysis/graph/edge_lists.h"

/* A group's distances, 64 KB, stay in a core's own cache. */
enum { MAX_GROUP = 128 };

typedef struct LocalJoin {
    const Points *points;
    const EdgeLists *lists;
    Arena arena;

    /* Wide points may be held as 7-bit codes, in place of float coordinates. */
    uint32_t code_size; /* 0 if they are not */
    double codes_a_unit;
    uint8_t *codes;
    int32_t *squares; /* of each point's codes, summed */

    float *surcharges; /* by point, added to each of its distances; NULL if none can have any */

    float *blocks, *distances; /* for each worker */
} LocalJoin;

/* `join` needs freeing whether or not this succeeds. Then each point must be passed to `local_join_take`. */
Status local_join_create(LocalJoin *join, Points *points, const EdgeLists *lists, uint32_t k);
/* The coordinates have no gaps, and `surcharge` is what `points_fill_gaps` gave. */
void local_join_take(const LocalJoin *join, uint32_t point, const double *coordinates, double surcharge);
void local_join_free(LocalJoin *join);

/* Compares each of a group's first `fresh` points with all the others. */
void local_join(const LocalJoin *join, uint32_t worker, const uint32_t *group, uint32_t fresh,
                uint32_t count);

/* How many items of so many joins each make a piece of work. */
uint32_t local_join_grain(const LocalJoin *join, uint32_t joins_an_item);

#endif
