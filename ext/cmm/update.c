#include "cmm/update.h"

#include "cmm/cache.h"
#include "cmm/scales.h"
#include "cmm/validate.h"

static void write_slot(Model *model, uint32_t slot, const void *row) {
    quantiser_place_row(&model->quantiser, &model->layout, row, model->coordinates);
    quantiser_encode(&model->quantiser, model->layout.attributes, model->coordinates,
                     model_codes(model, slot));
    boxes_widen_leaf(&model->boxes, slot / LEAF_ROWS, model->coordinates);
    scales_add(model, slot, row);
    cache_store(model, slot, row, model->coordinates);
    slot_include(model->live, slot);
    model->row_count++;
}

void model_append(Model *model, int64_t id, const void *row) {
    ASSERT(model_has_room(model));
    uint32_t slot = model->slot_count++;
    /* Kernels read whole leaves, unused slots included. */
    if (slot % LEAF_ROWS == 0) {
        memset(model_codes(model, slot), 0, (size_t)model->layout.attributes * LEAF_ROWS);
        cache_clear_leaf(model, slot / LEAF_ROWS);
    }
    model->ids[slot] = id;
    model_span_id(model, id);
    write_slot(model, slot, row);
}

Status model_has(Model *model, int64_t id, const void *row, bool *has) {
    uint32_t slot = NO_SLOT;
    TRY(model_find(model, id, &slot));
    const void *cached = slot == NO_SLOT ? NULL : cache_row(model, slot);
    *has = row ? cached && memcmp(cached, row, model->layout.row_size) == 0 : slot == NO_SLOT;
    return STATUS_OK;
}

Status model_put(Model *model, int64_t id, const void *row) {
    ASSERT(model->holders == 1); /* others rely on a shared model not to change */
    ASSERT(model_passes_spot_check(model));
    uint32_t slot = NO_SLOT;
    TRY(model_find(model, id, &slot));
    if (slot != NO_SLOT) {
        scales_remove(model, slot, cache_row(model, slot));
        slot_exclude(model->live, slot);
        model->row_count--;
    }
    model->changes++;
    if (!row) return STATUS_OK;
    /* A changed row may lie anywhere, so it would stretch the box of an ordered leaf. */
    if (slot != NO_SLOT && slot >= model->ordered_slots) {
        write_slot(model, slot, row);
    } else {
        slot = model->slot_count;
        model_append(model, id, row);
        model_note_slot(model, slot);
    }
    boxes_lift(&model->boxes, slot / LEAF_ROWS);
    return STATUS_OK;
}
