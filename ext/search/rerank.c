#include "search/rerank.h"

/* By then the hardware's prefetcher has seen that the row is being read in order. */
enum { PREFETCHED_LINES = 8 };

/* For the poller: a fast-scan reads one cache line for each attribute of a leaf, most of them in order. */
enum { NANOSECONDS_A_LEAF_ATTRIBUTE = 1 };

Status rerank_later(Searcher *searcher, uint32_t leaf, uint64_t rows) {
    if (searcher->waiting_count > MAX_OFFER - LEAF_ROWS) TRY(rerank_now(searcher));
    const Model *model = searcher->probe.model;
    const uint8_t *cached = cache_row(model, leaf * LEAF_ROWS);
    size_t row_size = model->layout.row_size;
    size_t ahead = LESSER(row_size, (size_t)PREFETCHED_LINES * CACHE_LINE);
    uint32_t count = searcher->waiting_count;
    ASSERT(!(rows & ~model->searchable[leaf]));
    while (rows) {
        uint32_t lane = take_bit(&rows);
        uint32_t slot = leaf * LEAF_ROWS + lane;
        searcher->waiting[count++] = slot;
        __builtin_prefetch(model->ids + slot);
        if (!cached) continue;
        const uint8_t *row = cached + lane * row_size;
        for (size_t at = 0; at < ahead; at += CACHE_LINE) __builtin_prefetch(row + at);
        __builtin_prefetch(row + ahead - 1);
    }
    searcher->waiting_count = count;
    return STATUS_OK;
}

static Status measure_waiting(Searcher *searcher, uint32_t count, double *distances) {
    const Model *model = searcher->probe.model;
    const void *rows[MAX_OFFER];
    double worst = searcher->nearest.worst;
    if (cache_is_whole(model)) {
        for (uint32_t i = 0; i < count; i++)
            rows[i] = model->cache.rows + searcher->waiting[i] * model->layout.row_size;
        probe_distances(&searcher->probe, rows, count, worst, distances);
        return STATUS_OK;
    }
    ASSERT(searcher->source);
    for (uint32_t first = 0; first < count; first += ROW_BATCH) {
        uint32_t batch = LESSER(count - first, (uint32_t)ROW_BATCH);
        for (uint32_t i = 0; i < batch; i++)
            TRY(cache_read(model, searcher->source, searcher->waiting[first + i],
                           (uint8_t *)searcher->spare_rows + i * model->layout.row_size, rows + i));
        probe_distances(&searcher->probe, rows, batch, worst, distances + first);
    }
    return STATUS_OK;
}

static uint32_t keep_those_after(Searcher *searcher, uint32_t count, double *distances) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t slot = searcher->waiting[i];
        Neighbor row = {distances[i], searcher->probe.model->ids[slot], slot};
        distances[kept] = row.distance;
        searcher->waiting[kept] = slot;
        kept += neighbor_before(searcher->request.after, &row);
    }
    return kept;
}

Status rerank_now(Searcher *searcher) {
    uint32_t count = searcher->waiting_count;
    if (!count) return STATUS_OK;
    double distances[MAX_OFFER];
    searcher->waiting_count = 0;
    searcher->candidates += count;
    TRY(measure_waiting(searcher, count, distances));
    if (searcher->request.after) count = keep_those_after(searcher, count, distances);
    TRY(nearest_offer(&searcher->nearest, distances, searcher->waiting, count, searcher->probe.model->ids));
    searcher->limit = probe_bound_limit(&searcher->probe, searcher->nearest.worst);
    return STATUS_OK;
}

Status rerank_pace(Searcher *searcher, uint32_t leaves) {
    if (!searcher->source) return STATUS_OK;
    return pacer_add(&searcher->pacer,
                     (uint64_t)leaves * searcher->table.attributes * NANOSECONDS_A_LEAF_ATTRIBUTE);
}
