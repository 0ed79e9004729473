/*
 * The kd-tree, kept as bounding boxes alone. Level 0 has a box for each leaf, level 1 for each FANOUT leaves,
 * and so on. A node is FANOUT neighbouring boxes of one level, laid out for the kernel: for each axis, FANOUT
 * lows and then FANOUT highs. Boxes leave out missing values, which a bound must allow for.
 */
#ifndef AURAKNN_BOXES_H
#define AURAKNN_BOXES_H

#include "base/memory.h"
#include "kernel/kernel.h"

enum {
    MAX_AXES = 64,  /* more than any path from the root splits on; also bounds the rounding of a float sum */
    MAX_LEVELS = 7, /* FANOUT^7 leaves hold the most rows allowed */
    FANOUT_BITS = 4
};
_Static_assert(FANOUT == 1 << FANOUT_BITS, "a box's parent is found by a shift");

typedef struct Boxes {
    uint32_t axis_count;
    uint32_t axes[MAX_AXES]; /* the attributes that boxes cover: all, or else the widest */
    uint32_t level_count;
    float *levels[MAX_LEVELS];
} Boxes;

/* Takes room for `leaves` and empties every box. */
void boxes_take(Boxes *boxes, uint32_t attributes, uint32_t leaves, Arena *arena);

static inline float *boxes_node(const Boxes *boxes, uint32_t level, uint32_t node) {
    return boxes->levels[level] + (size_t)node * boxes->axis_count * 2 * FANOUT;
}

/* The low end of one box; the high end is FANOUT further on. */
static inline float *boxes_low(const Boxes *boxes, uint32_t level, uint32_t box, uint32_t axis) {
    return boxes_node(boxes, level, box / FANOUT) + (size_t)axis * 2 * FANOUT + box % FANOUT;
}

/* These take a row's coordinates for all attributes. */
void boxes_widen_leaf(Boxes *boxes, uint32_t leaf, const float *coordinates);
bool boxes_hold(const Boxes *boxes, uint32_t leaf, const float *coordinates);

/* Whether the axes are different attributes. One taken twice would count twice in a bound. */
bool boxes_have_valid_axes(const Boxes *boxes, uint32_t attributes);

/* Widens the boxes above a leaf to hold its own. */
void boxes_lift(Boxes *boxes, uint32_t leaf);

#endif
