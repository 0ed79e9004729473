#include "vtab/info.h"

#include "store/sync.h"
#include "vtab/arguments.h"
#include "vtab/lookup.h"

static void describe_column(sqlite3_str *json, const Index *index, uint32_t field) {
    const Model *model = index->model;
    const Column *column = model->layout.columns + field;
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
    append_json_text(json, index->source.fields.items[field].name);
    sqlite3_str_appendf(json, ",\"kind\":\"%s\",\"min\":", source_shape(&index->source, field).kind->shown);
    append_json_number(json, ranged ? low : NAN);
    sqlite3_str_appendall(json, ",\"max\":");
    append_json_number(json, ranged ? high : NAN);
    sqlite3_str_appendf(json, ",\"bins\":%u,\"weight\":", bins);
    append_json_number(json, column->weight);
    if (column->traits.vector) sqlite3_str_appendf(json, ",\"length\":%u", column->width);
    sqlite3_str_appendall(json, "}");
}

static Status describe_index(void *text, Index *index) {
    int64_t pending = 0;
    TRY(index_sync(index, DEMAND_FEW_ROWS));
    TRY(log_count_pending(&index->log, &pending));
    const Model *model = index->model;
    const Layout *layout = &model->layout;
    sqlite3_str *json = sqlite3_str_new(NULL);
    sqlite3_str_appendall(json, "{\"source\":");
    append_json_text(json, index->source.table);
    sqlite3_str_appendf(json,
                        ",\"rows\":%u,\"pending\":%lld,\"kernel\":\"%s\",\"metric\":\"%s\","
                        "\"normalize\":\"%s\",\"bins\":%u,\"columns\":[",
                        model->row_count, (long long)pending, index->environment->settings.kernel->name,
                        layout->metric->name, normalize_names[layout->normalize], layout->bins);
    for (uint32_t i = 0; i < layout->column_count; i++) {
        if (i) sqlite3_str_appendall(json, ",");
        describe_column(json, index, i);
    }
    sqlite3_str_appendf(json, "],\"skipped\":[%s]}", index->skipped);
    return finish_text(json, text);
}

void info_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    Connection *connection = sqlite3_user_data(context);
    Host host = {connection->db, NULL};
    char *text = NULL;
    Status status = with_named_index(connection, &host, "aura_info", arguments[0], describe_index, &text);
    sqlite3_result_text(context, text, -1, sqlite3_free);
    if (status) result_failure(context, &host, status);
}
