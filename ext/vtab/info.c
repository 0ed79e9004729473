/* aura_info: what an index covers, as JSON. */
#include "vtab/register.h"
#include "vtab/values.h"

static void describe_column(sqlite3_str *json, const Model *model, const Column *column, const char *name) {
    static const char *const kinds[] = {"numeric", "categorical", "vector"};
    double low = INFINITY;
    double high = -INFINITY;
    uint32_t bins = 0;
    for (uint32_t i = column->first; i < column->first + column->width; i++) {
        low = LESSER(model->extents[i].low, low);
        high = GREATER(model->extents[i].high, high);
        bins = GREATER(model->quantiser.bin_count[i], bins);
    }
    /* Under cosine, codes do not rise with raw values, so extremes are not kept exact. */
    bool ranged = low <= high && !column->traits.by_equality && !model->layout.metric->unit_vectors;
    sqlite3_str_appendall(json, "{\"name\":");
    append_json_text(json, name);
    sqlite3_str_appendf(
        json, ",\"kind\":\"%s\",\"min\":", kinds[column->traits.by_equality + 2 * column->traits.vector]);
    append_json_number(json, ranged ? low : NAN);
    sqlite3_str_appendall(json, ",\"max\":");
    append_json_number(json, ranged ? high : NAN);
    sqlite3_str_appendf(json, ",\"bins\":%u,\"weight\":", bins);
    append_json_number(json, column->weight);
    if (column->traits.vector) sqlite3_str_appendf(json, ",\"length\":%u", column->width);
    sqlite3_str_appendall(json, "}");
}

static Status describe_index(Index *index, char **text) {
    int64_t pending = 0;
    TRY(index_sync(index, DEMAND_FEW_ROWS));
    TRY(log_count_pending(&index->log, &pending));
    const Model *model = index->model;
    const Layout *layout = &model->layout;
    sqlite3_str *json = sqlite3_str_new(NULL);
    sqlite3_str_appendall(json, "{\"source\":");
    append_json_text(json, index->source.table);
    sqlite3_str_appendf(json,
                        ",\"rows\":%u,\"pending\":%lld,\"kernel\":\"%s\",\"metric\":\"%s\",\"normalize\":\"%"
                        "s\",\"bins\":%u,\"columns\":[",
                        model->row_count, (long long)pending, index->settings->kernel->name,
                        layout->metric->name, normalize_names[layout->normalize], layout->bins);
    for (uint32_t i = 0; i < layout->column_count; i++) {
        if (i) sqlite3_str_appendall(json, ",");
        describe_column(json, model, layout->columns + i, index->source.fields.items[i].name);
    }
    sqlite3_str_appendf(json, "],\"skipped\":[%s]}", index->skipped);
    return finish_text(json, text);
}

static void info_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    Connection *connection = sqlite3_user_data(context);
    Host host = {connection->db, NULL};
    Found found;
    char *text = NULL;
    Status status = connection_find_index(connection, &host, "aura_info", arguments[0], &found);
    if (!status) status = describe_index(found.index, &text);
    if (found_close(&found, &host, status)) {
        sqlite3_free(text);
        result_failure(context, status, host.error);
    } else {
        sqlite3_result_text(context, text, -1, sqlite3_free);
    }
}

Status register_info(Connection *connection) {
    return sqlite3_create_function_v2(connection->db, "aura_info", 1, SQLITE_UTF8 | SQLITE_INNOCUOUS,
                                      connection_hold(connection), info_function, NULL, NULL,
                                      connection_release);
}
