/*
 * The slots that a search may return. Beside a bit for each slot it keeps one for each box of the tree that
 * holds any, so a search, a walk or a clearing costs what the chosen rows do, and not what the table does.
 */
#ifndef AURAKNN_FILTER_H
#define AURAKNN_FILTER_H

#include "cmm/model.h"

typedef struct Filter {
    Arena arena;
    uint32_t leaf_capacity, level_count;
    uint32_t count;
    uint64_t *rows;                 /* by leaf */
    uint16_t *occupied[MAX_LEVELS]; /* by node, as in Boxes: a bit for each of its boxes */
} Filter;

/* Empties a filter, or makes one of a zeroed struct, with room for the model's slots. */
Status filter_reset(Filter *filter, const Model *model);
void filter_free(Filter *filter);

void filter_add(Filter *filter, uint32_t slot);

/* With no filter, every slot passes. */
static inline uint64_t filter_rows(const Filter *filter, uint32_t leaf) {
    return filter ? filter->rows[leaf] : UINT64_MAX;
}

static inline bool filter_passes(const Filter *filter, uint32_t slot) {
    return !filter || slot_in(filter->rows, slot);
}

/* The first slot from `slot` on that passes, or NO_SLOT. */
uint32_t filter_next(const Filter *filter, uint32_t slot);

#endif
