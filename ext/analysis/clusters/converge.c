#include "analysis/clusters/converge.h"

#include "analysis/clusters/lloyd_assign.h"
#include "analysis/clusters/lloyd_update.h"

/*
 * Small tables always reach the end within these budgets. Large ones get at least the least steps, since the
 * first steps bring most of the gain.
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
