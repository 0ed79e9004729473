#include "analysis/clusters/refine.h"

#include "analysis/clusters/converge.h"
#include "analysis/clusters/lloyd_update.h"
#include "analysis/clusters/reseed.h"

#include <float.h>
#include <stdatomic.h>

/* Floats served if their lengths are off by less than this part of the true ones, in root mean square. */
static const double greatest_blur = 0.01;
/* A row that gains less than this part of its distance by moving was in a tie, and is no reason to go on. */
static const double least_gain = 1e-6;
/* Above any length whose square is a subnormal float, and so has lost its precision. */
static const double float_underflow = 1e-18;

/* A sum of squares is rounded once for each dimension, and no more than this many times besides. */
enum { OTHER_ROUNDINGS = 4 };

typedef struct Refining {
    Centres centres;
    Clustering *clustering;
    float shift; /* the most that a centre has moved since the runners-up were measured */
    atomic_bool moved;
    bool by_arcs; /* means minimise chords, so arcs wait until the centres are final */
} Refining;

static double measure_to_centre(const Refining *work, const double *values, uint32_t centre) {
    const Points *points = work->centres.lloyd->points;
    const double *own = centre_values(&work->centres, centre);
    return work->by_arcs ? points_length_by_arcs(points, values, own)
                         : distance_to_centre(points, values, own);
}

/*
 * No centre within `distance` is farther than this in floats. Clamping only shortens lengths. Rounding moves
 * the point by half of FLT_EPSILON times its norm at most, and likewise a centre, whose norm is within the
 * length of the point's.
 */
static double float_reach(const Points *points, uint32_t point, double distance, double shift) {
    const float *coordinates = points_at(points, point);
    double squares = 0;
    for (size_t i = 0; i < points->space.numeric; i++)
        if (!isnan(coordinates[i])) squares += coordinates[i] * coordinates[i];
    double length = points_metric(points)->length_of(distance) / points->unit;
    return (length + FLT_EPSILON * sqrt(squares) + shift + float_underflow) *
           (1 + (double)FLT_EPSILON * (points->space.dimensions + OTHER_ROUNDINGS));
}

/* Takes true distances to those centres that floats cannot rule out. */
static void find_nearer_centre(const Refining *work, uint32_t point, const double *values, uint32_t *nearest,
                               double *distance) {
    const Lloyd *lloyd = work->centres.lloyd;
    const Points *points = lloyd->points;
    const Kernel *kernel = points->job->kernel;
    double reach = float_reach(points, point, *distance, 0);
    float limit = (float)LESSER(reach * reach, FLT_MAX);
    float squared[LEAF_ROWS] = {0};
    for (uint32_t first = 0; first < lloyd->count; first += LEAF_ROWS) {
        uint32_t count = LESSER(lloyd->count - first, (uint32_t)LEAF_ROWS);
        kernel->measure_blocks(&points->space, points_at(points, point),
                               lloyd->centre_blocks + blocks_size(&points->space, first),
                               divide_up(count, BLOCK_POINTS), squared);
        for (uint64_t close = kernel->rows_within(squared, limit) & low_bits(count); close;) {
            uint32_t centre = first + take_bit(&close);
            if (centre == lloyd->nearest[point]) continue;
            double other = measure_to_centre(work, values, centre);
            if (other >= *distance) continue;
            *nearest = centre;
            *distance = other;
        }
    }
}

static Status assign_point(void *context, uint32_t point, double *values) {
    Refining *work = context;
    const Lloyd *lloyd = work->centres.lloyd;
    const Points *points = lloyd->points;
    uint32_t nearest = lloyd->nearest[point];
    double before = measure_to_centre(work, values, nearest);
    double reach = float_reach(points, point, before, work->shift);
    double distance = before;
    if (reach * reach >= lloyd->runner_up_squared[point])
        find_nearer_centre(work, point, values, &nearest, &distance);
    if (distance < before * (1 - least_gain)) atomic_store_explicit(&work->moved, true, memory_order_relaxed);
    work->clustering->clusters[points->slots[point]] = nearest;
    work->clustering->distances[points->slots[point]] = distance;
    return STATUS_OK;
}

/* Both of Lloyd's steps, from `assigned`. A row tries the centre in `nearest` first. */
static Status take_step(Refining *work, bool *moved) {
    const Points *points = work->centres.lloyd->points;
    TRY(centres_find_means(&work->centres));
    work->shift = centres_round(&work->centres);
    atomic_store(&work->moved, false);
    TRY(points_each(points, job_crew(points->job), assign_point, work));
    *moved = atomic_load(&work->moved);
    return STATUS_OK;
}

/* Compares the first step's true lengths with those of the last step in floats. */
static bool floats_blurred(const Lloyd *lloyd, const Clustering *clustering) {
    const Points *points = lloyd->points;
    const Metric *metric = points_metric(points);
    /* The sums are in units of the greatest length so far, since a square itself may not fit. */
    double greatest = DBL_MIN;
    double lengths = 0;
    double errors = 0;
    for (uint32_t point = 0; point < points->count; point++) {
        double distance = clustering->distances[points->slots[point]];
        /* Floats take a zero vector for a point like any other. */
        if (metric->unit_vectors && distance == 1) continue;
        double length = metric->length_of(distance);
        double in_floats = sqrtf(lloyd->squared[point]) * points->unit;
        double longer = GREATER(length, in_floats);
        if (longer > greatest) {
            double shrink = greatest / longer * (greatest / longer);
            lengths *= shrink;
            errors *= shrink;
            greatest = longer;
        }
        double error = (length - in_floats) / greatest;
        lengths += length / greatest * (length / greatest);
        errors += error * error;
    }
    return errors > greatest_blur * greatest_blur * lengths;
}

/* Makes the rows' clusters Lloyd's assignment, and forgets the runners-up. */
static Status adopt_clusters(Refining *work) {
    Lloyd *lloyd = work->centres.lloyd;
    for (uint32_t point = 0; point < lloyd->points->count; point++) {
        uint32_t cluster = work->clustering->clusters[lloyd->points->slots[point]];
        lloyd->assigned[point] = lloyd->nearest[point] = cluster;
        lloyd->runner_up_squared[point] = 0;
    }
    /* A new seed's categories stand until they are outvoted. */
    centres_round(&work->centres);
    return lloyd_vote_afresh(lloyd);
}

static void forget_clusters(const Points *points, Clustering *clustering) {
    for (uint32_t point = 0; point < points->count; point++)
        clustering->distances[points->slots[point]] = INFINITY;
}

static Status refine(Refining *work, uint64_t *random) {
    Lloyd *lloyd = work->centres.lloyd;
    bool moved = false;
    TRY(take_step(work, &moved));
    bool blurred = floats_blurred(lloyd, work->clustering);
    if (blurred) forget_clusters(lloyd->points, work->clustering);
    /* Where floats have spent the work allowed, rows would go on moving. */
    uint32_t steps_left = blurred || lloyd->converged ? lloyd_most_full_steps(lloyd) : 0;
    for (;; steps_left--) {
        TRY(reseed_empty_clusters(&work->centres, random, work->clustering, &moved));
        if (!moved || !steps_left) return STATUS_OK;
        TRY(adopt_clusters(work));
        TRY(take_step(work, &moved));
    }
}

/* Gives each row its nearest centre, and its distance, as the index measures places. */
static Status assign_by_arcs(Refining *work) {
    Lloyd *lloyd = work->centres.lloyd;
    const Points *points = lloyd->points;
    work->by_arcs = true;
    centres_round(&work->centres);
    memset(lloyd->runner_up_squared, 0, points->count * sizeof *lloyd->runner_up_squared);
    return points_each(points, job_crew(points->job), assign_point, work);
}

Status refine_clusters(Lloyd *lloyd, uint64_t *random, Clustering *clustering) {
    Refining work = {.clustering = clustering};
    TRY(centres_create(&work.centres, lloyd));
    Status status = refine(&work, random);
    if (!status && lloyd->points->first_place < lloyd->points->end_of_places) status = assign_by_arcs(&work);
    free(work.centres.values);
    return status;
}
