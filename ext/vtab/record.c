#include "vtab/record.h"

#include "vtab/query.h"

static bool subjects_equal(const Subject *a, const Subject *b) {
    Text query = a->query.text;
    return a->has_query_id == b->has_query_id && a->query_id == b->query_id &&
           a->query.type == b->query.type && query.size == b->query.text.size &&
           (!query.size || memcmp(query.bytes, b->query.text.bytes, query.size) == 0);
}

Status record_adopt(Record *record, const Subject *subject) {
    Text query = subject->query.text;
    if (record->is_read && subjects_equal(&record->subject, subject)) return SQLITE_OK;
    record->is_read = false;
    TRY(RESERVE(record->bytes, record->byte_capacity, query.size + 1));
    if (query.size) memcpy(record->bytes, query.bytes, query.size);
    record->subject = *subject;
    record->subject.query.text.bytes = record->bytes;
    return SQLITE_OK;
}

void record_forget(Record *record, Index *index) {
    record->is_read = false;
    if (record->holds.count) dictionary_release(&index->source.reader.dictionary, &record->holds);
}

void record_free(Record *record, Index *index) {
    record_forget(record, index);
    free(record->bytes);
    free(record->values);
    free(record->holds.categories);
}

static Status read_values(Record *record, Index *index, Searcher *searcher) {
    const Subject *subject = &record->subject;
    const Layout *layout = &index->model->layout;
    if (subject->has_query_id) TRY(model_find(index->model, subject->query_id, &record->slot));
    if (record->slot != NO_SLOT) {
        const void *row = NULL;
        TRY(searcher_read(searcher, record->slot, &row));
        row_values(layout, row, record->values);
        return SQLITE_OK;
    }
    /* With no rows yet, the only column may turn out to be a vector of any length. */
    bool any_length =
        !index->model->row_count && layout->column_count == 1 && fields_undecided(&index->source.fields);
    if (subject->query.type && !any_length)
        return query_read(&index->source, &subject->query, &record->holds, record->values);
    for (uint32_t i = 0; i < layout->attributes; i++) record->values[i] = subject->query.type ? 0 : NAN;
    return SQLITE_OK;
}

Status record_read(Record *record, Index *index, Searcher *searcher) {
    record_forget(record, index);
    record->slot = NO_SLOT;
    TRY(RESERVE(record->values, record->value_capacity, index->model->layout.attributes));
    TRY(read_values(record, index, searcher));
    record->is_read = true;
    return SQLITE_OK;
}
