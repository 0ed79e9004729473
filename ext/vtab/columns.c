/* The values of a cursor's current row. */
#include "base/hash.h"
#include "vtab/cursor.h"
#include "vtab/values.h"

/* Adds up each column's term over some rows, from the aimed probe. */
static Status sum_terms(Searcher *searcher, const Neighbor *rows, size_t count, double *sums) {
    const Layout *layout = &searcher->probe.model->layout;
    for (size_t i = 0; i < count; i++) {
        const void *row = NULL;
        TRY(searcher_read(searcher, rows[i].slot, &row));
        for (uint32_t c = 0; c < layout->column_count; c++)
            sums[c] += probe_column_term(&searcher->probe, layout->columns + c, row);
    }
    return SQLITE_OK;
}

static Status mean_terms(Cursor *cursor, double *means) {
    Searcher *searcher = &cursor->searcher;
    if (!cursor->scored) return sum_terms(searcher, cursor->neighbors + cursor->position, 1, means);
    uint32_t slot = cursor->scored[cursor->position].slot;
    if (slot == NO_SLOT)
        cursor_aim(cursor, searcher);
    else
        TRY(searcher_aim_at_slot(searcher, slot));
    TRY(scorer_search(&cursor->scorer, searcher, slot));
    TRY(sum_terms(searcher, searcher->nearest.items, searcher->nearest.count, means));
    for (uint32_t c = 0; c < searcher->probe.model->layout.column_count; c++)
        means[c] /= (double)searcher->nearest.count;
    return SQLITE_OK;
}

static Status describe_row(Cursor *cursor, char **detail) {
    Index *index = cursor_index(cursor);
    if (!cursor->loan.model || (cursor->scored && isnan(cursor->scored[cursor->position].score.score)))
        return SQLITE_OK;
    TRY(loan_check(&cursor->loan));
    const Fields *fields = &index->source.fields;
    uint32_t columns = cursor->loan.model->layout.column_count;
    if (fields->count != columns)
        return host_fail(&index->site.host, SQLITE_ABORT,
                         "aura_knn: the index was rebuilt while it was being read");
    double *terms = calloc(columns, sizeof *terms);
    if (!terms) return SQLITE_NOMEM;
    Status status = mean_terms(cursor, terms);
    sqlite3_str *json = sqlite3_str_new(NULL);
    for (uint32_t c = 0; c < columns; c++) {
        sqlite3_str_appendall(json, c ? "," : "{");
        append_json_text(json, fields->items[c].name);
        sqlite3_str_appendall(json, ":");
        append_json_number(json, terms[c]);
    }
    sqlite3_str_appendall(json, "}");
    free(terms);
    Status finished = finish_text(json, detail);
    return status ? status : finished;
}

static int result_detail(Cursor *cursor, sqlite3_context *context) {
    char *detail = NULL;
    Status status = describe_row(cursor, &detail);
    if (!status) {
        sqlite3_result_text(context, detail, -1, sqlite3_free);
        return SQLITE_OK;
    }
    sqlite3_free(detail);
    result_failure(context, status, index_take_error(cursor_index(cursor), status));
    return status;
}

/*
 * Inputs read back as their effective values, since SQLite checks any second condition on one against that.
 */
static void result_input(const Question *question, sqlite3_context *context, int column) {
    const Subject *subject = &question->subject;
    Text query = question->query.text;
    if (column == AT_QUERY && question->query.type == SQLITE_TEXT)
        sqlite3_result_text(context, query.bytes, (int)query.size, SQLITE_TRANSIENT);
    if (column == AT_QUERY && question->query.type == SQLITE_BLOB)
        sqlite3_result_blob(context, query.bytes, (int)query.size, SQLITE_TRANSIENT);
    if (column == AT_K) sqlite3_result_int64(context, subject->k);
    if (column == AT_QUERY_ID && subject->has_query_id) sqlite3_result_int64(context, subject->query_id);
    if (column == AT_METHOD) sqlite3_result_text(context, method_names[subject->method], -1, SQLITE_STATIC);
    if (column == AT_MARGIN && subject->margin == trunc(subject->margin) && subject->margin < 0x1p62)
        sqlite3_result_int64(context, (int64_t)subject->margin);
    else if (column == AT_MARGIN)
        sqlite3_result_double(context, subject->margin);
    if (column == AT_OUTLIER && subject->outlier != NOT_GIVEN)
        sqlite3_result_text(context, outlier_names[subject->outlier], -1, SQLITE_STATIC);
}

/* SQLite turns a NaN result into NULL. */
int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column) {
    Cursor *cursor = (Cursor *)base;
    const ScoredRow *scored = cursor->scored ? cursor->scored + cursor->position : NULL;
    switch (column) {
    case AT_ID:
    case AT_ROWID:
        if (!scored || scored->slot != NO_SLOT)
            sqlite3_result_int64(context, scored ? scored->id : cursor->neighbors[cursor->position].id);
        return SQLITE_OK;
    case AT_DIST:
        sqlite3_result_double(context,
                              scored ? scored->score.distance : cursor->neighbors[cursor->position].distance);
        return SQLITE_OK;
    case AT_SCORE:
        if (scored) sqlite3_result_double(context, scored->score.score);
        return SQLITE_OK;
    case AT_CANDIDATES:
        sqlite3_result_int64(context, (int64_t)(scored ? scored->score.candidates : cursor->candidates));
        return SQLITE_OK;
    case AT_DETAIL:
        return result_detail(cursor, context);
    default:
        /*
         * SQLite keeps a WHERE term from the right side of a LEFT JOIN, and would test it against NULL here.
         */
        if (column == AT_K && cursor->question.subject.k == NOT_GIVEN)
            return table_failure(base->pVtab, SQLITE_ERROR,
                                 sqlite3_mprintf("aura_knn: k is used, but was not given to the search; in a "
                                                 "LEFT JOIN, put k = ... in the ON clause"));
        result_input(&cursor->question, context, column);
        return SQLITE_OK;
    }
}

/* SQLite merges the branches of an OR by rowid, so the same row found by two questions needs two. */
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid) {
    const Cursor *cursor = (const Cursor *)base;
    const Subject *subject = &cursor->question.subject;
    Text query = cursor->question.query.text;
    int64_t parts[] = {cursor->scored ? cursor->scored[cursor->position].id
                                      : cursor->neighbors[cursor->position].id,
                       subject->k,
                       subject->query_id,
                       subject->method,
                       subject->outlier,
                       (int64_t)double_bits(subject->margin)};
    *rowid = (sqlite3_int64)hash_bytes(parts, sizeof parts, hash_bytes(query.bytes, query.size, 0));
    return SQLITE_OK;
}
