#include "cmm/cache.h"

static size_t sketch_floats(const Model *model) {
    return (size_t)model->boxes.axis_count * LEAF_ROWS;
}

/* Once the codes outgrow a core's own cache, reading them is most of a long search, and half as much pays. */
static size_t pair_bytes(const Model *model) {
    enum { FEWEST_CODES = 1 << 19, FEWEST_ATTRIBUTES = 8 };
    uint32_t attributes = model->layout.attributes;
    bool worthwhile = attributes >= FEWEST_ATTRIBUTES && attributes <= MAX_AXES &&
                      (uint64_t)model->leaf_capacity * LEAF_ROWS * attributes >= FEWEST_CODES;
    return worthwhile ? (size_t)divide_up(attributes, 2) * LEAF_ROWS : 0;
}

uint32_t cache_leaves_within(const Model *model, uint64_t budget) {
    uint64_t leaves = budget / (model->layout.row_size * LEAF_ROWS + sketch_floats(model) * sizeof(float) +
                                pair_bytes(model));
    return (uint32_t)LESSER(leaves, model->leaf_capacity);
}

static void take_cache_arrays(Arena *arena, void *owner) {
    Model *model = owner;
    if (pair_bytes(model)) model->cache.pairs = arena_take(arena, model->cache.leaves, pair_bytes(model));
    TAKE(arena, model->cache.sketch, model->cache.leaves * sketch_floats(model));
    model->cache.rows = arena_take(arena, model->cache.leaves, model->layout.row_size * LEAF_ROWS);
}

Status cache_allocate(Model *model, uint32_t leaves) {
    cache_drop(model);
    if (!leaves) return STATUS_OK;
    model->cache.leaves = leaves;
    Status status = arena_create(&model->cache.arena, take_cache_arrays, model);
    if (status) cache_drop(model);
    return status;
}

void cache_drop(Model *model) {
    arena_free(&model->cache.arena);
    model->cache = (Cache){0};
}

void cache_clear_leaf(Model *model, uint32_t leaf) {
    if (leaf >= model->cache.leaves) return;
    memset(cache_sketch(model, leaf), 0, sketch_floats(model) * sizeof(float));
    if (model->cache.pairs) memset(cache_pairs(model, leaf), 0, pair_bytes(model));
}

void cache_store(Model *model, uint32_t slot, const void *row, const float *coordinates) {
    void *cached = cache_row(model, slot);
    if (!cached) return;
    if (cached != row) memcpy(cached, row, model->layout.row_size);
    float *sketch = cache_sketch(model, slot / LEAF_ROWS);
    uint32_t lane = slot % LEAF_ROWS;
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++)
        sketch[axis * LEAF_ROWS + lane] = coordinates[model->boxes.axes[axis]];
    if (!model->cache.pairs) return;
    const uint8_t *codes = model_codes(model, slot);
    uint8_t *pairs = cache_pairs(model, slot / LEAF_ROWS) + lane;
    uint32_t factor = coarse_factor(model);
    for (size_t i = 0, attributes = model->layout.attributes; i < attributes; i += 2) {
        uint32_t high = i + 1 < attributes ? coarse_code(factor, codes[(i + 1) * LEAF_ROWS]) : 0;
        pairs[i / 2 * LEAF_ROWS] = (uint8_t)(coarse_code(factor, codes[i * LEAF_ROWS]) | high << 4);
    }
}
