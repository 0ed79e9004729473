#include "vtab/reports.h"

#include "analysis/clusters/kmeans.h"
#include "analysis/graph/graph.h"
#include "analysis/impute/impute.h"
#include "vtab/values.h"

static uint32_t order_count(const Order *order) {
    return (uint32_t)LESSER(order->count, MAX_ROWS);
}

static Status start_report(Report *report, size_t contents_size, size_t most_groups) {
    report->contents = calloc(1, contents_size);
    report->groups = calloc(most_groups + 1, sizeof *report->groups);
    return report->contents && report->groups ? SQLITE_OK : SQLITE_NOMEM;
}

/* A group for each row, whose `first` is its slot. With no sizes, each has one member. */
static Status group_by_slot(Report *report, const Model *model, const uint32_t *sizes) {
    uint32_t *slots = NULL;
    TRY(model_slots_by_id(model, &slots));
    for (uint32_t i = 0; i < model->row_count; i++)
        if (!sizes || sizes[slots[i]])
            report->groups[report->group_count++] =
                (struct Group){model->ids[slots[i]], sizes ? sizes[slots[i]] : 1, slots[i]};
    free(slots);
    return SQLITE_OK;
}

/* aura_graph */

typedef struct GraphReport {
    Graph graph;
    int64_t *ids;
} GraphReport;

static Status read_graph_order(Host *host, sqlite3_value **arguments, Order *order) {
    static const char *const methods[] = {"exact", "zorder", "znp", NULL};
    int method = GRAPH_EXACT;
    if (arguments[2]) TRY(argument_word(host, "aura_graph", "method", arguments[2], methods, &method));
    order->option = method;
    return argument_integer(host, "aura_graph", "k", arguments[1], 0, &order->count);
}

static Status fill_graph(Report *report, Index *index, const Order *order) {
    Job job = index_job(index);
    TRY(start_report(report, sizeof(GraphReport), job.model->row_count));
    GraphReport *contents = report->contents;
    contents->ids = calloc((size_t)job.model->slot_count + 1, sizeof(int64_t));
    if (!contents->ids) return SQLITE_NOMEM;
    memcpy(contents->ids, job.model->ids, job.model->slot_count * sizeof(int64_t));
    TRY(graph_build(&contents->graph, &job, order_count(order), (GraphMethod)order->option));
    return group_by_slot(report, job.model, contents->graph.counts);
}

static void graph_column(const Report *report, const struct Group *group, uint32_t member, int column,
                         sqlite3_context *context) {
    const GraphReport *contents = report->contents;
    size_t edge = group->first * contents->graph.k + member;
    if (column == 1) sqlite3_result_int64(context, contents->ids[contents->graph.slots[edge]]);
    if (column == 2) sqlite3_result_int64(context, member + 1);
    if (column == 3) sqlite3_result_double(context, contents->graph.distances[edge]);
}

static void free_graph(void *contents) {
    graph_free(&((GraphReport *)contents)->graph);
    free(((GraphReport *)contents)->ids);
}

/* aura_kmeans */

static Status read_kmeans_order(Host *host, sqlite3_value **arguments, Order *order) {
    if (arguments[2])
        TRY(argument_integer(host, "aura_kmeans", "seed", arguments[2], INT64_MIN, &order->option));
    return argument_integer(host, "aura_kmeans", "clusters", arguments[1], 1, &order->count);
}

static Status fill_clusters(Report *report, Index *index, const Order *order) {
    Job job = index_job(index);
    if (!job.model->layout.metric->euclidean)
        return REFUSE(&index->site.host, "aura_kmeans: means do not minimise l1 distances; it needs an index "
                                         "with metric=l2 or metric=cosine");
    TRY(start_report(report, sizeof(Clustering), job.model->row_count));
    TRY(kmeans(&job, order_count(order), (uint64_t)order->option, report->contents));
    return group_by_slot(report, job.model, NULL);
}

static void cluster_column(const Report *report, const struct Group *group, uint32_t member, int column,
                           sqlite3_context *context) {
    (void)member;
    const Clustering *clustering = report->contents;
    if (clustering->clusters[group->first] == NO_CLUSTER) return;
    if (column == 1) sqlite3_result_int64(context, clustering->clusters[group->first] + 1);
    if (column == 2) sqlite3_result_double(context, clustering->distances[group->first]);
}

static void free_clusters(void *contents) {
    free(((Clustering *)contents)->clusters);
    free(((Clustering *)contents)->distances);
}

/* aura_impute */

typedef struct ImputeReport {
    Imputation imputation;
    Fields fields;
    Column *columns;
    sqlite3_value **categories; /* by gap, as the donor row spells it */
} ImputeReport;

static Status read_impute_order(Host *host, sqlite3_value **arguments, Order *order) {
    return argument_integer(host, "aura_impute", "k", arguments[1], 1, &order->count);
}

static Status copy_value(void *copy, sqlite3_stmt *row) {
    *(sqlite3_value **)copy = sqlite3_value_dup(sqlite3_column_value(row, 0));
    return *(sqlite3_value **)copy ? SQLITE_DONE : SQLITE_NOMEM;
}

static Status fetch_categories(ImputeReport *contents, Index *index, uint32_t column) {
    const Source *source = &index->source;
    sqlite3_stmt *statement = NULL;
    TRY(host_prepare(source->host, &statement, "SELECT r.\"%w\" FROM \"%w\".\"%w\" r WHERE r.\"%w\" = ?",
                     source->fields.items[column].name, source->schema, source->table, source->rowid));
    Status status = SQLITE_OK;
    for (size_t i = 0; i < contents->imputation.count && !status; i++) {
        const Gap *gap = contents->imputation.gaps + i;
        if (gap->column != column || gap->donor == NO_SLOT) continue;
        sqlite3_bind_int64(statement, 1, index->model->ids[gap->donor]);
        status = host_each(source->host, statement, copy_value, contents->categories + i);
    }
    sqlite3_finalize(statement);
    return status;
}

static Status fill_gaps(Report *report, Index *index, const Order *order) {
    Job job = index_job(index);
    const Layout *layout = &job.model->layout;
    TRY(start_report(report, sizeof(ImputeReport), order->only == NO_SLOT ? job.model->row_count : 1));
    ImputeReport *contents = report->contents;
    TRY(impute(&(Imputer){.job = job}, order_count(order), order->only, &contents->imputation));
    contents->categories = calloc(contents->imputation.count + 1, sizeof(sqlite3_value *));
    contents->columns = calloc(layout->column_count, sizeof(Column));
    if (!contents->categories || !contents->columns) return SQLITE_NOMEM;
    for (uint32_t c = 0; c < layout->column_count; c++) {
        contents->columns[c] = layout->columns[c];
        TRY(fields_add(&contents->fields, index->source.fields.items[c].name, ""));
        if (layout->columns[c].traits.by_equality) TRY(fetch_categories(contents, index, c));
    }
    for (size_t i = 0; i < contents->imputation.count; i++) {
        const Gap *gap = contents->imputation.gaps + i;
        if (!i || gap->slot != gap[-1].slot)
            report->groups[report->group_count++] = (struct Group){job.model->ids[gap->slot], 0, i};
        report->groups[report->group_count - 1].size++;
    }
    return SQLITE_OK;
}

static void result_vector(sqlite3_context *context, const double *means, uint32_t length) {
    float *vector = sqlite3_malloc64(length * sizeof *vector);
    for (uint32_t i = 0; vector && i < length; i++) vector[i] = (float)means[i];
    if (vector)
        sqlite3_result_blob64(context, vector, length * sizeof *vector, sqlite3_free);
    else
        sqlite3_result_error_nomem(context);
}

static void gap_column(const Report *report, const struct Group *group, uint32_t member, int column,
                       sqlite3_context *context) {
    const ImputeReport *contents = report->contents;
    const Gap *gap = contents->imputation.gaps + group->first + member;
    const double *means = contents->imputation.values + gap->first;
    const Column *filled = contents->columns + gap->column;
    if (column == 1)
        sqlite3_result_text(context, contents->fields.items[gap->column].name, -1, SQLITE_TRANSIENT);
    else if (contents->categories[group->first + member])
        sqlite3_result_value(context, contents->categories[group->first + member]);
    else if (gap->donor != NO_SLOT && filled->traits.vector)
        result_vector(context, means, filled->width);
    else if (gap->donor != NO_SLOT)
        sqlite3_result_double(context, *means);
}

static void free_gaps(void *owned) {
    ImputeReport *contents = owned;
    for (size_t i = 0; contents->categories && i < contents->imputation.count; i++)
        sqlite3_value_free(contents->categories[i]);
    free(contents->categories);
    free(contents->columns);
    fields_free(&contents->fields);
    imputation_free(&contents->imputation);
}

const ReportKind *report_kind(size_t position) {
    static const ReportKind kinds[] = {
        {"aura_graph", "aura_graph('nn', k [, method])",
         "CREATE TABLE x(id INTEGER, neighbor INTEGER, rank INTEGER, dist REAL, index_name HIDDEN, k HIDDEN, "
         "method HIDDEN)",
         4, false, read_graph_order, fill_graph, graph_column, free_graph},
        {"aura_kmeans", "aura_kmeans('nn', clusters [, seed])",
         "CREATE TABLE x(id INTEGER, cluster INTEGER, dist REAL, index_name HIDDEN, clusters HIDDEN, seed "
         "HIDDEN)",
         3, false, read_kmeans_order, fill_clusters, cluster_column, free_clusters},
        {"aura_impute", "aura_impute('nn', k)",
         "CREATE TABLE x(id INTEGER, name TEXT, value, index_name HIDDEN, k HIDDEN)", 3, true,
         read_impute_order, fill_gaps, gap_column, free_gaps},
    };
    return position < COUNT_OF(kinds) ? kinds + position : NULL;
}
