#include "vtab/columns.h"

#include "vtab/arguments.h"
#include "vtab/detail.h"

static Status result_detail(Cursor *cursor, sqlite3_context *context) {
    IndexTable *table = cursor_table(cursor);
    char *json = NULL;
    TRY(connection_enter(table->connection, &table->index.site.host));
    Status status = detail_describe(cursor, &json);
    connection_leave(table->connection);
    sqlite3_result_text(context, json, -1, sqlite3_free);
    return status;
}

static bool was_given(const Question *question, int column) {
    switch (column) {
    case AT_K:
        return strchr(question->roles, ROLE_K);
    case AT_METHOD:
        return strchr(question->roles, ROLE_METHOD);
    case AT_MARGIN:
        return strchr(question->roles, ROLE_MARGIN);
    case AT_OUTLIER:
        return question->task.outlier != NOT_GIVEN;
    case AT_QUERY:
    case AT_QUERY_ID:
        /* Beside either one, the other is truly NULL. */
        return subject_is_given(&question->subject);
    default:
        return true;
    }
}

/* An input reads back as it was given, since SQLite checks any second condition on it against that. */
static Status result_input(Cursor *cursor, sqlite3_context *context, int column) {
    const Task *task = &cursor->question.task;
    const Subject *subject = &cursor->question.subject;
    /* An UPDATE reads every column on its way to xUpdate, which has the better message. */
    if (sqlite3_vtab_nochange(context)) return SQLITE_OK;
    if (!was_given(&cursor->question, column))
        return refuse_absent_input(&cursor_index(cursor)->site.host, "aura_knn", column_names[column]);
    Text query = subject->query.text;
    if (column == AT_QUERY && subject->query.type == SQLITE_TEXT)
        sqlite3_result_text(context, query.bytes, (int)query.size, SQLITE_TRANSIENT);
    if (column == AT_QUERY && subject->query.type == SQLITE_BLOB)
        sqlite3_result_blob(context, query.bytes, (int)query.size, SQLITE_TRANSIENT);
    if (column == AT_K) sqlite3_result_int64(context, task->k);
    if (column == AT_QUERY_ID && subject->has_query_id) sqlite3_result_int64(context, subject->query_id);
    if (column == AT_METHOD) sqlite3_result_text(context, method_names[task->method], -1, SQLITE_STATIC);
    if (column == AT_MARGIN && task->margin == trunc(task->margin) && task->margin < 0x1p62)
        sqlite3_result_int64(context, (int64_t)task->margin);
    else if (column == AT_MARGIN)
        sqlite3_result_double(context, task->margin);
    if (column == AT_OUTLIER) sqlite3_result_text(context, outlier_names[task->outlier], -1, SQLITE_STATIC);
    return SQLITE_OK;
}

/* SQLite turns a NaN result into NULL. */
static Status result_of_score(Cursor *cursor, sqlite3_context *context, int column) {
    const ScoredRow *row = cursor->answer.scores.rows + cursor->answer.position;
    switch (column) {
    case AT_ID:
    case AT_ROWID:
        if (row->slot != NO_SLOT) sqlite3_result_int64(context, row->id);
        return SQLITE_OK;
    case AT_DIST:
    case AT_SCORE:
        sqlite3_result_double(context, column == AT_DIST ? row->score.distance : row->score.score);
        return SQLITE_OK;
    case AT_CANDIDATES:
        sqlite3_result_int64(context, (int64_t)row->score.candidates);
        return SQLITE_OK;
    default:
        return column == AT_DETAIL ? result_detail(cursor, context) : result_input(cursor, context, column);
    }
}

static inline Status result_of_neighbor(Cursor *cursor, sqlite3_context *context, int column) {
    const NeighborAnswer *neighbors = &cursor->answer.neighbors;
    switch (column) {
    case AT_ID:
    case AT_ROWID:
        sqlite3_result_int64(context, neighbors->rows[cursor->answer.position].id);
        return SQLITE_OK;
    case AT_DIST:
        sqlite3_result_double(context, neighbors->rows[cursor->answer.position].distance);
        return SQLITE_OK;
    case AT_SCORE:
        return SQLITE_OK;
    case AT_CANDIDATES:
        sqlite3_result_int64(context, (int64_t)neighbors->candidates);
        return SQLITE_OK;
    default:
        return column == AT_DETAIL ? result_detail(cursor, context) : result_input(cursor, context, column);
    }
}

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    Cursor *cursor = (Cursor *)base;
    ASSERT(cursor->answer.position < cursor->answer.count);
    Status status = cursor->answer.kind == ANSWER_NEIGHBORS ? result_of_neighbor(cursor, context, column)
                                                            : result_of_score(cursor, context, column);
    if (!status) return SQLITE_OK;
    Index *index = cursor_index(cursor);
    status = index_explain(index, status);
    result_failure(context, &index->site.host, status);
    return failure_code(status);
}

int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    const Cursor *cursor = (const Cursor *)base;
    const Answer *answer = &cursor->answer;
    int64_t id = answer->kind == ANSWER_NEIGHBORS ? answer->neighbors.rows[answer->position].id
                                                  : answer->scores.rows[answer->position].id;
    *rowid = rowid_for(question_hash(&cursor->question), id, 0);
    return SQLITE_OK;
}
