#include "cmm/cache.h"

/* Once the codes outgrow a core's own cache, reading them is most of a long search, and half as much pays. */
static bool wants_4bit_codes(const Model *model) {
    enum {
        FEWEST_CODES = 1 << 19, /* about the bytes of a core's second-level cache */
        FEWEST_ATTRIBUTES = 8   /* with fewer, the boxes leave too few leaves to screen */
    };
    uint32_t attributes = model->layout.attributes;
    return attributes >= FEWEST_ATTRIBUTES && attributes <= MAX_4BIT_ATTRIBUTES &&
           (uint64_t)model->leaf_capacity * LEAF_ROWS * attributes >= FEWEST_CODES;
}

CacheShape cache_shape(const Model *model) {
    size_t bytes_4bit = wants_4bit_codes(model) ? divide_up(model->layout.attributes, 2) : 0;
    return (CacheShape){.rows = model->layout.row_size * LEAF_ROWS,
                        .coordinates = model->boxes.axis_count * sizeof(float) * LEAF_ROWS,
                        .codes_4bit = bytes_4bit * LEAF_ROWS};
}

uint32_t cache_leaves_within(const Model *model, uint64_t budget) {
    CacheShape shape = cache_shape(model);
    uint64_t leaves = budget / (shape.rows + shape.coordinates + shape.codes_4bit);
    return (uint32_t)LESSER(leaves, model->leaf_capacity);
}

Status cache_allocate(Model *model, uint32_t leaves) {
    cache_drop(model);
    return cache_arrays_create(&model->cache, cache_shape(model), leaves);
}

void cache_drop(Model *model) {
    cache_arrays_free(&model->cache);
}

void cache_clear_leaf(Model *model, uint32_t leaf) {
    if (leaf >= model->cache.leaves) return;
    memset(cache_coordinates(model, leaf), 0, model->cache.shape.coordinates);
    if (model->cache.codes_4bit) memset(cache_codes_4bit(model, leaf), 0, model->cache.shape.codes_4bit);
}

void cache_store(Model *model, uint32_t slot, const void *row, const float *coordinates) {
    void *cached = cache_row(model, slot);
    if (!cached) return;
    if (cached != row) memcpy(cached, row, model->layout.row_size);
    float *kept = cache_coordinates(model, slot / LEAF_ROWS);
    uint32_t lane = slot % LEAF_ROWS;
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++)
        kept[axis * LEAF_ROWS + lane] = cached_coordinate(coordinates[model->boxes.axes[axis]]);
    if (!model->cache.codes_4bit) return;
    const uint8_t *codes = model_codes(model, slot);
    uint8_t *packed = cache_codes_4bit(model, slot / LEAF_ROWS) + lane;
    uint32_t factor = factor_4bit(model);
    for (size_t i = 0, attributes = model->layout.attributes; i < attributes; i += 2) {
        uint32_t high = i + 1 < attributes ? code_4bit(factor, codes[(i + 1) * LEAF_ROWS]) : 0;
        packed[i / 2 * LEAF_ROWS] = (uint8_t)(code_4bit(factor, codes[i * LEAF_ROWS]) | high << 4);
    }
}

typedef struct SlotScan {
    Model *model;
    SlotVisitor *visit;
    void *context;
} SlotScan;

static Status visit_scanned(void *context, int64_t id, const void *row) {
    const SlotScan *scan = context;
    uint32_t slot = NO_SLOT;
    TRY(model_find(scan->model, id, &slot));
    if (slot == NO_SLOT) return STATUS_CORRUPT;
    scan->visit(scan->context, slot, row);
    return STATUS_OK;
}

Status cache_each_row(Model *model, RowSource *source, SlotVisitor *visit, void *context) {
    if (!cache_is_whole(model))
        return source->scan(source, visit_scanned, &(SlotScan){model, visit, context});
    Pacer pacer = {.poller = &source->poller};
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++) {
        for (uint64_t live = model->live[leaf]; live;) {
            uint32_t slot = leaf * LEAF_ROWS + take_bit(&live);
            visit(context, slot, cache_row(model, slot));
        }
        TRY(pacer_add(&pacer, model_leaf_nanoseconds(model)));
    }
    return STATUS_OK;
}
