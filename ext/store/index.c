#include "store/index.h"

#include "cmm/audit.h"
#include "cmm/build.h"
#include "source/arrange.h"
#include "source/shapes.h"
#include "source/table.h"

/* SQLite passes the module's name, the database's and the table's before the user's arguments. */
enum { FIRST_ARGUMENT = 3 };

Status index_open(Index *index, sqlite3 *db, Environment *environment, int count,
                  const char *const *arguments) {
    *index = (Index){.site.host.db = db, .environment = environment, .log.site = &index->site};
    TRY(replace_text(&index->site.schema, "%s", arguments[1]));
    TRY(replace_text(&index->site.name, "%s", arguments[2]));
    sqlite3_randomness(sizeof index->generation, &index->generation);
    source_init(&index->source, &index->site.host, index->site.schema, &environment->parser,
                &environment->counters);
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

Status index_explain(Index *index, Status status) {
    Host *host = &index->site.host;
    const char *name = index->site.name;
    if (status == STATUS_TOO_LARGE)
        return REFUSE(
            host,
            "aura_knn: with this k, the lists of neighbours would take more than the limit of 1024 MB, or "
            "of cache_mb if that is higher; lower k, or raise aura_config('cache_mb')");
    if (status != STATUS_CORRUPT) return status;
    return host_fail(
        host, status,
        "aura_knn: index \"%w\" is damaged or out of step: %s; run INSERT INTO \"%w\"(\"%w\") VALUES "
        "('rebuild')",
        name, host->error ? host->error : "it does not match its source", name, name);
}

Status index_parse_options(Index *index) {
    Reader *reader = &index->source.reader;
    if (reader->options.source) return SQLITE_OK;
    Status status = options_parse(&reader->options, &index->site.host, reader->parser, index->argument_count,
                                  index->arguments);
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
    index_count(index, COUNT_COPIES);
    TRY(model_copy(index->model, &copy));
    index_drop_model(index);
    index->model = copy;
    return SQLITE_OK;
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
                      "a migration; run INSERT INTO \"%w\"(\"%w\") VALUES ('rebuild')",
                      site->name, site->name, site->name);
    TRY(schema_check_tables(site));
    TRY(schema_stamp(site, triggers, &index->stamp, &(bool){false}));
    index->has_unique_index = table->has_unique_index;

    if (!fields_pass_shapes(&source->fields, &triggers->fields)) index_drop_model(index);
    Fields old = source->fields;
    source->fields = triggers->fields;
    triggers->fields = old;
    TRY(replace_text(&source->table, "%s", triggers->table));
    TRY(replace_text(&source->rowid, "%s", triggers->rowid));
    return source_arrange(source);
}

Status index_inspect(Index *index) {
    log_close(&index->log);
    TRY(index_parse_options(index));
    Triggers triggers = {0};
    Table table = {0};
    Status status = follow_triggers(index, &triggers, &table);
    triggers_free(&triggers);
    table_free(&table);
    return status ? status : log_open(&index->log);
}

static void adopt_model(Index *index, uint64_t stamp) {
    index->model_stamp = stamp;
    index->disorder_paid = 0;
    index->source.fetches = 0;
}

Status index_build_model(Index *index) {
    Source *source = &index->source;
    index_drop_model(index);
    if (!index->loans) dictionary_forget_rows(&source->reader.dictionary);
    TRY(source_discover_shapes(source));
    TRY(source_arrange(source));
    index_count(index, COUNT_BUILDS);
    TRY(model_build(&source->layout, &source->rows, index_budget(index), index->environment->settings.threads,
                    &index->model));
    adopt_model(index, index->stamp);
    return SQLITE_OK;
}

Status index_load_manifest(Index *index, Manifest *manifest) {
    index_drop_model(index);
    TRY(shadow_read_manifest(&index->site, manifest));
    TRY(replace_text(&index->skipped, "%s", manifest->skipped));
    /* Other fields are the work of a rebuild that stopped before it could store them. */
    if (!fields_pass_shapes(&manifest->fields, &index->source.fields)) manifest->matrix_size = 0;
    TRY(site_blame_damage(&index->site, source_arrange(&index->source)));
    TRY(log_seek(&index->log, manifest->position));
    return log_read(&index->log);
}

Status index_load_model(Index *index, Manifest *manifest) {
    TRY(index_load_manifest(index, manifest));
    if (!manifest->matrix_size || index->log.state == LOG_LOST) return SQLITE_OK;
    index_count(index, COUNT_LOADS);
    TRY(shadow_read_matrix(&index->site, manifest, &index->source.layout, &index->model));
    adopt_model(index, manifest->stamp);
    return SQLITE_OK;
}

Status index_audit_model(Index *index) {
    TRY(index_own_model(index));
    index_count(index, COUNT_AUDITS);
    bool agrees = false;
    Status status = model_audit(index->model, &index->source.rows, index_budget(index), &agrees);
    index->model_stamp = index->stamp;
    index->log.backlog.unwatched = false;
    if (status || !agrees) index_drop_model(index);
    return status;
}
