/*
 * Exact search. Three lower bounds stand between a row and its true distance: the box of its leaf, the CMM's
 * sum for its codes, and its cached single-precision coordinates. Leaves are visited nearest first.
 */
#include "base/sort.h"
#include "cmm/cache.h"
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
    ROWS_WORTH_A_RERANK = 24,
    /* What the entries of a wide input vector should come to: on average, and each attribute's greatest. */
    BEST_MEAN_ENTRY = 56,
    BEST_PEAK_ENTRY = 255
};

static const float greatest_input_scale = 1e30F;

static Terms terms_of(const Searcher *searcher, const Term *items, uint32_t count) {
    return (Terms){items, count, searcher->probe.model->layout.metric != METRIC_L1};
}

static Terms axis_terms(const Searcher *searcher) {
    return terms_of(searcher, searcher->probe.axis_terms, searcher->probe.model->boxes.axis_count);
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

/* The input vector */

/* Fills the input vector so that the limit comes to `full_scale`. */
static void fill_input(Searcher *searcher) {
    const Probe *probe = &searcher->probe;
    searcher->input_scale = LESSER(searcher->full_scale / searcher->limit, greatest_input_scale);
    probe->kernel->fill_input(terms_of(searcher, probe->terms, searcher->input.attributes),
                              probe->model->quantiser.ranges, searcher->input.code_span,
                              searcher->input_scale, searcher->entries);
}

/*
 * A wide sum passes the limit soonest if it starts with the attributes whose entries are largest. And where
 * entries are small, a larger scale loses less to rounding down, while few saturate.
 */
static void tune_wide_input(Searcher *searcher) {
    const Quantiser *quantiser = &searcher->probe.model->quantiser;
    uint32_t attributes = searcher->input.attributes;
    uint32_t *order = searcher->attribute_order;
    float mean_entry = 0;
    float peak_entry = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        const uint8_t *entries = searcher->entries + (size_t)i * MAX_CODES;
        uint32_t codes = quantiser_missing_code(quantiser, i);
        uint32_t total = 0;
        for (uint8_t code = 0; code < MAX_CODES; code++)
            total += (uint8_t)(entries[code] & -(code < (uint8_t)codes));
        float mean = (float)total / (float)codes;
        searcher->ranking[i] = pack_word(UINT8_MAX - (uint32_t)mean, i);
        mean_entry += mean / (float)attributes;
        peak_entry += (float)GREATER(entries[0], entries[codes - 1]) / (float)attributes;
    }
    sort_by_key(searcher->ranking, searcher->ranking + attributes, attributes);
    for (uint32_t i = 0; i < attributes; i++) order[i] = word_index(searcher->ranking[i]);
    /* Past its end, the order points into the next leaf. */
    for (uint32_t i = 0; i < LOOK_AHEAD; i++) order[attributes + i] = order[i] + attributes;
    float growth =
        LESSER(BEST_MEAN_ENTRY / GREATER(mean_entry, 10), BEST_PEAK_ENTRY / GREATER(peak_entry, 1));
    if (growth < 1.2F) return;
    searcher->full_scale = LESSER(searcher->full_scale * growth, UINT16_MAX - 1);
    fill_input(searcher);
}

/* Fills the input vector anew whenever the limit has fallen far enough to waste its precision. */
static void update_input(Searcher *searcher) {
    if (searcher->input_scale == 0) {
        searcher->full_scale = (float)input_full_scale(searcher->input.attributes);
        fill_input(searcher);
        if (searcher->input.wide) tune_wide_input(searcher);
    } else if (searcher->limit * searcher->input_scale < 0.8F * searcher->full_scale &&
               searcher->input_scale < greatest_input_scale) {
        fill_input(searcher);
    }
    searcher->input.limit = (uint32_t)(searcher->limit * searcher->input_scale);
}

/* A 4-bit code's entry is the least of those of the codes that it stands for. */
static void fill_pair_entries(Searcher *searcher) {
    const Model *model = searcher->probe.model;
    uint32_t factor = coarse_factor(model);
    uint32_t attributes = searcher->input.attributes;
    for (size_t i = 0; i < attributes + attributes % 2; i++) {
        uint8_t *coarse =
            memset(searcher->pair_entries[i / 2] + i % 2 * 16, i < attributes ? UINT8_MAX : 0, 16);
        for (uint32_t code = 0; i < attributes && code < searcher->input.code_span; code++) {
            uint8_t *least = coarse + code * factor / 256 % 16;
            *least = LESSER(searcher->entries[i * MAX_CODES + code], *least);
        }
    }
    searcher->pair_scale = searcher->input_scale;
}

/* Late in a search most leaves have no candidate, and half the bytes can show that. Where they do not, it
 * rests.
 */
static uint64_t screen_by_pairs(Searcher *searcher, uint32_t first, uint64_t leaves) {
    static const uint32_t in_order[MAX_AXES / 2 + LOOK_AHEAD] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                                 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                                 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    const Model *model = searcher->probe.model;
    if (!model->cache.pairs || !cache_is_whole(model)) return leaves;
    if (searcher->pair_credit < 0) {
        searcher->pair_credit += 2;
        return leaves;
    }
    update_input(searcher);
    if (searcher->pair_scale != searcher->input_scale) fill_pair_entries(searcher);
    Input input = {searcher->pair_entries[0],
                   in_order,
                   searcher->input.wide,
                   divide_up(searcher->input.attributes, 2),
                   PAIRED_CODES,
                   searcher->input.limit};
    uint64_t hits[FANOUT];
    uint64_t passed = searcher->probe.kernel->recall(&input, cache_pairs(model, first), leaves, hits);
    searcher->pair_credit += (int32_t)count_bits(leaves) - 2 * (int32_t)count_bits(passed);
    return passed;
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
    /* Among far more rows than k, the likeliest go first, and the limit that they set weeds out the others.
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
    for (uint64_t each = searcher->request.filter ? leaves : 0; each;) {
        uint32_t lane = take_bit(&each);
        leaves ^= (uint64_t)!searcher->request.filter[first + lane] << lane;
    }
    update_input(searcher);
    leaves =
        searcher->probe.kernel->recall(&searcher->input, model_codes(model, first * LEAF_ROWS), leaves, hits);
    /* Rows queued by earlier recalls have arrived from memory by now. */
    if (searcher->waiting_count >= ROWS_WORTH_A_RERANK) TRY(rerank_now(searcher));
    while (leaves) {
        uint32_t lane = take_bit(&leaves);
        uint64_t rows = hits[lane] & eligible_rows(searcher, first + lane);
        bool sift = count_bits(rows) >= HITS_WORTH_A_SKETCH && has_sharp_sketch(model, first + lane);
        TRY(sift ? sift_by_sketch(searcher, first + lane, rows) : rerank_later(searcher, first + lane, rows));
    }
    return STATUS_OK;
}

static Status visit_leaf(Searcher *searcher, uint32_t leaf) {
    const Model *model = searcher->probe.model;
    uint64_t rows = eligible_rows(searcher, leaf);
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
    leaves = screen_by_pairs(searcher, node->first, leaves);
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
    searcher->input_scale = searcher->pair_scale = 0;
    searcher->pair_credit = -(int32_t)(6 + searcher->nearest.k / 8);
    uint32_t top = 0;
    while ((model_leaf_count(searcher->probe.model) - 1) >> (FANOUT_BITS * (top + 1))) top++;
    TRY(open_node(searcher, top, 0));
    while (searcher->frontier_count && (int32_t)word_key(searcher->frontier[0]) <= key_limit(searcher) &&
           searcher->nearest.worst >= searcher->request.enough)
        TRY(visit_front(searcher));
    return STATUS_OK;
}
