#include "vtab/cursor.h"

#include "cmm/cache.h"
#include "store/sync.h"
#include "vtab/arguments.h"
#include "vtab/neighbors.h"
#include "vtab/scores.h"

/* Buffers for up to this many neighbours, about a megabyte, are worth keeping for the next statement. */
enum { MOST_SPARE_NEIGHBORS = 1 << 14 };

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened) {
    IndexTable *table = (IndexTable *)base;
    Cursor *cursor = table->spare_cursor ? table->spare_cursor : calloc(1, sizeof *cursor);
    if (!cursor) return SQLITE_NOMEM;
    table->spare_cursor = NULL;
    table->open_cursors++;
    cursor->base.pVtab = base;
    cursor->changes_at_sync = -1;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static void forget_record(Cursor *cursor) {
    record_forget(&cursor->record, cursor_index(cursor));
    cursor->aimed = cursor->answer.reusable = false;
}

static void forget_answer(Cursor *cursor) {
    forget_record(cursor);
    answer_clear(&cursor->answer);
}

static void stop_reading(Cursor *cursor) {
    loan_return(&cursor->loan);
    cursor->answer.more = false;
}

void cursor_free(Cursor *cursor) {
    if (!cursor) return;
    answer_clear(&cursor->answer);
    record_free(&cursor->record, cursor_index(cursor));
    filter_free(&cursor->selection.listed);
    searcher_free(&cursor->searcher);
    free(cursor);
}

int cursor_close(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    IndexTable *table = cursor_table(cursor);
    stop_reading(cursor);
    forget_record(cursor);
    if (table->spare_cursor || cursor->searcher.nearest.capacity > MOST_SPARE_NEIGHBORS)
        cursor_free(cursor);
    else
        table->spare_cursor = cursor;
    /* A correlated subquery opens its next cursor before closing the last, and goes on with its scorer. */
    if (!--table->open_cursors && table->spare_cursor) answer_clear(&table->spare_cursor->answer);
    return SQLITE_OK;
}

static bool keeps_reading_model(const Question *question, int plan) {
    /* A negative LIMIT is none. */
    bool one_batch = question->task.k != NOT_GIVEN || question->scope.has_id ||
                     (plan & PLAN_LIMIT_IS_FINAL && question->scope.wanted != NOT_GIVEN);
    return !one_batch || (plan & PLAN_DETAIL);
}

static Demand demand_of(const Question *question, int plan) {
    const Scope *scope = &question->scope;
    if (!subject_is_given(&question->subject) && !scope->has_id) {
        bool some_rows = scope->id_list || scope->ids.least != INT64_MIN || scope->ids.greatest != INT64_MAX;
        return some_rows ? DEMAND_ALL_VALUES : DEMAND_ALL_SEARCHES;
    }
    /* The connection may write between two batches, and only the cache would still have the old values. */
    return keeps_reading_model(question, plan) || question->task.method == METHOD_SCAN ? DEMAND_ALL_VALUES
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
    if (changes == cursor->changes_at_sync && index->generation == cursor->revision.generation &&
        cache_is_whole(index->model) && !model_disorder(index->model))
        return SQLITE_OK;
    cursor->changes_at_sync = -1;
    TRY(index_sync(index, demand));
    if (sqlite3_txn_state(db, index->site.schema) == SQLITE_TXN_READ) cursor->changes_at_sync = changes;
    return SQLITE_OK;
}

/* Forgets whatever was made for another state of the index. */
static Status follow_revision(Cursor *cursor) {
    Index *index = cursor_index(cursor);
    const Kernel *kernel = index->environment->settings.kernel;
    Revision now = index_revision(index);
    bool same_model =
        now.generation == cursor->revision.generation && cursor->searcher.probe.kernel == kernel;
    if (!same_model || now.changes != cursor->revision.changes) forget_answer(cursor);
    cursor->revision = now;
    if (same_model) return SQLITE_OK;
    searcher_free(&cursor->searcher);
    Status status = searcher_create(&cursor->searcher, index->model, kernel, &index->source.rows);
    if (status) searcher_free(&cursor->searcher);
    return status;
}

/* Forgets whatever was made for another question. */
static Status adopt_question(Cursor *cursor, const Question *question) {
    Record *record = &cursor->record;
    if (!tasks_equal(&cursor->question.task, &question->task)) answer_clear(&cursor->answer);
    TRY(record_adopt(record, &question->subject));
    cursor->question = *question;
    cursor->question.subject = record->subject;
    if (record->is_read) return SQLITE_OK;
    cursor->aimed = cursor->answer.reusable = false;
    return record_read(record, cursor_index(cursor), &cursor->searcher);
}

static Status first_batch(Cursor *cursor, const char *roles, sqlite3_value **arguments) {
    Index *index = cursor_index(cursor);
    Answer *answer = &cursor->answer;
    Question question;
    TRY(question_read(&question, &index->site.host, index->site.name, roles, arguments));
    uint64_t withheld = (uint64_t)cursor->plan >> PLAN_WITHHELD_SHIFT;
    if (withheld)
        return refuse_absent_input(&index->site.host, "aura_knn", column_names[take_bit(&withheld)]);
    if (question.impossible) {
        answer->reusable = false;
        answer->count = 0;
        return SQLITE_OK;
    }
    TRY(sync_index(cursor, demand_of(&question, cursor->plan)));
    TRY(follow_revision(cursor));
    TRY(adopt_question(cursor, &question));
    TRY(selection_choose(&cursor->selection, &cursor->question, index->model));
    TRY(question.task.outlier == NOT_GIVEN ? neighbors_begin(cursor) : scores_begin(cursor));
    if (answer->count && (answer->more || (cursor->plan & PLAN_DETAIL))) cursor->loan = index_lend(index);
    return SQLITE_OK;
}

static Status next_batch(Cursor *cursor) {
    TRY(loan_check(&cursor->loan));
    return cursor->answer.kind == ANSWER_SCORES ? scores_continue(cursor) : neighbors_continue(cursor);
}

static int fail(Cursor *cursor, Status status) {
    Index *index = cursor_index(cursor);
    stop_reading(cursor);
    forget_answer(cursor);
    return table_failure(cursor->base.pVtab, &index->site.host, index_explain(index, status));
}

int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                  sqlite3_value **arguments) {
    (void)count;
    Cursor *cursor = (Cursor *)base;
    IndexTable *table = cursor_table(cursor);
    stop_reading(cursor);
    cursor->plan = plan;
    cursor->answer.position = 0;
    Status status = connection_enter(table->connection, &table->index.site.host);
    if (status) return fail(cursor, status);
    status = first_batch(cursor, roles, arguments);
    connection_leave(table->connection);
    return status ? fail(cursor, status) : SQLITE_OK;
}

/* Out of line, so that stepping within a batch needs no stack frame. */
__attribute__((noinline)) static int end_batch(Cursor *cursor) {
    IndexTable *table = cursor_table(cursor);
    if (cursor->answer.more) {
        Status status = connection_enter(table->connection, &table->index.site.host);
        if (status) return fail(cursor, status);
        status = next_batch(cursor);
        connection_leave(table->connection);
        if (status) return fail(cursor, status);
    }
    if (cursor->answer.position == cursor->answer.count) stop_reading(cursor);
    return SQLITE_OK;
}

int cursor_next(sqlite3_vtab_cursor *base) {
    Cursor *cursor = (Cursor *)base;
    return ++cursor->answer.position < cursor->answer.count ? SQLITE_OK : end_batch(cursor);
}

int cursor_eof(sqlite3_vtab_cursor *base) {
    const Answer *answer = &((const Cursor *)base)->answer;
    return answer->position >= answer->count;
}
