#include "vtab/answer.h"

void answer_clear(Answer *answer) {
    if (answer->kind == ANSWER_SCORES) {
        scorer_free(&answer->scores.scorer);
        graph_free(&answer->scores.graph);
        free(answer->scores.ranking);
    }
    answer->kind = ANSWER_NONE;
    answer->position = answer->count = 0;
    answer->more = answer->reusable = false;
}

void cursor_aim(Cursor *cursor) {
    if (cursor->aimed) return;
    Probe *probe = &cursor->searcher.probe;
    ASSERT(cursor->record.is_read);
    memcpy(probe->query, cursor->record.values, probe->model->layout.attributes * sizeof(double));
    probe_aim(probe);
    cursor->aimed = true;
}

Request cursor_request(const Cursor *cursor) {
    const Task *task = &cursor->question.task;
    Request request = request_for((uint32_t)LESSER(task->k, MAX_ROWS), cursor->record.slot);
    request.method = task->method == METHOD_ZNP ? METHOD_EXACT : (Method)task->method;
    request.margin = task->margin;
    return request;
}
