/*
 * Exact search. Three lower bounds stand between a row and its true distance: the box of its leaf, the CMM's
 * sum for its codes, and its cached single-precision coordinates. Leaves are visited nearest first.
 * docs/exactness.md shows that no bound rules out a neighbour. The constants here affect only speed.
 */
#include "search/exact.h"

#include "base/sort.h"
#include "search/lookup_table.h"
#include "search/rerank.h"

/* Above the key of any limit, even an infinite one. */
enum { NO_KEY = INT32_MAX };

/* When a leaf's codes are scanned, rather than its cached coordinates. */
enum {
    /* Until this many leaves have been read, the limit is too loose to be worth a look-up table. */
    LEAVES_BEFORE_SCAN = 2,
    /* With few attributes, coordinates are about as quick to read as codes, and far sharper. */
    MOST_ATTRIBUTES_WITHOUT_SCAN = 9,
    /* A model of a few leaves cannot repay filling the table, or tuning a wide one. */
    MOST_LEAVES_WITHOUT_SCAN = 10,
    MOST_LEAVES_WITHOUT_WIDE_SCAN = 32
};

/* When all of a node's leaves are scanned at once, which is called a sweep. */
enum {
    /* The limit falls fastest in the first leaves, and for longer if k is large. */
    LEAVES_BEFORE_SWEEPS = 4,
    NEIGHBORS_PER_FURTHER_LEAF = 16,
    /* A candidate that must be fetched from the source costs far more, so a tight limit is worth more. */
    UNCACHED_WAIT_FACTOR = 8,
    /* A search that has gone on this many times as long will read much of the table in any order. */
    WIDER_SWEEP_WAIT_FACTOR = 20,
    /* With so few attributes, boxes alone end a search within a few leaves. */
    MOST_ATTRIBUTES_WITHOUT_SWEEPS = 4
};

/* What becomes of a scan's hits. */
enum {
    /* With fewer in a leaf, their true distances cost less than reading its coordinates. */
    HITS_WORTH_COORDINATES = 10,
    WIDE_HITS_WORTH_COORDINATES = 6,
    /* Enough to share a rerank's overhead, and few enough to keep the limit fresh. */
    ROWS_WORTH_A_RERANK = 2 * ROW_BATCH
};

static Terms axis_terms(const Searcher *searcher) {
    return probe_terms(&searcher->probe, searcher->probe.axis_terms, searcher->probe.model->boxes.axis_count);
}

/* A key's last bits are its lane, so the limit's are all set: docs/exactness.md, "Boxes". */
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

/* Boxes past the last leaf, and those in which the filter has no row, get no key. */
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
    int32_t key = searcher->probe.kernel->min_key(node->keys, 0);
    if (key > key_limit(searcher)) return STATUS_OK;
    uint64_t entry = pack_word((uint32_t)key, (uint32_t)searcher->node_count++);
    size_t at = searcher->frontier_count++;
    for (; at && entry < searcher->frontier[(at - 1) / 2]; at = (at - 1) / 2)
        searcher->frontier[at] = searcher->frontier[(at - 1) / 2];
    searcher->frontier[at] = entry;
    return STATUS_OK;
}

/* Leaves */

/* About the `wanted` rows with the least bounds, and no fewer, found by bisecting a threshold. */
static uint64_t least_rows(const Kernel *kernel, const float *bounds, uint64_t rows, uint32_t wanted) {
    enum { MOST_STEPS = 10 };                       /* ties may allow no good threshold */
    const float first_cut = 0.25F;                  /* the wanted rows are usually a small part of the leaf */
    uint32_t near_enough = wanted + wanted / 4 + 2; /* a few more distances cost less than another step */
    float low = 0;
    float high = 0;
    for (size_t lane = 0; lane < LEAF_ROWS; lane += ROW_BATCH) high = GREATER(bounds[lane], high);
    uint64_t least = rows;
    for (int step = 0; step < MOST_STEPS; step++) {
        float middle = low + (high - low) * (step ? 0.5F : first_cut);
        uint64_t within = rows & kernel->rows_within(bounds, middle);
        uint32_t count = count_bits(within);
        if (count < wanted) {
            low = middle;
            continue;
        }
        high = middle;
        least = within;
        if (count <= near_enough) break;
    }
    return least;
}

static Status sift_by_coordinates(Searcher *searcher, uint32_t leaf, uint64_t rows) {
    const Kernel *kernel = searcher->probe.kernel;
    float bounds[LEAF_ROWS];
    rows &= kernel->bound_rows(axis_terms(searcher), cache_coordinates(searcher->probe.model, leaf),
                               searcher->limit, bounds);
    /*
     * The likeliest k go first, so that the limit that they set weeds out the rest. That takes a second
     * rerank, which pays only if it can save half as many again and a batch.
     */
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
    return model_leaf_count(model) <=
           (model->layout.attributes > MAX_NARROW ? MOST_LEAVES_WITHOUT_WIDE_SCAN : MOST_LEAVES_WITHOUT_SCAN);
}

static bool has_all_coordinates(const Model *model, uint32_t leaf) {
    return leaf < model->cache.leaves && model->boxes.axis_count == model->layout.attributes;
}

/* Fast-scans some of the FANOUT leaves from `first` on. */
static Status scan_leaves(Searcher *searcher, uint32_t first, uint64_t leaves) {
    const Model *model = searcher->probe.model;
    uint64_t hits[FANOUT];
    lookup_update(searcher);
    leaves = searcher->probe.kernel->fast_scan(&searcher->table, model_codes(model, first * LEAF_ROWS),
                                               leaves, hits);
    /* Rows queued by earlier scans have arrived from memory by now. */
    if (searcher->waiting_count >= ROWS_WORTH_A_RERANK) TRY(rerank_now(searcher));
    while (leaves) {
        uint32_t lane = take_bit(&leaves);
        uint64_t rows = eligible_rows(searcher, first + lane, hits[lane]);
        bool sift = count_bits(rows) >=
                        (searcher->table.wide ? WIDE_HITS_WORTH_COORDINATES : HITS_WORTH_COORDINATES) &&
                    has_all_coordinates(model, first + lane);
        TRY(sift ? sift_by_coordinates(searcher, first + lane, rows)
                 : rerank_later(searcher, first + lane, rows));
    }
    return STATUS_OK;
}

static Status visit_leaf(Searcher *searcher, uint32_t leaf) {
    const Model *model = searcher->probe.model;
    uint64_t rows = eligible_rows(searcher, leaf, UINT64_MAX);
    if (!rows) return STATUS_OK;
    searcher->leaves_visited++;
    bool worth_scan = !is_small(model) && searcher->leaves_visited > LEAVES_BEFORE_SCAN &&
                      model->layout.attributes > MOST_ATTRIBUTES_WITHOUT_SCAN;
    if (searcher->limit < INFINITY && (worth_scan || !has_all_coordinates(model, leaf)))
        TRY(scan_leaves(searcher, leaf, 1));
    else
        TRY(leaf < model->cache.leaves ? sift_by_coordinates(searcher, leaf, rows)
                                       : rerank_later(searcher, leaf, rows));
    return rerank_now(searcher);
}

/*
 * Nearest first matters most while the limit is falling fast. Later it is quicker to take all that is left of
 * a node at once, and later still of a node's parent.
 */
static bool should_sweep(const Searcher *searcher, uint32_t level) {
    const Model *model = searcher->probe.model;
    uint32_t warm_up = (LEAVES_BEFORE_SWEEPS + searcher->nearest.k / NEIGHBORS_PER_FURTHER_LEAF) *
                       (cache_is_whole(model) ? 1 : UNCACHED_WAIT_FACTOR);
    return level <= 1 && !is_small(model) &&
           searcher->leaves_visited >= (level ? WIDER_SWEEP_WAIT_FACTOR * warm_up : warm_up) &&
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
    leaves = lookup_screen_leaves(searcher, node->first, leaves);
    if (leaves) TRY(scan_leaves(searcher, node->first, leaves));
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
    requeue_front(searcher, searcher->probe.kernel->min_key(node->keys, key + 1));
    uint32_t child = node->first + (uint32_t)key % FANOUT;
    if (node->level) return open_node(searcher, node->level - 1, child);
    TRY(visit_leaf(searcher, child));
    return rerank_pace(searcher, 1);
}

Status choose_by_bounds(Searcher *searcher) {
    searcher->node_count = searcher->frontier_count = 0;
    searcher->leaves_visited = 0;
    lookup_reset(searcher);
    /* The lowest level that has all the leaves in use under one node. */
    uint32_t top = 0;
    while ((model_leaf_count(searcher->probe.model) - 1) >> (FANOUT_BITS * (top + 1))) top++;
    ASSERT(top < searcher->probe.model->boxes.level_count);
    TRY(open_node(searcher, top, 0));
    while (searcher->frontier_count && (int32_t)word_key(searcher->frontier[0]) <= key_limit(searcher) &&
           searcher->nearest.worst >= searcher->request.enough)
        TRY(visit_front(searcher));
    return STATUS_OK;
}
