#include "store/commands.h"

#include "source/detect.h"
#include "source/sentinels.h"
#include "store/bad_values.h"
#include "store/replay.h"
#include "store/sync.h"

static Status write_model(Index *index, Triggers *triggers) {
    Site *site = &index->site;
    TRY(log_append_sentinel(&index->log));
    Manifest manifest = {.position = log_position(&index->log),
                         .fingerprint = index->source.fingerprint,
                         .table = index->source.table,
                         .skipped = index->skipped,
                         .fields = index->source.fields};
    /* Until the new manifest is in place, the marker must go on saying that the old matrix is in doubt. */
    TRY(shadow_withdraw_matrix(site, &manifest));
    TRY(schema_reset_marker(site));
    TRY(schema_read_triggers(site, triggers));
    TRY(schema_stamp(site, triggers, &manifest.stamp, &(bool){false}));
    TRY(shadow_write_matrix(site, &manifest, index->model));
    index->stamp = index->model_stamp = manifest.stamp;
    return log_trim(&index->log);
}

/* Stores a freshly built model. */
static Status store_model(Index *index) {
    sqlite3 *db = index->site.host.db;
    sqlite3_int64 callers_rowid = sqlite3_last_insert_rowid(db);
    Triggers triggers = {0};
    Status status = write_model(index, &triggers);
    triggers_free(&triggers);
    sqlite3_set_last_insert_rowid(db, callers_rowid);
    return status;
}

/* After a failure, the model may not match the log's position. */
static Status conclude(Index *index, Status status) {
    log_close(&index->log);
    if (status) index_drop_model(index);
    return status;
}

static Status choose_table(Index *index, const char *name, Table *table) {
    Source *source = &index->source;
    TRY(table_describe(table, source->host, source->schema, name));
    const char *rowid = table_rowid_name(table);
    if (!rowid)
        return REFUSE(
            source->host,
            "aura_knn: columns named rowid, _rowid_ and oid hide the rowids of table \"%w\"; rename one",
            name);
    TRY(replace_text(&source->table, "%s", table->name));
    return replace_text(&source->rowid, "%s", rowid);
}

static Status build_from_detected(Index *index, const Table *table) {
    TRY(detect_fields(&index->source, table, true, &index->skipped));
    Status status = index_build_model(index);
    if (status != STATUS_BAD_ROW) return status;
    host_forget_error(&index->site.host);
    TRY(detect_fields(&index->source, table, false, &index->skipped));
    return index_build_model(index);
}

/*
 * A bad value says that a column may have been misjudged, so none is let by while the user is there to ask.
 */
static Status detect_and_build(Index *index, const Table *table) {
    index->source.strict = true;
    Status status = build_from_detected(index, table);
    index->source.strict = false;
    return status ? status : source_check_sentinels(&index->source, index->model);
}

static Status build_known_fields(Index *index) {
    TRY(index_build_model(index));
    return index_check_bad_values(index);
}

static Status install(Index *index) {
    const Source *source = &index->source;
    TRY(schema_create_tables(&index->site));
    TRY(schema_drop_triggers(&index->site));
    TRY(schema_create_triggers(&index->site, source->table, source->rowid, &source->fields));
    TRY(log_open(&index->log));
    return store_model(index);
}

static Status create(Index *index, Table *table, Triggers *leftovers) {
    Site *site = &index->site;
    TRY(index_parse_options(index));
    const Options *options = &index->source.reader.options;
    if (options->schema && sqlite3_stricmp(options->schema, site->schema) != 0)
        return REFUSE(
            &site->host,
            "aura_knn: an index must be in the same database as its source; create \"%w\".\"%w\" instead",
            options->schema, site->name);
    TRY(choose_table(index, options->source, table));
    /* The shell's .clone copies all of an index but the virtual table. Those parts are taken over. */
    TRY(schema_read_triggers(site, leftovers));
    if (!leftovers->complete) TRY(schema_check_names_free(site, site->name));
    TRY(schema_check_tables(site));
    TRY(detect_and_build(index, table));
    /* SQLite undoes a failed CREATE, and what it ran, even inside a transaction. */
    return install(index);
}

Status index_create(Index *index) {
    Table table = {0};
    Triggers leftovers = {0};
    Status status = create(index, &table, &leftovers);
    triggers_free(&leftovers);
    table_free(&table);
    return conclude(index, status);
}

static Status optimize(Index *index, Manifest *manifest) {
    TRY(index_inspect(index));
    TRY(index_load_manifest(index, manifest));
    TRY(build_known_fields(index));
    return store_model(index);
}

Status index_optimize(Index *index) {
    Manifest manifest = {0};
    Status status = optimize(index, &manifest);
    manifest_free(&manifest);
    return conclude(index, status);
}

/* What is left to tell which table and columns were indexed. */
typedef struct Remains {
    Triggers triggers;
    Manifest manifest;
    Table table;
    sqlite3_str *lost;
} Remains;

/* Takes up the fields as they were last known. If a detected one is gone, `lost` says so. */
static Status keep_fields(Index *index, const Table *table, const Fields *fields, sqlite3_str *lost) {
    Source *source = &index->source;
    const Options *options = &source->reader.options;
    fields_free(&source->fields);
    for (size_t i = 0; i < fields->count; i++) {
        const Field *field = fields->items + i;
        const TableColumn *column = table_column(table, field->name);
        if (!column) column = table_column(table, field->original);
        if (column)
            TRY(fields_add(&source->fields, column->name, field->original));
        else if (options_name_column(options, field->original))
            return REFUSE(source->host,
                          "aura_knn: table \"%w\" no longer has the column \"%w\"; restore it, or drop index "
                          "\"%w\" and create it again",
                          table->name, field->name, index->site.name);
        else
            append_skipped(lost, field->name, "no longer in the table");
    }
    return sqlite3_str_errcode(lost);
}

/* Fields keep their stored kinds. A vector is measured again, since all its values may have a new length. */
static Status keep_shapes(Source *source, const Table *table, const Fields *stored) {
    if (!fields_pass_shapes(stored, &source->fields)) return detect_kinds(source, table);
    for (Field *field = source->fields.items; field < source->fields.items + source->fields.count; field++)
        if (field->shape.kind && field->shape.kind->traits.vector) field->shape = (Shape){0};
    return SQLITE_OK;
}

/* A column that is gone may only have been renamed while the triggers knew it, so detection runs again. */
static Status rebuild_model(Index *index, Remains *remains) {
    const Fields *known =
        remains->triggers.fields.count ? &remains->triggers.fields : &remains->manifest.fields;
    TRY(keep_fields(index, &remains->table, known, remains->lost));
    if (known->count && index->source.fields.count == known->count) {
        TRY(replace_text(&index->skipped, "%s", remains->manifest.skipped));
        TRY(keep_shapes(&index->source, &remains->table, &remains->manifest.fields));
        return build_known_fields(index);
    }
    TRY(detect_and_build(index, &remains->table));
    const char *lost = sqlite3_str_value(remains->lost);
    return replace_text(&index->skipped, "%s%s%s", index->skipped, lost && *index->skipped ? "," : "", lost);
}

static Status rebuild(Index *index, Remains *remains) {
    Site *site = &index->site;
    TRY(index_parse_options(index));
    TRY(schema_check_tables(site));
    Status status = shadow_read_manifest(site, &remains->manifest);
    if (status == STATUS_CORRUPT) {
        host_forget_error(&site->host);
        manifest_free(&remains->manifest);
    } else {
        TRY(status);
    }
    TRY(schema_read_triggers(site, &remains->triggers));
    const char *name = remains->triggers.table ? remains->triggers.table : remains->manifest.table;
    if (!name) name = index->source.reader.options.source;
    status = choose_table(index, name, &remains->table);
    if (status == STATUS_REFUSED && !remains->table.name)
        return REFUSE(&site->host,
                      "aura_knn: no such table: \"%w\", the last known name of the source; restore it, or "
                      "drop index \"%w\" and create it again",
                      name, site->name);
    TRY(status);
    TRY(rebuild_model(index, remains));
    return install(index);
}

Status index_rebuild(Index *index) {
    Remains remains = {.lost = sqlite3_str_new(NULL)};
    Status status = rebuild(index, &remains);
    triggers_free(&remains.triggers);
    manifest_free(&remains.manifest);
    table_free(&remains.table);
    sqlite3_free(sqlite3_str_finish(remains.lost));
    return conclude(index, status);
}

static Status report_disagreement(Index *index) {
    return host_fail(&index->site.host, STATUS_CORRUPT,
                     "it disagrees with table \"%w\", as after a write that bypassed the triggers",
                     index->source.table);
}

/* It may leave no model, if the replay gave up. */
static Status compare_with_source(Index *index) {
    TRY(index_replay(index));
    if (!index->model) return SQLITE_OK;
    TRY(index_audit_model(index));
    return index->model ? SQLITE_OK : report_disagreement(index);
}

typedef struct Comparison {
    const Fields *fields;
    bool possible;
} Comparison;

static Status note_computed_field(void *context, sqlite3_stmt *row) {
    enum { AT_NAME = 1, AT_HIDDEN = 6, GENERATED_VIRTUAL = 2 };
    Comparison *comparison = context;
    const char *name = NULL;
    if (sqlite3_column_int(row, AT_HIDDEN) != GENERATED_VIRTUAL) return SQLITE_OK;
    TRY(column_text(row, AT_NAME, &name));
    for (size_t i = 0; i < comparison->fields->count; i++)
        comparison->possible &= sqlite3_stricmp(comparison->fields->items[i].name, name) != 0;
    return SQLITE_OK;
}

/* A virtual column is computed on each read, and another version of SQLite may round it differently. */
static Status judge_changed_fingerprint(Index *index) {
    const Source *source = &index->source;
    Comparison comparison = {&source->fields, true};
    TRY(host_query(source->host, note_computed_field, &comparison, "PRAGMA \"%w\".table_xinfo(%Q)",
                   source->schema, source->table));
    return comparison.possible ? report_disagreement(index) : SQLITE_OK;
}

static Status check(Index *index, Manifest *manifest) {
    /* First the model that this connection answers from, if no schema change will have it checked anyway. */
    log_close(&index->log);
    TRY(site_blame_damage(&index->site, index_catch_up(index)));
    if (index->model && index->log.state == LOG_FOLLOWING && index->model_stamp == index->stamp)
        TRY(compare_with_source(index));

    TRY(index_load_model(index, manifest));
    bool copied = false;
    TRY(schema_stamp(&index->site, &(Triggers){0}, &(uint64_t){0}, &copied));
    /* VACUUM and a dump may renumber rows. Queries know that, and audit the stored matrix after either. */
    if (index->model && !copied) {
        TRY(compare_with_source(index));
        /* Codes miss a change within a bin. With nothing logged since, the fingerprint does not. */
        bool comparable =
            manifest->version > 1 && positions_equal(log_position(&index->log), manifest->position);
        if (comparable && index->source.fingerprint != manifest->fingerprint)
            TRY(judge_changed_fingerprint(index));
    }
    /* With no matrix to compare, a query must at least be able to make one. */
    return index_sync(index, DEMAND_FEW_ROWS);
}

Status index_check(Index *index) {
    Manifest manifest = {0};
    Status status = check(index, &manifest);
    manifest_free(&manifest);
    return conclude(index, status);
}
