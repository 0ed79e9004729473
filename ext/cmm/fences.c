#include "cmm/fences.h"

#include "cmm/cache.h"
#include "cmm/census.h"
#include "cmm/place.h"

/* These three are the definition, which docs/distance.md gives to users. */
enum { FEWEST_VALUES = 10, VALUES_A_SKIPPED_VALUE = 100, FENCE_SPANS = 3 };

enum {
    /*
     * A tail that starts from the extreme alone has room for a few typos, and costs next to nothing to store.
     */
    SHALLOW_DEPTH = 4,
    /* A deep one goes half as far again as the hinge and this much more, so that it lasts for many writes. */
    SPARE_DEPTH = 16
};

static double outward_extreme(const Extent *extent, Side side) {
    return side == SIDE_HIGH ? extent->high : -extent->low;
}

static uint32_t hinge_rank(uint32_t values) {
    return GREATER(values / VALUES_A_SKIPPED_VALUE, 1U);
}

/* A tail that knows of no value starts again from the extreme. */
static Status seed_tail(Model *model, uint32_t attribute, Side side) {
    const Extent *extent = model->extents + attribute;
    Tail *tail = model->profiles[attribute].tails + side;
    if (tail->count || tail->ties) return STATUS_OK;
    if (!tail->listed) TRY(tail_start(tail, SHALLOW_DEPTH, INFINITY));
    tail->edge = outward_extreme(extent, side);
    tail->listed[tail->count++] =
        (Listed){tail->edge, side == SIDE_HIGH ? extent->high_slot : extent->low_slot};
    return STATUS_OK;
}

/* Rounding never reverses an order, so these two agree with the test that exact hinges would give. */
static bool is_surely_wild(double value, Interval hinge, Interval span) {
    return span.low > 0 && value - hinge.high > FENCE_SPANS * span.high;
}

static bool is_surely_tame(double value, Interval hinge, Interval span) {
    return span.high == 0 || value - hinge.low <= FENCE_SPANS * span.low;
}

/* Returns whether the tail shows where the tame values end. */
static bool decide_side(Profile *profile, Side side, double extreme, Interval hinge, Interval span) {
    const Tail *tail = profile->tails + side;
    profile->tame[side] = extreme;
    profile->wild[side] = 0;
    if (is_surely_tame(extreme, hinge, span)) return true;
    uint32_t first_wild = tail_first_above(tail, hinge.high + FENCE_SPANS * span.high);
    /* That sum was rounded, so the test itself has the last word. */
    while (first_wild && is_surely_wild(tail->listed[first_wild - 1].value, hinge, span)) first_wild--;
    while (first_wild < tail->count && !is_surely_wild(tail->listed[first_wild].value, hinge, span))
        first_wild++;
    if (!first_wild && !tail->ties) return false;
    profile->tame[side] = first_wild ? tail->listed[first_wild - 1].value : tail->edge;
    profile->wild[side] = tail->count - first_wild;
    return is_surely_tame(profile->tame[side], hinge, span);
}

static bool decide_column(Model *model, const Column *column) {
    uint32_t values = model_value_count(model, column);
    Interval hinges[PLACE_AXES][SIDES] = {0};
    Interval span = {0, 0};
    ASSERT(column->width <= PLACE_AXES);
    for (uint32_t axis = 0; axis < column->width && values >= FEWEST_VALUES; axis++) {
        uint32_t attribute = column->first + axis;
        Interval *hinge = hinges[axis];
        for (Side side = 0; side < SIDES; side++)
            hinge[side] = tail_ranked(model->profiles[attribute].tails + side, hinge_rank(values),
                                      census_ranked(model, attribute, side, hinge_rank(values)));
        span.low = GREATER(hinge[SIDE_HIGH].low + hinge[SIDE_LOW].low, span.low);
        span.high = GREATER(hinge[SIDE_HIGH].high + hinge[SIDE_LOW].high, span.high);
    }
    for (uint32_t axis = 0; axis < column->width; axis++) {
        uint32_t attribute = column->first + axis;
        for (Side side = 0; side < SIDES; side++)
            if (!decide_side(model->profiles + attribute, side,
                             outward_extreme(model->extents + attribute, side), hinges[axis][side], span))
                return false;
    }
    return true;
}

/* The attributes whose tails are being listed afresh. */
typedef struct Relisting {
    Model *model;
    uint32_t *attributes;
    size_t count, capacity;
} Relisting;

/* The codes give an edge that few values beside the wanted ones pass. */
static Status start_deep_tails(Relisting *relisting, const Column *column) {
    Model *model = relisting->model;
    uint32_t rank = hinge_rank(model_value_count(model, column));
    uint32_t depth = rank + rank / 2 + SPARE_DEPTH;
    TRY(RESERVE(relisting->attributes, relisting->capacity, relisting->count + column->width));
    for (uint32_t i = column->first; i < column->first + column->width; i++) {
        relisting->attributes[relisting->count++] = i;
        for (Side side = 0; side < SIDES; side++)
            TRY(tail_start(model->profiles[i].tails + side, depth, census_ranked(model, i, side, depth).low));
    }
    return STATUS_OK;
}

static void gather_row(void *context, uint32_t slot, const void *row) {
    const Relisting *relisting = context;
    for (size_t i = 0; i < relisting->count; i++) {
        Tail *tails = relisting->model->profiles[relisting->attributes[i]].tails;
        double value = ((const double *)row)[relisting->attributes[i]];
        for (Side side = 0; side < SIDES; side++)
            if (outward(side, value) >= tails[side].edge)
                tail_gather(tails + side, outward(side, value), slot);
    }
}

/* Tails that were only partly listed give way to empty ones, which are never wrong. */
static void finish_tails(const Relisting *relisting, bool complete) {
    for (size_t i = 0; i < relisting->count; i++) {
        Profile *profile = relisting->model->profiles + relisting->attributes[i];
        for (Side side = 0; side < SIDES; side++) {
            (complete ? tail_sort : tail_free)(profile->tails + side);
            profile_move_window(profile, side, profile->window[side]);
        }
    }
}

/* A column with no values has nothing to decide, and neither has a category or a vector. */
static bool has_fences(const Model *model, const Column *column) {
    return column->traits.scaled && model_value_count(model, column);
}

static Status relist_undecided(Relisting *relisting, RowSource *source) {
    Model *model = relisting->model;
    const Layout *layout = &model->layout;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        if (!has_fences(model, column)) continue;
        for (uint32_t i = column->first; i < column->first + column->width; i++)
            for (Side side = 0; side < SIDES; side++) TRY(seed_tail(model, i, side));
        if (!decide_column(model, column)) TRY(start_deep_tails(relisting, column));
    }
    return relisting->count ? cache_each_row(model, source, gather_row, relisting) : STATUS_OK;
}

Status fences_settle(Model *model, RowSource *source) {
    const Layout *layout = &model->layout;
    Relisting relisting = {.model = model};
    Status status = relist_undecided(&relisting, source);
    finish_tails(&relisting, !status);
    free(relisting.attributes);
    TRY(status);
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        if (!has_fences(model, column)) continue;
        /* Deep tails give exact hinges, unless the codes were not those of the source's rows. */
        if (relisting.count && !decide_column(model, column)) return STATUS_CORRUPT;
        for (uint32_t i = column->first; i < column->first + column->width; i++)
            for (Side side = 0; side < SIDES; side++)
                profile_move_window(model->profiles + i, side, model->profiles[i].tame[side]);
    }
    return STATUS_OK;
}

/* The outermost cuts stand in for the hinges. */
static void guess_attribute(Model *model, uint32_t attribute, const void *const *sample, uint32_t count) {
    const Quantiser *quantiser = &model->quantiser;
    const float *cuts = quantiser->cuts + (size_t)attribute * quantiser->bins;
    uint32_t bins = quantiser->bin_count[attribute];
    float hinges[SIDES] = {-cuts[0], cuts[GREATER(bins, 2U) - 2]};
    float span = hinges[SIDE_HIGH] + hinges[SIDE_LOW];
    for (Side side = 0; side < SIDES; side++) {
        double *tame = model->profiles[attribute].tame + side;
        *tame = outward_extreme(model->extents + attribute, side);
        double fence = outward(side, quantiser->origin[attribute]) +
                       (hinges[side] + FENCE_SPANS * span) / quantiser->per_unit[attribute];
        if (!(span > 0 && *tame > fence)) continue;
        *tame = -INFINITY;
        for (uint32_t row = 0; row < count; row++) {
            double value = outward(side, ((const double *)sample[row])[attribute]);
            if (value <= fence) *tame = GREATER(value, *tame);
        }
    }
}

void fences_guess(Model *model, const void *const *sample, uint32_t count) {
    for (uint32_t i = 0; i < model->layout.ranked; i++)
        if (!model->quantiser.categorical[i]) guess_attribute(model, i, sample, count);
}

Status fences_list_wild(const Model *model, const Column *column, uint32_t **slots, uint32_t *count) {
    size_t most = 0;
    uint32_t end = has_fences(model, column) ? column->first + column->width : 0;
    for (uint32_t i = column->first; i < end; i++)
        most += (size_t)model->profiles[i].wild[SIDE_LOW] + model->profiles[i].wild[SIDE_HIGH];
    /* A place may be wild along several axes. */
    uint64_t *seen = most ? slot_set_create(model) : NULL;
    *count = 0;
    *slots = seen || !most ? calloc(most + 1, sizeof **slots) : NULL;
    for (uint32_t i = column->first; seen && *slots && i < end; i++) {
        for (Side side = 0; side < SIDES; side++) {
            const Tail *tail = model->profiles[i].tails + side;
            for (uint32_t at = tail->count - model->profiles[i].wild[side]; at < tail->count; at++) {
                uint32_t slot = tail->listed[at].slot;
                if (!slot_in(seen, slot)) (*slots)[(*count)++] = slot;
                slot_include(seen, slot);
            }
        }
    }
    free(seen);
    return *slots ? STATUS_OK : STATUS_NO_MEMORY;
}
