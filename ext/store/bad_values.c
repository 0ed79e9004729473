#include "store/bad_values.h"

static bool has_too_many(const Index *index, uint32_t field) {
    const Field *own = index->source.fields.items + field;
    const Column *column = index->model->layout.columns + own->column;
    uint64_t good = model_value_count(index->model, column);
    return column->weight > 0 && too_many_are_bad(own->bad.at_most, good);
}

Status index_count_bad_values(Index *index) {
    const Fields *fields = &index->source.fields;
    for (const Field *field = fields->items; field < fields->items + fields->count; field++)
        if (field->bad.at_most && !field->bad.exact) return source_scan(&index->source, NULL, NULL, NULL);
    return SQLITE_OK;
}

typedef struct Complaint {
    Source *source;
    uint32_t field;
} Complaint;

static Status refuse_first(void *context, int64_t id, uint32_t field, const Cell *cell) {
    const Complaint *complaint = context;
    return field == complaint->field ? source_refuse_bad_cell(complaint->source, id, field, cell) : SQLITE_OK;
}

Status index_check_bad_values(Index *index) {
    Source *source = &index->source;
    for (uint32_t i = 0; i < source->fields.count; i++) {
        if (!source->fields.items[i].bad.at_most || !has_too_many(index, i)) continue;
        TRY(index_count_bad_values(index));
        if (!has_too_many(index, i)) continue;
        Status status = source_scan(source, refuse_first, NULL, &(Complaint){source, i});
        if (status != STATUS_BAD_ROW) return status;
        return host_fail(
            source->host, status,
            "%s. Over 5%% of the column's values are bad: SELECT * FROM aura_problems(%Q) lists them",
            source->host->error, index->site.name);
    }
    return SQLITE_OK;
}
