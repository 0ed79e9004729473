#include "cmm/extents.h"

#include "cmm/cache.h"

void extents_reset(Model *model) {
    for (uint32_t i = 0; i < model->layout.attributes; i++)
        model->extents[i] = (Extent){INFINITY, -INFINITY, NO_SLOT, NO_SLOT};
}

static void extend(Extent *extent, double value, uint32_t slot) {
    if (value < extent->low) {
        extent->low = value;
        extent->low_slot = slot;
    }
    if (value > extent->high) {
        extent->high = value;
        extent->high_slot = slot;
    }
}

/* Extents are stored, so they leave out a category's serial, which differs between processes. */
static double lasting_value(const Model *model, const void *row, uint32_t attribute) {
    double value = row_value(&model->layout, row, attribute);
    return model->quantiser.categorical[attribute] && !isnan(value) ? value - (double)category_serial(value)
                                                                    : value;
}

void extents_add(Model *model, uint32_t slot, const void *row) {
    const Layout layout = model->layout;
    const float *elements = row_at(&layout, row, layout.doubles);
    for (uint32_t i = 0; i < layout.doubles; i++)
        extend(model->extents + i, lasting_value(model, row, i), slot);
    for (uint32_t i = layout.doubles; i < layout.attributes; i++)
        extend(model->extents + i, *elements++, slot);
}

void extents_remove(Model *model, uint32_t slot) {
    for (Extent *extent = model->extents; extent < model->extents + model->layout.attributes; extent++) {
        if (extent->low_slot == slot) extent->low_slot = NO_SLOT;
        if (extent->high_slot == slot) extent->high_slot = NO_SLOT;
    }
}

/* Extends `found` by the rows under one code. It stops at `enough`, the old extreme, which none can pass. */
static Status read_code(Model *model, RowSource *source, uint32_t attribute, uint32_t code, double enough,
                        Extent *found) {
    for (uint32_t first = 0; first < model->slot_count; first += LEAF_ROWS) {
        const uint8_t *codes = model_codes(model, first) + (size_t)attribute * LEAF_ROWS;
        for (const uint8_t *at = codes; (at = memchr(at, (int)code, (size_t)(codes + LEAF_ROWS - at)));
             at++) {
            uint32_t slot = first + (uint32_t)(at - codes);
            if (!model_is_live(model, slot)) continue;
            const void *row = NULL;
            TRY(cache_read(model, source, slot, model->spare_row, &row));
            double value = lasting_value(model, row, attribute);
            extend(found, value, slot);
            if (value == enough) return STATUS_OK;
        }
    }
    return STATUS_OK;
}

/* Codes rise with values, so an extreme lies under the outermost code that still has rows. */
static Status find_extreme(Model *model, RowSource *source, uint32_t attribute, bool high) {
    Extent *extent = model->extents + attribute;
    Extent found = {INFINITY, -INFINITY, NO_SLOT, NO_SLOT};
    uint32_t codes = quantiser_missing_code(&model->quantiser, attribute);
    for (uint32_t step = 0; step < codes && found.low_slot == NO_SLOT; step++)
        TRY(read_code(model, source, attribute, high ? codes - 1 - step : step,
                      high ? extent->high : extent->low, &found));
    if (found.low_slot == NO_SLOT) {
        *extent = found;
    } else if (high) {
        extent->high = found.high;
        extent->high_slot = found.high_slot;
    } else {
        extent->low = found.low;
        extent->low_slot = found.low_slot;
    }
    return STATUS_OK;
}

Status extents_settle(Model *model, RowSource *source) {
    for (uint32_t i = 0; i < model->layout.attributes; i++) {
        const Extent *extent = model->extents + i;
        if (extent->low <= extent->high && extent->low_slot == NO_SLOT)
            TRY(find_extreme(model, source, i, false));
        if (extent->low <= extent->high && extent->high_slot == NO_SLOT)
            TRY(find_extreme(model, source, i, true));
    }
    return STATUS_OK;
}
