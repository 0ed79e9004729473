/* Lloyd's two steps: points go to their nearest centre, and centres to their points' mean. */
#ifndef AURAKNN_LLOYD_H
#define AURAKNN_LLOYD_H

#include "analysis/clusters/kmeans.h"
#include "analysis/points.h"

/* A centre and its nearest others, which are all that its points are compared with in a quick step. */
enum { CENTRE_NEIGHBORS = 2 * BLOCK_POINTS };

typedef struct Lloyd {
    const Points *points;
    Arena arena;
    uint32_t count;
    float *centres, *centre_blocks;
    uint32_t *neighbors;

    /* For each centre. `drift` adds up how far it and its neighbours have moved. */
    double *sums;
    uint32_t *sizes, *present, *starts;
    float *moved, *drift;

    /*
     * For each point. It is compared again once its centre's drift has used up its lead over the runner-up.
     */
    uint32_t *assigned, *nearest, *runner_up, *queue, *spare_queue;
    float *due, *squared;

    uint32_t *votes;
    double *spare_centre;
    float *scratch; /* for each worker */
    uint64_t *rankings;
} Lloyd;

/* Then fill `centres`. `lloyd` needs freeing whether or not this succeeds. */
Status lloyd_create(Lloyd *lloyd, const Points *points, uint32_t count);
void lloyd_free(Lloyd *lloyd);

bool lloyd_uses_graph(const Lloyd *lloyd);

/* Each fills `nearest`. The first compares every point with every centre. */
Status lloyd_assign_fully(Lloyd *lloyd);
Status lloyd_assign_quickly(Lloyd *lloyd, bool relink);

/* Makes `nearest` the assignment, with no cluster empty, and moves the centres. Returns how many points
 * moved. */
uint32_t lloyd_update(Lloyd *lloyd);

/* Turns a centre's sums into its place. Where no point has a value, or for a category, it stays at
 * `previous`. */
void centre_from_sums(const Points *points, const uint32_t *present, const float *previous, double *sums);

/* Sorts the queue by assigned centre, each centre's points beginning at its `starts`. */
void lloyd_group_queue(Lloyd *lloyd, uint32_t queued);

static inline size_t lloyd_scratch_size(const Lloyd *lloyd) {
    return blocks_size(&lloyd->points->space, CENTRE_NEIGHBORS) +
           (size_t)divide_up(lloyd->count, BLOCK_POINTS) * BLOCK_POINTS;
}

#endif
