#include "analysis/clusters/lloyd.h"

/*
 * Steps go on until no point moves or the work allowed is spent. Each budget is of the order of a second, so
 * small tables always reach the end. Large ones get at least the least steps, which bring most of the gain.
 */
static const double full_step_budget = 3e9;    /* multiplications */
static const double quick_step_budget = 1.2e7; /* points looked over */
enum {
    LEAST_FULL_STEPS = 10,
    LEAST_QUICK_STEPS = 60,
    QUICK_STEPS_A_FULL_STEP = LEAST_QUICK_STEPS / LEAST_FULL_STEPS,
    /* Rounding can keep a point going to and fro for ever. */
    MOST_FULL_STEPS = 100
};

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

uint32_t lloyd_most_full_steps(const Lloyd *lloyd) {
    double steps =
        ceil(full_step_budget / lloyd->points->count / lloyd->count / lloyd->points->space.dimensions);
    return (uint32_t)CLAMP(steps, LEAST_FULL_STEPS, MOST_FULL_STEPS);
}

static bool would_leave_empty(const Lloyd *lloyd) {
    uint32_t filled = 0;
    uint32_t *sizes = memset(lloyd->starts, 0, lloyd->count * sizeof *sizes);
    for (uint32_t point = 0; point < lloyd->points->count; point++) filled += !sizes[lloyd->nearest[point]]++;
    return filled < lloyd->count;
}

static bool is_power_of_two(uint32_t number) {
    return (number & (number - 1)) == 0;
}

/* Updates and assigns by turns, ending on an update, until no point moves or `taken` reaches `last`. */
static Status take_quick_steps(Lloyd *lloyd, uint32_t *taken, uint32_t last) {
    for (;;) {
        uint32_t moves = 0;
        TRY(lloyd_update(lloyd, &moves));
        if (!moves || *taken >= last) return STATUS_OK;
        ++*taken;
        /* Centres move most at first, so their neighbours are found again at steps 1, 2, 4, 8 and so on. */
        TRY(lloyd_assign_quickly(lloyd, is_power_of_two(*taken)));
    }
}

Status lloyd_converge(Lloyd *lloyd) {
    uint32_t points = lloyd->points->count;
    uint32_t most_quick = (uint32_t)GREATER(ceil(quick_step_budget / points), LEAST_QUICK_STEPS);
    uint32_t quick = 0;
    for (uint32_t full = 1;; full++) {
        TRY(lloyd_assign_fully(lloyd));
        lloyd->converged = memcmp(lloyd->nearest, lloyd->assigned, points * sizeof(uint32_t)) == 0;
        bool spent = full >= lloyd_most_full_steps(lloyd) || quick >= most_quick;
        if (lloyd->converged || full == MOST_FULL_STEPS || (spent && !would_leave_empty(lloyd)))
            return STATUS_OK;
        /* The graph misses a nearer centre that is no neighbour of a point's own. Full steps find it. */
        uint32_t last =
            lloyd_uses_graph(lloyd) ? LESSER(quick + QUICK_STEPS_A_FULL_STEP, most_quick) : most_quick;
        TRY(take_quick_steps(lloyd, &quick, last));
    }
}
