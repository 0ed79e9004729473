#include "cmm/scales.h"

#include "cmm/cache.h"

#include <float.h>

/* Keeps `bound_scale` finite where every weight is 0. */
static const double least_gain = 1e-300;
/* Over a larger scale, what a subnormal product loses is within the probe's own allowance for underflow. */
static const double least_harmless_scale = 1e-150;

void scales_reset(Model *model) {
    for (uint32_t i = 0; i < model->layout.attributes; i++)
        model->extents[i] = (Extent){INFINITY, -INFINITY, NO_SLOT, NO_SLOT};
    memset(model->deviations, 0, model->layout.scalars * sizeof(double));
    model->moments_known = model->layout.normalize == NORMALIZE_ZSCORE;
    if (model->moments_known) memset(model->moments, 0, model->layout.scalars * sizeof(Moments));
    model->unsettled = true;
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

static void count_moments(Model *model, const double *values, int sign) {
    for (uint32_t i = 0; model->moments_known && i < model->layout.scalars; i++)
        if (!isnan(values[i])) moments_add(model->moments + i, values[i], sign);
}

void scales_add(Model *model, uint32_t slot, const void *row) {
    const Layout layout = model->layout;
    for (uint32_t i = 0; i < layout.scalars; i++)
        extend(model->extents + i, lasting_value(model, row, i), slot);
    for (uint32_t i = layout.scalars; i < layout.attributes; i++)
        extend(model->extents + i, *row_vector(&layout, row, i), slot);
    count_moments(model, row, 1);
    model->unsettled = true;
}

void scales_remove(Model *model, uint32_t slot, const void *row) {
    for (Extent *extent = model->extents; extent < model->extents + model->layout.attributes; extent++) {
        if (extent->low_slot == slot) extent->low_slot = NO_SLOT;
        if (extent->high_slot == slot) extent->high_slot = NO_SLOT;
    }
    if (row)
        count_moments(model, row, -1);
    else
        model->moments_known = false;
    model->unsettled = true;
}

bool scales_need_all_rows(const Model *model) {
    return model->layout.normalize == NORMALIZE_ZSCORE && model->layout.scalars && model->changes &&
           !model->moments_known;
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

static double column_scale(Model *model, const Column *column) {
    if (!column->traits.scaled || model->layout.normalize == NORMALIZE_NONE) return 1;
    uint32_t attribute = column->first;
    if (model->moments_known) model->deviations[attribute] = moments_deviation(model->moments + attribute);
    double scale = model->layout.normalize == NORMALIZE_ZSCORE
                       ? model->deviations[attribute]
                       : model->extents[attribute].high - model->extents[attribute].low;
    return scale > 0 ? scale : 1;
}

/* The distance that one unit of an attribute's coordinate stands for. */
static double scales_gain(const Model *model, uint32_t attribute) {
    if (model->quantiser.categorical[attribute]) return model->weights[attribute];
    /* Understating a gain only loosens bounds. */
    double ratio = 1 / model->quantiser.per_unit[attribute] / model->scales[attribute];
    return model->weights[attribute] * LESSER(ratio, MAX_MAGNITUDE);
}

Status model_settle(Model *model, RowSource *source) {
    if (!model->unsettled) return STATUS_OK;
    const Layout *layout = &model->layout;
    double greatest_gain = least_gain;
    model->lost_to_underflow = 0;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        for (uint32_t i = column->first; i < column->first + column->width; i++) {
            const Extent *extent = model->extents + i;
            if (extent->low <= extent->high && extent->low_slot == NO_SLOT)
                TRY(find_extreme(model, source, i, false));
            if (extent->low <= extent->high && extent->high_slot == NO_SLOT)
                TRY(find_extreme(model, source, i, true));
            model->weights[i] = extent->low <= extent->high ? column->weight : 0;
            model->scales[i] = column_scale(model, column);
            if (model->scales[i] < least_harmless_scale)
                model->lost_to_underflow += DBL_TRUE_MIN / model->scales[i];
            greatest_gain = GREATER(scales_gain(model, i), greatest_gain);
        }
    }
    model->bound_scale = 1 / greatest_gain;
    for (uint32_t i = 0; i < layout->attributes; i++)
        model->gains[i] = (float)(scales_gain(model, i) * model->bound_scale);
    model->unsettled = false;
    return STATUS_OK;
}
