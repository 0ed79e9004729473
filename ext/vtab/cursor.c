/* A cursor's life: from a question to a current model, and then from batch to batch. */
#include "vtab/cursor.h"

#include "cmm/cache.h"
#include "vtab/values.h"

/* Buffers for up to this many neighbours are worth keeping for the next statement. */
enum { MOST_SPARE_NEIGHBORS = 1 << 14 };

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    IndexTable *table = (IndexTable *)base;
    Cursor *cursor = table->spare_cursor ? table->spare_cursor : calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    table->spare_cursor = NULL;
    table->open_cursors++;
    cursor->changes_at_sync = -1;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void forget_subject(Cursor *cursor) {
    cursor->aimed = cursor->answered = false;
    if (!cursor->scorer.job.model) return;
    scorer_free(&cursor->scorer);
    graph_free(&cursor->graph);
}

static void forget_model(Cursor *cursor) {
    searcher_free(&cursor->searcher);
    free(cursor->values);
    cursor->values = NULL;
}

static void end_answer(Cursor *cursor) {
    loan_return(&cursor->loan);
    if (cursor->filter) filter_free(cursor->filter);
    free(cursor->filter);
    cursor->filter = NULL;
    cursor->more = false;
}

void cursor_free(Cursor *cursor) {
    if (!cursor) return;
    forget_subject(cursor);
    forget_model(cursor);
    free(cursor->query_bytes);
    free(cursor);
}

int cursor_close(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    IndexTable *table = (IndexTable *)base->pVtab;
    end_answer(cursor);
    cursor->aimed = cursor->answered = false;
    free(cursor->ranking);
    cursor->ranking = NULL;
    if (table->spare_cursor || cursor->searcher.nearest.capacity > MOST_SPARE_NEIGHBORS)
        cursor_free(cursor);
    else
        table->spare_cursor = cursor;
    /*
     * A correlated subquery opens its next cursor before closing the last, and goes on with the same scores.
     */
    if (!--table->open_cursors && table->spare_cursor) forget_subject(table->spare_cursor);
    return SQLITE_OK;
}

static bool keeps_reading_model(const Question *question, int plan) {
    bool one_batch =
        question->subject.k != NOT_GIVEN || question->scope.has_id || (plan & PLAN_LIMIT_IS_FINAL);
    return !one_batch || (plan & PLAN_DETAIL);
}

static Demand demand_of(const Question *question, int plan) {
    const Subject *subject = &question->subject;
    bool whole_table = !subject->has_query && !subject->has_query_id && !question->scope.has_id;
    if (whole_table) return question->scope.id_list ? DEMAND_ALL_VALUES : DEMAND_ALL_SEARCHES;
    /* The connection may write between two batches, and only the cache would still have the old values. */
    return keeps_reading_model(question, plan) || subject->method == METHOD_SCAN ? DEMAND_ALL_VALUES
                                                                                 : DEMAND_FEW_ROWS;
}

/*
 * A cursor lives within one statement, which holds one snapshot. While the connection has only been reading,
 * nothing can have changed or been rolled back, and a join can skip the look at the log.
 */
static Status sync_index(Cursor *cursor, Demand demand) {
    Index *index = cursor_index(cursor);
    sqlite3 *db = index->site.host.db;
    int64_t changes = sqlite3_total_changes64(db);
    bool settled = changes == cursor->changes_at_sync && index->generation == cursor->revision.generation &&
                   cache_is_whole(index->model) && !model_disorder(index->model);
    if (!settled) {
        cursor->changes_at_sync = -1;
        TRY(index_sync(index, demand));
        if (sqlite3_txn_state(db, index->site.schema) == SQLITE_TXN_READ) cursor->changes_at_sync = changes;
    }

    Revision now = {index->generation, index->model->changes};
    const Probe *probe = &cursor->searcher.probe;
    if (!cursor->values || now.generation != cursor->revision.generation ||
        probe->kernel != index->settings->kernel)
        forget_model(cursor);
    if (!cursor->values || now.changes != cursor->revision.changes) forget_subject(cursor);
    cursor->revision = now;
    if (cursor->values) return SQLITE_OK;
    TRY(searcher_create(&cursor->searcher, index->model, index->settings->kernel, &index->source.rows));
    cursor->values = calloc(index->model->layout.attributes, sizeof(double));
    return cursor->values ? SQLITE_OK : SQLITE_NOMEM;
}

/* Keeps the question, with its own copy of the query, and forgets saved work that is about another. */
static Status adopt_question(Cursor *cursor, const Question *question) {
    const Cell *old = &cursor->question.query;
    Text query = question->query.text;
    bool same_subject = subjects_equal(&cursor->question.subject, &question->subject);
    bool same_query = old->type == question->query.type && old->text.size == query.size &&
                      (!query.size || memcmp(old->text.bytes, query.bytes, query.size) == 0);
    if (!same_subject) forget_subject(cursor);
    if (!same_query) cursor->aimed = cursor->answered = false;
    TRY(RESERVE(cursor->query_bytes, cursor->query_capacity, query.size + 1));
    if (query.size) memcpy(cursor->query_bytes, query.bytes, query.size);
    cursor->question = *question;
    cursor->question.query.text.bytes = cursor->query_bytes;
    return SQLITE_OK;
}

static bool has_no_known_column(const Source *source) {
    for (size_t i = 0; i < source->fields.count; i++)
        if (source->fields.items[i].shape != SHAPE_UNKNOWN) return false;
    return true;
}

/* Reads the record to search from. If there is none, all its values are missing. */
static Status read_record(Cursor *cursor) {
    Index *index = cursor_index(cursor);
    const Question *question = &cursor->question;
    const Layout *layout = &index->model->layout;
    cursor->subject_slot = NO_SLOT;
    if (question->subject.has_query_id)
        TRY(model_find(index->model, question->subject.query_id, &cursor->subject_slot));
    if (cursor->subject_slot != NO_SLOT) {
        const void *row = NULL;
        TRY(searcher_read(&cursor->searcher, cursor->subject_slot, &row));
        row_values(layout, row, cursor->values);
        return SQLITE_OK;
    }
    /* With no rows yet, a named column may turn out to be a vector of any length. */
    if (question->subject.has_query &&
        (index->model->row_count || layout->column_count > 1 || !has_no_known_column(&index->source)))
        return query_read(&((IndexTable *)cursor->base.pVtab)->query_reader, &index->source, &question->query,
                          cursor->values);
    for (uint32_t i = 0; i < layout->attributes; i++)
        cursor->values[i] = question->subject.has_query ? 0 : NAN;
    return SQLITE_OK;
}

void cursor_aim(Cursor *cursor, Searcher *searcher) {
    memcpy(searcher->probe.query, cursor->values, searcher->probe.model->layout.attributes * sizeof(double));
    probe_aim(&searcher->probe);
}

Request cursor_request(const Cursor *cursor) {
    const Subject *subject = &cursor->question.subject;
    Request request = request_for((uint32_t)LESSER(subject->k, MAX_ROWS), cursor->subject_slot);
    request.method = subject->method == METHOD_ZNP ? METHOD_EXACT : (Method)subject->method;
    request.margin = subject->margin;
    return request;
}

static Status answer(Cursor *cursor, const char *roles, sqlite3_value **arguments) {
    Index *index = cursor_index(cursor);
    Question question;
    TRY(question_read(&question, &index->site.host, index->site.name, roles, arguments));
    if (question.impossible) {
        cursor->answered = false;
        cursor->count = 0;
        return SQLITE_OK;
    }
    TRY(sync_index(cursor, demand_of(&question, cursor->plan)));
    TRY(adopt_question(cursor, &question));
    if (!cursor->aimed) {
        TRY(read_record(cursor));
        cursor_aim(cursor, &cursor->searcher);
        cursor->aimed = true;
    }
    TRY(scope_filter(&question.scope, index->model, &cursor->filter));
    TRY(question.subject.outlier == NOT_GIVEN ? neighbors_begin(cursor) : scores_begin(cursor));
    if (cursor->count && (cursor->more || (cursor->plan & PLAN_DETAIL))) cursor->loan = index_lend(index);
    return SQLITE_OK;
}

static int conclude_step(Cursor *cursor, Status status) {
    if (!status) return SQLITE_OK;
    end_answer(cursor);
    forget_subject(cursor);
    cursor->count = 0;
    return table_failure(cursor->base.pVtab, status, index_take_error(cursor_index(cursor), status));
}

int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                  sqlite3_value **arguments) {
    Cursor *cursor = (Cursor *)base;
    end_answer(cursor);
    cursor->plan = plan;
    cursor->position = 0;
    Found *finder = count == 1 ? sqlite3_value_pointer(arguments[0], FINDER_POINTER) : NULL;
    if (!finder) return conclude_step(cursor, answer(cursor, roles, arguments));
    finder->index = cursor_index(cursor);
    cursor->count = 1;
    return SQLITE_OK;
}

static Status next_batch(Cursor *cursor) {
    if (cursor->more) {
        TRY(loan_check(&cursor->loan));
        TRY(cursor->scored ? scores_continue(cursor) : neighbors_continue(cursor));
    }
    if (cursor->position == cursor->count) end_answer(cursor);
    return SQLITE_OK;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    return ++cursor->position < cursor->count ? SQLITE_OK : conclude_step(cursor, next_batch(cursor));
}

int cursor_eof(sqlite3_vtab_cursor *base) {
    const Cursor *cursor = (const Cursor *)base;
    return cursor->position >= cursor->count;
}
