// Each bound of each row is within the limit that the row's own distance gives: docs/exactness.md as a test.
#include "core/sample.h"

#include "search/lookup_table.h"

static void expect_boxes_within(const Probe *probe, uint32_t slot, float limit) {
    const Boxes *boxes = &probe->model->boxes;
    Terms terms = probe_terms(probe, probe->axis_terms, boxes->axis_count);
    for (uint32_t level = 0, box = slot / LEAF_ROWS; level < boxes->level_count; level++, box /= FANOUT) {
        int32_t keys[FANOUT];
        probe->kernel->bound_boxes(terms, boxes_node(boxes, level, box / FANOUT), keys);
        float bound = bits_float((uint32_t)(keys[box % FANOUT] & -FANOUT));
        REQUIRE(bound <= limit, "slot %u: a box's bound is %a, and the limit %a", slot, bound, limit);
    }
}

static void expect_row_within(Searcher *searcher, uint32_t slot) {
    const Probe *probe = &searcher->probe;
    const Model *model = probe->model;
    uint32_t leaf = slot / LEAF_ROWS, lane = slot % LEAF_ROWS;
    if (!model_is_searchable(model, slot)) return;
    searcher->limit = probe_bound_limit(probe, true_distance(probe, cache_row(model, slot)));
    expect_boxes_within(probe, slot, searcher->limit);

    float bounds[LEAF_ROWS];
    uint64_t rows = probe->kernel->bound_rows(probe_terms(probe, probe->axis_terms, model->boxes.axis_count),
                                              cache_coordinates(model, leaf), searcher->limit, bounds);
    REQUIRE(rows >> lane & 1, "slot %u: its bound is %a, and the limit %a", slot, bounds[lane],
            searcher->limit);

    if (searcher->limit == INFINITY) return;
    searcher->table.code_span = model->quantiser.code_span;
    lookup_reset(searcher);
    lookup_update(searcher);
    probe->kernel->fast_scan(&searcher->table, model_codes(model, leaf * LEAF_ROWS), 1, &rows);
    REQUIRE(rows >> lane & 1, "slot %u: its codes rule it out", slot);
    searcher->screen_credit = 0;
    REQUIRE(lookup_screen_leaves(searcher, leaf, 1), "slot %u: 4-bit codes rule out its leaf", slot);
}

static void expect_rows_within(Sample *sample, const Model *model) {
    Searcher searcher;
    MUST(searcher_create(&searcher, model, kernel_available(0), &sample->source));
    for (int query = 0; query < 12; query++) {
        sample_aim(sample, &searcher.probe);
        if (query % 2)
            MUST(searcher_aim_at_slot(&searcher, random_below(&sample->random, model->slot_count)));
        // The nearest rows have the least room for error.
        Request request = request_for(20, NO_SLOT);
        request.method = METHOD_SCAN;
        MUST(search(&searcher, &request));
        for (size_t i = 0; i < searcher.nearest.count; i++)
            expect_row_within(&searcher, searcher.nearest.items[i].slot);
        for (int i = 0; i < 40; i++)
            expect_row_within(&searcher, random_below(&sample->random, model->slot_count));
    }
    searcher_free(&searcher);
}

static const Recipe bounded[] = {
    {.shapes = "u", 1500},
    {.shapes = "b", 1500},
    {.shapes = "bbo", 1500, L1, NORMALIZE_NONE},
    {.shapes = "tTt", 1500, L1, NORMALIZE_ZSCORE},
    {.shapes = "USTKOBC", 1500, .weighted = true},
    {.shapes = "cCc", 1500, .bins = 2},
    {.shapes = "ttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttttTC", 1500, .bins = 63},
    {.shapes = "uVc", 1500, L1, .bins = 1024},
    {.shapes = "W", 1500},
    {.shapes = "V", 1500, COSINE},
    {.shapes = "D", 1500, COSINE},
    {.shapes = "p", 1500},
    {.shapes = "Q", 1500, L1},
    {.shapes = "PuQ", 1500, L1},
    {.shapes = "DHEZPV", 1500, .weighted = true},
    {.shapes = "UUUUUUUUUUUUUUUUUUUUUUUUUUUUUUUUHE", 1500},
    {.shapes = "w", 1500, COSINE},
    {.shapes = "tttttttTTTTCc", 40000},
};

TEST_EACH(no_bound_is_above_its_rows_distance, COUNT(bounded)) {
    Sample *sample = sample_create(bounded[_i], (uint64_t)_i);
    Model *model = sample_build(sample, WHOLE_CACHE);
    ck_assert(!model->cache.codes_4bit == (bounded[_i].rows < 40000));
    expect_rows_within(sample, model);
    model_release(model);
}

TEST_EACH(bounds_hold_where_doubles_underflow_or_overflow, 2) {
    static const double units[] = {1e-320, 1e-299, 1e-160, 1, 1e149}, weights[] = {1e-170, 1e-23, 1, 1e150};
    for (int i = 0; i < COUNT(units) * COUNT(weights) * 3; i++) {
        Recipe recipe = {.shapes = _i ? "UT" : "u", 200, i % 2, (Normalize)(i % 3 + (i % 3 || i % 4))};
        Sample *sample = sample_create(recipe, (uint64_t)i);
        sample->layout.columns[0].weight = weights[i / 3 % COUNT(weights)];
        for (uint32_t row = 0; row < 200; row++)
            *(double *)sample_row(sample, row) *= units[i / 3 / COUNT(weights)];
        Model *model = sample_build(sample, WHOLE_CACHE);
        expect_rows_within(sample, model);
        model_release(model);
    }
}

// Their cosine distances are all rounding error, but their coordinates tell them apart.
TEST(bounds_hold_between_vectors_that_are_nearly_parallel) {
    Sample *sample = sample_create((Recipe){.shapes = "v", 500, COSINE}, 1);
    float *elements = sample_row(sample, 0);
    for (int i = 12; i < 500 * 12; i++)
        elements[i] = nextafterf(elements[i % 12], random_below(&sample->random, 2) ? 1 : -1);
    Model *model = sample_build(sample, WHOLE_CACHE);
    expect_rows_within(sample, model);
    model_release(model);
}
