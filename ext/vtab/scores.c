#include "vtab/scores.h"

/* SQLite passes no LIMIT to a join, but one that asks for the highest first probably has one under this. */
enum { FIRST_LEADERS = 50 };

static Status start_scorer(Cursor *cursor) {
    const Task *task = &cursor->question.task;
    ScoreAnswer *scores = &cursor->answer.scores;
    cursor->answer.kind = ANSWER_SCORES;
    *scores = (ScoreAnswer){.scorer = {.job = index_job(cursor_index(cursor)),
                                       .kind = (OutlierKind)task->outlier,
                                       .request = cursor_request(cursor)}};
    if (task->method != METHOD_ZNP) return SQLITE_OK;
    scores->scorer.graph = &scores->graph;
    return graph_build(&scores->graph, &scores->scorer.job, scores->scorer.request.k, GRAPH_ZNP);
}

/* The probe cannot say, since it also ignores the columns in which the table has no values. */
static bool is_blank(const Layout *layout, const double *values) {
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++)
        for (uint32_t i = column->first; column->weight > 0 && i < column->first + column->width; i++)
            if (!isnan(values[i])) return false;
    return true;
}

static Status score_one(Cursor *cursor) {
    const Question *question = &cursor->question;
    const Filter *filter = cursor->selection.filter;
    ScoreAnswer *scores = &cursor->answer.scores;
    Model *model = cursor_index(cursor)->model;
    uint32_t slot = cursor->record.slot;
    if (question->subject.query.type) {
        cursor_aim(cursor);
        /* A new record has no id, so it meets no condition on one. */
        if (is_blank(&model->layout, cursor->record.values) || filter) return SQLITE_OK;
    } else {
        if (!question->subject.has_query_id) TRY(model_find(model, question->scope.id, &slot));
        if (slot == NO_SLOT || !filter_passes(filter, slot)) return SQLITE_OK;
        TRY(searcher_aim_at_slot(&cursor->searcher, slot));
    }
    scores->only = (ScoredRow){.id = slot == NO_SLOT ? 0 : model->ids[slot], .slot = slot};
    scores->rows = &scores->only;
    cursor->answer.count = 1;
    cursor->aimed = false;
    return scorer_score(&scores->scorer, &cursor->searcher, slot, &scores->only.score);
}

/* Each ranking starts from the top again, so the cursor keeps its position. */
static Status rank_rows(Cursor *cursor, uint32_t wanted) {
    Answer *answer = &cursor->answer;
    ScoreAnswer *scores = &answer->scores;
    bool complete = false;
    free(scores->ranking);
    scores->ranking = NULL;
    cursor->aimed = false;
    TRY(scorer_rank(&scores->scorer, &cursor->searcher, cursor->selection.filter, wanted, &scores->ranking,
                    &answer->count, &complete));
    scores->rows = scores->ranking;
    answer->more = !complete;
    answer->reusable = complete && !cursor->selection.filter;
    return SQLITE_OK;
}

Status scores_begin(Cursor *cursor) {
    const Question *question = &cursor->question;
    Answer *answer = &cursor->answer;
    ASSERT(answer->kind != ANSWER_NEIGHBORS);
    bool one = subject_is_given(&question->subject) || question->scope.has_id;
    if (answer->reusable && !one && !cursor->selection.filter) return SQLITE_OK;
    answer->reusable = false;
    answer->count = 0;
    if (answer->kind == ANSWER_NONE) TRY(start_scorer(cursor));
    if (one) return score_one(cursor);
    if (cursor->plan & PLAN_LIMIT_IS_FINAL && question->scope.wanted > 0)
        return rank_rows(cursor, (uint32_t)LESSER(question->scope.wanted, MAX_ROWS));
    return rank_rows(cursor, cursor->plan & PLAN_ORDERED ? FIRST_LEADERS : 0);
}

Status scores_continue(Cursor *cursor) {
    return rank_rows(cursor, 0);
}
