/*
 * The two recalls of Hodge, Lees and Austin: Integer Pyramid and 3-Bits Set, each with the L-max threshold.
 *
 * The kernel keeps low sums, so the look-up table holds each bin's shortfall from the peak of the paper's
 * input vector. Its sums may be coarse or saturated, but never too high, and each row that it passes is
 * summed again exactly.
 */
#include "search/l_max.h"

#include "search/lookup_table.h"
#include "search/rerank.h"

/* Unequal weights are rounded up to this many steps. The greatest sum of shortfalls then fits in 32 bits. */
enum { WEIGHT_STEPS = 16 };

typedef struct Scored {
    uint32_t slot, shortfall;
} Scored;

typedef struct Recall {
    Searcher *searcher;
    uint32_t *query_bins, *factors;
    uint32_t *code_shortfalls; /* [attribute][MAX_CODES]: the least of the bins under each code */
    bool codes_are_bins;
    Nearest best; /* the L least shortfalls */
    uint32_t divisor;
    Scored *scored;
    size_t scored_count, scored_capacity;
    Arena arena;
} Recall;

static void take_recall_arrays(Arena *arena, void *owner) {
    Recall *recall = owner;
    size_t attributes = recall->searcher->table.attributes;
    TAKE(arena, recall->query_bins, attributes);
    TAKE(arena, recall->factors, attributes);
    TAKE(arena, recall->code_shortfalls, attributes * MAX_CODES);
}

/* The bin after the last stands for a missing value, which falls as short as any. */
static uint32_t bin_shortfall(const Recall *recall, uint32_t attribute, uint32_t bin) {
    const Quantiser *quantiser = &recall->searcher->probe.model->quantiser;
    uint32_t bins = quantiser->bin_count[attribute];
    uint32_t peak = recall->query_bins[attribute];
    uint32_t away = bin > peak ? bin - peak : peak - bin;
    bool three_bits = recall->searcher->request.method == METHOD_THREE_BITS;
    if (quantiser->categorical[attribute])
        away = away == 0 ? 0 : three_bits ? 1 : quantiser->bins - 1;
    else if (three_bits)
        away = away > 1 || bin == bins;
    else if (bin == bins)
        away = GREATER(peak, bins - 1 - peak);
    return away * recall->factors[attribute];
}

static void set_factors(Recall *recall) {
    const Probe *probe = &recall->searcher->probe;
    uint32_t attributes = probe->model->layout.attributes;
    double heaviest = 0;
    double lightest = INFINITY;
    for (uint32_t i = 0; i < attributes; i++) {
        heaviest = GREATER(probe->weights[i], heaviest);
        if (probe->weights[i] > 0) lightest = LESSER(probe->weights[i], lightest);
    }
    for (uint32_t i = 0; i < attributes; i++) {
        double steps = lightest == heaviest ? 1 : WEIGHT_STEPS;
        recall->factors[i] = probe->weights[i] > 0 ? (uint32_t)ceil(probe->weights[i] / heaviest * steps) : 0;
    }
}

static void set_code_shortfalls(Recall *recall) {
    const Probe *probe = &recall->searcher->probe;
    const Quantiser *quantiser = &probe->model->quantiser;
    recall->codes_are_bins = true;
    for (uint32_t i = 0; i < probe->model->layout.attributes; i++) {
        uint32_t bins = quantiser->bin_count[i];
        uint32_t *shortfalls =
            memset(recall->code_shortfalls + (size_t)i * MAX_CODES, 0, MAX_CODES * sizeof(uint32_t));
        recall->query_bins[i] = quantiser_bin(quantiser, i, probe->terms[i].at);
        recall->codes_are_bins &= bins < MAX_CODES;
        for (uint32_t bin = 0, previous = MAX_CODES; bin <= bins; bin++) {
            uint32_t code = quantiser_bin_code(quantiser, i, bin);
            uint32_t shortfall = bin_shortfall(recall, i, bin);
            if (code != previous || shortfall < shortfalls[code]) shortfalls[code] = shortfall;
            previous = code;
        }
    }
}

/* Divides the shortfalls down until the threshold fits the kernel's sums. */
static void update_entries(Recall *recall) {
    Searcher *searcher = recall->searcher;
    uint32_t threshold = (uint32_t)recall->best.worst;
    uint32_t divisor = threshold / lookup_full_scale(searcher->table.attributes) + 1;
    for (size_t i = 0; divisor != recall->divisor && i < (size_t)searcher->table.attributes * MAX_CODES; i++)
        searcher->entries[i] = (uint8_t)LESSER(recall->code_shortfalls[i] / divisor, UINT8_MAX);
    recall->divisor = divisor;
    searcher->table.limit = threshold / divisor;
}

static Status row_shortfall(Recall *recall, uint32_t slot, uint32_t *sum) {
    const Model *model = recall->searcher->probe.model;
    const uint8_t *codes = model_codes(model, slot);
    *sum = 0;
    for (size_t i = 0; i < model->layout.attributes; i++)
        *sum += recall->code_shortfalls[i * MAX_CODES + codes[i * LEAF_ROWS]];
    if (recall->codes_are_bins || *sum > recall->best.worst) return STATUS_OK;

    const void *row = NULL;
    TRY(searcher_read(recall->searcher, slot, &row));
    double inverse_norm = row_inverse_norm(&model->layout, row);
    *sum = 0;
    for (uint32_t i = 0; i < model->layout.attributes; i++) {
        float at =
            quantiser_coordinate(&model->quantiser, i, row_value(&model->layout, row, i) * inverse_norm);
        *sum += bin_shortfall(recall, i,
                              at == INFINITY ? model->quantiser.bin_count[i]
                                             : quantiser_bin(&model->quantiser, i, at));
    }
    return STATUS_OK;
}

static Status score_leaf(Recall *recall, uint32_t leaf) {
    Searcher *searcher = recall->searcher;
    const Model *model = searcher->probe.model;
    uint64_t rows = UINT64_MAX;
    if (recall->best.worst < INFINITY) {
        update_entries(recall);
        searcher->probe.kernel->fast_scan(&searcher->table, model_codes(model, leaf * LEAF_ROWS), 1, &rows);
    }
    rows = eligible_rows(searcher, leaf, rows);
    if (!rows) return STATUS_OK;
    TRY(RESERVE(recall->scored, recall->scored_capacity, recall->scored_count + LEAF_ROWS));
    double shortfalls[LEAF_ROWS];
    uint32_t slots[LEAF_ROWS];
    uint32_t count = 0;
    for (; rows; count++) {
        Scored *scored = recall->scored + recall->scored_count++;
        slots[count] = scored->slot = leaf * LEAF_ROWS + take_bit(&rows);
        TRY(row_shortfall(recall, scored->slot, &scored->shortfall));
        shortfalls[count] = scored->shortfall;
    }
    return nearest_offer(&recall->best, shortfalls, slots, count, model->ids);
}

static Status recall_rows(Recall *recall) {
    Searcher *searcher = recall->searcher;
    const Model *model = searcher->probe.model;
    TRY(arena_create(&recall->arena, take_recall_arrays, recall));
    set_factors(recall);
    set_code_shortfalls(recall);
    double wanted =
        searcher->request.k * (searcher->request.method == METHOD_PYRAMID ? searcher->request.margin : 1);
    nearest_start(&recall->best, searcher->probe.kernel,
                  (uint32_t)LESSER(ceil(wanted), model->searchable_count), INFINITY);

    /*
     * Striding through the kd order samples the table evenly, so the threshold falls early. A prime stride
     * does not keep to the same corner of each node.
     */
    enum { STRIDE = 61 };
    for (uint32_t start = 0; start < STRIDE; start++) {
        for (uint32_t leaf = start; leaf < model_leaf_count(model); leaf += STRIDE) {
            TRY(score_leaf(recall, leaf));
            TRY(rerank_pace(searcher, 1));
        }
    }
    TRY(nearest_finish(&recall->best));
    for (size_t i = 0; i < recall->scored_count; i++) {
        Scored scored = recall->scored[i];
        if (scored.shortfall > recall->best.items[recall->best.count - 1].distance) continue;
        TRY(rerank_slot_later(searcher, scored.slot));
    }
    return STATUS_OK;
}

Status choose_by_l_max(Searcher *searcher) {
    Recall recall = {.searcher = searcher};
    Status status = recall_rows(&recall);
    arena_free(&recall.arena);
    nearest_free(&recall.best);
    free(recall.scored);
    return status;
}
