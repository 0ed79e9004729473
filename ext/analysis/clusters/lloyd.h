/*
 * The state of Lloyd's algorithm, in floats.
 *
 * A full step compares every point with every centre. A quick step skips points by Hamerly's bounds: a point
 * keeps its centre until the centres' moves add up to its lead over the runner-up. With many centres it also
 * compares a point only with its own centre's nearest, which makes it approximate.
 */
#ifndef AURAKNN_LLOYD_H
#define AURAKNN_LLOYD_H

#include "analysis/clusters/clustering.h"
#include "analysis/points.h"
#include "analysis/vote.h"

/* A centre and its nearest others: two blocks, which a kernel measures in one call. */
enum { CENTRE_NEIGHBORS = 2 * BLOCK_POINTS };

typedef struct Lloyd {
    const Points *points;
    Arena arena;
    uint32_t count;
    bool converged; /* a full step has moved no point */
    float *centres, *centre_blocks;
    uint32_t *neighbors; /* [centre][CENTRE_NEIGHBORS] */

    /* For each centre and dimension. */
    double *sums;
    uint32_t *present; /* how many values are in the sum */
    uint32_t *leads;   /* a category's votes over the runner-up's, at least */

    /* For each centre. */
    uint32_t *sizes;
    uint32_t *starts;   /* in the grouped queue */
    uint32_t *turnover; /* points that joined or left in this update */
    float *moved;       /* in the last update */
    float *drift; /* adds up its own moves, and the greatest among those that its points are compared with */

    /* For each point. */
    uint32_t *assigned, *nearest;
    float *squared, *runner_up_squared; /* its distances when it was last compared */
    float *due;                         /* the drift at which its lead is used up */
    uint32_t *queue, *spare_queue;

    Vote vote;
    double *spare_values;
    float *spare_coordinates;
    float *scratch; /* for each worker: blocks of CENTRE_NEIGHBORS */
} Lloyd;

static inline float *lloyd_centre(const Lloyd *lloyd, uint32_t centre) {
    return lloyd->centres + (size_t)centre * lloyd->points->space.dimensions;
}

/* Then fill `centres`. `lloyd` needs freeing whether or not this succeeds. */
Status lloyd_create(Lloyd *lloyd, const Points *points, uint32_t count);
void lloyd_free(Lloyd *lloyd);

/* Sorts the queue by assigned centre, each centre's points beginning at its `starts`. */
void lloyd_group_queue(Lloyd *lloyd, uint32_t queued);

#endif
