#include "analysis/impute/donors.h"

#include "cmm/fences.h"

/* A search without the filter first takes this many times k rows, and as many times more at each retry. */
enum { WIDENING = 4 };

void donors_free(Donors *donors) {
    free(donors->wild);
    filter_free(&donors->listed);
}

static Status find_wild(Donors *donors, const Model *model, const Column *column) {
    if (donors->wild_known) return STATUS_OK;
    uint32_t *slots = NULL;
    uint32_t count = 0;
    TRY(fences_list_wild(model, column, &slots, &count));
    donors->wild = count ? slot_set_create(model) : NULL;
    for (uint32_t i = 0; donors->wild && i < count; i++) slot_include(donors->wild, slots[i]);
    free(slots);
    donors->wild_known = donors->wild || !count;
    return donors->wild_known ? STATUS_OK : STATUS_NO_MEMORY;
}

static bool is_donor(const Donors *donors, const Model *model, uint32_t slot, const Column *column) {
    return has_value(model, slot, column) && !(donors->wild && slot_in(donors->wild, slot));
}

static void add_leaf(Donors *donors, const Model *model, const Column *column, uint32_t leaf) {
    for (uint64_t live = model->live[leaf]; live;) {
        uint32_t slot = leaf * LEAF_ROWS + take_bit(&live);
        if (is_donor(donors, model, slot, column)) filter_add(&donors->listed, slot);
    }
}

/* Boxes leave out missing values, so one that is empty along the column's axis holds no donor. */
static uint32_t next_leaf_with_values(const Model *model, uint32_t axis, uint32_t leaf) {
    const Boxes *boxes = &model->boxes;
    for (uint32_t level = boxes->level_count;
         axis < boxes->axis_count && level && leaf < model_leaf_count(model);) {
        uint32_t shift = FANOUT_BITS * --level;
        const float *low = boxes_low(boxes, level, leaf >> shift, axis);
        if (low[0] <= low[FANOUT]) continue;
        leaf = ((leaf >> shift) + 1) << shift;
        level = boxes->level_count;
    }
    return leaf;
}

Status donors_list(Donors *donors, const Model *model, const Column *column) {
    if (donors->listed.rows) return STATUS_OK;
    TRY(find_wild(donors, model, column));
    TRY(filter_reset(&donors->listed, model));
    uint32_t axis = 0;
    while (axis < model->boxes.axis_count && model->boxes.axes[axis] != column->first) axis++;
    for (uint32_t leaf = 0; (leaf = next_leaf_with_values(model, axis, leaf)) < model_leaf_count(model);
         leaf++)
        add_leaf(donors, model, column, leaf);
    return STATUS_OK;
}

Status donors_by_id(Donors *donors, const Model *model, const Column *column, uint64_t **words) {
    TRY(donors_list(donors, model, column));
    *words = calloc(2 * (size_t)donors->listed.count + 1, sizeof **words);
    if (!*words) return STATUS_NO_MEMORY;
    uint32_t count = 0;
    for (uint32_t slot = 0; (slot = filter_next(&donors->listed, slot)) != NO_SLOT; slot++)
        (*words)[count++] = slot;
    model_sort_by_id(model, *words, count);
    return STATUS_OK;
}

static void keep_first_donors(const Donors *donors, Searcher *searcher, const Column *column, uint32_t k) {
    Nearest *nearest = &searcher->nearest;
    size_t kept = 0;
    for (size_t i = 0; i < nearest->count && kept < k; i++)
        if (is_donor(donors, searcher->probe.model, nearest->items[i].slot, column))
            nearest->items[kept++] = nearest->items[i];
    nearest->count = kept;
}

Status donors_search(Donors *donors, Searcher *searcher, const Column *column, uint32_t k) {
    const Model *model = searcher->probe.model;
    TRY(find_wild(donors, model, column));
    /* With d donors, widening reads about k * rows / d rows, and listing d leaves. Here those meet. */
    double widest = sqrt((double)k * model->row_count);
    for (uint64_t width = (uint64_t)WIDENING * k; !donors->listed.rows && (double)width <= widest;
         width *= WIDENING) {
        Request request = request_for((uint32_t)width, NO_SLOT);
        TRY(search(searcher, &request));
        keep_first_donors(donors, searcher, column, k);
        if (searcher->nearest.count == k) return STATUS_OK;
    }
    TRY(donors_list(donors, model, column));
    Request request = request_for(k, NO_SLOT);
    request.filter = &donors->listed;
    return search(searcher, &request);
}
