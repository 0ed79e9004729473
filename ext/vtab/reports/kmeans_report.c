#include "vtab/reports/kmeans_report.h"

#include "analysis/clusters/kmeans.h"
#include "vtab/arguments.h"

enum { AT_CLUSTER = 1, AT_CENTRE_DIST, KMEANS_COLUMNS };

static Status read_arguments(Host *host, sqlite3_value **given, ReportArguments *arguments) {
    if (given[2]) TRY(argument_integer(host, "aura_kmeans", "seed", given[2], INT64_MIN, &arguments->option));
    return argument_integer(host, "aura_kmeans", "clusters", given[1], 1, &arguments->count);
}

static Status fill_report(Report *report, Index *index, Report *earlier) {
    (void)earlier;
    Job job = index_job(index);
    const Metric *metric = job.model->layout.metric;
    if (!metric->euclidean)
        return REFUSE(&index->site.host,
                      "aura_kmeans: means do not minimise %s distances; it needs an index with metric=l2 or "
                      "metric=cosine",
                      metric->name);
    TRY(kmeans(&job, report_count(report), (uint64_t)report->arguments.option, report->contents));
    return report_group_by_slot(report, job.model, NULL);
}

static void result_column(const Report *report, const Group *group, uint32_t member, int column,
                          sqlite3_context *context) {
    (void)member;
    const Clustering *clustering = report->contents;
    if (clustering->clusters[group->first] == NO_CLUSTER) return;
    if (column == AT_CLUSTER) sqlite3_result_int64(context, clustering->clusters[group->first] + 1);
    if (column == AT_CENTRE_DIST) sqlite3_result_double(context, clustering->distances[group->first]);
}

static void free_contents(void *contents) {
    Clustering *clustering = contents;
    free(clustering->clusters);
    free(clustering->distances);
}

const ReportKind kmeans_report = {
    .name = "aura_kmeans",
    .usage = "aura_kmeans('nn', clusters [, seed])",
    .visible_sql = "id INTEGER, cluster INTEGER, dist REAL",
    .visible_columns = KMEANS_COLUMNS,
    .argument_names = {"index_name", "clusters", "seed"},
    .required_arguments = 2,
    .contents_size = sizeof(Clustering),
    .read_arguments = read_arguments,
    .fill = fill_report,
    .column = result_column,
    .free_contents = free_contents,
};
