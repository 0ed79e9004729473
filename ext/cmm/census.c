#include "cmm/census.h"

#include <float.h>

void census_reset(Model *model) {
    memset(model->searchable, 0, model->leaf_capacity * sizeof(uint64_t));
    memset(model->missing, 0, model->layout.column_count * sizeof(uint32_t));
    memset(model->code_counts, 0, (size_t)model->layout.ranked * MAX_CODES * sizeof(uint32_t));
    model->searchable_count = 0;
}

/* Adds `step` to each of the row's counts. Returns whether the row is searchable. */
static inline bool count_row(Model *model, uint32_t slot, uint32_t step) {
    const Layout layout = model->layout;
    const Quantiser quantiser = model->quantiser;
    const uint8_t *codes = model_codes(model, slot);
    uint32_t *counts = model->code_counts;
    for (size_t i = 0; i < layout.ranked; i++) counts[i * MAX_CODES + codes[i * LEAF_ROWS]] += step;
    bool searchable = false;
    for (uint32_t c = 0; c < layout.column_count; c++) {
        uint32_t first = layout.columns[c].first;
        if (codes[(size_t)first * LEAF_ROWS] == quantiser_missing_code(&quantiser, first))
            model->missing[c] += step;
        else if (!searchable)
            searchable = layout.columns[c].weight > 0;
    }
    return searchable;
}

void census_add(Model *model, uint32_t slot) {
    if (!count_row(model, slot, 1)) return;
    slot_include(model->searchable, slot);
    model->searchable_count++;
}

void census_remove(Model *model, uint32_t slot) {
    count_row(model, slot, (uint32_t)-1);
    model->searchable_count -= model_is_searchable(model, slot);
    slot_exclude(model->searchable, slot);
}

/* The rows of a leaf that have a value in a column. */
static uint64_t rows_with_values(const Model *model, uint32_t leaf, const Column *column) {
    if (model_value_count(model, column) == model->row_count) return UINT64_MAX;
    uint64_t rows = 0;
    for (uint32_t lane = 0; lane < LEAF_ROWS; lane++)
        rows |= (uint64_t)!model_is_missing(model, leaf * LEAF_ROWS + lane, column->first) << lane;
    return rows;
}

void census_find_blank_rows(Model *model) {
    const Layout *layout = &model->layout;
    model->searchable_count = 0;
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++) {
        uint64_t blank = model->live[leaf];
        for (uint32_t c = 0; c < layout->column_count && blank; c++)
            if (layout->columns[c].weight > 0) blank &= ~rows_with_values(model, leaf, layout->columns + c);
        model->searchable[leaf] = model->live[leaf] & ~blank;
        model->searchable_count += count_bits(model->searchable[leaf]);
    }
}

/* The outermost value that could have been given a coordinate. It allows twice what rounding can take. */
static double value_beyond(const Quantiser *quantiser, uint32_t attribute, Side side, float coordinate) {
    double reach = outward(side, coordinate);
    if (reach >= (float)MAX_COORDINATE) return outward(side, INFINITY);
    double origin = outward(side, quantiser->origin[attribute]);
    double offset = (reach + fabs(reach) * FLT_EPSILON + FLT_MIN) / quantiser->per_unit[attribute];
    return outward(side, origin + offset + fabs(origin) * DBL_EPSILON + DBL_TRUE_MIN);
}

Interval census_code_values(const Model *model, uint32_t attribute, uint32_t code) {
    const Quantiser *quantiser = &model->quantiser;
    const float *range = quantiser_ranges(quantiser, attribute) + code;
    Interval values = {value_beyond(quantiser, attribute, SIDE_LOW, range[0]),
                       value_beyond(quantiser, attribute, SIDE_HIGH, range[MAX_CODES])};
    return interval_within(values, (Interval){model->extents[attribute].low, model->extents[attribute].high});
}

Interval census_ranked(const Model *model, uint32_t attribute, Side side, uint32_t rank) {
    const uint32_t *counts = model->code_counts + (size_t)attribute * MAX_CODES;
    uint32_t codes = quantiser_missing_code(&model->quantiser, attribute);
    for (uint32_t step = 0; step < codes; step++) {
        uint32_t code = side == SIDE_HIGH ? codes - 1 - step : step;
        if (rank < counts[code]) return interval_outward(side, census_code_values(model, attribute, code));
        rank -= counts[code];
    }
    return (Interval){-MAX_MAGNITUDE, MAX_MAGNITUDE};
}
