/* Every row's k nearest other rows. */
#ifndef AURAKNN_GRAPH_H
#define AURAKNN_GRAPH_H

#include "analysis/job.h"

typedef enum { GRAPH_EXACT, GRAPH_ZORDER, GRAPH_ZNP } GraphMethod;

/* A row's edges are k apart by slot, nearest first. A blank row has none. */
typedef struct Graph {
    Arena arena;
    uint32_t k, slot_count;
    uint32_t *counts, *slots;
    double *distances;
} Graph;

/* `k` is capped at the other searchable rows. `graph` needs freeing whether or not this succeeds. */
Status graph_build(Graph *graph, const Job *job, uint32_t k, GraphMethod method);
void graph_free(Graph *graph);

/* Leaves a row's edges in the searcher, as a search would. */
Status graph_load_edges(const Graph *graph, Searcher *searcher, uint32_t slot);

#endif
