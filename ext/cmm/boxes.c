#include "cmm/boxes.h"

#include "base/bits.h"

#include <math.h>

void boxes_take(Boxes *boxes, uint32_t attributes, uint32_t leaves, Arena *arena) {
    boxes->axis_count = LESSER(attributes, (uint32_t)MAX_AXES);
    boxes->level_count = 0;
    uint32_t nodes = leaves;
    do {
        nodes = divide_up(nodes, FANOUT);
        size_t ends = (size_t)nodes * boxes->axis_count * 2 * FANOUT;
        float *level = arena_take(arena, ends, sizeof(float));
        for (size_t at = 0; level && at < ends; at += (size_t)2 * FANOUT) {
            for (size_t lane = 0; lane < FANOUT; lane++) {
                level[at + lane] = INFINITY;
                level[at + FANOUT + lane] = -INFINITY;
            }
        }
        ASSERT(boxes->level_count < MAX_LEVELS);
        boxes->levels[boxes->level_count++] = level;
    } while (nodes > 1);
}

static void widen_box(float *low, float least, float greatest) {
    low[0] = LESSER(least, low[0]);
    low[FANOUT] = GREATER(greatest, low[FANOUT]);
}

void boxes_widen_leaf(Boxes *boxes, uint32_t leaf, const float *coordinates) {
    for (uint32_t axis = 0; axis < boxes->axis_count; axis++) {
        float coordinate = coordinates[boxes->axes[axis]];
        if (coordinate != INFINITY) widen_box(boxes_low(boxes, 0, leaf, axis), coordinate, coordinate);
    }
}

bool boxes_hold(const Boxes *boxes, uint32_t leaf, const float *coordinates) {
    for (uint32_t axis = 0; axis < boxes->axis_count; axis++) {
        float coordinate = coordinates[boxes->axes[axis]];
        const float *low = boxes_low(boxes, 0, leaf, axis);
        if (coordinate != INFINITY && (coordinate < low[0] || coordinate > low[FANOUT])) return false;
    }
    return true;
}

bool boxes_have_valid_axes(const Boxes *boxes, uint32_t attributes) {
    for (uint32_t axis = 0; axis < boxes->axis_count; axis++) {
        if (attributes <= MAX_AXES ? boxes->axes[axis] != axis : boxes->axes[axis] >= attributes)
            return false;
        for (uint32_t earlier = 0; earlier < axis; earlier++)
            if (boxes->axes[earlier] == boxes->axes[axis]) return false;
    }
    return true;
}

void boxes_lift(Boxes *boxes, uint32_t leaf) {
    for (uint32_t level = 1; level < boxes->level_count; level++) {
        for (uint32_t axis = 0; axis < boxes->axis_count; axis++) {
            const float *own = boxes_low(boxes, 0, leaf, axis);
            widen_box(boxes_low(boxes, level, leaf >> (FANOUT_BITS * level), axis), own[0], own[FANOUT]);
        }
    }
}
