#include "vtab/info.h"

#include "cmm/fences.h"
#include "cmm/typical.h"
#include "store/bad_values.h"
#include "store/sync.h"
#include "vtab/arguments.h"
#include "vtab/lookup.h"

static void append_member(sqlite3_str *json, const char *key, double number) {
    sqlite3_str_appendf(json, ",\"%s\":", key);
    append_json_number(json, number);
}

static void describe_extent(sqlite3_str *json, const Model *model, const Column *column) {
    double low = INFINITY;
    double high = -INFINITY;
    uint32_t bins = 0;
    for (uint32_t i = column->first; i < column->first + column->width; i++) {
        low = LESSER(model->extents[i].low, low);
        high = GREATER(model->extents[i].high, high);
        bins = GREATER(model->quantiser.bin_count[i], bins);
    }
    /* Under cosine, codes do not rise with raw values, so extremes are not kept exact. */
    bool ranged = low <= high && !column->traits.by_equality && !column->traits.place &&
                  !model->layout.metric->unit_vectors;
    append_member(json, "min", ranged ? low : NAN);
    append_member(json, "max", ranged ? high : NAN);
    sqlite3_str_appendf(json, ",\"bins\":%u", bins);
}

/* A number, or an array with one for each axis or element. Distances are recomputed from all their digits. */
static void describe_typical(sqlite3_str *json, const Model *model, const Column *column, bool means) {
    bool several = column->traits.vector || column->traits.place;
    sqlite3_str_appendall(json, means ? ",\"mean\":" : ",\"deviation\":");
    if (!typical_is_wanted(model, column, TYPICAL_OF_NUMBERS_TOO)) {
        sqlite3_str_appendall(json, "null");
        return;
    }
    for (uint32_t i = 0; i < column->width; i++) {
        Typical typical = model->profiles[column->first + i].typical;
        sqlite3_str_appendf(json, "%s%!.17g",
                            i         ? ","
                            : several ? "["
                                      : "",
                            means ? typical.mean : typical.deviation);
    }
    if (several) sqlite3_str_appendall(json, "]");
}

static Status describe_field(sqlite3_str *json, const Index *index, uint32_t position) {
    const Model *model = index->model;
    const Field *fields = index->source.fields.items;
    const Field *field = fields + position;
    const Column *column = model->layout.columns + field->column;
    uint32_t *slots = NULL;
    uint32_t wild = 0;
    TRY(fences_list_wild(model, column, &slots, &wild));
    free(slots);
    sqlite3_str_appendall(json, position ? ",{\"name\":" : "{\"name\":");
    append_json_text(json, field->name);
    sqlite3_str_appendf(json, ",\"kind\":\"%s\"", source_shape(&index->source, position).kind->shown);
    describe_extent(json, model, column);
    append_member(json, "weight", column->weight);
    if (column->traits.vector) sqlite3_str_appendf(json, ",\"length\":%u", column->width);
    if (column->traits.place) {
        sqlite3_str_appendall(json, ",\"with\":");
        append_json_text(json, fields[field->shape.partner].name);
    }
    append_member(json, "scale", model->scales[column->first]);
    describe_typical(json, model, column, true);
    describe_typical(json, model, column, false);
    uint64_t unread = model->missing[field->column];
    sqlite3_str_appendf(json, ",\"missing\":%llu,\"wild\":%u,\"bad\":%llu}",
                        (unsigned long long)(unread - LESSER(field->bad.at_most, unread)), wild,
                        (unsigned long long)field->bad.at_most);
    return SQLITE_OK;
}

static Status describe_index(void *text, Index *index) {
    int64_t pending = 0;
    TRY(index_sync_despite_bad_values(index, DEMAND_FEW_ROWS));
    TRY(index_count_bad_values(index));
    TRY(typical_settle(index->model, &index->source.rows, TYPICAL_OF_NUMBERS_TOO));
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
    Status status = SQLITE_OK;
    for (uint32_t i = 0; i < index->source.fields.count && !status; i++)
        status = describe_field(json, index, i);
    sqlite3_str_appendf(json, "],\"skipped\":[%s]}", index->skipped);
    Status finished = finish_text(json, text);
    return status ? status : finished;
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
