#include "vtab/neighbors.h"

enum {
    /*
     * A join hides its LIMIT, which is most often 10. This leaves room for a row or two to be filtered out.
     */
    FIRST_BATCH = 12,
    /* A radius bounds the search by itself, so a large batch costs nothing unless it fills. */
    FIRST_BATCH_IN_RADIUS = 1024,
    /* Each batch passes over the ones before it. Growing this fast keeps that to a seventh of the work. */
    BATCH_GROWTH = 8,
    /* A batch of more than one row in this many costs nearly as much as all of them. */
    ROWS_A_BATCHED_ROW = 4
};

static void show_found(Cursor *cursor) {
    Answer *answer = &cursor->answer;
    answer->neighbors.rows = cursor->searcher.nearest.items;
    answer->neighbors.candidates += cursor->searcher.candidates;
    answer->position = 0;
    answer->count = (uint32_t)cursor->searcher.nearest.count;
}

static Status search_batch(Cursor *cursor, uint64_t size, const Neighbor *after) {
    uint32_t rows = cursor->searcher.probe.model->row_count;
    Request request = cursor_request(cursor);
    request.k = size > rows / ROWS_A_BATCHED_ROW ? rows : (uint32_t)size;
    request.radius = cursor->question.scope.greatest_distance;
    request.filter = cursor->selection.filter;
    request.ids = cursor->selection.ids;
    request.after = after;
    TRY(search(&cursor->searcher, &request));
    show_found(cursor);
    cursor->answer.more = cursor->answer.count == request.k && request.k < rows;
    return SQLITE_OK;
}

static Status measure_one(Cursor *cursor) {
    uint32_t slot = NO_SLOT;
    TRY(model_find(cursor_index(cursor)->model, cursor->question.scope.id, &slot));
    Request request = request_for(1, cursor->record.slot);
    TRY(search_among(&cursor->searcher, &request, &slot, slot != NO_SLOT));
    show_found(cursor);
    return SQLITE_OK;
}

Status neighbors_begin(Cursor *cursor) {
    const Scope *scope = &cursor->question.scope;
    Answer *answer = &cursor->answer;
    ASSERT(answer->kind != ANSWER_SCORES);
    if (answer->reusable) return SQLITE_OK;
    answer->kind = ANSWER_NEIGHBORS;
    answer->neighbors.candidates = 0;
    cursor_aim(cursor);
    if (cursor->question.task.k != NOT_GIVEN) {
        Request request = cursor_request(cursor);
        TRY(search(&cursor->searcher, &request));
        show_found(cursor);
        answer->reusable = true;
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
    const Answer *answer = &cursor->answer;
    Neighbor last = answer->neighbors.rows[answer->count - 1];
    return search_batch(cursor, (uint64_t)answer->count * BATCH_GROWTH, &last);
}
