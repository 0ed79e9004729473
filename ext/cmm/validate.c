#include "cmm/validate.h"

#include "cmm/cache.h"

static const char *flaw_in_slots(const Model *model) {
    if (model->ordered_slots > model->slot_count || model_leaf_count(model) > model->leaf_capacity)
        return "more slots are in use than there are";
    uint32_t rows = 0;
    for (uint32_t slot = 0; slot < model->leaf_capacity * LEAF_ROWS; slot++) {
        if (!model_is_live(model, slot)) continue;
        rows++;
        if (slot >= model->slot_count) return "an unused slot is live";
        int64_t id = model->ids[slot];
        if (id < model->least_id || id > model->greatest_id) return "an id is outside the model's span";
        if (model->slot_table && !model->unaudited && model_slot_of(model, id) != slot)
            return "an id does not lead to its slot";
    }
    return rows == model->row_count ? NULL : "the row count is not that of the live slots";
}

static const char *flaw_in_codes(const Model *model) {
    const Quantiser *quantiser = &model->quantiser;
    if (quantiser->code_span > MAX_CODES) return "there are more codes than a kernel can look up";
    for (size_t i = 0; i < (size_t)model_leaf_count(model) * model->layout.attributes * LEAF_ROWS; i++)
        if (model->codes[i] >= quantiser->code_span) return "a code is beyond the span";
    for (uint32_t attribute = 0; attribute < model->layout.attributes; attribute++)
        if (!quantiser_is_ordered(quantiser, attribute)) return "codes do not rise with values";
    return NULL;
}

static const char *flaw_in_tree(const Model *model) {
    const Boxes *boxes = &model->boxes;
    if (!boxes_have_valid_axes(boxes, model->layout.attributes))
        return "the axes are not distinct attributes";
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++) {
        for (uint32_t level = 1; level < boxes->level_count; level++) {
            for (uint32_t axis = 0; axis < boxes->axis_count; axis++) {
                const float *own = boxes_low(boxes, 0, leaf, axis);
                const float *above = boxes_low(boxes, level, leaf >> (FANOUT_BITS * level), axis);
                if (own[0] < above[0] || own[FANOUT] > above[FANOUT])
                    return "a leaf is outside a box above it";
            }
        }
    }
    return NULL;
}

/* What each of the lower bounds rests on. */
static const char *flaw_in_row(const Model *model, uint32_t slot) {
    uint32_t leaf = slot / LEAF_ROWS;
    size_t lane = slot % LEAF_ROWS;
    const uint8_t *codes = model_codes(model, slot);
    float *coordinates = model->coordinates;
    quantiser_place_row(&model->quantiser, &model->layout, cache_row(model, slot), coordinates);
    if (!quantiser_describes(&model->quantiser, model->layout.attributes, coordinates, codes))
        return "a value is outside its code's range";
    if (!boxes_hold(&model->boxes, leaf, coordinates)) return "a row is outside its leaf's box";
    for (size_t axis = 0; axis < model->boxes.axis_count; axis++)
        if (float_bits(cache_coordinates(model, leaf)[axis * LEAF_ROWS + lane]) !=
            float_bits(cached_coordinate(coordinates[model->boxes.axes[axis]])))
            return "a cached coordinate is not its value's";
    for (size_t i = 0; model->cache.codes_4bit && i < model->layout.attributes; i++) {
        uint32_t packed = cache_codes_4bit(model, leaf)[i / 2 * LEAF_ROWS + lane];
        if ((i % 2 ? packed / 16 : packed % 16) != code_4bit(factor_4bit(model), codes[i * LEAF_ROWS]))
            return "a 4-bit code is not its code's";
    }
    return NULL;
}

static bool holds_extreme(const Model *model, uint32_t attribute, uint32_t slot, double extreme) {
    return slot == NO_SLOT || (slot < model->slot_count && model_is_live(model, slot) &&
                               row_value(&model->layout, cache_row(model, slot), attribute) == extreme);
}

static const char *flaw_in_extent(const Model *model, uint32_t attribute) {
    const Extent *extent = model->extents + attribute;
    if (!holds_extreme(model, attribute, extent->low_slot, extent->low) ||
        !holds_extreme(model, attribute, extent->high_slot, extent->high))
        return "an extreme is not in its slot";
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        if (!model_is_live(model, slot)) continue;
        double value = row_value(&model->layout, cache_row(model, slot), attribute);
        if (value < extent->low || value > extent->high) return "a value is beyond its attribute's extremes";
    }
    return NULL;
}

static const char *flaw_in_census(const Model *model) {
    const Layout *layout = &model->layout;
    uint32_t searchable = 0;
    for (uint32_t slot = 0; slot < model->leaf_capacity * LEAF_ROWS; slot++) {
        bool has_value = false;
        for (uint32_t c = 0; c < layout->column_count && model_is_live(model, slot); c++)
            has_value |=
                layout->columns[c].weight > 0 && !model_is_missing(model, slot, layout->columns[c].first);
        if (has_value != model_is_searchable(model, slot))
            return "a blank row is searchable, or another is not";
        searchable += has_value;
    }
    if (searchable != model->searchable_count) return "the searchable rows are miscounted";
    for (uint32_t c = 0; c < layout->column_count; c++) {
        size_t first = layout->columns[c].first;
        uint32_t counts[MAX_CODES] = {0};
        for (uint32_t slot = 0; slot < model->slot_count; slot++)
            counts[model_codes(model, slot)[first * LEAF_ROWS]] += model_is_live(model, slot);
        if (counts[quantiser_missing_code(&model->quantiser, (uint32_t)first)] != model->missing[c] ||
            (first < layout->ranked &&
             memcmp(counts, model->code_counts + first * MAX_CODES, sizeof counts) != 0))
            return "the rows under a code are miscounted";
    }
    return NULL;
}

static const char *flaw_in_tail(const Model *model, uint32_t attribute, Side side) {
    const Tail *tail = model->profiles[attribute].tails + side;
    if (model->profiles[attribute].window[side] < tail->edge) return "a window is inside a tail's edge";
    uint32_t beyond = 0;
    uint32_t at_edge = 0;
    for (uint32_t slot = 0; slot < model->slot_count; slot++) {
        if (!model_is_live(model, slot)) continue;
        double value = outward(side, row_value(&model->layout, cache_row(model, slot), attribute));
        beyond += value > tail->edge;
        at_edge += value == tail->edge;
    }
    for (const Listed *listed = tail->listed; listed && listed < tail->listed + tail->count; listed++) {
        if (!holds_extreme(model, attribute, listed->slot, outward(side, listed->value)) ||
            listed->value < (listed > tail->listed ? listed[-1].value : tail->edge))
            return "a listed value is not in its slot, or out of order";
    }
    uint32_t listed_at_edge = tail_first_above(tail, tail->edge);
    if (beyond != tail->count - listed_at_edge) return "a value beyond a tail's edge is not listed";
    return tail->ties + listed_at_edge > at_edge ? "a tail claims too many ties" : NULL;
}

static const char *flaw_in_values(const Model *model) {
    const char *flaw = NULL;
    for (uint32_t slot = 0; slot < model->slot_count && !flaw; slot++)
        if (model_is_live(model, slot) && cache_row(model, slot)) flaw = flaw_in_row(model, slot);
    /* No distance depends on the extremes of categories or of unit vectors. */
    if (!cache_is_whole(model) || model->layout.metric->unit_vectors) return flaw;
    for (uint32_t attribute = 0; attribute < model->layout.attributes && !flaw; attribute++)
        if (!model->quantiser.categorical[attribute]) flaw = flaw_in_extent(model, attribute);
    for (uint32_t attribute = 0; attribute < model->layout.ranked && !flaw; attribute++)
        for (Side side = 0; side < SIDES && !flaw; side++) flaw = flaw_in_tail(model, attribute, side);
    return flaw;
}

const char *model_flaw(const Model *model) {
    const char *flaw = flaw_in_slots(model);
    if (!flaw) flaw = flaw_in_codes(model);
    if (!flaw) flaw = flaw_in_tree(model);
    if (!flaw && !model->unaudited) flaw = flaw_in_values(model);
    if (!flaw && !model->unaudited) flaw = flaw_in_census(model);
    return flaw;
}

bool model_passes_spot_check(const Model *model) {
    enum { NANOSECONDS_A_VALUE = 32 }; /* a guess: each is placed again, and compared four ways */
    uint64_t values = ((uint64_t)model->slot_count + MAX_CODES) * model->layout.attributes;
    return !check_is_due(values * NANOSECONDS_A_VALUE, hash_word(model->changes) + values) ||
           !model_flaw(model);
}
