/*
 * Exact search. Three lower bounds stand between a row and its true distance: the box of its leaf, the CMM's
 * sum for its codes, and its cached single-precision coordinates. Leaves are visited nearest first.
 */
#include "base/sort.h"
#include "cmm/cache.h"
#include "search/lookup_table.h"
#include "search/methods.h"
#include "search/rerank.h"

enum {
    NO_KEY = INT32_MAX,
    /* Until this many leaves have been read, the limit is too loose to be worth an input vector. */
    LEAVES_BEFORE_RECALL = 2,
    LEAVES_BEFORE_SWEEPS = 4,
    SWEEPS_BEFORE_WIDER_SWEEPS = 20,
    /* With few attributes, coordinates are about as quick to read as codes, and far sharper. */
    MOST_ATTRIBUTES_WITHOUT_SWEEPS = 4,
    MOST_ATTRIBUTES_WITHOUT_RECALL = 9,
    /* Nor do a few leaves repay it. */
    MOST_LEAVES_WITHOUT_RECALL = 10,
    MOST_LEAVES_WITHOUT_WIDE_RECALL = 32,
    /* With fewer hits in a leaf, their true distances cost less than its coordinates. */
    HITS_WORTH_A_SKETCH = 10,
    WIDE_HITS_WORTH_A_SKETCH = 6,
    ROWS_WORTH_A_RERANK = 16
};

static Terms axis_terms(const Searcher *searcher) {
    return probe_terms(&searcher->probe, searcher->probe.axis_terms, searcher->probe.model->boxes.axis_count);
}

static int32_t key_limit(const Searcher *searcher) {
    return (int32_t)(float_bits(searcher->limit) | (FANOUT - 1));
}

/* The frontier */

static void sift_down(Searcher *searcher, uint64_t entry) {
    uint64_t *heap = searcher->frontier;
    size_t at = 0;
    for (size_t child = 1; child < searcher->frontier_count; at = child, child = 2 * child + 1) {
        child += child + 1 < searcher->frontier_count && heap[child + 1] < heap[child];
        if (entry < heap[child]) break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

/* Puts the front node back under its least unvisited key, or drops it if none is within the limit. */
static void requeue_front(Searcher *searcher, int32_t key) {
    uint32_t place = word_index(searcher->frontier[0]);
    sift_down(searcher, key <= key_limit(searcher) ? pack_word((uint32_t)key, place)
                                                   : searcher->frontier[--searcher->frontier_count]);
}

static void bound_node(const Searcher *searcher, uint32_t level, uint32_t number, OpenNode *node) {
    const Model *model = searcher->probe.model;
    node->level = level;
    node->first = number * FANOUT;
    searcher->probe.kernel->bound_boxes(axis_terms(searcher), boxes_node(&model->boxes, level, number),
                                        node->keys);
    uint32_t last = (model_leaf_count(model) - 1) >> (FANOUT_BITS * level);
    for (uint32_t lane = last - node->first + 1; lane < FANOUT; lane++) node->keys[lane] = NO_KEY;
    const Filter *filter = searcher->request.filter;
    for (uint64_t empty = filter ? filter->occupied[level][number] ^ low_bits(FANOUT) : 0; empty;)
        node->keys[take_bit(&empty)] = NO_KEY;
}

static Status open_node(Searcher *searcher, uint32_t level, uint32_t number) {
    TRY(RESERVE(searcher->nodes, searcher->node_capacity, searcher->node_count + 1));
    TRY(RESERVE(searcher->frontier, searcher->frontier_capacity, searcher->frontier_count + 1));
    OpenNode *node = searcher->nodes + searcher->node_count;
    bound_node(searcher, level, number, node);
    int32_t key = searcher->probe.kernel->least_key(node->keys, 0);
    if (key > key_limit(searcher)) return STATUS_OK;
    uint64_t entry = pack_word((uint32_t)key, (uint32_t)searcher->node_count++);
    size_t at = searcher->frontier_count++;
    for (; at && entry < searcher->frontier[(at - 1) / 2]; at = (at - 1) / 2)
        searcher->frontier[at] = searcher->frontier[(at - 1) / 2];
    searcher->frontier[at] = entry;
    return STATUS_OK;
}

/* Leaves */

/* About the `wanted` rows with the least bounds, and no fewer, found by halving a threshold. */
static uint64_t least_rows(const Kernel *kernel, const float *bounds, uint64_t rows, uint32_t wanted) {
    float low = 0;
    float high = 0;
    for (size_t lane = 0; lane < LEAF_ROWS; lane += ROW_BATCH) high = GREATER(bounds[lane], high);
    uint64_t least = rows;
    for (int step = 0; step < 10; step++) {
        float middle = low + (high - low) * (step ? 0.5F : 0.25F);
        uint64_t within = rows & kernel->rows_within(bounds, middle);
        uint32_t count = count_bits(within);
        if (count < wanted) {
            low = middle;
            continue;
        }
        high = middle;
        least = within;
        if (count <= wanted + wanted / 4 + 2) break;
    }
    return least;
}

static Status sift_by_sketch(Searcher *searcher, uint32_t leaf, uint64_t rows) {
    const Kernel *kernel = searcher->probe.kernel;
    float bounds[LEAF_ROWS];
    rows &= kernel->bound_rows(axis_terms(searcher), cache_sketch(searcher->probe.model, leaf),
                               searcher->limit, bounds);
    /* Of far more rows than k, the likeliest go first, and the limit that they set weeds out the rest. */
    uint32_t k = searcher->nearest.k;
    if (k < LEAF_ROWS && count_bits(rows) > k + k / 2 + ROW_BATCH) {
        uint64_t first = least_rows(kernel, bounds, rows, k);
        TRY(rerank_later(searcher, leaf, first));
        TRY(rerank_now(searcher));
        rows &= ~first & kernel->rows_within(bounds, searcher->limit);
    }
    return rerank_later(searcher, leaf, rows);
}

static bool is_small(const Model *model) {
    return model_leaf_count(model) <= (model->layout.attributes > MAX_NARROW ? MOST_LEAVES_WITHOUT_WIDE_RECALL
                                                                             : MOST_LEAVES_WITHOUT_RECALL);
}

static bool has_sharp_sketch(const Model *model, uint32_t leaf) {
    return leaf < model->cache.leaves && model->boxes.axis_count == model->layout.attributes;
}

/* Recalls some leaves of one node at once. */
static Status recall_leaves(Searcher *searcher, uint32_t first, uint64_t leaves) {
    const Model *model = searcher->probe.model;
    uint64_t hits[FANOUT];
    input_update(searcher);
    leaves =
        searcher->probe.kernel->recall(&searcher->input, model_codes(model, first * LEAF_ROWS), leaves, hits);
    /* Rows queued by earlier recalls have arrived from memory by now. */
    if (searcher->waiting_count >= ROWS_WORTH_A_RERANK) TRY(rerank_now(searcher));
    while (leaves) {
        uint32_t lane = take_bit(&leaves);
        uint64_t rows = eligible_rows(searcher, first + lane, hits[lane]);
        bool sift =
            count_bits(rows) >= (searcher->input.wide ? WIDE_HITS_WORTH_A_SKETCH : HITS_WORTH_A_SKETCH) &&
            has_sharp_sketch(model, first + lane);
        TRY(sift ? sift_by_sketch(searcher, first + lane, rows) : rerank_later(searcher, first + lane, rows));
    }
    return STATUS_OK;
}

static Status visit_leaf(Searcher *searcher, uint32_t leaf) {
    const Model *model = searcher->probe.model;
    uint64_t rows = eligible_rows(searcher, leaf, UINT64_MAX);
    if (!rows) return STATUS_OK;
    searcher->leaves_visited++;
    bool worth_recall = !is_small(model) && searcher->leaves_visited > LEAVES_BEFORE_RECALL &&
                        model->layout.attributes > MOST_ATTRIBUTES_WITHOUT_RECALL;
    if (searcher->limit < INFINITY && (worth_recall || !has_sharp_sketch(model, leaf)))
        TRY(recall_leaves(searcher, leaf, 1));
    else
        TRY(leaf < model->cache.leaves ? sift_by_sketch(searcher, leaf, rows)
                                       : rerank_later(searcher, leaf, rows));
    return rerank_now(searcher);
}

/*
 * Nearest first matters most while the limit is falling fast. Later it is quicker to take all that is left of
 * a node at once, and later still of a node's parent.
 */
static bool should_sweep(const Searcher *searcher, uint32_t level) {
    const Model *model = searcher->probe.model;
    uint32_t warm_up = (LEAVES_BEFORE_SWEEPS + searcher->nearest.k / 16) * (cache_is_whole(model) ? 1 : 8);
    return level <= 1 && !is_small(model) &&
           searcher->leaves_visited >= (level ? SWEEPS_BEFORE_WIDER_SWEEPS * warm_up : warm_up) &&
           searcher->limit < INFINITY && model->layout.attributes > MOST_ATTRIBUTES_WITHOUT_SWEEPS;
}

/* The children from key `floor` up that are within the limit. */
static uint64_t children_left(const Searcher *searcher, const OpenNode *node, int32_t floor) {
    const Kernel *kernel = searcher->probe.kernel;
    return kernel->keys_within(node->keys, key_limit(searcher)) &
           ~(floor ? kernel->keys_within(node->keys, floor - 1) : 0);
}

static Status sweep_leaves(Searcher *searcher, const OpenNode *node, int32_t floor) {
    uint64_t leaves = children_left(searcher, node, floor);
    if (!leaves) return STATUS_OK;
    searcher->leaves_visited += count_bits(leaves);
    leaves = input_screen_leaves(searcher, node->first, leaves);
    if (leaves) TRY(recall_leaves(searcher, node->first, leaves));
    return rerank_pace(searcher, FANOUT);
}

/* Bounding all the children first keeps their boxes coming from memory side by side. */
static Status sweep_nodes(Searcher *searcher, const OpenNode *parent, int32_t floor) {
    OpenNode nodes[FANOUT];
    size_t count = 0;
    for (uint64_t left = children_left(searcher, parent, floor); left;)
        bound_node(searcher, 0, parent->first + take_bit(&left), nodes + count++);
    for (size_t i = 0; i < count; i++) TRY(sweep_leaves(searcher, nodes + i, 0));
    return STATUS_OK;
}

static Status visit_front(Searcher *searcher) {
    const OpenNode *node = searcher->nodes + word_index(searcher->frontier[0]);
    int32_t key = (int32_t)word_key(searcher->frontier[0]);
    if (should_sweep(searcher, node->level)) {
        requeue_front(searcher, NO_KEY);
        return node->level ? sweep_nodes(searcher, node, key) : sweep_leaves(searcher, node, key);
    }
    requeue_front(searcher, searcher->probe.kernel->least_key(node->keys, key + 1));
    uint32_t child = node->first + (uint32_t)key % FANOUT;
    if (node->level) return open_node(searcher, node->level - 1, child);
    TRY(visit_leaf(searcher, child));
    return rerank_pace(searcher, 1);
}

Status choose_by_bounds(Searcher *searcher) {
    searcher->node_count = searcher->frontier_count = 0;
    searcher->leaves_visited = 0;
    input_reset(searcher);
    uint32_t top = 0;
    while ((model_leaf_count(searcher->probe.model) - 1) >> (FANOUT_BITS * (top + 1))) top++;
    TRY(open_node(searcher, top, 0));
    while (searcher->frontier_count && (int32_t)word_key(searcher->frontier[0]) <= key_limit(searcher) &&
           searcher->nearest.worst >= searcher->request.enough)
        TRY(visit_front(searcher));
    return STATUS_OK;
}
