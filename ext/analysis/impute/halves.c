#include "analysis/impute/halves.h"

#include "analysis/job.h"
#include "base/sort.h"
#include "cmm/place.h"

enum {
    /* Enough to choose from for the other columns to tell, at about the cost of a search. */
    CANDIDATES_A_DONOR = 50,
    /* Reading a place and taking an arctangent, in multiplications. */
    ANGLE_COST = 256
};

/* Angles are kept in 32 bits, which wrap round at the date line. A step is a centimetre at the equator. */
static const double steps_a_degree = 0x1p32 / 360;
static const double km_a_step = 6.283185307179586 * EARTH_RADIUS_KM / 0x1p32;

static uint32_t steps_of(double degrees) {
    return (uint32_t)llround(degrees * steps_a_degree);
}

typedef struct Keying {
    Searcher *searcher;
    const Column *column;
    Angle angle;
    uint64_t *words;
} Keying;

static Status key_donors(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Keying *keying = context;
    for (uint32_t i = begin; i < end; i++) {
        uint32_t slot = word_index(keying->words[i]);
        const void *row = NULL;
        TRY(searcher_read(keying->searcher, slot, &row));
        const double *point = (const double *)row + keying->column->first;
        double degrees = keying->angle == ANGLE_LATITUDE ? place_latitude(point) : place_longitude(point);
        keying->words[i] = pack_word(steps_of(degrees), slot);
    }
    return STATUS_OK;
}

static Status sort_donors(AngleOrder *order, Donors *donors, Keying keying) {
    TRY(donors_by_id(donors, keying.searcher->probe.model, keying.column, &keying.words));
    uint32_t count = donors->listed.count;
    Status status = parallel_for((Crew){1, &keying.searcher->source->poller}, count, grain_for(ANGLE_COST),
                                 key_donors, &keying);
    if (status) {
        free(keying.words);
        return status;
    }
    sort_by_key(keying.words, keying.words + count, count);
    *order = (AngleOrder){keying.words, count};
    return STATUS_OK;
}

/* Goes round the list both ways from an angle. */
typedef struct Walk {
    const AngleOrder *order;
    uint32_t from;         /* in steps */
    uint32_t above, below; /* the positions of the next donor each way */
} Walk;

static Walk walk_from(const AngleOrder *order, uint32_t steps) {
    uint32_t low = 0;
    for (uint32_t high = order->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (word_key(order->words[middle]) < steps)
            low = middle + 1;
        else
            high = middle;
    }
    return (Walk){order, steps, low < order->count ? low : 0, (low ? low : order->count) - 1};
}

/* Returns the next donor's slot, and sets how far its angle is. */
static uint32_t walk_on(Walk *walk, double *km) {
    uint32_t count = walk->order->count;
    uint64_t above = walk->order->words[walk->above];
    uint64_t below = walk->order->words[walk->below];
    uint32_t up = word_key(above) - walk->from;
    uint32_t down = walk->from - word_key(below);
    *km = LESSER(up, down) * km_a_step;
    if (up <= down)
        walk->above = (walk->above + 1) % count;
    else
        walk->below = (walk->below + count - 1) % count;
    return word_index(up <= down ? above : below);
}

static Status offer_donor(Searcher *searcher, uint32_t slot, double term) {
    const Model *model = searcher->probe.model;
    const void *rows[ROW_BATCH];
    double distances[ROW_BATCH] = {0};
    if (searcher->probe.present) {
        TRY(searcher_read(searcher, slot, rows));
        probe_distances(&searcher->probe, rows, 1, searcher->nearest.worst, distances);
    }
    double rest = distances[0];
    distances[0] = model->layout.metric->root_of_sum ? sqrt(rest * rest + term * term) : rest + term;
    TRY(pacer_add(&searcher->pacer, model_leaf_nanoseconds(model) / LEAF_ROWS));
    return nearest_offer(&searcher->nearest, distances, &slot, 1, model->ids);
}

Status halves_search(AngleOrder *order, Donors *donors, Searcher *searcher, const Column *column, Half half,
                     uint32_t k) {
    const Model *model = searcher->probe.model;
    Nearest *nearest = &searcher->nearest;
    if (!order->words) TRY(sort_donors(order, donors, (Keying){searcher, column, half.angle, NULL}));
    ASSERT(order->count > 0);
    /* A place that no search looks at must still agree with its own half. */
    double weight = column->weight > 0 ? column->weight : 1;
    Walk walk = walk_from(order, steps_of(half.degrees));
    nearest_start(nearest, searcher->probe.kernel, LESSER(k, order->count), INFINITY);
    for (uint64_t left = LESSER((uint64_t)CANDIDATES_A_DONOR * k, order->count); left; left--) {
        double km = 0;
        uint32_t slot = walk_on(&walk, &km);
        double term = weight * km / model->scales[column->first];
        if (term > nearest->worst) break;
        TRY(offer_donor(searcher, slot, term));
    }
    return nearest_finish(nearest);
}
