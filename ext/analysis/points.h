/*
 * The rows as points in the index's scaled space, for methods that compare many pairs. Points are in id order
 * and owe nothing to the model's training, so what is made from them depends on the table's contents alone.
 */
#ifndef AURAKNN_POINTS_H
#define AURAKNN_POINTS_H

#include "analysis/job.h"

typedef struct Points {
    const Job *job;
    Arena arena;
    uint32_t count;
    uint32_t *slots;
    Space space;

    /* For each dimension. Attributes that cannot affect a distance have none. */
    uint32_t *attributes;
    double *origins, *factors;
    double *lows, *highs; /* for unit vectors, over a sample */
    float *penalties;
    bool fill_gaps; /* with a value far from all others, in place of NaN */
    double unit;    /* the distance that 1 stands for; it keeps floats in range */

    uint32_t *category_codes; /* by serial: numbered in order of first appearance, from 1 */
    size_t category_capacity;
    uint32_t category_count;

    Arena value_arena;
    float *values; /* once loaded; NaN where missing */
} Points;

/* `points` needs freeing whether or not this succeeds. */
Status points_prepare(Points *points, const Job *job);
void points_free(Points *points);

/* Visits every point in double precision, in pieces shared among the crew. */
typedef Status PointVisitor(void *context, uint32_t point, const double *coordinates);
Status points_each(const Points *points, Crew crew, PointVisitor *visit, void *context);

static inline Crew points_solo(const Points *points) {
    return (Crew){1, &points->job->source->poller};
}

/* For work that reads only the points, and so never needs the source. */
static inline Crew points_crew(const Points *points) {
    return (Crew){points->job->threads, &points->job->source->poller};
}

Status points_load(Points *points);
/* Stores one point in `values`. */
Status points_keep(void *context, uint32_t point, const double *coordinates);

static inline float *points_at(const Points *points, uint32_t point) {
    return points->values + (size_t)point * points->space.dimensions;
}

static inline size_t blocks_size(const Space *space, uint32_t members) {
    return (size_t)divide_up(members, BLOCK_POINTS) * BLOCK_POINTS * space->dimensions;
}

/* Writes a point into its lane of an array of blocks. */
static inline void blocks_place(const Space *space, float *blocks, uint32_t member, const float *point) {
    float *lane =
        blocks + (size_t)(member / BLOCK_POINTS) * BLOCK_POINTS * space->dimensions + member % BLOCK_POINTS;
    for (size_t i = 0; i < space->dimensions; i++) lane[i * BLOCK_POINTS] = point[i];
}

/* How many items of `cost` multiplications make a piece of work: worth a poll, and quick to stop. */
static inline uint32_t grain_for(uint64_t cost) {
    return (uint32_t)CLAMP(((uint64_t)1 << 21) / (cost + 1), 1, 4096);
}

#endif
