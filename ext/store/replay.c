/* Brings the model's stale rows up to date. Where that would cost more than a build, it drops the model. */
#include "cmm/update.h"
#include "store/index.h"

/* A status that stops the replay and asks for a build. */
enum { START_AFRESH = SQLITE_NOTFOUND };

static int compare_ids(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void sort_stale(Log *log) {
    if (!log->stale_count) return;
    qsort(log->stale, log->stale_count, sizeof *log->stale, compare_ids);
    size_t kept = 1;
    for (size_t i = 1; i < log->stale_count; i++)
        if (log->stale[i] != log->stale[kept - 1]) log->stale[kept++] = log->stale[i];
    log->stale_count = kept;
}

typedef struct Descent {
    Log *log;
    size_t sorted; /* stale ids known before it began */
    size_t wanted;
} Descent;

/*
 * SQLite numbers a new row above all others, so such rows are the highest that the log does not account for.
 */
static Status mark_if_unlogged(void *context, sqlite3_stmt *row) {
    Descent *descent = context;
    Log *log = descent->log;
    int64_t id = sqlite3_column_int64(row, 0);
    /* Past the greatest rowid, new ones are random. */
    if (id == INT64_MAX || (descent->sorted && log->stale[descent->sorted - 1] == INT64_MAX))
        return START_AFRESH;
    if (descent->sorted && bsearch(&id, log->stale, descent->sorted, sizeof id, compare_ids))
        return SQLITE_OK;
    TRY(log_mark_stale(log, id));
    return --descent->wanted ? SQLITE_OK : SQLITE_DONE;
}

static Status change_row(Index *index, int64_t id, const void *row) {
    TRY(index_own_model(index));
    return model_put(index->model, id, row);
}

static Status read_stale_rows(Index *index) {
    Log *log = &index->log;
    for (size_t i = 0; i < log->stale_count; i++) {
        const void *row = NULL;
        Status status = source_read(&index->source, log->stale[i], &row);
        if (status == SQLITE_ERROR && source_has_unknown_shape(&index->source)) return START_AFRESH;
        TRY(status);
        TRY(log_note(log, log->stale[i]));
        bool unchanged = false;
        TRY(model_has(index->model, log->stale[i], row, &unchanged));
        if (!unchanged)
            TRY(model_has_room(index->model) ? change_row(index, log->stale[i], row) : START_AFRESH);
    }
    return SQLITE_OK;
}

typedef struct RollCall {
    Model *model;
    uint64_t *absent;
} RollCall;

static Status call_row(void *context, sqlite3_stmt *row) {
    const RollCall *call = context;
    uint32_t slot = NO_SLOT;
    TRY(model_find(call->model, sqlite3_column_int64(row, 0), &slot));
    if (slot == NO_SLOT) return START_AFRESH;
    slot_exclude(call->absent, slot);
    return SQLITE_OK;
}

/* REPLACE deletes a row that conflicts on another unique index without firing any trigger. */
static Status remove_evicted_rows(Index *index) {
    Model *model = index->model;
    uint32_t rows = 0;
    TRY(index->source.rows.count(&index->source.rows, &rows));
    if (rows == model->row_count) return SQLITE_OK;
    RollCall call = {model, slot_set_create(model)};
    if (!call.absent) return SQLITE_NOMEM;
    memcpy(call.absent, model->live, model->leaf_capacity * sizeof(uint64_t));
    Status status = source_each_id(&index->source, false, call_row, &call);
    for (uint32_t leaf = 0; leaf < model_leaf_count(model); leaf++) {
        while (call.absent[leaf] && !status) {
            int64_t id = model->ids[leaf * LEAF_ROWS + take_bit(call.absent + leaf)];
            status = log_note(&index->log, id);
            if (!status) status = change_row(index, id, NULL);
        }
    }
    free(call.absent);
    return status;
}

static Status replay_rows(Index *index) {
    Log *log = &index->log;
    sort_stale(log);
    if (log->stale_count + log->unnumbered_inserts > index->model->row_count / 4 + LEAF_ROWS)
        return START_AFRESH;
    if (log->unnumbered_inserts)
        TRY(source_each_id(&index->source, true, mark_if_unlogged,
                           &(Descent){log, log->stale_count, log->unnumbered_inserts}));
    TRY(read_stale_rows(index));
    /* A unique index may also have come and gone. */
    if (index->has_unique_index || index->model_stamp != index->stamp) TRY(remove_evicted_rows(index));
    log->stale_count = log->unnumbered_inserts = 0;
    return SQLITE_OK;
}

Status index_replay(Index *index) {
    if (!index->log.stale_count && !index->log.unnumbered_inserts) return SQLITE_OK;
    Status status = replay_rows(index);
    if (status != START_AFRESH) return status;
    sqlite3_free(host_take_error(&index->site.host));
    index_drop_model(index);
    return SQLITE_OK;
}
