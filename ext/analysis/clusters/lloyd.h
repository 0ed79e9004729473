/*
 * Lloyd's two steps, in floats: points go to their nearest centre, and centres to their points' mean.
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

/* lloyd.c */

/* Then fill `centres`. `lloyd` needs freeing whether or not this succeeds. */
Status lloyd_create(Lloyd *lloyd, const Points *points, uint32_t count);
void lloyd_free(Lloyd *lloyd);

/* Ends with `centres` at the means of `assigned`, and `nearest` from a full step against those. */
Status lloyd_converge(Lloyd *lloyd);

/* How many steps that compare all points with all centres a table of this size is allowed. */
uint32_t lloyd_most_full_steps(const Lloyd *lloyd);

/* lloyd_assign.c */

bool lloyd_uses_graph(const Lloyd *lloyd);

/* Copies `centres` into `centre_blocks`. */
void lloyd_block_centres(Lloyd *lloyd);

/* Each fills `nearest`. With `relink`, the second finds the centres' neighbours again. */
Status lloyd_assign_fully(Lloyd *lloyd);
Status lloyd_assign_quickly(Lloyd *lloyd, bool relink);

/* lloyd_update.c */

/* Makes `nearest` the assignment, with no cluster empty, and moves the centres. `moves` is of points. */
Status lloyd_update(Lloyd *lloyd, uint32_t *moves);

/* Sets the centres' categories alone, for an assignment that has been changed from outside. */
Status lloyd_vote_afresh(Lloyd *lloyd);

/* Under a metric of unit vectors, makes a mean into one. */
void lloyd_project_mean(const Lloyd *lloyd, double *mean);

/* Puts a centre at `spare_coordinates`, and returns how far that moved it. */
float lloyd_move_centre(Lloyd *lloyd, uint32_t centre);

/* Sorts the queue by assigned centre, each centre's points beginning at its `starts`. */
void lloyd_group_queue(Lloyd *lloyd, uint32_t queued);

#endif
