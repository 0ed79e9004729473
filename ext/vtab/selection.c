#include "vtab/selection.h"

#include "vtab/arguments.h"

/*
 * A range of w ids takes w look-ups to list. Left to the search, it has that pass over about rows / w others
 * for each row found. The two meet where w is a few times the square root of the rows.
 */
enum { LISTED_IDS_A_ROOT = 4 };

/* A look-up misses the cache, while a pass over all slots reads this many ids in the same time. */
enum { IDS_COMPARED_A_LOOKUP = 8 };

static Status select_id(Filter *filter, Model *model, int64_t id) {
    uint32_t slot = NO_SLOT;
    TRY(model_find(model, id, &slot));
    if (slot != NO_SLOT) filter_add(filter, slot);
    return SQLITE_OK;
}

static Status select_listed(Filter *filter, Model *model, sqlite3_value *list) {
    sqlite3_value *value = NULL;
    Status status = sqlite3_vtab_in_first(list, &value);
    for (; !status; status = sqlite3_vtab_in_next(list, &value)) {
        Cell cell;
        int64_t id = 0;
        TRY(argument_number(value, &cell));
        if (cell_integer(&cell, &id)) TRY(select_id(filter, model, id));
    }
    return status == SQLITE_DONE ? SQLITE_OK : status;
}

static Status select_range(Filter *filter, Model *model, IdRange range, uint64_t width) {
    if (width <= model->slot_count / IDS_COMPARED_A_LOOKUP) {
        for (uint64_t i = 0; i < width; i++) TRY(select_id(filter, model, range.least + (int64_t)i));
        return SQLITE_OK;
    }
    for (uint32_t slot = 0; slot < model->slot_count; slot++)
        if (model_is_live(model, slot) && model->ids[slot] >= range.least &&
            model->ids[slot] <= range.greatest)
            filter_add(filter, slot);
    return SQLITE_OK;
}

Status selection_choose(Selection *selection, const Question *question, Model *model) {
    const Scope *scope = &question->scope;
    selection->filter = NULL;
    selection->ids = NULL;
    if (!scope->id_list && scope->ids.least == INT64_MIN && scope->ids.greatest == INT64_MAX)
        return SQLITE_OK;
    IdRange range = {GREATER(scope->ids.least, model->least_id),
                     LESSER(scope->ids.greatest, model->greatest_id)};
    uint64_t span = (uint64_t)range.greatest - (uint64_t)range.least;
    uint64_t width = range.least > range.greatest ? 0 : span + (span < UINT64_MAX);
    if (!scope->id_list && question->task.outlier == NOT_GIVEN &&
        (double)width > LISTED_IDS_A_ROOT * sqrt(model->row_count)) {
        selection->ids = &scope->ids;
        return SQLITE_OK;
    }
    TRY(filter_reset(&selection->listed, model));
    selection->filter = &selection->listed;
    return scope->id_list ? select_listed(&selection->listed, model, scope->id_list)
                          : select_range(&selection->listed, model, range, width);
}
