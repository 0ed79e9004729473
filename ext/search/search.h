/* Finds a probe's nearest rows in a model. One searcher serves one thread, for any number of searches. */
#ifndef AURAKNN_SEARCH_H
#define AURAKNN_SEARCH_H

#include "search/filter.h"
#include "search/nearest.h"
#include "search/probe.h"

typedef enum { METHOD_EXACT, METHOD_SCAN, METHOD_PYRAMID, METHOD_THREE_BITS } Method;

typedef struct IdRange {
    int64_t least, greatest;
} IdRange;

typedef struct Request {
    Method method;
    uint32_t k;
    double margin;         /* for METHOD_PYRAMID */
    double radius;         /* only rows this near */
    const Neighbor *after; /* if set, only rows that come after this one */
    const Filter *filter;  /* if set, only rows that pass it */
    const IdRange *ids;    /* if set, only rows whose ids lie in it */
    uint32_t skip;         /* a slot to leave out, or NO_SLOT */
    double enough;         /* stop as soon as k rows are nearer than this, whichever they are */
} Request;

static inline Request request_for(uint32_t k, uint32_t skip) {
    return (Request){.k = k, .radius = INFINITY, .skip = skip};
}

/* A node of the tree whose boxes have been bounded. Its children are visited in order of their keys. */
typedef struct OpenNode {
    int32_t keys[FANOUT];
    uint32_t level, first;
} OpenNode;

/* What is known of the last row that had twins: see twins.h. */
typedef struct Twins {
    bool known;
    uint64_t changes; /* of the model then */
    double *query;
    uint32_t *slots; /* its nearest rows */
    uint32_t count;
    size_t capacity;
    double distance_past; /* negative until found */
} Twins;

typedef struct Searcher {
    Probe probe;
    Nearest nearest;     /* the answer */
    uint64_t candidates; /* rows whose true distance the last search computed */
    RowSource *source;   /* NULL on worker threads, which need the whole cache */

    Request request;
    float limit; /* on bounds, from the k-th distance so far */
    uint64_t work_since_poll;

    Arena arena;
    void *spare_rows;
    uint32_t waiting[MAX_OFFER]; /* candidates whose rows are on their way from memory */
    uint32_t waiting_count;

    Input input;
    uint8_t *entries;
    uint8_t pair_entries[MAX_AXES / 2][MAX_CODES];
    float pair_scale;    /* the input scale that those were made at */
    int32_t pair_credit; /* leaves that the pairs have ruled out, less those that they have not */
    uint32_t *attribute_order;
    uint64_t *ranking;
    float full_scale;
    float input_scale; /* 0 until the input vector has been filled */

    OpenNode *nodes;
    uint64_t *frontier; /* a heap of each open node's least key, packed with its place in `nodes` */
    size_t node_count, node_capacity, frontier_count, frontier_capacity;
    uint32_t leaves_visited;

    Twins twins;
} Searcher;

Status searcher_create(Searcher *searcher, const Model *model, const Kernel *kernel, RowSource *source);
void searcher_free(Searcher *searcher);

/* The row stays valid until the searcher reads another. */
Status searcher_read(Searcher *searcher, uint32_t slot, const void **row);
Status searcher_aim_at_slot(Searcher *searcher, uint32_t slot);

/* Searches from the aimed probe. */
Status search(Searcher *searcher, const Request *request);
/* The same among a list of distinct slots. */
Status search_among(Searcher *searcher, const Request *request, const uint32_t *slots, uint32_t count);

#endif
