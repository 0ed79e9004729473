#include "search/searcher.h"

static void take_searcher_arrays(Arena *arena, void *owner) {
    Searcher *searcher = owner;
    const Layout *layout = &searcher->probe.model->layout;
    searcher->spare_rows = arena_take(arena, ROW_BATCH, layout->row_size);
    TAKE(arena, searcher->entries, (size_t)layout->attributes * MAX_CODES);
    TAKE(arena, searcher->attribute_order, layout->attributes + LOOK_AHEAD);
    TAKE(arena, searcher->duplicates.query, layout->attributes);
    TAKE(arena, searcher->ranking, 2 * (size_t)layout->attributes);
}

Status searcher_create(Searcher *searcher, const Model *model, const Kernel *kernel, RowSource *source) {
    *searcher = (Searcher){.source = source, .pacer.poller = source ? &source->poller : NULL};
    TRY(probe_create(&searcher->probe, model, kernel));
    TRY(arena_create(&searcher->arena, take_searcher_arrays, searcher));
    memset(searcher->entries, 0, (size_t)model->layout.attributes * MAX_CODES);
    for (uint32_t i = 0; i < model->layout.attributes + LOOK_AHEAD; i++) searcher->attribute_order[i] = i;
    searcher->table = (LookupTable){.entries = searcher->entries,
                                    .order = searcher->attribute_order,
                                    .wide = model->layout.attributes > MAX_NARROW,
                                    .attributes = model->layout.attributes};
    return STATUS_OK;
}

void searcher_free(Searcher *searcher) {
    probe_free(&searcher->probe);
    nearest_free(&searcher->nearest);
    arena_free(&searcher->arena);
    free(searcher->nodes);
    free(searcher->duplicates.slots);
    free(searcher->frontier);
    *searcher = (Searcher){0};
}

Status searcher_read(Searcher *searcher, uint32_t slot, const void **row) {
    ASSERT(searcher->source || cache_is_whole(searcher->probe.model));
    return cache_read(searcher->probe.model, searcher->source, slot, searcher->spare_rows, row);
}

Status searcher_aim_at_slot(Searcher *searcher, uint32_t slot) {
    const void *row = NULL;
    TRY(searcher_read(searcher, slot, &row));
    probe_aim_at_row(&searcher->probe, row);
    return STATUS_OK;
}
