#include "cmm/scales.h"

#include "cmm/census.h"
#include "cmm/extents.h"
#include "cmm/fences.h"
#include "cmm/place.h"
#include "cmm/typical.h"

#include <float.h>

/* Keeps `bound_scale` finite where every weight is 0. */
static const double least_gain = 1e-300;
/* Over a larger scale, what a subnormal product loses is within the probe's own allowance for underflow. */
static const double least_harmless_scale = 1e-150;

void scales_start_survey(Model *model) {
    extents_reset(model);
    memset(model->deviations, 0, model->layout.ranked * sizeof(double));
    model->moments_known = model->layout.normalize == NORMALIZE_ZSCORE;
    if (model->moments_known) memset(model->moments, 0, model->layout.ranked * sizeof(Moments));
    model->unsettled = true;
}

void scales_reset(Model *model) {
    scales_start_survey(model);
    census_reset(model);
    for (uint32_t i = 0; i < model->profile_count; i++) {
        profile_free(model->profiles + i);
        profile_reset(model->profiles + i, model->quantiser.origin[i], model->quantiser.per_unit[i]);
    }
}

static void count_moments(Model *model, const double *values, int sign) {
    for (uint32_t i = 0; model->moments_known && i < model->layout.ranked; i++)
        if (!isnan(values[i])) moments_add(model->moments + i, values[i], sign);
}

void scales_survey(Model *model, const void *row) {
    extents_add(model, 0, row);
    count_moments(model, row, 1);
}

void scales_add(Model *model, uint32_t slot, const void *row) {
    const Layout layout = model->layout;
    extents_add(model, slot, row);
    census_add(model, slot);
    count_moments(model, row, 1);
    for (uint32_t i = 0; i < model->profile_count; i++)
        if (!model->quantiser.categorical[i])
            profile_add(model->profiles + i, row_value(&layout, row, i), slot);
    model->unsettled = true;
}

static Interval old_value(const Model *model, uint32_t slot, const void *row, uint32_t attribute) {
    if (!row)
        return census_code_values(model, attribute, model_codes(model, slot)[(size_t)attribute * LEAF_ROWS]);
    double value = row_value(&model->layout, row, attribute);
    return (Interval){value, value};
}

void scales_remove(Model *model, uint32_t slot, const void *row) {
    extents_remove(model, slot);
    census_remove(model, slot);
    if (row)
        count_moments(model, row, -1);
    else
        model->moments_known = false;
    for (uint32_t i = 0; i < model->profile_count; i++)
        if (!model->quantiser.categorical[i] && !model_is_missing(model, slot, i))
            profile_remove(model->profiles + i, old_value(model, slot, row, i), slot);
    model->unsettled = true;
}

bool scales_need_all_rows(const Model *model) {
    return model->layout.normalize == NORMALIZE_ZSCORE && model->layout.ranked && model->changes &&
           !model->moments_known;
}

static double attribute_spread(Model *model, uint32_t attribute) {
    const Extent *extent = model->extents + attribute;
    if (!(extent->low < extent->high)) return 0;
    if (model->layout.normalize == NORMALIZE_RANGE) return extent->high - extent->low;
    if (model->layout.normalize == NORMALIZE_ROBUST)
        return model->profiles[attribute].tame[SIDE_HIGH] + model->profiles[attribute].tame[SIDE_LOW];
    if (model->moments_known) model->deviations[attribute] = moments_deviation(model->moments + attribute);
    return model->deviations[attribute];
}

static bool is_all_that_counts(const Layout *layout, const Column *column) {
    for (const Column *other = layout->columns; other < layout->columns + layout->column_count; other++)
        if (other != column && other->weight > 0) return false;
    return true;
}

/* The diagonal of its three spreads. A place on its own stays in km. */
static double place_spread(Model *model, const Column *column) {
    if (is_all_that_counts(&model->layout, column)) return 0;
    double spreads[PLACE_AXES];
    for (uint32_t axis = 0; axis < PLACE_AXES; axis++)
        spreads[axis] = attribute_spread(model, column->first + axis);
    return sqrt(place_squared_chord(spreads, (double[PLACE_AXES]){0}));
}

static double column_scale(Model *model, const Column *column) {
    if (!column->traits.scaled || model->layout.normalize == NORMALIZE_NONE) return 1;
    double spread =
        column->traits.place ? place_spread(model, column) : attribute_spread(model, column->first);
    return spread > 0 ? spread : 1;
}

/* The distance that one unit of an attribute's coordinate stands for. */
static double scales_gain(const Model *model, uint32_t attribute) {
    if (model->quantiser.categorical[attribute]) return model->weights[attribute];
    /* Understating a gain only loosens bounds. */
    double ratio = 1 / model->quantiser.per_unit[attribute] / model->scales[attribute];
    return model->weights[attribute] * LESSER(ratio, MAX_MAGNITUDE) *
           layout_bound_share(&model->layout, attribute);
}

static void derive_gains(Model *model) {
    const Layout *layout = &model->layout;
    double greatest_gain = least_gain;
    model->lost_to_underflow = 0;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        double scale = column_scale(model, column);
        for (uint32_t i = column->first; i < column->first + column->width; i++) {
            model->weights[i] = model->extents[i].low <= model->extents[i].high ? column->weight : 0;
            model->scales[i] = scale;
            if (scale < least_harmless_scale) model->lost_to_underflow += DBL_TRUE_MIN / scale;
            greatest_gain = GREATER(scales_gain(model, i), greatest_gain);
        }
    }
    model->bound_scale = 1 / greatest_gain;
    for (uint32_t i = 0; i < layout->attributes; i++)
        model->gains[i] = (float)(scales_gain(model, i) * model->bound_scale);
}

void scales_guess(Model *model, const void *const *sample, uint32_t count) {
    fences_guess(model, sample, count);
    derive_gains(model);
}

Status model_settle(Model *model, RowSource *source) {
    if (!model->unsettled) return STATUS_OK;
    TRY(extents_settle(model, source));
    TRY(fences_settle(model, source));
    TRY(typical_settle(model, source, TYPICAL_FOR_GAPS));
    model->has_gaps = false;
    for (uint32_t c = 0; c < model->layout.column_count; c++)
        model->has_gaps |= model_column_has_gaps(model, model->layout.columns + c);
    derive_gains(model);
    model->unsettled = false;
    return STATUS_OK;
}
