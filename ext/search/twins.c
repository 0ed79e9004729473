#include "search/twins.h"

static size_t query_size(const Searcher *searcher) {
    return searcher->probe.model->layout.attributes * sizeof(double);
}

static bool is_aimed_at_heap(const Searcher *searcher) {
    const Heap *heap = &searcher->heap;
    return heap->count && heap->changes == searcher->probe.model->changes &&
           memcmp(heap->query, searcher->probe.query, query_size(searcher)) == 0;
}

/* One more than k, with no row left out, holds the k nearest of every twin. */
static Status keep_heap(Searcher *searcher, uint32_t k) {
    Heap *heap = &searcher->heap;
    const Nearest *nearest = &searcher->nearest;
    Request request = request_for(k + 1, NO_SLOT);
    TRY(search(searcher, &request));
    TRY(RESERVE(heap->slots, heap->capacity, nearest->count));
    for (size_t i = 0; i < nearest->count; i++) heap->slots[i] = nearest->items[i].slot;
    heap->count = (uint32_t)nearest->count;
    heap->changes = searcher->probe.model->changes;
    heap->distance_past = -1;
    memcpy(heap->query, searcher->probe.query, query_size(searcher));
    return STATUS_OK;
}

Status search_from_row(Searcher *searcher, const Request *request) {
    const Nearest *nearest = &searcher->nearest;
    if (request->method != METHOD_EXACT || request->skip == NO_SLOT) return search(searcher, request);
    if (searcher->heap.count <= request->k || !is_aimed_at_heap(searcher)) {
        TRY(search(searcher, request));
        if (!nearest->count || nearest->items[nearest->count - 1].distance > 0 || request->enough > 0)
            return STATUS_OK;
        TRY(keep_heap(searcher, request->k));
    }
    return search_among(searcher, request, searcher->heap.slots, searcher->heap.count);
}

Status search_past_twins(Searcher *searcher, double *distance) {
    bool known = is_aimed_at_heap(searcher);
    *distance = searcher->heap.distance_past;
    if (known && *distance >= 0) return STATUS_OK;
    Request request = request_for(1, NO_SLOT);
    request.after = &(Neighbor){.distance = 0, .id = INT64_MAX};
    TRY(search(searcher, &request));
    *distance = searcher->nearest.count ? searcher->nearest.items[0].distance : 0;
    if (known) searcher->heap.distance_past = *distance;
    return STATUS_OK;
}
