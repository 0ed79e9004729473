#include "vtab/reports/graph_report.h"

#include "analysis/graph/graph.h"
#include "vtab/arguments.h"

enum { AT_NEIGHBOR = 1, AT_RANK, AT_EDGE_DIST, GRAPH_COLUMNS };

typedef struct Edges {
    Graph graph;
    int64_t *ids; /* by slot */
} Edges;

static Status read_arguments(Host *host, sqlite3_value **given, ReportArguments *arguments) {
    static const char *const methods[] = {
        [GRAPH_EXACT] = "exact", [GRAPH_ZORDER] = "zorder", [GRAPH_ZNP] = "znp", NULL};
    int method = GRAPH_EXACT;
    if (given[2]) TRY(argument_word(host, "aura_graph", "method", given[2], methods, &method));
    arguments->option = method;
    return argument_integer(host, "aura_graph", "k", given[1], 0, &arguments->count);
}

static Status fill_report(Report *report, Index *index, Report *earlier) {
    (void)earlier;
    Job job = index_job(index);
    Edges *edges = report->contents;
    TRY(graph_build(&edges->graph, &job, report_count(report), (GraphMethod)report->arguments.option));
    edges->ids = calloc((size_t)job.model->slot_count + 1, sizeof(int64_t));
    if (!edges->ids) return SQLITE_NOMEM;
    memcpy(edges->ids, job.model->ids, job.model->slot_count * sizeof(int64_t));
    return report_group_by_slot(report, job.model, edges->graph.counts);
}

static void result_column(const Report *report, const Group *group, uint32_t member, int column,
                          sqlite3_context *context) {
    const Edges *edges = report->contents;
    size_t edge = group->first * edges->graph.k + member;
    if (column == AT_NEIGHBOR) sqlite3_result_int64(context, edges->ids[edges->graph.slots[edge]]);
    if (column == AT_RANK) sqlite3_result_int64(context, member + 1);
    if (column == AT_EDGE_DIST) sqlite3_result_double(context, edges->graph.distances[edge]);
}

static void free_contents(void *contents) {
    Edges *edges = contents;
    graph_free(&edges->graph);
    free(edges->ids);
}

const ReportKind graph_report = {
    .name = "aura_graph",
    .usage = "aura_graph('nn', k [, method])",
    .visible_sql = "id INTEGER, neighbor INTEGER, rank INTEGER, dist REAL",
    .visible_columns = GRAPH_COLUMNS,
    .argument_names = {"index_name", "k", "method"},
    .required_arguments = 2,
    .contents_size = sizeof(Edges),
    .read_arguments = read_arguments,
    .fill = fill_report,
    .column = result_column,
    .free_contents = free_contents,
};
