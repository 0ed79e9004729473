#include "search/verify.h"

static bool is_allowed(const Request *request, const Neighbor *row) {
    return row->distance <= request->radius && (!request->after || neighbor_before(request->after, row));
}

static bool items_are_valid(const Searcher *searcher) {
    const Nearest *nearest = &searcher->nearest;
    for (size_t i = 0; i < nearest->count; i++) {
        const Neighbor *item = nearest->items + i;
        uint64_t bit = (uint64_t)1 << (item->slot % LEAF_ROWS);
        if (!request_rows(&searcher->request, searcher->probe.model, item->slot / LEAF_ROWS, bit) ||
            !is_allowed(&searcher->request, item) || (i && !neighbor_before(item - 1, item)))
            return false;
    }
    return nearest->count <= nearest->k;
}

/* The rows of a cached leaf that belong in an answer. `last` ends that, or is NULL if it has room. */
static size_t count_deserving(const Searcher *searcher, uint32_t leaf, const Neighbor *last) {
    const Model *model = searcher->probe.model;
    const void *rows[LEAF_ROWS];
    uint32_t slots[LEAF_ROWS];
    double distances[LEAF_ROWS];
    uint32_t count = 0;
    for (uint64_t each = request_rows(&searcher->request, model, leaf, UINT64_MAX); each; count++) {
        slots[count] = leaf * LEAF_ROWS + take_bit(&each);
        rows[count] = cache_row(model, slots[count]);
    }
    if (count) probe_distances(&searcher->probe, rows, count, INFINITY, distances);
    size_t deserving = 0;
    for (uint32_t i = 0; i < count; i++) {
        Neighbor row = {distances[i], model->ids[slots[i]], slots[i]};
        deserving += is_allowed(&searcher->request, &row) && !(last && neighbor_before(last, &row));
    }
    return deserving;
}

bool answer_is_exact(const Searcher *searcher) {
    const Model *model = searcher->probe.model;
    const Nearest *nearest = &searcher->nearest;
    /* A file may hold anything, even one id twice. */
    if (model->unaudited) return true;
    if (!items_are_valid(searcher)) return false;
    const Neighbor *last =
        nearest->count && nearest->count == nearest->k ? nearest->items + nearest->k - 1 : NULL;
    if (last && last->distance < searcher->request.enough) return true;

    size_t deserving = 0;
    size_t returned = 0;
    for (uint32_t leaf = 0; leaf < LESSER(model->cache.leaves, model_leaf_count(model)); leaf++)
        deserving += count_deserving(searcher, leaf, last);
    for (size_t i = 0; i < nearest->count; i++) returned += cache_row(model, nearest->items[i].slot) != NULL;
    return deserving == returned;
}

bool answer_passes_spot_check(Searcher *searcher) {
    enum { NANOSECONDS_A_ROW = 4 }; /* a guess, on top of one for each value */
    const Model *model = searcher->probe.model;
    uint32_t attributes = model->layout.attributes;
    uint64_t seed = hash_bytes(searcher->probe.values, attributes * sizeof(double), searcher->searches++);
    return !check_is_due((uint64_t)model->slot_count * (attributes + NANOSECONDS_A_ROW),
                         seed + model->changes) ||
           answer_is_exact(searcher);
}
