/*
 * The rows as points in the index's scaled space, for methods that compare many pairs. Points are in id order
 * and owe nothing to the model's training, so what is made from them depends on the table's contents alone.
 * A blank row has no point. A place is three dimensions, so lengths take its chord.
 *
 * A point has two forms. Its *values* are doubles in the source's units, and lose nothing. Its *coordinates*
 * are scaled to fit floats, which are quick but may blur it: whatever is found with them must be checked.
 */
#ifndef AURAKNN_POINTS_H
#define AURAKNN_POINTS_H

#include "analysis/job.h"

/* Large, so that far finer differences still have squares that a float can hold; yet no sum overflows. */
#define GREATEST_COORDINATE 1e12

typedef struct Points {
    const Job *job;
    Arena arena;
    uint32_t count, threads;
    uint32_t *slots;
    Space space;
    uint32_t first_place, end_of_places; /* dimensions */

    /* For each dimension. Attributes that cannot affect a distance have none. */
    uint32_t *attributes;
    double *weights, *scales;
    double *origins, *factors; /* coordinate = (value - origin) * factor */
    double *lows, *highs;      /* of coordinates; for unit vectors, over a sample */
    float *penalties;

    double unit;    /* the length that a coordinate of 1 stands for */
    double spacing; /* the usual length between near points if tiny beside the extent, else infinite */
    bool clamped;   /* some values lie beyond GREATEST_COORDINATE, and are drawn in to it */

    uint32_t *category_codes; /* by serial: numbered in order of first appearance, from 1 */
    size_t category_capacity;

    Arena coordinate_arena;
    float *coordinates; /* once loaded; NaN where missing */
} Points;

/* Points are made by `points_prepare`, in frame.h. */
void points_free(Points *points);

static inline const Metric *points_metric(const Points *points) {
    return points->job->model->layout.metric;
}

/* For work that reads only coordinates, and so never needs the source. */
static inline Crew points_crew(const Points *points) {
    return (Crew){points->threads, &points->job->source->poller};
}

/* Values */

Status points_read(const Points *points, uint32_t point, double *values);

/* Visits every point, in pieces shared among the crew. A visitor may overwrite `values`. */
typedef Status PointVisitor(void *context, uint32_t point, double *values);
Status points_each(const Points *points, Crew crew, PointVisitor *visit, void *context);
/* Visits one point in every `stride`, on the calling thread. */
Status points_sample(const Points *points, uint32_t stride, PointVisitor *visit, void *context);

/* One dimension's part in a length; NaN if either value is missing. In this order, no step overflows. */
static inline double points_term(const Points *points, uint32_t dimension, double a, double b) {
    double difference = fabs(a - b);
    if (dimension >= points->space.numeric && difference > 0) return points->weights[dimension];
    return difference / points->scales[dimension] * points->weights[dimension];
}

/* Euclidean, skipping gaps. It is right even where the terms' squares would overflow or vanish. */
double points_length(const Points *points, const double *a, const double *b);

/* The same with each place's arc for its chord, as the index measures. It is never shorter. */
double points_length_by_arcs(const Points *points, const double *a, const double *b);

/* A mean of places lies underground. This moves each straight up to the surface. */
void points_surface(const Points *points, double *values);

/* Among unit vectors, one that is zero has no direction, and is at distance 1 from everything. */
bool points_is_zero_vector(const Points *points, const double *values);

/* Coordinates */

/* Turns values into coordinates, in place. */
void points_place(const Points *points, double *values);
void points_round(const Points *points, const double *placed, float *coordinates);
/* `points_surface`, for coordinates. */
void points_surface_placed(const Points *points, double *placed);

/*
 * Puts each gap at its column's mean, and returns what the gaps then cost beyond that, as a part of a sum of
 * coordinates' terms. A zero vector is charged likewise.
 */
double points_fill_gaps(const Points *points, double *values);

/* Each makes `coordinates`, with room for all points. The second also fills it. */
Status points_allocate(Points *points);
Status points_load(Points *points);

static inline float *points_at(const Points *points, uint32_t point) {
    return points->coordinates + (size_t)point * points->space.dimensions;
}

/* The kernels measure from one point to many that are interleaved in blocks. */
static inline size_t blocks_size(const Space *space, uint32_t members) {
    return (size_t)divide_up(members, BLOCK_POINTS) * BLOCK_POINTS * space->dimensions;
}

/* Writes a point into its lane of an array of blocks. */
static inline void blocks_place(const Space *space, float *blocks, uint32_t member, const float *point) {
    float *lane =
        blocks + (size_t)(member / BLOCK_POINTS) * BLOCK_POINTS * space->dimensions + member % BLOCK_POINTS;
    for (size_t i = 0; i < space->dimensions; i++) lane[i * BLOCK_POINTS] = point[i];
}

#endif
