#include "analysis/graph/graph.h"

#include "analysis/graph/znp.h"
#include "search/duplicates.h"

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

typedef struct Finishing {
    Graph *graph;
    const Guesses *guesses;
} Finishing;

/* The approximate methods only propose neighbours. True distances choose among those and order them. */
static Status measure_edges(void *context, uint32_t worker, Searcher *searcher, uint32_t slot) {
    const Finishing *finishing = context;
    Graph *graph = finishing->graph;
    const Guesses *guesses = finishing->guesses;
    TRY(searcher_aim_at_slot(searcher, slot));
    /* A row with gaps ignores those columns, which the guesses could not do. */
    if (searcher->probe.present < guesses->attributes_with_values)
        return search_edges(graph, worker, searcher, slot);
    Request request = request_for(graph->k, slot);
    TRY(search_among(searcher, &request, guesses->slots + (size_t)slot * guesses->width, guesses->width));
    keep_edges(graph, &searcher->nearest, slot);
    return STATUS_OK;
}

Status graph_build(Graph *graph, const Job *job, uint32_t k, GraphMethod method) {
    const Model *model = job->model;
    *graph = (Graph){.k = LESSER(k, GREATER(model->row_count, 1) - 1), .slot_count = model->slot_count};
    TRY(arena_create(&graph->arena, take_graph_arrays, graph));
    memset(graph->counts, 0, graph->slot_count * sizeof *graph->counts);
    if (!graph->k) return STATUS_OK;
    if (method == GRAPH_EXACT || !znp_is_worthwhile(model, graph->k))
        return job_each_row(job, NULL, search_edges, graph);
    Guesses guesses = {0};
    Status status = znp_guess(job, graph->k, method == GRAPH_ZNP, &guesses);
    if (!status) status = job_each_row(job, NULL, measure_edges, &(Finishing){graph, &guesses});
    free(guesses.slots);
    return status;
}

Status graph_recall_row(const Graph *graph, Searcher *searcher, uint32_t slot) {
    Request request = request_for(graph->k, slot);
    return search_among(searcher, &request, graph->slots + (size_t)slot * graph->k, graph->counts[slot]);
}
