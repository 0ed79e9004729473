/* The state of a search. One searcher serves one thread and one model, for any number of searches. */
#ifndef AURAKNN_SEARCHER_H
#define AURAKNN_SEARCHER_H

#include "cmm/cache.h"
#include "search/nearest.h"
#include "search/probe.h"
#include "search/request.h"

/* A node of the tree whose boxes have been bounded. Its children are visited in order of their keys. */
typedef struct OpenNode {
    int32_t keys[FANOUT];
    uint32_t level, first;
} OpenNode;

/* What is known of the last row that had duplicates: see duplicates.h. */
typedef struct Duplicates {
    bool known;
    uint64_t changes; /* of the model then */
    double *query;
    uint32_t *slots; /* its nearest rows */
    uint32_t count;
    size_t capacity;
} Duplicates;

typedef struct Searcher {
    Probe probe;
    Nearest nearest;     /* the answer */
    uint64_t candidates; /* rows whose true distance the last search computed */
    RowSource *source;   /* NULL on worker threads, which need the whole cache */

    Request request;
    float limit; /* on bounds, from the k-th distance so far; it only falls during a search */
    Pacer pacer;
    uint64_t searches; /* counted only in checked builds */

    /* rerank.c */
    Arena arena;
    void *spare_rows;
    uint32_t waiting[MAX_OFFER]; /* candidates whose rows are on their way from memory */
    uint32_t waiting_count;

    /* lookup_table.c */
    LookupTable table;
    uint8_t *entries;
    float full_scale;  /* what the limit came to when the table was filled */
    float table_scale; /* entries per unit of bound; 0 until the table has been filled */
    uint32_t *attribute_order;
    uint64_t *ranking;
    uint8_t entries_4bit[MAX_4BIT_ATTRIBUTES / 2][MAX_CODES];
    float scale_4bit;      /* the table scale that those were made at */
    int32_t screen_credit; /* leaves that the 4-bit screen has ruled out, less those that it has not */

    /* exact.c */
    OpenNode *nodes;
    uint64_t *frontier; /* a min-heap of each open node's least key, packed with its place in `nodes` */
    size_t node_count, node_capacity, frontier_count, frontier_capacity;
    uint32_t leaves_visited;

    Duplicates duplicates;
} Searcher;

Status searcher_create(Searcher *searcher, const Model *model, const Kernel *kernel, RowSource *source);
void searcher_free(Searcher *searcher);

/* The row stays valid until the searcher reads another. */
Status searcher_read(Searcher *searcher, uint32_t slot, const void **row);
Status searcher_aim_at_slot(Searcher *searcher, uint32_t slot);

#endif
