/* Answers that are outlier scores: of one record, or of stored rows from the highest down. */
#include "vtab/cursor.h"

enum { FIRST_LEADERS = 50 };

static Status prepare_scorer(Cursor *cursor) {
    Scorer *scorer = &cursor->scorer;
    const Subject *subject = &cursor->question.subject;
    if (scorer->job.model) return SQLITE_OK;
    *scorer = (Scorer){.job = index_job(cursor_index(cursor)),
                       .kind = (OutlierKind)subject->outlier,
                       .request = cursor_request(cursor)};
    if (subject->method != METHOD_ZNP) return SQLITE_OK;
    scorer->graph = &cursor->graph;
    return graph_build(&cursor->graph, &scorer->job, scorer->request.k, GRAPH_ZNP);
}

static Status score_one(Cursor *cursor) {
    const Question *question = &cursor->question;
    Model *model = cursor_index(cursor)->model;
    uint32_t slot = cursor->subject_slot;
    if (question->subject.has_query) {
        cursor_aim(cursor, &cursor->searcher);
        /* A new record has no id, so it meets no condition on one. */
        if (!cursor->searcher.probe.present || cursor->filter) return SQLITE_OK;
    } else {
        if (!question->subject.has_query_id) TRY(model_find(model, question->scope.id, &slot));
        if (slot == NO_SLOT || !filter_passes(cursor->filter, slot)) return SQLITE_OK;
        TRY(searcher_aim_at_slot(&cursor->searcher, slot));
    }
    cursor->only_score = (ScoredRow){.id = slot == NO_SLOT ? 0 : model->ids[slot], .slot = slot};
    cursor->count = 1;
    return scorer_score(&cursor->scorer, &cursor->searcher, slot, &cursor->only_score.score);
}

/* Each ranking starts from the top again, so the cursor keeps its position. */
static Status rank_rows(Cursor *cursor, uint32_t wanted) {
    bool complete = false;
    free(cursor->ranking);
    cursor->ranking = NULL;
    TRY(scorer_rank(&cursor->scorer, &cursor->searcher, cursor->filter, wanted, &cursor->ranking,
                    &cursor->count, &complete));
    cursor->scored = cursor->ranking;
    cursor->more = !complete;
    cursor->answered = complete && !cursor->filter;
    return SQLITE_OK;
}

Status scores_begin(Cursor *cursor) {
    const Question *question = &cursor->question;
    bool one = question->subject.has_query || question->subject.has_query_id || question->scope.has_id;
    if (cursor->answered && !one && !cursor->filter) return SQLITE_OK;
    cursor->answered = false;
    cursor->scored = &cursor->only_score;
    cursor->count = 0;
    TRY(prepare_scorer(cursor));
    if (one) return score_one(cursor);
    /* SQLite passes no LIMIT to a join, but one that asks for this order probably has one. */
    if (cursor->plan & PLAN_LIMIT_IS_FINAL && question->scope.wanted > 0)
        return rank_rows(cursor, (uint32_t)LESSER(question->scope.wanted, MAX_ROWS));
    return rank_rows(cursor, cursor->plan & PLAN_ORDERED ? FIRST_LEADERS : 0);
}

Status scores_continue(Cursor *cursor) {
    return rank_rows(cursor, 0);
}
