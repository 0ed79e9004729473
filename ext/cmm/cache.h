/* The true values behind a model: in memory as far as the budget goes, and otherwise in the source. */
#ifndef AURAKNN_CACHE_H
#define AURAKNN_CACHE_H

#include "cmm/model.h"

/* Above this, a scan abandons most leaves after a few of their attributes, so it reads little anyway. */
enum { MAX_4BIT_ATTRIBUTES = 64 };

CacheShape cache_shape(const Model *model);

/* How many leaves a budget in bytes pays for. */
uint32_t cache_leaves_within(const Model *model, uint64_t budget);

/* Replaces the cache with room for `leaves`, which the caller must fill. */
Status cache_allocate(Model *model, uint32_t leaves);
void cache_drop(Model *model);

static inline bool cache_is_whole(const Model *model) {
    return model->cache.leaves >= model_leaf_count(model);
}

/* NULL if the slot is not cached. */
static inline void *cache_row(const Model *model, uint32_t slot) {
    return slot / LEAF_ROWS < model->cache.leaves ? model->cache.rows + slot * model->layout.row_size : NULL;
}

static inline float *cache_coordinates(const Model *model, uint32_t leaf) {
    ASSERT(leaf < model->cache.leaves);
    return model->cache.coordinates + (size_t)leaf * model->boxes.axis_count * LEAF_ROWS;
}

/* A kernel tells a gap by NaN, which no gain or cap can make of a value. */
static inline float cached_coordinate(float coordinate) {
    return coordinate == INFINITY ? NAN : coordinate;
}

static inline uint8_t *cache_codes_4bit(const Model *model, uint32_t leaf) {
    ASSERT(leaf < model->cache.leaves && model->cache.codes_4bit);
    return model->cache.codes_4bit + leaf * model->cache.shape.codes_4bit;
}

/* 16 divided by the number of codes, the missing one included, in 256ths. */
static inline uint32_t factor_4bit(const Model *model) {
    return 16 * 256 / (LESSER(model->layout.bins, MAX_CODES - 1U) + 1);
}

/* The 4-bit code that stands for a code and its neighbours. Only a damaged code could pass 15. */
static inline uint32_t code_4bit(uint32_t factor, uint32_t code) {
    return code * factor / 256 % 16;
}

/* Kernels read whole leaves, so unused slots need defined values. */
void cache_clear_leaf(Model *model, uint32_t leaf);
/* The slot's codes must be in place. */
void cache_store(Model *model, uint32_t slot, const void *row, const float *coordinates);

/* Points `row` at the cached row, or at `spare` after fetching into it. */
static inline Status cache_read(const Model *model, RowSource *source, uint32_t slot, void *spare,
                                const void **row) {
    *row = cache_row(model, slot);
    if (*row) return STATUS_OK;
    *row = spare;
    return source->fetch(source, model->ids[slot], spare);
}

typedef void SlotVisitor(void *context, uint32_t slot, const void *row);

/*
 * Visits every live row, in no order: from the cache if it is whole, and otherwise by a scan of the source.
 */
Status cache_each_row(Model *model, RowSource *source, SlotVisitor *visit, void *context);

#endif
