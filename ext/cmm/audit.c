#include "cmm/audit.h"

#include "cmm/cache.h"
#include "cmm/scales.h"

typedef struct Audit {
    Model *model;
    bool was_cached, agrees;
    uint32_t rows;
} Audit;

static void audit_slot(Audit *audit, uint32_t slot, const void *row) {
    Model *model = audit->model;
    quantiser_place_row(&model->quantiser, &model->layout, row, model->coordinates);
    audit->agrees &= quantiser_describes(&model->quantiser, model->layout.attributes, model->coordinates,
                                         model_codes(model, slot)) &&
                     boxes_hold(&model->boxes, slot / LEAF_ROWS, model->coordinates);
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
        TRY(source->poller.poll(&source->poller, 10));
    }
    *agrees = audit.agrees;
    return STATUS_OK;
}
