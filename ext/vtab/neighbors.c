/* Answers that are neighbours: the k nearest, one row's distance, or a stream in ever larger batches. */
#include "vtab/cursor.h"

enum { FIRST_BATCH = 12, FIRST_BATCH_IN_RADIUS = 1024, BATCH_GROWTH = 8 };

static void show_found(Cursor *cursor) {
    cursor->neighbors = cursor->searcher.nearest.items;
    cursor->scored = NULL;
    cursor->position = 0;
    cursor->count = (uint32_t)cursor->searcher.nearest.count;
    cursor->candidates += cursor->searcher.candidates;
}

static Status search_batch(Cursor *cursor, uint64_t size, const Neighbor *after) {
    uint32_t rows = cursor->searcher.probe.model->row_count;
    Request request = cursor_request(cursor);
    /* A batch of a good part of the table costs nearly as much as all of it. */
    request.k = size > rows / 4 ? rows : (uint32_t)size;
    request.radius = cursor->question.scope.greatest_distance;
    request.filter = cursor->filter;
    request.after = after;
    TRY(search(&cursor->searcher, &request));
    show_found(cursor);
    cursor->more = cursor->count == request.k && request.k < rows;
    return SQLITE_OK;
}

static Status measure_one(Cursor *cursor) {
    uint32_t slot = NO_SLOT;
    TRY(model_find(cursor_index(cursor)->model, cursor->question.scope.id, &slot));
    Request request = request_for(1, cursor->subject_slot);
    TRY(search_among(&cursor->searcher, &request, &slot, slot != NO_SLOT));
    show_found(cursor);
    return SQLITE_OK;
}

Status neighbors_begin(Cursor *cursor) {
    const Scope *scope = &cursor->question.scope;
    if (cursor->answered) return SQLITE_OK;
    cursor->candidates = 0;
    if (cursor->question.subject.k != NOT_GIVEN) {
        Request request = cursor_request(cursor);
        TRY(search(&cursor->searcher, &request));
        show_found(cursor);
        cursor->answered = true;
        return SQLITE_OK;
    }
    if (scope->has_id) return measure_one(cursor);
    uint64_t size = scope->wanted > 0                     ? (uint64_t)scope->wanted
                    : scope->greatest_distance < INFINITY ? FIRST_BATCH_IN_RADIUS
                                                          : FIRST_BATCH;
    /* No id comes before the least, so a row at exactly that distance would be lost without the step down. */
    Neighbor floor = {.distance = nextafter(scope->least_distance, -1), .id = INT64_MAX};
    return search_batch(cursor, size, scope->least_distance > 0 ? &floor : NULL);
}

Status neighbors_continue(Cursor *cursor) {
    Neighbor last = cursor->neighbors[cursor->count - 1];
    return search_batch(cursor, (uint64_t)cursor->count * BATCH_GROWTH, &last);
}
