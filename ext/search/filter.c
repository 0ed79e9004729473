#include "search/filter.h"

_Static_assert(FANOUT == 16, "a node's boxes fit a uint16_t");

static uint32_t nodes_at(const Filter *filter, uint32_t level) {
    return ((filter->leaf_capacity - 1) >> (FANOUT_BITS * (level + 1))) + 1;
}

static void take_filter_arrays(Arena *arena, void *owner) {
    Filter *filter = owner;
    TAKE(arena, filter->rows, filter->leaf_capacity);
    for (uint32_t level = 0; level < filter->level_count; level++)
        TAKE(arena, filter->occupied[level], nodes_at(filter, level));
}

void filter_free(Filter *filter) {
    arena_free(&filter->arena);
    *filter = (Filter){0};
}

/* The first leaf from `leaf` on that has any row: up to a node with a later box in use, then down that. */
static uint32_t next_leaf(const Filter *filter, uint32_t leaf) {
    uint32_t box = leaf;
    for (uint32_t level = 0; level < filter->level_count && box / FANOUT < nodes_at(filter, level); level++) {
        uint64_t later = filter->occupied[level][box / FANOUT] & ~low_bits(box % FANOUT);
        if (!later) {
            box = box / FANOUT + 1;
            continue;
        }
        box = box / FANOUT * FANOUT + take_bit(&later);
        while (level--) box = box * FANOUT + take_bit(&(uint64_t){filter->occupied[level][box]});
        return box;
    }
    return NO_SLOT;
}

uint32_t filter_next(const Filter *filter, uint32_t slot) {
    uint32_t leaf = slot / LEAF_ROWS;
    uint64_t rows = leaf < filter->leaf_capacity ? filter->rows[leaf] & ~low_bits(slot % LEAF_ROWS) : 0;
    if (!rows) {
        leaf = next_leaf(filter, leaf + 1);
        if (leaf == NO_SLOT) return NO_SLOT;
        rows = filter->rows[leaf];
    }
    return leaf * LEAF_ROWS + take_bit(&rows);
}

static void clear_leaf(Filter *filter, uint32_t leaf) {
    filter->rows[leaf] = 0;
    for (uint32_t level = 0, box = leaf; level < filter->level_count; level++, box /= FANOUT) {
        uint16_t *node = filter->occupied[level] + box / FANOUT;
        *node = (uint16_t)(*node & ~(1U << box % FANOUT));
        if (*node) return;
    }
}

Status filter_reset(Filter *filter, const Model *model) {
    if (filter->rows && filter->leaf_capacity == model->leaf_capacity) {
        for (uint32_t leaf = 0; (leaf = next_leaf(filter, leaf)) != NO_SLOT;) clear_leaf(filter, leaf);
        filter->count = 0;
        return STATUS_OK;
    }
    filter_free(filter);
    filter->leaf_capacity = model->leaf_capacity;
    filter->level_count = model->boxes.level_count;
    TRY(arena_create(&filter->arena, take_filter_arrays, filter));
    memset(filter->arena.start, 0, filter->arena.size);
    return STATUS_OK;
}

void filter_add(Filter *filter, uint32_t slot) {
    uint32_t box = slot / LEAF_ROWS;
    ASSERT(box < filter->leaf_capacity);
    bool first_in_leaf = !filter->rows[box];
    filter->count += !slot_in(filter->rows, slot);
    slot_include(filter->rows, slot);
    for (uint32_t level = 0; first_in_leaf && level < filter->level_count; level++, box /= FANOUT)
        filter->occupied[level][box / FANOUT] |= (uint16_t)(1U << box % FANOUT);
}
