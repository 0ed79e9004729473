#include "search/lookup_table.h"

#include "base/sort.h"

/* A wide table's scale grows until its entries reach one of these. */
enum {
    BEST_MEAN_ENTRY = 56,  /* rounding loses 1% of this, and an entry can be four times as much */
    BEST_PEAK_ENTRY = 320, /* a little over a byte: few rows lie under the outermost codes */
    LEAST_MEAN_ENTRY = 10  /* rounding makes a smaller mean too unreliable to grow by */
};

/* Filling the table costs as much as scanning several leaves, so it is done only to gain a fifth or so. */
static const float refill_below = 0.8F;
static const float least_growth = 1.2F;

/* Keeps the scale finite when the limit is nearly 0. */
static const float greatest_table_scale = 1e30F;

/*
 * The screen halves the cost of a leaf that it rules out, and adds half to one that it does not, so it runs
 * while it rules out at least as many as it passes. In debt, it rests, and each sweep pays some back. It
 * starts in debt, since the first sweeps meet too many candidates, and for longer if k is large.
 */
enum { FIRST_DEBT = 6, NEIGHBORS_PER_DEBT = 8, CREDIT_PER_REST = 2 };

void lookup_reset(Searcher *searcher) {
    searcher->table_scale = searcher->scale_4bit = 0;
    searcher->screen_credit = -(int32_t)(FIRST_DEBT + searcher->nearest.k / NEIGHBORS_PER_DEBT);
}

void lookup_fill(const Probe *probe, float scale, uint8_t *entries) {
    const Quantiser *quantiser = &probe->model->quantiser;
    Terms terms = probe_terms(probe, probe->terms, probe->model->layout.attributes);
    probe->kernel->fill_table(terms, quantiser->ranges, quantiser->code_span, scale, entries);
    /* The missing code has no range, so the kernel has given it the cap. */
    for (uint32_t i = 0; terms.has_gaps && i < terms.count; i++) {
        float gap = terms.items[i].gap;
        float entry = (terms.squared ? gap * gap : gap) * scale;
        entries[(size_t)i * MAX_CODES + quantiser_missing_code(quantiser, i)] =
            (uint8_t)LESSER(entry, UINT8_MAX);
    }
}

/* Fills the table so that the limit comes to `full_scale`. */
static void fill_table(Searcher *searcher) {
    searcher->table_scale = LESSER(searcher->full_scale / searcher->limit, greatest_table_scale);
    lookup_fill(&searcher->probe, searcher->table_scale, searcher->entries);
}

/* A fixed length, a mask and byte-wide counters let compilers make a few vector instructions of this. */
static uint32_t sum_first_entries(const uint8_t *entries, uint8_t count) {
    uint32_t total = 0;
    for (uint8_t code = 0; code < (uint8_t)MAX_CODES; code++) {
        uint8_t mask = (uint8_t) - (code < count);
        total += (uint8_t)(entries[code] & mask);
    }
    return total;
}

/*
 * A wide sum passes the limit soonest if it starts with the attributes whose entries are largest. And where
 * entries are small, a larger scale loses less to rounding down, while few saturate.
 */
static void tune_wide_table(Searcher *searcher) {
    const Quantiser *quantiser = &searcher->probe.model->quantiser;
    uint32_t attributes = searcher->table.attributes;
    uint32_t *order = searcher->attribute_order;
    float mean_entry = 0;
    float peak_entry = 0;
    for (uint32_t i = 0; i < attributes; i++) {
        const uint8_t *entries = searcher->entries + (size_t)i * MAX_CODES;
        uint32_t codes = quantiser_missing_code(quantiser, i);
        /* Bins hold equal counts, so the mean over codes is about the mean over rows. */
        float mean = (float)sum_first_entries(entries, (uint8_t)codes) / (float)codes;
        searcher->ranking[i] = pack_word(UINT8_MAX - (uint32_t)mean, i);
        mean_entry += mean / (float)attributes;
        peak_entry = fmaxf((float)GREATER(entries[0], entries[codes - 1]), peak_entry);
    }
    sort_by_key(searcher->ranking, searcher->ranking + attributes, attributes);
    for (uint32_t i = 0; i < attributes; i++) order[i] = word_index(searcher->ranking[i]);
    /* Past its end, the order has the kernel prefetch the next leaf's first attributes. */
    for (uint32_t i = 0; i < LOOK_AHEAD; i++) order[attributes + i] = order[i] + attributes;
    float growth = LESSER(BEST_MEAN_ENTRY / GREATER(mean_entry, LEAST_MEAN_ENTRY),
                          BEST_PEAK_ENTRY / GREATER(peak_entry, 1));
    if (growth < least_growth) return;
    searcher->full_scale = LESSER(searcher->full_scale * growth, UINT16_MAX - 1);
    fill_table(searcher);
}

void lookup_update(Searcher *searcher) {
    ASSERT(searcher->limit > 0 && searcher->limit < INFINITY);
    if (searcher->table_scale == 0) {
        searcher->full_scale = (float)lookup_full_scale(searcher->table.attributes);
        fill_table(searcher);
        if (searcher->table.wide) tune_wide_table(searcher);
    } else if (searcher->limit * searcher->table_scale < refill_below * searcher->full_scale &&
               searcher->table_scale < greatest_table_scale) {
        fill_table(searcher);
    }
    /* Sums are whole numbers, so rounding the limit down loses no row: docs/exactness.md, "Codes". */
    searcher->table.limit = (uint32_t)(searcher->limit * searcher->table_scale);
    ASSERT(searcher->table.limit < (searcher->table.wide ? UINT16_MAX : UINT8_MAX));
}

/* An attribute's 16 entries. Two attributes share a byte of codes, and a row of the table. */
static uint8_t *entries_4bit(Searcher *searcher, size_t attribute) {
    return searcher->entries_4bit[attribute / 2] + attribute % 2 * 16;
}

/* A 4-bit code's entry is the least of those of the codes that it stands for. */
static void fill_4bit_table(Searcher *searcher) {
    uint32_t factor = factor_4bit(searcher->probe.model);
    uint32_t attributes = searcher->table.attributes;
    uint32_t code_span = searcher->table.code_span;
    for (size_t i = 0; i < attributes; i++) {
        uint8_t *entries = memset(entries_4bit(searcher, i), UINT8_MAX, 16);
        for (uint32_t code = 0; code < code_span; code++) {
            uint8_t *least = entries + code_4bit(factor, code);
            *least = LESSER(searcher->entries[i * MAX_CODES + code], *least);
        }
    }
    /* An odd attribute's partner does not exist, and must add nothing. */
    if (attributes % 2) memset(entries_4bit(searcher, attributes), 0, 16);
    searcher->scale_4bit = searcher->table_scale;
}

uint64_t lookup_screen_leaves(Searcher *searcher, uint32_t first, uint64_t leaves) {
    /* So few bytes are summed as they lie. The zeros at the end prefetch nothing new. */
    static const uint32_t in_order[MAX_4BIT_ATTRIBUTES / 2 + LOOK_AHEAD] = {
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15,
        16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
    _Static_assert(MAX_4BIT_ATTRIBUTES / 2 == 32, "in_order lists every pair of attributes");
    const Model *model = searcher->probe.model;
    if (!model->cache.codes_4bit || !cache_is_whole(model)) return leaves;
    if (searcher->screen_credit < 0) {
        searcher->screen_credit += CREDIT_PER_REST;
        return leaves;
    }
    lookup_update(searcher);
    if (searcher->scale_4bit != searcher->table_scale) fill_4bit_table(searcher);
    LookupTable table = {.entries = searcher->entries_4bit[0],
                         .order = in_order,
                         .wide = searcher->table.wide,
                         .attributes = divide_up(searcher->table.attributes, 2),
                         .code_span = CODES_4BIT,
                         .limit = searcher->table.limit};
    uint64_t hits[FANOUT];
    uint64_t passed = searcher->probe.kernel->fast_scan(&table, cache_codes_4bit(model, first), leaves, hits);
    searcher->screen_credit += (int32_t)count_bits(leaves & ~passed) - (int32_t)count_bits(passed);
    return passed;
}
