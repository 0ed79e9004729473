#include "analysis/clusters/reseed.h"

#include "analysis/clusters/seeding.h"
#include "base/hash.h"

typedef struct Reseeding {
    const Points *points;
    Clustering *clustering;
    uint32_t *sizes; /* by cluster */
    Arena arena;
    uint32_t trial_count;
    double *trials;    /* [trial][dimension] */
    double *distances; /* [point][trial] */
    bool *may_seed;    /* by point */
} Reseeding;

static void take_reseeding_arrays(Arena *arena, void *owner) {
    Reseeding *work = owner;
    TAKE(arena, work->trials, (size_t)work->trial_count * work->points->space.dimensions);
    TAKE(arena, work->distances, (size_t)work->trial_count * work->points->count);
    TAKE(arena, work->may_seed, work->points->count);
}

static double *trial_values(const Reseeding *work, uint32_t trial) {
    return work->trials + (size_t)trial * work->points->space.dimensions;
}

static double present_distance(const Reseeding *work, uint32_t point) {
    return work->clustering->distances[work->points->slots[point]];
}

/* In proportion to the squared length. It is taken beside the greatest, since a square itself may not fit. */
static double error_of(const Reseeding *work, double distance, double greatest) {
    double length = points_metric(work->points)->length_of(distance >= greatest ? 1 : distance / greatest);
    return length * length;
}

static Status mark_possible_seed(void *context, uint32_t point, double *values) {
    const Reseeding *work = context;
    work->may_seed[point] = !points_is_zero_vector(work->points, values);
    return STATUS_OK;
}

static double greatest_distance(const Reseeding *work) {
    double greatest = 0;
    for (uint32_t point = 0; point < work->points->count; point++)
        if (work->may_seed[point]) greatest = GREATER(present_distance(work, point), greatest);
    return greatest;
}

/* The first point at which the errors' `sum` passes `mark`, or else the last that has any error. */
static uint32_t point_at_error(const Reseeding *work, double greatest, double mark, double *sum) {
    uint32_t found = 0;
    *sum = 0;
    for (uint32_t point = 0; point < work->points->count && *sum <= mark; point++) {
        double error = work->may_seed[point] ? error_of(work, present_distance(work, point), greatest) : 0;
        if (error > 0) found = point;
        *sum += error;
    }
    return found;
}

static Status draw_trials(const Reseeding *work, double greatest, uint64_t *random) {
    const Points *points = work->points;
    double total = 0;
    double reached = 0;
    point_at_error(work, greatest, INFINITY, &total);
    for (uint32_t trial = 0; trial < work->trial_count; trial++) {
        double *values = trial_values(work, trial);
        TRY(points_read(points, point_at_error(work, greatest, total * random_fraction(random), &reached),
                        values));
        /* A middling value, or a category that no row has. */
        for (uint32_t i = 0; i < points->space.dimensions; i++)
            if (isnan(values[i])) values[i] = i < points->space.numeric ? points->origins[i] : 0;
        points_surface(points, values);
    }
    return STATUS_OK;
}

static Status measure_trials(void *context, uint32_t point, double *values) {
    const Reseeding *work = context;
    double *distances = work->distances + (size_t)point * work->trial_count;
    for (uint32_t trial = 0; trial < work->trial_count; trial++)
        distances[trial] = distance_to_centre(work->points, values, trial_values(work, trial));
    return STATUS_OK;
}

static uint32_t best_trial(const Reseeding *work, double greatest) {
    double errors[MOST_TRIALS] = {0};
    for (uint32_t point = 0; point < work->points->count; point++) {
        const double *distances = work->distances + (size_t)point * work->trial_count;
        for (uint32_t trial = 0; work->may_seed[point] && trial < work->trial_count; trial++)
            errors[trial] +=
                error_of(work, LESSER(distances[trial], present_distance(work, point)), greatest);
    }
    uint32_t best = 0;
    for (uint32_t trial = 1; trial < work->trial_count; trial++)
        if (errors[trial] < errors[best]) best = trial;
    return best;
}

static void take_nearer_rows(const Reseeding *work, uint32_t trial, uint32_t cluster) {
    Clustering *clustering = work->clustering;
    for (uint32_t point = 0; point < work->points->count; point++) {
        uint32_t slot = work->points->slots[point];
        double distance = work->distances[(size_t)point * work->trial_count + trial];
        if (distance >= clustering->distances[slot]) continue;
        if (clustering->distances[slot] < INFINITY) work->sizes[clustering->clusters[slot]]--;
        work->sizes[cluster]++;
        clustering->clusters[slot] = cluster;
        clustering->distances[slot] = distance;
    }
}

static uint32_t first_empty(const uint32_t *sizes, uint32_t count) {
    uint32_t cluster = 0;
    while (cluster < count && sizes[cluster]) cluster++;
    return cluster;
}

/* A new cluster may empty an old one. It keeps its own row at distance 0 for good, so this ends. */
static Status reseed(Reseeding *work, const Centres *centres, uint64_t *random, bool *any) {
    const Points *points = work->points;
    uint32_t count = centres->lloyd->count;
    TRY(arena_create(&work->arena, take_reseeding_arrays, work));
    TRY(points_each(points, job_crew(points->job), mark_possible_seed, work));
    for (uint32_t empty = 0; (empty = first_empty(work->sizes, count)) < count;) {
        double greatest = greatest_distance(work);
        if (greatest == 0) break;
        TRY(draw_trials(work, greatest, random));
        TRY(points_each(points, job_crew(points->job), measure_trials, work));
        uint32_t best = best_trial(work, greatest);
        memcpy(centre_values(centres, empty), trial_values(work, best),
               points->space.dimensions * sizeof(double));
        take_nearer_rows(work, best, empty);
        ASSERT(work->sizes[empty] > 0);
        *any = true;
    }
    return STATUS_OK;
}

Status reseed_empty_clusters(const Centres *centres, uint64_t *random, Clustering *clustering, bool *any) {
    const Lloyd *lloyd = centres->lloyd;
    const Points *points = lloyd->points;
    uint32_t *sizes = memset(lloyd->sizes, 0, lloyd->count * sizeof *sizes);
    for (uint32_t point = 0; point < points->count; point++) {
        uint32_t slot = points->slots[point];
        if (clustering->distances[slot] < INFINITY) sizes[clustering->clusters[slot]]++;
    }
    if (first_empty(sizes, lloyd->count) == lloyd->count) return STATUS_OK;
    Reseeding work = {.points = points,
                      .clustering = clustering,
                      .sizes = sizes,
                      .trial_count = seeding_trials(lloyd->count)};
    Status status = reseed(&work, centres, random, any);
    arena_free(&work.arena);
    return status;
}
