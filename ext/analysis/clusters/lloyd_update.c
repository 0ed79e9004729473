#include "analysis/clusters/lloyd.h"

static void take_lloyd_arrays(Arena *arena, void *owner) {
    Lloyd *lloyd = owner;
    const Points *points = lloyd->points;
    size_t coordinates = (size_t)lloyd->count * points->space.dimensions;
    TAKE(arena, lloyd->centres, coordinates);
    TAKE(arena, lloyd->centre_blocks, blocks_size(&points->space, lloyd->count));
    TAKE(arena, lloyd->neighbors, (size_t)lloyd->count * CENTRE_NEIGHBORS);
    TAKE(arena, lloyd->sums, coordinates);
    TAKE(arena, lloyd->present, coordinates);
    TAKE(arena, lloyd->sizes, lloyd->count);
    TAKE(arena, lloyd->starts, (size_t)lloyd->count + 2);
    TAKE(arena, lloyd->moved, lloyd->count);
    TAKE(arena, lloyd->drift, lloyd->count);
    TAKE(arena, lloyd->assigned, points->count);
    TAKE(arena, lloyd->nearest, points->count);
    TAKE(arena, lloyd->runner_up, points->count);
    TAKE(arena, lloyd->queue, points->count);
    TAKE(arena, lloyd->spare_queue, points->count);
    TAKE(arena, lloyd->due, points->count);
    TAKE(arena, lloyd->squared, points->count);
    TAKE(arena, lloyd->votes, (size_t)points->category_count + 1);
    TAKE(arena, lloyd->spare_centre, points->space.dimensions);
    TAKE(arena, lloyd->scratch, points->job->threads * lloyd_scratch_size(lloyd));
    TAKE(arena, lloyd->rankings, (size_t)points->job->threads * lloyd->count);
}

Status lloyd_create(Lloyd *lloyd, const Points *points, uint32_t count) {
    *lloyd = (Lloyd){.points = points, .count = count};
    TRY(arena_create(&lloyd->arena, take_lloyd_arrays, lloyd));
    memset(lloyd->arena.start, 0, lloyd->arena.size);
    for (uint32_t point = 0; point < points->count; point++) lloyd->assigned[point] = NO_CLUSTER;
    return STATUS_OK;
}

void lloyd_free(Lloyd *lloyd) {
    arena_free(&lloyd->arena);
}

void lloyd_group_queue(Lloyd *lloyd, uint32_t queued) {
    uint32_t *starts = memset(lloyd->starts, 0, ((size_t)lloyd->count + 2) * sizeof *starts);
    uint32_t *loose = lloyd->queue;
    lloyd->queue = lloyd->spare_queue;
    lloyd->spare_queue = loose;
    for (uint32_t i = 0; i < queued; i++) starts[lloyd->assigned[loose[i]] + 2]++;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) starts[centre + 2] += starts[centre + 1];
    for (uint32_t i = 0; i < queued; i++) lloyd->queue[starts[lloyd->assigned[loose[i]] + 1]++] = loose[i];
}

static void count_point(Lloyd *lloyd, uint32_t point, uint32_t centre, int sign) {
    const Space *space = &lloyd->points->space;
    const float *values = points_at(lloyd->points, point);
    double *sums = lloyd->sums + (size_t)centre * space->dimensions;
    uint32_t *present = lloyd->present + (size_t)centre * space->dimensions;
    size_t numeric = space->numeric;
    for (size_t i = 0; i < numeric; i++) {
        sums[i] += (float)sign * (isnan(values[i]) ? 0 : values[i]);
        present[i] += isnan(values[i]) ? 0 : (uint32_t)sign;
    }
    lloyd->sizes[centre] += (uint32_t)sign;
    lloyd->moved[centre] = 1;
}

static void move_point(Lloyd *lloyd, uint32_t point, uint32_t centre) {
    if (lloyd->assigned[point] != NO_CLUSTER) count_point(lloyd, point, lloyd->assigned[point], -1);
    count_point(lloyd, point, centre, 1);
    lloyd->assigned[point] = lloyd->nearest[point] = centre;
}

/* An empty cluster takes the point that lies farthest from its centre, of those that have company. */
static uint32_t refill_clusters(Lloyd *lloyd) {
    uint32_t refilled = 0;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) {
        if (lloyd->sizes[centre]) continue;
        uint32_t farthest = NO_CLUSTER;
        float greatest = 0;
        for (uint32_t point = 0; point < lloyd->points->count; point++) {
            if (lloyd->squared[point] <= greatest || lloyd->sizes[lloyd->assigned[point]] < 2) continue;
            farthest = point;
            greatest = lloyd->squared[point];
        }
        if (farthest == NO_CLUSTER) break;
        move_point(lloyd, farthest, centre);
        lloyd->squared[farthest] = 0;
        lloyd->due[farthest] = -1;
        refilled++;
    }
    return refilled;
}

/* Ties go to the category that reached the winning count first. */
static float commonest_category(Lloyd *lloyd, uint32_t centre, uint32_t dimension, float otherwise) {
    uint32_t most = 0;
    for (int clearing = 0; clearing <= 1; clearing++) {
        for (uint32_t at = lloyd->starts[centre]; at < lloyd->starts[centre + 1]; at++) {
            float category = points_at(lloyd->points, lloyd->queue[at])[dimension];
            if (isnan(category)) continue;
            uint32_t *votes = lloyd->votes + (uint32_t)category;
            *votes = clearing ? 0 : *votes + 1;
            if (*votes > most) otherwise = category;
            most = GREATER(*votes, most);
        }
    }
    return otherwise;
}

void centre_from_sums(const Points *points, const uint32_t *present, const float *previous, double *sums) {
    double squares = 0;
    for (uint32_t i = 0; i < points->space.dimensions; i++) {
        sums[i] = i < points->space.numeric && present[i] ? sums[i] / present[i] : previous[i];
        squares += sums[i] * sums[i];
    }
    if (!points->job->model->layout.metric->unit_vectors || squares == 0) return;
    for (uint32_t i = 0; i < points->space.dimensions; i++) sums[i] /= sqrt(squares);
}

/* Returns how far it moved. */
static float move_centre(Lloyd *lloyd, uint32_t centre) {
    const Space *space = &lloyd->points->space;
    size_t first = (size_t)centre * space->dimensions;
    float *place = lloyd->centres + first;
    double *mean = memcpy(lloyd->spare_centre, lloyd->sums + first, space->dimensions * sizeof *mean);
    centre_from_sums(lloyd->points, lloyd->present + first, place, mean);
    float squared = 0;
    for (uint32_t i = 0; i < space->dimensions; i++) {
        float next = i < space->numeric ? (float)mean[i] : commonest_category(lloyd, centre, i, place[i]);
        squared += i < space->numeric ? (next - place[i]) * (next - place[i])
                                      : (float)(next != place[i]) * space->penalties[i];
        place[i] = next;
    }
    return sqrtf(squared);
}

uint32_t lloyd_update(Lloyd *lloyd) {
    const Points *points = lloyd->points;
    uint32_t moves = 0;
    memset(lloyd->moved, 0, lloyd->count * sizeof *lloyd->moved);
    for (uint32_t point = 0; point < points->count; point++) {
        if (lloyd->nearest[point] == lloyd->assigned[point]) continue;
        move_point(lloyd, point, lloyd->nearest[point]);
        moves++;
    }
    moves += refill_clusters(lloyd);
    if (points->space.numeric < points->space.dimensions) {
        for (uint32_t point = 0; point < points->count; point++) lloyd->queue[point] = point;
        lloyd_group_queue(lloyd, points->count);
    }
    for (uint32_t centre = 0; centre < lloyd->count; centre++)
        if (lloyd->moved[centre] > 0) lloyd->moved[centre] = move_centre(lloyd, centre);
    return moves;
}
