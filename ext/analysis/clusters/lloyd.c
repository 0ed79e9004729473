#include "analysis/clusters/lloyd.h"

static void take_lloyd_arrays(Arena *arena, void *owner) {
    Lloyd *lloyd = owner;
    const Points *points = lloyd->points;
    const Space *space = &points->space;
    size_t coordinates = (size_t)lloyd->count * space->dimensions;
    TAKE(arena, lloyd->centres, coordinates);
    TAKE(arena, lloyd->centre_blocks, blocks_size(space, lloyd->count));
    TAKE(arena, lloyd->neighbors, (size_t)lloyd->count * CENTRE_NEIGHBORS);
    TAKE(arena, lloyd->sums, coordinates);
    TAKE(arena, lloyd->present, coordinates);
    TAKE(arena, lloyd->leads, space->numeric < space->dimensions ? coordinates : 0);
    TAKE(arena, lloyd->sizes, lloyd->count);
    TAKE(arena, lloyd->starts, (size_t)lloyd->count + 2);
    TAKE(arena, lloyd->turnover, lloyd->count);
    TAKE(arena, lloyd->moved, lloyd->count);
    TAKE(arena, lloyd->drift, lloyd->count);
    TAKE(arena, lloyd->assigned, points->count);
    TAKE(arena, lloyd->nearest, points->count);
    TAKE(arena, lloyd->squared, points->count);
    TAKE(arena, lloyd->runner_up_squared, points->count);
    TAKE(arena, lloyd->due, points->count);
    TAKE(arena, lloyd->queue, points->count);
    TAKE(arena, lloyd->spare_queue, points->count);
    TAKE(arena, lloyd->spare_values, space->dimensions);
    TAKE(arena, lloyd->spare_coordinates, space->dimensions);
    TAKE(arena, lloyd->scratch, points->threads * blocks_size(space, CENTRE_NEIGHBORS));
}

Status lloyd_create(Lloyd *lloyd, const Points *points, uint32_t count) {
    ASSERT(count > 0 && count < points->count && points->space.dimensions > 0);
    *lloyd = (Lloyd){.points = points, .count = count};
    TRY(arena_create(&lloyd->arena, take_lloyd_arrays, lloyd));
    memset(lloyd->arena.start, 0, lloyd->arena.size);
    for (uint32_t point = 0; point < points->count; point++) lloyd->assigned[point] = NO_CLUSTER;
    return STATUS_OK;
}

void lloyd_free(Lloyd *lloyd) {
    arena_free(&lloyd->arena);
    vote_free(&lloyd->vote);
}

/* A counting sort. Counts go in two places ahead and become cursors one ahead, which end as the starts. */
void lloyd_group_queue(Lloyd *lloyd, uint32_t queued) {
    uint32_t *starts = memset(lloyd->starts, 0, ((size_t)lloyd->count + 2) * sizeof *starts);
    uint32_t *loose = lloyd->queue;
    lloyd->queue = lloyd->spare_queue;
    lloyd->spare_queue = loose;
    for (uint32_t i = 0; i < queued; i++) starts[lloyd->assigned[loose[i]] + 2]++;
    for (uint32_t centre = 0; centre < lloyd->count; centre++) starts[centre + 2] += starts[centre + 1];
    for (uint32_t i = 0; i < queued; i++) lloyd->queue[starts[lloyd->assigned[loose[i]] + 1]++] = loose[i];
}
