/* clang-format off */
/*
 * Each sync starts at UNCHECKED, since nothing tells a connection that its snapshot has moved.
 *
 *   UNCHECKED --> BEHIND --> REPLAYED --> UNSETTLED --> CURRENT
 *       |          ^  |          |            ^
 *       v          |  v          |            |
 *   NO_MODEL ------+> UNUSABLE <-+            |
 *                        +--------------------+
 */
/* clang-format on */
#include "store/sync.h"

#include "cmm/cache.h"
#include "cmm/scales.h"
#include "store/bad_values.h"
#include "store/replay.h"

typedef enum {
    SYNC_UNCHECKED, /* the schema and the log have yet to be looked at */
    SYNC_NO_MODEL,  /* none in memory that the log leads on from; the stored one may do */
    SYNC_BEHIND,    /* the model lacks the backlog */
    SYNC_REPLAYED,  /* it has all that was logged, but may be in doubt or want its values */
    SYNC_UNUSABLE,  /* no model will do, or none is as cheap as a new one */
    SYNC_UNSETTLED, /* it has the right rows, but its scales may be out of date */
    SYNC_CURRENT
} SyncState;

enum {
    /* A scan reads this many rows in the time that one takes to fetch by its rowid. */
    SCANNED_ROWS_A_FETCH = 6,
    /* So few values load in about the time that one search takes to fetch its rows. */
    ALWAYS_CACHED_VALUES = 4096,
    /* A build costs about this many visits to a leaf, for each row and for getting started. */
    LEAF_VISITS_A_BUILT_ROW = 20,
    LEAF_VISITS_A_BUILD = 10000,
    /*
     * Categories that rows have lost are let be up to this many, so that small tables rarely pay for a build.
     */
    SPARE_CATEGORIES = 4096
};

Status index_catch_up(Index *index) {
    Status status = index->model ? log_read(&index->log) : SQLITE_SCHEMA;
    if (status != SQLITE_SCHEMA) return status;
    host_forget_error(&index->site.host);
    TRY(index_inspect(index));
    return index->model ? log_read(&index->log) : SQLITE_OK;
}

static Status load_stored_model(Index *index) {
    Manifest manifest = {0};
    Status status = index_load_model(index, &manifest);
    manifest_free(&manifest);
    return status;
}

/* Charges the searches to come for the model's disorder, and tells whether a build would have paid by now. */
static bool is_worn_out(Index *index, Demand demand) {
    const Model *model = index->model;
    uint64_t rows = model->row_count;
    index->disorder_paid += model_disorder(model) * (demand == DEMAND_ALL_SEARCHES ? rows : 1);
    if (index->disorder_paid > rows * LEAF_VISITS_A_BUILT_ROW + LEAF_VISITS_A_BUILD) return true;
    return !index->loans &&
           index->source.reader.dictionary.count > 2 * rows * model->layout.scalars + SPARE_CATEGORIES;
}

static bool worth_caching(const Index *index, Demand demand) {
    const Model *model = index->model;
    if (model->cache.leaves || !cache_leaves_within(model, index_budget(index))) return false;
    return demand != DEMAND_FEW_ROWS || index->source.fetches * SCANNED_ROWS_A_FETCH > model->row_count ||
           (uint64_t)model->row_count * model->layout.attributes <= ALWAYS_CACHED_VALUES;
}

static Status audit_if_needed(Index *index, Demand demand) {
    const Model *model = index->model;
    if (model->cache.leaves && model->cache.leaves != cache_leaves_within(model, index_budget(index))) {
        TRY(index_own_model(index));
        cache_drop(index->model);
    }
    bool in_doubt = index->model_stamp != index->stamp || index->log.backlog.unwatched;
    if (!in_doubt && !scales_need_all_rows(index->model) && !worth_caching(index, demand)) return SQLITE_OK;
    return index_audit_model(index);
}

/*
 * What a column with no kind yet cannot read as a number may be its first value, which a build will
 * recognise.
 */
static bool may_show_a_kind(const Fields *fields) {
    for (const Field *field = fields->items; field < fields->items + fields->count; field++)
        if (!field->shape.kind && field->bad.at_most) return true;
    return false;
}

static Status advance(Index *index, Demand demand, SyncState *state) {
    switch (*state) {
    case SYNC_UNCHECKED:
        TRY(index_catch_up(index));
        *state = index->model && index->log.state == LOG_FOLLOWING ? SYNC_BEHIND : SYNC_NO_MODEL;
        return SQLITE_OK;
    case SYNC_NO_MODEL:
        TRY(load_stored_model(index));
        *state = index->model ? SYNC_BEHIND : SYNC_UNUSABLE;
        return SQLITE_OK;
    case SYNC_BEHIND:
        TRY(index_replay(index));
        *state = index->model && !is_worn_out(index, demand) ? SYNC_REPLAYED : SYNC_UNUSABLE;
        return SQLITE_OK;
    case SYNC_REPLAYED:
        TRY(audit_if_needed(index, demand));
        *state = index->model && !may_show_a_kind(&index->source.fields) ? SYNC_UNSETTLED : SYNC_UNUSABLE;
        return SQLITE_OK;
    case SYNC_UNUSABLE:
        /* First, so that a failure cannot leave the old model beside the log's new position. */
        index_drop_model(index);
        TRY(log_seek_end(&index->log));
        *state = SYNC_UNSETTLED;
        return index_build_model(index);
    default:
        *state = SYNC_CURRENT;
        return model_settle(index->model, &index->source.rows);
    }
}

Status index_sync_despite_bad_values(Index *index, Demand demand) {
    for (SyncState state = SYNC_UNCHECKED; state != SYNC_CURRENT;) TRY(advance(index, demand, &state));
    ASSERT(index->log.read && index->log.state == LOG_FOLLOWING && !index->log.backlog.stale_count);
    ASSERT(index->model_stamp == index->stamp);
    return SQLITE_OK;
}

Status index_sync(Index *index, Demand demand) {
    TRY(index_sync_despite_bad_values(index, demand));
    return index_check_bad_values(index);
}
