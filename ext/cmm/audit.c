#include "cmm/audit.h"

#include "cmm/cache.h"
#include "cmm/scales.h"
#include "cmm/validate.h"

typedef struct Audit {
    Model *model;
    bool was_cached, agrees;
    uint32_t rows;
} Audit;

/* The coordinate of the farthest value at one side that another process could have made of the same cell. */
static float drifted_coordinate(const Model *model, const void *row, double inverse_norm, uint32_t attribute,
                                Side side) {
    const Layout *layout = &model->layout;
    if (attribute >= layout->doubles || model->quantiser.categorical[attribute])
        return model->coordinates[attribute];
    double value = row_value(layout, row, attribute) * inverse_norm;
    return quantiser_coordinate(&model->quantiser, attribute,
                                value + outward(side, parsing_drift(layout, attribute, value)));
}

static bool nearly_fits(const Model *model, uint32_t slot, const void *row) {
    double inverse_norm = row_inverse_norm(&model->layout, row);
    for (uint32_t i = 0; i < model->layout.attributes; i++)
        if (!quantiser_covers(&model->quantiser, i, model_codes(model, slot)[(size_t)i * LEAF_ROWS],
                              drifted_coordinate(model, row, inverse_norm, i, SIDE_LOW),
                              drifted_coordinate(model, row, inverse_norm, i, SIDE_HIGH)))
            return false;
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++) {
        uint32_t i = model->boxes.axes[axis];
        const float *box = boxes_low(&model->boxes, 0, slot / LEAF_ROWS, axis);
        if (model->coordinates[i] != INFINITY &&
            (drifted_coordinate(model, row, inverse_norm, i, SIDE_HIGH) < box[0] ||
             drifted_coordinate(model, row, inverse_norm, i, SIDE_LOW) > box[FANOUT]))
            return false;
    }
    return true;
}

/* A value that has crossed a bin's edge takes the next code, so that codes still rise with values. */
static bool refit(Model *model, uint32_t slot, const void *row) {
    if (!nearly_fits(model, slot, row)) return false;
    quantiser_encode(&model->quantiser, model->layout.attributes, model->coordinates,
                     model_codes(model, slot));
    boxes_widen_leaf(&model->boxes, slot / LEAF_ROWS, model->coordinates);
    boxes_lift(&model->boxes, slot / LEAF_ROWS);
    return true;
}

static void audit_slot(Audit *audit, uint32_t slot, const void *row) {
    Model *model = audit->model;
    quantiser_place_row(&model->quantiser, &model->layout, row, model->coordinates);
    bool fits = quantiser_describes(&model->quantiser, model->layout.attributes, model->coordinates,
                                    model_codes(model, slot)) &&
                boxes_hold(&model->boxes, slot / LEAF_ROWS, model->coordinates);
    audit->agrees &= fits || refit(model, slot, row);
    scales_add(model, slot, row);
    cache_store(model, slot, row, model->coordinates);
}

/* Cached rows are only copied here: checking them later, in slot order, is far kinder to memory. */
static Status audit_row(void *context, int64_t id, const void *row) {
    Audit *audit = context;
    uint32_t slot = NO_SLOT;
    TRY(model_find(audit->model, id, &slot));
    audit->rows++;
    audit->agrees &= slot != NO_SLOT;
    if (!audit->agrees) return STATUS_OK;
    void *cached = cache_row(audit->model, slot);
    if (!cached)
        audit_slot(audit, slot, row);
    else if (audit->was_cached)
        audit->agrees = memcmp(cached, row, audit->model->layout.row_size) == 0;
    else
        memcpy(cached, row, audit->model->layout.row_size);
    return STATUS_OK;
}

Status model_audit(Model *model, RowSource *source, uint64_t budget, bool *agrees) {
    uint32_t leaves = cache_leaves_within(model, budget);
    Audit audit = {.model = model, .was_cached = leaves == model->cache.leaves, .agrees = true};
    Pacer pacer = {.poller = &source->poller};
    model->unaudited = true;
    if (!audit.was_cached) TRY(cache_allocate(model, leaves));
    scales_reset(model);
    TRY(source->scan(source, audit_row, &audit));
    audit.agrees &= audit.rows == model->row_count;
    for (uint32_t leaf = 0; leaf < LESSER(leaves, model_leaf_count(model)) && audit.agrees; leaf++) {
        cache_clear_leaf(model, leaf);
        for (uint64_t live = model->live[leaf]; live;) {
            uint32_t slot = leaf * LEAF_ROWS + take_bit(&live);
            audit_slot(&audit, slot, cache_row(model, slot));
        }
        TRY(pacer_add(&pacer, model_leaf_nanoseconds(model)));
    }
    model->unaudited = !audit.agrees;
    ASSERT(!model_flaw(model));
    *agrees = audit.agrees;
    return STATUS_OK;
}
