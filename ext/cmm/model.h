/*
 * An index in memory. Each row has a slot; LEAF_ROWS slots make a leaf. A build fills slots in kd-tree order,
 * later rows go to an unordered tail, and a removed row leaves its slot dead. When the room runs out, or the
 * disorder has cost as much as a build would, the owner builds afresh. validate.c lists the invariants.
 */
#ifndef AURAKNN_MODEL_H
#define AURAKNN_MODEL_H

#include "cmm/boxes.h"
#include "cmm/cache_arrays.h"
#include "cmm/profile.h"
#include "cmm/quantiser.h"

#define NO_SLOT UINT32_MAX

/* An attribute's present extremes and the slots that hold them. With no values, low > high. */
typedef struct Extent {
    double low, high;
    uint32_t low_slot, high_slot; /* NO_SLOT once that row has gone and the extreme must be found again */
} Extent;

typedef struct Model {
    Arena arena;
    Layout layout;
    Quantiser quantiser;
    Boxes boxes;

    uint32_t holders;
    uint32_t row_count, searchable_count, slot_count, ordered_slots, leaf_capacity;
    uint8_t *codes; /* the CMM: [leaf][attribute][LEAF_ROWS] */
    int64_t *ids;
    int64_t least_id, greatest_id; /* no row lies outside these, though they may themselves have gone */
    uint64_t *live;                /* a bit for each slot */

    /* census.c */
    uint64_t *searchable; /* the live rows that are not blank: they have a value in a column of some weight */
    uint32_t *missing;    /* rows, by column */
    uint32_t *code_counts; /* rows, by [ranked attribute][MAX_CODES] */

    uint32_t *slot_table; /* open addressing from id to slot, made on first use */
    uint32_t slot_table_size;
    bool unaudited; /* read from a file: nothing is yet known of how it fits the source's values */
    Cache cache;

    Extent *extents;
    double *deviations; /* under zscore */
    Moments *moments;   /* under zscore; kept in step only while `moments_known` */
    Profile *profiles;  /* for the first `profile_count` attributes; a category's is unused */
    uint32_t profile_count;
    bool moments_known;
    bool unsettled;   /* what follows `changes` is out of date */
    uint64_t changes; /* since it was built */

    double *weights, *scales; /* as the distance uses them; the weight is 0 where a column has no values */
    bool has_gaps;            /* in any searchable row */
    float *gains;             /* per unit of coordinate, times `bound_scale` */
    double bound_scale;       /* keeps single-precision bounds within range */
    double lost_to_underflow; /* the most that subnormal products take from a true distance */

    float *coordinates; /* scratch for one row */
    void *spare_row;
} Model;

/* An empty model with room for `rows` and some more. It has one holder, and needs `scales_reset`. */
Status model_create(const Layout *layout, uint32_t rows, Model **created);
Status model_copy(const Model *model, Model **copy);
Model *model_hold(Model *model);
void model_release(Model *model);

static inline uint32_t model_leaf_count(const Model *model) {
    return divide_up(model->slot_count, LEAF_ROWS);
}

/* A set of slots is a word for each leaf. */
static inline bool slot_in(const uint64_t *set, uint32_t slot) {
    return set[slot / LEAF_ROWS] >> (slot % LEAF_ROWS) & 1;
}

static inline void slot_include(uint64_t *set, uint32_t slot) {
    set[slot / LEAF_ROWS] |= (uint64_t)1 << (slot % LEAF_ROWS);
}

static inline void slot_exclude(uint64_t *set, uint32_t slot) {
    set[slot / LEAF_ROWS] &= ~((uint64_t)1 << (slot % LEAF_ROWS));
}

/* An empty set, for the caller to free, or NULL. */
static inline uint64_t *slot_set_create(const Model *model) {
    return calloc(model->leaf_capacity, sizeof(uint64_t));
}

static inline bool model_is_live(const Model *model, uint32_t slot) {
    return slot_in(model->live, slot);
}

static inline bool model_is_searchable(const Model *model, uint32_t slot) {
    return slot_in(model->searchable, slot);
}

static inline uint32_t model_value_count(const Model *model, const Column *column) {
    return model->row_count - model->missing[column - model->layout.columns];
}

/* Whether a gap in this column can add to a distance. */
static inline bool model_column_has_gaps(const Model *model, const Column *column) {
    uint32_t values = model_value_count(model, column);
    return model->layout.column_count > 1 && column->weight > 0 && values && values < model->searchable_count;
}

/* The slot's first code; its others follow LEAF_ROWS apart. */
static inline uint8_t *model_codes(const Model *model, uint32_t slot) {
    return model->codes + (size_t)(slot / LEAF_ROWS) * model->layout.attributes * LEAF_ROWS +
           slot % LEAF_ROWS;
}

static inline bool model_is_missing(const Model *model, uint32_t slot, uint32_t attribute) {
    return model_codes(model, slot)[(size_t)attribute * LEAF_ROWS] ==
           quantiser_missing_code(&model->quantiser, attribute);
}

/* Gives NO_SLOT if no row has that id. */
Status model_find(Model *model, int64_t id, uint32_t *slot);

/* These two need `model_find` to have been called. The second has it give this slot from now on. */
uint32_t model_slot_of(const Model *model, int64_t id);
void model_note_slot(Model *model, uint32_t slot);

static inline void model_span_id(Model *model, int64_t id) {
    model->least_id = LESSER(id, model->least_id);
    model->greatest_id = GREATER(id, model->greatest_id);
}

/* Sorts words whose indexes are slots by ascending id. `words` has room for twice as many. */
void model_sort_by_id(const Model *model, uint64_t *words, size_t count);

/* The live slots by ascending id, in an array that the caller frees. */
Status model_slots_by_id(const Model *model, uint32_t **slots);

static inline bool model_has_room(const Model *model) {
    return model->slot_count < (uint64_t)model->leaf_capacity * LEAF_ROWS;
}

/* For pollers: a guess at the time to fill or audit a leaf. Each value is placed, binned and boxed. */
static inline uint64_t model_leaf_nanoseconds(const Model *model) {
    enum { NANOSECONDS_A_VALUE = 10 };
    return (uint64_t)model->layout.attributes * LEAF_ROWS * NANOSECONDS_A_VALUE;
}

/* Leaves that every search pays for and a fresh build would not have. */
uint32_t model_disorder(const Model *model);

#endif
