#include "analysis/graph/graph.h"

#include "analysis/graph/znp.h"
#include "search/duplicates.h"

enum { GRAPH_EDGE_SIZE = sizeof(uint32_t) + sizeof(double) };

/* Rounding alone leaves a trial length far nearer to the true one than this part of it. */
static const double least_trusted_share = 0.9;

static void take_graph_arrays(Arena *arena, void *owner) {
    Graph *graph = owner;
    TAKE(arena, graph->counts, graph->slot_count);
    graph->slots = arena_take(arena, graph->slot_count, graph->k * sizeof(uint32_t));
    graph->distances = arena_take(arena, graph->slot_count, graph->k * sizeof(double));
}

void graph_free(Graph *graph) {
    arena_free(&graph->arena);
}

static void keep_edges(Graph *graph, const Nearest *nearest, uint32_t slot) {
    size_t first = (size_t)slot * graph->k;
    graph->counts[slot] = (uint32_t)nearest->count;
    for (size_t i = 0; i < nearest->count; i++) {
        graph->slots[first + i] = nearest->items[i].slot;
        graph->distances[first + i] = nearest->items[i].distance;
    }
}

static Status search_edges(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    (void)worker;
    Graph *graph = context;
    Request request = request_for(graph->k, slot);
    TRY(searcher_aim_at_slot(searcher, slot));
    TRY(search_from_row(searcher, &request));
    keep_edges(graph, &searcher->nearest, slot);
    return STATUS_OK;
}

typedef struct Reranking {
    Graph *graph;
    Shortlists shortlists;
    uint32_t weighted_attributes;
} Reranking;

/* If floats put the k-th neighbour much nearer than it is, they could not tell the neighbours apart. */
static bool was_blurred(const Shortlists *shortlists, const Searcher *searcher, uint32_t slot) {
    const Nearest *nearest = &searcher->nearest;
    if (!shortlists->trial_lengths || !nearest->count) return false;
    double length =
        searcher->probe.model->layout.metric->length_of(nearest->items[nearest->count - 1].distance);
    return length < INFINITY && shortlists->trial_lengths[slot] < least_trusted_share * length;
}

/* The approximate methods only propose neighbours. True distances choose among those and order them. */
static Status rerank_shortlist(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    const Reranking *reranking = context;
    Graph *graph = reranking->graph;
    const Shortlists *shortlists = &reranking->shortlists;
    TRY(searcher_aim_at_slot(searcher, slot));
    /* A row with gaps ignores those columns, which trial distances could not do. */
    if (searcher->probe.present < reranking->weighted_attributes)
        return search_edges(graph, worker, searcher, slot);
    Request request = request_for(graph->k, slot);
    TRY(search_among(searcher, &request, shortlists->slots + (size_t)slot * shortlists->width,
                     shortlists->width));
    if (was_blurred(shortlists, searcher, slot)) return search_edges(graph, worker, searcher, slot);
    keep_edges(graph, &searcher->nearest, slot);
    return STATUS_OK;
}

static Status build_approximately(Graph *graph, const Job *job, bool with_descent) {
    Reranking reranking = {.graph = graph};
    for (uint32_t i = 0; i < job->model->layout.attributes; i++)
        reranking.weighted_attributes += job->model->weights[i] > 0;
    Status status = znp_shortlist(job, graph->k, with_descent, &reranking.shortlists);
    if (!status) status = job_each_row(job, graph->k, rerank_shortlist, &reranking);
    shortlists_free(&reranking.shortlists);
    return status;
}

Status graph_build(Graph *graph, const Job *job, uint32_t k, GraphMethod method) {
    const Model *model = job->model;
    *graph =
        (Graph){.k = LESSER(k, GREATER(model->searchable_count, 1) - 1), .slot_count = model->slot_count};
    /* Once ZNP is done with its room, outlier factors that are drawn from the graph fit their lists in it. */
    size_t edge_size = GRAPH_EDGE_SIZE + (method == GRAPH_EXACT ? 0 : ZNP_EDGE_SIZE);
    if (!job_affords_lists(job, model->row_count, graph->k, edge_size)) return STATUS_TOO_LARGE;
    TRY(arena_create(&graph->arena, take_graph_arrays, graph));
    memset(graph->counts, 0, graph->slot_count * sizeof *graph->counts);
    if (!graph->k) return STATUS_OK;
    if (method == GRAPH_EXACT || !znp_is_worthwhile(model, graph->k))
        return job_each_row(job, graph->k, search_edges, graph);
    return build_approximately(graph, job, method == GRAPH_ZNP);
}

Status graph_load_edges(const Graph *graph, Searcher *searcher, uint32_t slot) {
    Request request = request_for(graph->k, slot);
    return search_among(searcher, &request, graph->slots + (size_t)slot * graph->k, graph->counts[slot]);
}
