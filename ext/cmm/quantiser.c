#include "cmm/quantiser.h"

#include "base/sort.h"

void quantiser_take(Quantiser *quantiser, const Layout *layout, Arena *arena) {
    size_t attributes = layout->attributes;
    quantiser->bins = layout->bins;
    TAKE(arena, quantiser->origin, attributes);
    TAKE(arena, quantiser->per_unit, attributes);
    TAKE(arena, quantiser->categorical, attributes);
    TAKE(arena, quantiser->bin_count, attributes);
    TAKE(arena, quantiser->cuts, attributes * layout->bins);
    TAKE(arena, quantiser->ceilings, attributes * MAX_CODES);
    TAKE(arena, quantiser->ranges, attributes * 2 * MAX_CODES);
    if (!arena->start) return;
    for (size_t i = 0; i < attributes; i++) {
        quantiser->origin[i] = 0;
        quantiser->per_unit[i] = 1;
    }
    memset(quantiser->categorical, 0, attributes * sizeof(bool));
    for (uint32_t i = 0; i < layout->column_count; i++)
        quantiser->categorical[layout->columns[i].first] = layout->columns[i].traits.by_equality;
}

typedef struct Training {
    Quantiser *quantiser;
    const Layout *layout;
    const void *const *sample;
    uint32_t count;
    double *inverse_norms;
    uint64_t *words; /* two samples' worth for each worker */
} Training;

static double sample_value(const Training *training, uint32_t row, uint32_t attribute) {
    return row_value(training->layout, training->sample[row], attribute) * training->inverse_norms[row];
}

/* The least unit whose inverse is safely finite. */
static const double least_unit = 1e-300;

/* The origin is the median of a few values, and the unit their spread less an eighth at each end. */
static void choose_frame(const Training *training, uint32_t attribute) {
    enum { TRIM = 8 }; /* so that outliers move neither */
    MedianSample few = {0};
    uint32_t stride = training->count / MEDIAN_SAMPLE + 1;
    for (uint32_t start = 0; start < stride && few.count < MEDIAN_SAMPLE; start++)
        for (uint32_t row = start; row < training->count && few.count < MEDIAN_SAMPLE; row += stride)
            median_sample_add(&few, sample_value(training, row, attribute));
    double origin = median_of(&few, 0);
    double spread =
        few.count ? few.sorted[few.count - 1 - few.count / TRIM] - few.sorted[few.count / TRIM] : 0;
    for (uint32_t row = 0; row < training->count && !(spread > 0); row++)
        spread = fabs(sample_value(training, row, attribute) - origin);
    bool categorical = training->quantiser->categorical[attribute];
    training->quantiser->origin[attribute] = categorical ? 0 : origin;
    training->quantiser->per_unit[attribute] = categorical           ? 1.0 / CATEGORY_SERIALS
                                               : spread > least_unit ? 1 / spread
                                                                     : 1;
}

static uint32_t end_of_run(const uint64_t *sorted, uint32_t count, uint32_t at) {
    uint32_t key = word_key(sorted[at]);
    while (at < count && word_key(sorted[at]) == key) at++;
    return at;
}

/*
 * Each bin aims at an equal share of the values not yet placed. A run of equal values goes whole to the side
 * that misses that share by less, and every bin is used if there are enough distinct values.
 */
static uint32_t cut_bins(const uint64_t *sorted, uint32_t count, uint32_t bins, float *cuts) {
    uint32_t runs_left = 0;
    for (uint32_t i = 0; i < count; i++)
        runs_left += i == 0 || word_key(sorted[i]) != word_key(sorted[i - 1]);
    uint32_t made = 0;
    for (uint32_t placed = 0; placed < count; made++) {
        double goal = placed + (double)(count - placed) / (bins - made);
        placed = end_of_run(sorted, count, placed);
        for (runs_left--; runs_left >= bins - made; runs_left--) {
            uint32_t further = end_of_run(sorted, count, placed);
            if (further - goal > goal - placed) break;
            placed = further;
        }
        cuts[made] = rank_float(word_key(sorted[placed - 1]));
    }
    ASSERT(made <= bins);
    made = GREATER(made, 1);
    cuts[made - 1] = INFINITY;
    return made;
}

static Status train_attributes(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Training *training = context;
    Quantiser *quantiser = training->quantiser;
    uint64_t *words = training->words + (size_t)worker * 2 * training->count;
    for (uint32_t attribute = begin; attribute < end; attribute++) {
        choose_frame(training, attribute);
        uint32_t present = 0;
        for (uint32_t row = 0; row < training->count; row++) {
            float coordinate =
                quantiser_coordinate(quantiser, attribute, sample_value(training, row, attribute));
            words[present] = pack_word(float_rank(coordinate + 0.0F), 0); /* adding 0 turns -0 into +0 */
            present += coordinate != INFINITY;
        }
        sort_by_key(words, words + training->count, present);
        quantiser->bin_count[attribute] =
            cut_bins(words, present, quantiser->bins, quantiser->cuts + (size_t)attribute * quantiser->bins);
        quantiser_reset_codes(quantiser, attribute);
    }
    return STATUS_OK;
}

Status quantiser_train(Quantiser *quantiser, const Layout *layout, const void *const *sample, uint32_t count,
                       Crew crew) {
    enum { ATTRIBUTES_A_PIECE = 16 }; /* a cache line of floats, so workers read different lines of a row */
    crew.threads = LESSER(crew.threads, divide_up(layout->attributes, ATTRIBUTES_A_PIECE));
    Training training = {.quantiser = quantiser, .layout = layout, .sample = sample, .count = count};
    training.inverse_norms = calloc((size_t)count + 1, sizeof(double));
    training.words = calloc((size_t)crew.threads * 2 * count + 1, sizeof(uint64_t));
    Status status = STATUS_NO_MEMORY;
    if (training.inverse_norms && training.words) {
        for (uint32_t row = 0; row < count; row++)
            training.inverse_norms[row] = row_inverse_norm(layout, sample[row]);
        status = parallel_for(crew, layout->attributes, ATTRIBUTES_A_PIECE, train_attributes, &training);
    }
    free(training.inverse_norms);
    free(training.words);
    return status;
}

void quantiser_reset_codes(Quantiser *quantiser, uint32_t attribute) {
    float *ceilings = quantiser->ceilings + (size_t)attribute * MAX_CODES;
    float *ranges = quantiser_ranges(quantiser, attribute);
    for (uint32_t code = 0; code < MAX_CODES; code++) {
        ceilings[code] = ranges[code] = INFINITY;
        ranges[MAX_CODES + code] = -INFINITY;
    }
    const float *cuts = quantiser->cuts + (size_t)attribute * quantiser->bins;
    for (uint32_t bin = 0; bin < quantiser->bin_count[attribute]; bin++)
        ceilings[quantiser_bin_code(quantiser, attribute, bin)] = cuts[bin];
}

void quantiser_place_row(const Quantiser *quantiser, const Layout *layout, const void *row,
                         float *coordinates) {
    double inverse_norm = row_inverse_norm(layout, row);
    const float *elements = row_at(layout, row, layout->doubles);
    for (uint32_t i = 0; i < layout->doubles; i++)
        coordinates[i] = quantiser_coordinate(quantiser, i, ((const double *)row)[i] * inverse_norm);
    for (uint32_t i = layout->doubles; i < layout->attributes; i++)
        coordinates[i] = quantiser_coordinate(quantiser, i, *elements++ * inverse_norm);
}

uint32_t quantiser_bin(const Quantiser *quantiser, uint32_t attribute, float coordinate) {
    const float *cuts = quantiser->cuts + (size_t)attribute * quantiser->bins;
    uint32_t bin = 0;
    for (uint32_t span = quantiser->bin_count[attribute]; span > 1; span -= span / 2)
        bin += cuts[bin + span / 2 - 1] < coordinate ? span / 2 : 0;
    return bin;
}

/* Four lanes, which every CPU has. */
typedef float FourFloats __attribute__((vector_size(4 * sizeof(float))));
typedef int32_t FourCounts __attribute__((vector_size(4 * sizeof(int32_t))));

/* Two rounds of comparisons that need not wait for one another take less time than six that must. */
static inline uint32_t count_below(const float *ceilings, float coordinate) {
    enum { QUARTER = MAX_CODES / 4 };
    uint32_t first = 0;
    for (uint32_t end = QUARTER; end < MAX_CODES; end += QUARTER)
        first += QUARTER * (uint32_t)(ceilings[end - 1] < coordinate);
    FourCounts counts = {0};
    for (size_t at = 0; at < QUARTER; at += 4) {
        FourFloats four;
        memcpy(&four, ceilings + first + at, sizeof four);
        counts -= four < coordinate;
    }
    return first + (uint32_t)(counts[0] + counts[1] + counts[2] + counts[3]);
}

void quantiser_encode(Quantiser *quantiser, uint32_t attributes, const float *coordinates, uint8_t *codes) {
    const Quantiser held = *quantiser;
    uint32_t span = held.code_span;
    for (uint32_t attribute = 0; attribute < attributes; attribute++) {
        float coordinate = coordinates[attribute];
        uint32_t code = 0;
        if (coordinate == INFINITY) {
            code = quantiser_missing_code(&held, attribute);
        } else {
            code = count_below(held.ceilings + (size_t)attribute * MAX_CODES, coordinate);
            ASSERT(code < quantiser_missing_code(&held, attribute));
            float *range = quantiser_ranges(&held, attribute) + code;
            range[0] = LESSER(coordinate, range[0]);
            range[MAX_CODES] = GREATER(coordinate, range[MAX_CODES]);
        }
        codes[(size_t)attribute * LEAF_ROWS] = (uint8_t)code;
        span = GREATER(code + 1, span);
    }
    quantiser->code_span = span;
}

bool quantiser_is_ordered(const Quantiser *quantiser, uint32_t attribute) {
    const float *ceilings = quantiser->ceilings + (size_t)attribute * MAX_CODES;
    const float *lows = quantiser_ranges(quantiser, attribute);
    const float *highs = lows + MAX_CODES;
    float below = -INFINITY;
    for (uint32_t code = 0; code < quantiser_missing_code(quantiser, attribute); code++) {
        bool empty = lows[code] == INFINITY && highs[code] == -INFINITY;
        if (ceilings[code] < below || (!empty && (lows[code] <= below || highs[code] > ceilings[code])))
            return false;
        below = ceilings[code];
    }
    return true;
}

bool quantiser_describes(const Quantiser *quantiser, uint32_t attributes, const float *coordinates,
                         const uint8_t *codes) {
    for (uint32_t i = 0; i < attributes; i++)
        if (!quantiser_covers(quantiser, i, codes[(size_t)i * LEAF_ROWS], coordinates[i], coordinates[i]))
            return false;
    return true;
}
