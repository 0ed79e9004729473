/* What a search is asked for, apart from the query's values. */
#ifndef AURAKNN_REQUEST_H
#define AURAKNN_REQUEST_H

#include "search/filter.h"
#include "search/neighbor.h"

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

/* Those of some rows of a leaf that are searchable and that the request allows, whatever their distances. */
static inline uint64_t request_rows(const Request *request, const Model *model, uint32_t leaf,
                                    uint64_t rows) {
    rows &= model->searchable[leaf] & filter_rows(request->filter, leaf);
    if (request->skip / LEAF_ROWS == leaf) rows &= ~((uint64_t)1 << (request->skip % LEAF_ROWS));
    for (uint64_t each = request->ids ? rows : 0; each;) {
        uint32_t lane = take_bit(&each);
        int64_t id = model->ids[leaf * LEAF_ROWS + lane];
        rows ^= (uint64_t)(id < request->ids->least || id > request->ids->greatest) << lane;
    }
    return rows;
}

#endif
