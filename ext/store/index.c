/* Opening an index, and keeping its model in step with the schema and the source. */
#include "store/index.h"

#include "cmm/audit.h"
#include "cmm/build.h"
#include "cmm/cache.h"
#include "cmm/scales.h"
#include "source/table.h"

/* SQLite passes the module's name, the database's and the table's before the user's arguments. */
enum { FIRST_ARGUMENT = 3 };

/* Reading a row in a scan costs about this fraction of fetching it, and building it this many leaf visits. */
enum { SCANNED_ROWS_A_FETCH = 6, LEAF_VISITS_A_BUILT_ROW = 20, ALWAYS_CACHED_VALUES = 4096 };

Status index_open(Index *index, sqlite3 *db, const Settings *settings, int count,
                  const char *const *arguments) {
    *index = (Index){.site.host.db = db, .settings = settings, .log.site = &index->site};
    TRY(replace_text(&index->site.schema, "%s", arguments[1]));
    TRY(replace_text(&index->site.name, "%s", arguments[2]));
    sqlite3_randomness(sizeof index->generation, &index->generation);
    source_init(&index->source, &index->site.host, index->site.schema);
    index->arguments = calloc((size_t)count, sizeof(char *));
    if (!index->arguments) return SQLITE_NOMEM;
    for (int i = FIRST_ARGUMENT; i < count; i++)
        TRY(replace_text(index->arguments + index->argument_count++, "%s", arguments[i]));
    return SQLITE_OK;
}

void index_close(Index *index) {
    model_release(index->model);
    log_free(&index->log);
    source_free(&index->source);
    for (int i = 0; i < index->argument_count; i++) sqlite3_free(index->arguments[i]);
    free(index->arguments);
    sqlite3_free(index->skipped);
    sqlite3_free(index->site.schema);
    sqlite3_free(index->site.name);
    sqlite3_free(index->site.host.error);
}

char *index_take_error(Index *index, Status status) {
    char *error = host_take_error(&index->site.host);
    if (status != SQLITE_CORRUPT_VTAB) return error;
    const char *name = index->site.name;
    char *report = sqlite3_mprintf("aura_knn: index \"%w\" is damaged or out of step: %s; run INSERT INTO "
                                   "\"%w\"(\"%w\") VALUES ('rebuild')",
                                   name, error ? error : "it does not match its source", name, name);
    sqlite3_free(error);
    return report;
}

Status index_parse_options(Index *index) {
    Reader *reader = &index->source.reader;
    if (reader->options.source) return SQLITE_OK;
    Status status =
        options_parse(&reader->options, &reader->numbers, index->argument_count, index->arguments);
    if (status) options_free(&reader->options);
    return status;
}

void index_drop_model(Index *index) {
    model_release(index->model);
    index->model = NULL;
    index->generation++;
}

Status index_own_model(Index *index) {
    if (index->model->holders == 1) return SQLITE_OK;
    Model *copy = NULL;
    TRY(model_copy(index->model, &copy));
    index_drop_model(index);
    index->model = copy;
    return SQLITE_OK;
}

/* Gives `to` the shapes of `from`, if they are the same fields. */
static bool pass_shapes(const Fields *from, Fields *to) {
    if (from->count != to->count) return false;
    for (size_t i = 0; i < from->count; i++)
        if (strcmp(from->items[i].original, to->items[i].original) != 0) return false;
    for (size_t i = 0; i < from->count; i++) to->items[i].shape = from->items[i].shape;
    return true;
}

static Status follow_triggers(Index *index, Triggers *triggers, Table *table) {
    Site *site = &index->site;
    Source *source = &index->source;
    TRY(schema_read_triggers(site, triggers));
    if (triggers->complete) TRY(table_describe(table, &site->host, site->schema, triggers->table));
    bool sound = triggers->complete && table_name_means_rowid(table, triggers->rowid);
    for (size_t i = 0; i < triggers->fields.count && sound; i++)
        sound = table_column(table, triggers->fields.items[i].name);
    if (!sound)
        return REFUSE(&site->host,
                      "aura_knn: the triggers of index \"%w\" are gone or no longer fit its source, as after "
                      "a migration; "
                      "run INSERT INTO \"%w\"(\"%w\") VALUES ('rebuild')",
                      site->name, site->name, site->name);
    TRY(schema_stamp(site, triggers, &index->stamp, &(bool){false}));
    index->has_unique_index = table->has_unique_index;

    if (!pass_shapes(&source->fields, &triggers->fields)) index_drop_model(index);
    Fields old = source->fields;
    source->fields = triggers->fields;
    triggers->fields = old;
    TRY(replace_text(&source->table, "%s", triggers->table));
    TRY(replace_text(&source->rowid, "%s", triggers->rowid));
    return source_arrange(source);
}

Status index_inspect(Index *index) {
    index->inspected = false;
    index->log.schema_changed = false;
    TRY(index_parse_options(index));
    Triggers triggers = {0};
    Table table = {0};
    Status status = follow_triggers(index, &triggers, &table);
    triggers_free(&triggers);
    table_free(&table);
    index->inspected = !status;
    return status;
}

static void adopt_model(Index *index, uint64_t stamp) {
    index->model_stamp = stamp;
    index->disorder_paid = 0;
    index->source.fetches = 0;
}

Status index_build_model(Index *index) {
    Source *source = &index->source;
    index_drop_model(index);
    if (!index->loans) dictionary_clear(&source->reader.dictionary);
    TRY(source_discover_shapes(source));
    TRY(model_build(&source->layout, &source->rows, index_budget(index), index->settings->threads,
                    &index->model));
    adopt_model(index, index->stamp);
    return SQLITE_OK;
}

Status index_load_manifest(Index *index, Manifest *manifest) {
    index_drop_model(index);
    TRY(shadow_read_manifest(&index->site, manifest));
    TRY(replace_text(&index->skipped, "%s", manifest->skipped));
    /* Other fields are the work of a rebuild that stopped before it could store them. */
    if (!pass_shapes(&manifest->fields, &index->source.fields)) manifest->matrix_size = 0;
    TRY(site_blame_damage(&index->site, source_arrange(&index->source)));
    TRY(log_seek(&index->log, manifest->position));
    return log_read(&index->log);
}

Status index_load_model(Index *index) {
    Manifest manifest = {0};
    Status status = index_load_manifest(index, &manifest);
    if (!status && manifest.matrix_size && !index->log.lost)
        status = shadow_read_matrix(&index->site, &manifest, &index->source.layout, &index->model);
    adopt_model(index, manifest.stamp);
    manifest_free(&manifest);
    return status;
}

static bool worth_caching(const Index *index, Demand demand) {
    const Model *model = index->model;
    if (model->cache.leaves || !cache_leaves_within(model, index_budget(index))) return false;
    return demand != DEMAND_FEW_ROWS || index->source.fetches * SCANNED_ROWS_A_FETCH > model->row_count ||
           (uint64_t)model->row_count * model->layout.attributes <= ALWAYS_CACHED_VALUES;
}

/* Loading the cache also checks the model against the source, which settles any doubt left by a schema
 * change. */
static Status load_cache_if_needed(Index *index, Demand demand) {
    const Model *model = index->model;
    if (model->cache.leaves && model->cache.leaves != cache_leaves_within(model, index_budget(index))) {
        TRY(index_own_model(index));
        cache_drop(index->model);
    }
    bool in_doubt = index->model_stamp != index->stamp || index->log.needs_audit;
    if (!in_doubt && !scales_need_all_rows(index->model) && !worth_caching(index, demand)) return SQLITE_OK;
    TRY(index_own_model(index));
    bool agrees = false;
    Status status = model_audit(index->model, &index->source.rows, index_budget(index), &agrees);
    index->model_stamp = index->stamp;
    index->log.needs_audit = false;
    if (status || !agrees) index_drop_model(index);
    /* A build meets a bad value again, unless a new shape makes it good. */
    if (status != SQLITE_ERROR) return status;
    sqlite3_free(host_take_error(&index->site.host));
    return SQLITE_OK;
}

static bool disorder_outweighs_build(Index *index, Demand demand) {
    const Model *model = index->model;
    index->disorder_paid +=
        (uint64_t)model_disorder(model) * (demand == DEMAND_ALL_SEARCHES ? model->row_count : 1);
    return index->disorder_paid > (uint64_t)model->row_count * LEAF_VISITS_A_BUILT_ROW + 10000;
}

Status index_sync(Index *index, Demand demand) {
    Log *log = &index->log;
    if (index->model) TRY(log_read(log));

    if (!index->model || !index->inspected || log->schema_changed) TRY(index_inspect(index));
    if (!index->model || log->lost) TRY(index_load_model(index));
    if (index->model) TRY(index_replay(index));
    if (index->model && disorder_outweighs_build(index, demand)) index_drop_model(index);
    if (index->model) TRY(load_cache_if_needed(index, demand));
    if (!index->model) {
        TRY(log_seek_end(log));
        TRY(index_build_model(index));
    }
    return model_settle(index->model, &index->source.rows);
}

Loan index_lend(Index *index) {
    index->loans++;
    return (Loan){index, model_hold(index->model), log_position(&index->log), index->stamp};
}

void loan_return(Loan *loan) {
    if (!loan->model) return;
    loan->index->loans--;
    model_release(loan->model);
    loan->model = NULL;
}

Status loan_check(Loan *loan) {
    if (cache_is_whole(loan->model)) return SQLITE_OK;
    Index *index = loan->index;
    TRY(index_sync(index, DEMAND_FEW_ROWS));
    Position now = log_position(&index->log);
    if (now.seq == loan->position.seq && now.token == loan->position.token && index->stamp == loan->stamp)
        return SQLITE_OK;
    return host_fail(
        &index->site.host, SQLITE_ABORT,
        "aura_knn: table \"%w\" changed while a query on it was being read, and its old values do not fit in "
        "cache_mb; read all the rows first, or raise aura_config('cache_mb')",
        index->source.table);
}
