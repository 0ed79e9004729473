#include "store/replay.h"

#include "cmm/update.h"

/* Reading a row by its rowid and putting it in the model costs about as much as building this many. */
enum { BUILT_ROWS_A_REPLAYED_ROW = 4 };

/* A step that finds it needs a build drops the model, and later steps see that. */
static Status give_up(Index *index) {
    index_drop_model(index);
    return STATUS_STOP;
}

static void sort_stale(Backlog *backlog) {
    if (!backlog->stale_count) return;
    qsort(backlog->stale, backlog->stale_count, sizeof *backlog->stale, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < backlog->stale_count; i++)
        if (backlog->stale[i] != backlog->stale[kept - 1]) backlog->stale[kept++] = backlog->stale[i];
    backlog->stale_count = kept;
}

typedef struct Descent {
    Index *index;
    size_t sorted; /* stale ids known before it began */
    size_t wanted;
} Descent;

/* SQLite numbers a new row above all others, so unnumbered inserts are the highest rows not in the log. */
static Status mark_if_unlogged(void *context, sqlite3_stmt *row) {
    Descent *descent = context;
    Log *log = &descent->index->log;
    const int64_t *stale = log->backlog.stale;
    int64_t id = sqlite3_column_int64(row, 0);
    /* Past the greatest rowid, new ones are random. */
    if (id == INT64_MAX || (descent->sorted && stale[descent->sorted - 1] == INT64_MAX))
        return give_up(descent->index);
    if (descent->sorted && bsearch(&id, stale, descent->sorted, sizeof id, compare_ids)) return SQLITE_OK;
    TRY(log_mark_stale(log, id));
    return --descent->wanted ? SQLITE_OK : STATUS_STOP;
}

static Status change_row(Index *index, int64_t id, const void *row) {
    TRY(index_own_model(index));
    return model_put(index->model, id, row);
}

static Status replay_row(Index *index, int64_t id) {
    const void *row = NULL;
    index_count(index, COUNT_ROWS_REPLAYED);
    TRY(source_read_changed(&index->source, id, &row));
    TRY(log_note(&index->log, id));
    bool unchanged = false;
    TRY(model_has(index->model, id, row, &unchanged));
    if (unchanged) return SQLITE_OK;
    return model_has_room(index->model) ? change_row(index, id, row) : give_up(index);
}

typedef struct Evictions {
    Index *index;
    uint64_t *slots; /* whose rows have not been seen in the source */
} Evictions;

static Status note_survivor(void *context, sqlite3_stmt *row) {
    const Evictions *evictions = context;
    uint32_t slot = NO_SLOT;
    TRY(model_find(evictions->index->model, sqlite3_column_int64(row, 0), &slot));
    if (slot == NO_SLOT) return give_up(evictions->index);
    slot_exclude(evictions->slots, slot);
    return SQLITE_OK;
}

/* REPLACE deletes a row that conflicts on another unique index without firing any trigger. */
static Status remove_evicted_rows(Index *index) {
    uint32_t rows = 0;
    TRY(index->source.rows.count(&index->source.rows, &rows));
    if (rows == index->model->row_count) return SQLITE_OK;
    Evictions evictions = {index, slot_set_create(index->model)};
    if (!evictions.slots) return SQLITE_NOMEM;
    memcpy(evictions.slots, index->model->live, index->model->leaf_capacity * sizeof(uint64_t));
    Status status = source_each_id(&index->source, false, note_survivor, &evictions);
    for (uint32_t leaf = 0; index->model && leaf < model_leaf_count(index->model); leaf++) {
        while (evictions.slots[leaf] && !status) {
            int64_t id = index->model->ids[leaf * LEAF_ROWS + take_bit(evictions.slots + leaf)];
            status = log_note(&index->log, id);
            if (!status) status = change_row(index, id, NULL);
        }
    }
    free(evictions.slots);
    return status;
}

static Status replay_backlog(Index *index, Backlog *backlog) {
    sort_stale(backlog);
    if (backlog->stale_count + backlog->unnumbered_inserts >
        index->model->row_count / BUILT_ROWS_A_REPLAYED_ROW + LEAF_ROWS)
        return give_up(index);
    if (backlog->unnumbered_inserts)
        TRY(source_each_id(&index->source, true, mark_if_unlogged,
                           &(Descent){index, backlog->stale_count, backlog->unnumbered_inserts}));
    if (!index->model) return STATUS_STOP;
    for (size_t i = 0; i < backlog->stale_count; i++) TRY(replay_row(index, backlog->stale[i]));
    /* A unique index may also have come and gone. */
    if (index->has_unique_index || index->model_stamp != index->stamp) TRY(remove_evicted_rows(index));
    backlog->stale_count = backlog->unnumbered_inserts = 0;
    return SQLITE_OK;
}

Status index_replay(Index *index) {
    Backlog *backlog = &index->log.backlog;
    if (!backlog->stale_count && !backlog->unnumbered_inserts) return SQLITE_OK;
    Status status = replay_backlog(index, backlog);
    return status == STATUS_STOP ? SQLITE_OK : status;
}
