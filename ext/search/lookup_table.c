#include "search/lookup_table.h"

#include "base/sort.h"
#include "cmm/cache.h"

/* What the entries of a wide input vector should come to: on average, and at most. */
enum { BEST_MEAN_ENTRY = 56, BEST_PEAK_ENTRY = 320 };

static const float greatest_input_scale = 1e30F;

void input_reset(Searcher *searcher) {
    searcher->input_scale = searcher->pair_scale = 0;
    /* The first sweeps meet too many candidates for a screen to help. */
    searcher->pair_credit = -(int32_t)(6 + searcher->nearest.k / 8);
}

/* Fills the input vector so that the limit comes to `full_scale`. */
static void fill_input(Searcher *searcher) {
    const Probe *probe = &searcher->probe;
    searcher->input_scale = LESSER(searcher->full_scale / searcher->limit, greatest_input_scale);
    probe->kernel->fill_input(probe_terms(probe, probe->terms, searcher->input.attributes),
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
        for (uint8_t code = 0; code < (uint8_t)MAX_CODES; code++)
            total += (uint8_t)(entries[code] & -(code < (uint8_t)codes));
        float mean = (float)total / (float)codes;
        searcher->ranking[i] = pack_word(UINT8_MAX - (uint32_t)mean, i);
        mean_entry += mean / (float)attributes;
        peak_entry = fmaxf((float)GREATER(entries[0], entries[codes - 1]), peak_entry);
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

void input_update(Searcher *searcher) {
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
            uint8_t *least = coarse + coarse_code(factor, code);
            *least = LESSER(searcher->entries[i * MAX_CODES + code], *least);
        }
    }
    searcher->pair_scale = searcher->input_scale;
}

uint64_t input_screen_leaves(Searcher *searcher, uint32_t first, uint64_t leaves) {
    static const uint32_t in_order[MAX_AXES / 2 + LOOK_AHEAD] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                                 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                                 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    const Model *model = searcher->probe.model;
    if (!model->cache.pairs || !cache_is_whole(model)) return leaves;
    if (searcher->pair_credit < 0) {
        searcher->pair_credit += 2;
        return leaves;
    }
    input_update(searcher);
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
