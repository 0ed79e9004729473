#include "analysis/clusters/kmeans.h"

#include "analysis/clusters/lloyd.h"
#include "analysis/clusters/seeding.h"
#include "base/hash.h"

/*
 * Steps go on until no point moves or the work allowed is spent. Small tables always reach the end; large
 * ones get at least the least steps below.
 */
enum { LEAST_QUICK_STEPS = 60, LEAST_FULL_STEPS = 10, MOST_FULL_STEPS = 100, QUICK_STEPS_A_FULL_STEP = 6 };
static const double full_step_budget = 3e9;    /* multiplications */
static const double quick_step_budget = 1.2e7; /* points looked over */

static bool is_blank(const Points *points, const double *coordinates) {
    for (uint32_t i = 0; i < points->space.dimensions; i++)
        if (!isnan(coordinates[i])) return false;
    return points->space.dimensions > 0;
}

/* With no more distinct points than clusters, each is its own. */

typedef struct Census {
    const Points *points;
    Clustering *clustering;
    uint32_t wanted, found;
    uint64_t *hashes; /* open addressing; a cluster's number is its place */
    uint32_t size;
} Census;

enum { TOO_MANY_DISTINCT = -1 };

/* Under cosine, such a vector is at distance 1 from everything. */
static bool is_zero_vector(const Points *points, const double *coordinates) {
    bool zero = points->job->model->layout.metric->unit_vectors;
    for (uint32_t i = 0; zero && i < points->space.dimensions; i++) zero = coordinates[i] == 0;
    return zero;
}

static Status count_distinct(void *context, uint32_t point, const double *coordinates) {
    Census *census = context;
    const Points *points = census->points;
    uint32_t slot = points->slots[point];
    census->clustering->clusters[slot] = NO_CLUSTER;
    if (is_blank(points, coordinates)) return STATUS_OK;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < points->space.dimensions; i++)
        hash = hash_word(hash + (isnan(coordinates[i]) ? 1 : double_bits(coordinates[i] + 0.0)) + i);
    hash |= 1;
    uint32_t place = hash_below(hash, census->size);
    while (census->hashes[place] && census->hashes[place] != hash) place = (place + 1) % census->size;
    if (!census->hashes[place] && census->found++ == census->wanted) return TOO_MANY_DISTINCT;
    census->hashes[place] = hash;
    census->clustering->clusters[slot] = place;
    census->clustering->distances[slot] = is_zero_vector(points, coordinates) ? 1 : 0;
    return STATUS_OK;
}

/*
 * The end is in double precision: exact means, and true distances to the two centres that floats put nearest.
 */

typedef struct Finish {
    Lloyd *lloyd;
    Clustering *clustering;
    uint32_t empty; /* a cluster being refilled */
    double farthest;
} Finish;

static Status add_to_mean(void *context, uint32_t point, const double *coordinates) {
    const Lloyd *lloyd = context;
    const Space *space = &lloyd->points->space;
    double *sums = lloyd->sums + (size_t)lloyd->assigned[point] * space->dimensions;
    for (size_t i = 0, numeric = space->numeric; i < numeric; i++)
        sums[i] += isnan(coordinates[i]) ? 0 : coordinates[i];
    return STATUS_OK;
}

static double true_distance(const Lloyd *lloyd, const double *coordinates, uint32_t centre) {
    const Points *points = lloyd->points;
    const Model *model = points->job->model;
    const double *place = lloyd->sums + (size_t)centre * points->space.dimensions;
    double squared = 0;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        double gap = coordinates[i] - place[i];
        if (i >= points->space.numeric && fabs(gap) > 0)
            gap = model->weights[points->attributes[i]] / points->unit;
        squared += isnan(gap) ? 0 : gap * gap;
    }
    if (!model->layout.metric->unit_vectors) return sqrt(squared) * points->unit;
    return is_zero_vector(points, coordinates) || is_zero_vector(points, place) ? 1 : squared / 2;
}

static Status settle_point(void *context, uint32_t point, const double *coordinates) {
    const Finish *finish = context;
    const Lloyd *lloyd = finish->lloyd;
    uint32_t slot = lloyd->points->slots[point];
    double distance = true_distance(lloyd, coordinates, lloyd->nearest[point]);
    double other = true_distance(lloyd, coordinates, lloyd->runner_up[point]);
    finish->clustering->distances[slot] = LESSER(other, distance);
    finish->clustering->clusters[slot] = is_blank(lloyd->points, coordinates) ? NO_CLUSTER
                                         : other < distance                   ? lloyd->runner_up[point]
                                                                              : lloyd->nearest[point];
    return STATUS_OK;
}

static Status centre_on_farthest(void *context, uint32_t point, const double *coordinates) {
    Finish *finish = context;
    const Points *points = finish->lloyd->points;
    uint32_t slot = points->slots[point];
    if (finish->clustering->distances[slot] <= finish->farthest || is_zero_vector(points, coordinates))
        return STATUS_OK;
    finish->farthest = finish->clustering->distances[slot];
    double *place = finish->lloyd->sums + (size_t)finish->empty * points->space.dimensions;
    for (uint32_t i = 0; i < points->space.dimensions; i++)
        place[i] = isnan(coordinates[i]) ? 0 : coordinates[i];
    return STATUS_OK;
}

static Status join_if_nearer(void *context, uint32_t point, const double *coordinates) {
    const Finish *finish = context;
    uint32_t slot = finish->lloyd->points->slots[point];
    double distance = true_distance(finish->lloyd, coordinates, finish->empty);
    if (distance >= finish->clustering->distances[slot]) return STATUS_OK;
    finish->clustering->distances[slot] = distance;
    finish->clustering->clusters[slot] = finish->empty;
    return STATUS_OK;
}

/* Rows that differ only beyond a float's precision can leave clusters empty. Each starts anew at the farthest
 * row. */
static Status refill_in_doubles(Finish *finish) {
    const Lloyd *lloyd = finish->lloyd;
    const Points *points = lloyd->points;
    memset(lloyd->sizes, 0, lloyd->count * sizeof *lloyd->sizes);
    for (uint32_t point = 0; point < points->count; point++) {
        uint32_t cluster = finish->clustering->clusters[points->slots[point]];
        if (cluster != NO_CLUSTER) lloyd->sizes[cluster]++;
    }
    for (finish->empty = 0; finish->empty < lloyd->count; finish->empty++) {
        if (lloyd->sizes[finish->empty]) continue;
        finish->farthest = 0;
        TRY(points_each(points, points_solo(points), centre_on_farthest, finish));
        if (finish->farthest == 0) break;
        TRY(points_each(points, job_crew(points->job), join_if_nearer, finish));
    }
    return STATUS_OK;
}

/* `nearest` comes from a full step against the centres of `assigned`. */
static Status finish_clusters(Lloyd *lloyd, Clustering *clustering) {
    const Points *points = lloyd->points;
    size_t dimensions = points->space.dimensions;
    memset(lloyd->sums, 0, lloyd->count * dimensions * sizeof(double));
    TRY(points_each(points, points_solo(points), add_to_mean, lloyd));
    for (size_t first = 0; first < lloyd->count * dimensions; first += dimensions)
        centre_from_sums(points, lloyd->present + first, lloyd->centres + first, lloyd->sums + first);
    Finish finish = {.lloyd = lloyd, .clustering = clustering};
    TRY(points_each(points, job_crew(points->job), settle_point, &finish));
    return refill_in_doubles(&finish);
}

static bool assignment_stands(const Lloyd *lloyd) {
    return memcmp(lloyd->nearest, lloyd->assigned, lloyd->points->count * sizeof(uint32_t)) == 0;
}

static bool would_leave_empty(const Lloyd *lloyd) {
    uint32_t filled = 0;
    memset(lloyd->starts, 0, lloyd->count * sizeof(uint32_t));
    for (uint32_t point = 0; point < lloyd->points->count; point++)
        filled += !lloyd->starts[lloyd->nearest[point]]++;
    return filled < lloyd->count;
}

static Status converge(Lloyd *lloyd) {
    const Points *points = lloyd->points;
    double full_steps =
        GREATER(full_step_budget / points->count / lloyd->count / points->space.dimensions, LEAST_FULL_STEPS);
    double quick_steps = GREATER(quick_step_budget / points->count, LEAST_QUICK_STEPS);
    uint32_t quick = 0;
    for (uint32_t full = 1;; full++) {
        TRY(lloyd_assign_fully(lloyd));
        bool spent = full >= full_steps || quick >= quick_steps;
        if (assignment_stands(lloyd) || full == MOST_FULL_STEPS || (spent && !would_leave_empty(lloyd)))
            return STATUS_OK;
        /* Quick steps stall where a point's nearest centre is no neighbour of its own, so full steps come
         * between. Centres move most at first, so the graph is made again after 1, 2, 4, ... steps. */
        double last =
            lloyd_uses_graph(lloyd) ? fmin(quick + QUICK_STEPS_A_FULL_STEP, quick_steps) : quick_steps;
        for (; lloyd_update(lloyd) && quick < last; quick++)
            TRY(lloyd_assign_quickly(lloyd, !(quick & (quick + 1))));
    }
}

static Status cluster_points(Points *points, Lloyd *lloyd, uint32_t wanted, uint64_t seed,
                             Clustering *clustering) {
    TRY(points_load(points));
    TRY(lloyd_create(lloyd, points, wanted));
    TRY(choose_seeds(points, wanted, &seed, lloyd->centres));
    TRY(converge(lloyd));
    return finish_clusters(lloyd, clustering);
}

/* `numbers` is all zero, with a place for each cluster as now numbered. */
static void number_in_order(const Points *points, uint64_t *numbers, Clustering *clustering) {
    uint32_t next = 0;
    for (uint32_t point = 0; point < points->count; point++) {
        uint32_t *cluster = clustering->clusters + points->slots[point];
        if (*cluster == NO_CLUSTER) continue;
        if (!numbers[*cluster]) numbers[*cluster] = ++next;
        *cluster = (uint32_t)numbers[*cluster] - 1;
    }
}

Status kmeans(const Job *job, uint32_t wanted, uint64_t seed, Clustering *clustering) {
    Points points = {0};
    Lloyd lloyd = {0};
    wanted = LESSER(wanted, job->model->row_count);
    Census census = {&points,       clustering, wanted, 0, calloc(2 * (size_t)wanted + 1, sizeof(uint64_t)),
                     2 * wanted + 1};
    clustering->clusters = calloc((size_t)job->model->slot_count + 1, sizeof(uint32_t));
    clustering->distances = calloc((size_t)job->model->slot_count + 1, sizeof(double));
    Status status = census.hashes && clustering->clusters && clustering->distances
                        ? points_prepare(&points, job)
                        : STATUS_NO_MEMORY;
    if (!status) status = points_each(&points, points_solo(&points), count_distinct, &census);
    if (status == TOO_MANY_DISTINCT) status = cluster_points(&points, &lloyd, wanted, seed, clustering);
    if (!status)
        number_in_order(&points, memset(census.hashes, 0, census.size * sizeof(uint64_t)), clustering);
    free(census.hashes);
    lloyd_free(&lloyd);
    points_free(&points);
    return status;
}
