#include "cmm/build.h"

#include "base/hash.h"
#include "base/sort.h"
#include "cmm/cache.h"
#include "cmm/kd_order.h"
#include "cmm/scales.h"
#include "cmm/update.h"
#include "cmm/validate.h"

/* The sample that bins are cut from. It affects speed and the paper's recalls, but no exact answer. */
enum {
    SAMPLE_ROWS_A_BIN = 512,  /* a bin's share of rows is then off by about 1 / sqrt(512), or 4% */
    SAMPLE_VALUES = 1 << 21,  /* wide tables train on fewer rows, so that sorting them takes a bounded time */
    LEAST_SAMPLE_ROWS = 1024, /* but on enough to give each of the most bins a row */
    AXIS_SAMPLE_ROWS = 1100 /* for ranking attributes; just above what `axis_spread` takes for a small part */
};

/* Whatever the budget, a run is at least one node. */
enum { LEAST_RUN_LEAVES = FANOUT };

typedef struct Builder {
    Model *model;
    RowSource *source;
    Crew crew;
    Pacer pacer;
    uint32_t rows, seen;
    bool in_one_run;

    Cache run; /* the rows being ordered, in the room that becomes the cache if there is one run */
    uint32_t run_capacity, run_count;
    Arena arena;
    int64_t *run_ids;
    uint64_t *order;

    const void **sample;
    uint32_t sample_capacity, sample_count;
    /* Of each attribute, as the first scan found them. */
    float *gains;
    float (*tame)[SIDES]; /* the least and greatest coordinates that are not wild */
} Builder;

static void take_builder_arrays(Arena *arena, void *owner) {
    Builder *builder = owner;
    TAKE(arena, builder->run_ids, builder->run_capacity);
    TAKE(arena, builder->order, builder->run_capacity);
    TAKE(arena, builder->sample, builder->sample_capacity);
    TAKE(arena, builder->gains, builder->model->layout.attributes);
    TAKE(arena, builder->tame, builder->model->layout.attributes);
}

static void *run_row(const Builder *builder, uint32_t position) {
    return builder->run.rows + position * builder->model->layout.row_size;
}

/* The sample is one row at random from each of `sample_capacity` equal stretches of the table. */
static uint32_t next_sampled(const Builder *builder) {
    if (builder->sample_count == builder->sample_capacity) return UINT32_MAX;
    uint64_t stretch = builder->sample_count;
    uint32_t begin = (uint32_t)(stretch * builder->rows / builder->sample_capacity);
    uint32_t end = (uint32_t)((stretch + 1) * builder->rows / builder->sample_capacity);
    return begin + hash_below(hash_word(stretch), end - begin);
}

static void keep_row(Builder *builder, int64_t id, const void *row) {
    ASSERT(builder->run_count < builder->run_capacity);
    builder->run_ids[builder->run_count] = id;
    memcpy(run_row(builder, builder->run_count++), row, builder->model->layout.row_size);
}

/* The first scan: it gathers the sample and the scales, and keeps every row if all fit. */
static Status survey_row(void *context, int64_t id, const void *row) {
    Builder *builder = context;
    if (builder->seen == builder->rows) return STATUS_CORRUPT;
    bool sampled = builder->seen++ == next_sampled(builder);
    if (sampled) builder->sample[builder->sample_count++] = run_row(builder, builder->run_count);
    if (sampled || builder->in_one_run) keep_row(builder, id, row);
    scales_survey(builder->model, row);
    return STATUS_OK;
}

static Axis attribute_axis(const Builder *builder, uint32_t attribute, const float *coordinates) {
    return (Axis){coordinates, builder->gains[attribute], builder->model->quantiser.categorical[attribute]};
}

/* A split at the median does not set wild values apart, so they must not make their axis look wide. */
static float tamed(const Builder *builder, uint32_t attribute, float coordinate) {
    const float *tame = builder->tame[attribute];
    return coordinate == INFINITY ? coordinate : CLAMP(coordinate, tame[SIDE_LOW], tame[SIDE_HIGH]);
}

/* Boxes cover all attributes or, of too many, those along which the sample spreads most. */
static Status choose_axes(Builder *builder) {
    Model *model = builder->model;
    const Layout *layout = &model->layout;
    for (uint32_t axis = 0; axis < model->boxes.axis_count; axis++) model->boxes.axes[axis] = axis;
    if (layout->attributes <= MAX_AXES) return STATUS_OK;

    uint32_t count = LESSER(builder->sample_count, (uint32_t)AXIS_SAMPLE_ROWS);
    uint64_t *ranking = calloc(2 * (size_t)layout->attributes, sizeof *ranking);
    if (!ranking) return STATUS_NO_MEMORY;
    const void *rows[AXIS_SAMPLE_ROWS];
    double inverse_norms[AXIS_SAMPLE_ROWS];
    float coordinates[AXIS_SAMPLE_ROWS];
    uint64_t positions[AXIS_SAMPLE_ROWS];
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = builder->sample[(uint64_t)i * builder->sample_count / count];
        inverse_norms[i] = row_inverse_norm(layout, rows[i]);
        positions[i] = i;
    }
    for (uint32_t attribute = 0; attribute < layout->attributes; attribute++) {
        for (uint32_t i = 0; i < count; i++)
            coordinates[i] = quantiser_coordinate(&model->quantiser, attribute,
                                                  row_value(layout, rows[i], attribute) * inverse_norms[i]);
        Axis axis = attribute_axis(builder, attribute, coordinates);
        ranking[attribute] = pack_word(~float_rank((float)axis_spread(&axis, positions, count)), attribute);
    }
    sort_by_key(ranking, ranking + layout->attributes, layout->attributes);
    for (uint32_t axis = 0; axis < MAX_AXES; axis++) model->boxes.axes[axis] = word_index(ranking[axis]);
    free(ranking);
    return STATUS_OK;
}

static Status train(Builder *builder) {
    Model *model = builder->model;
    TRY(builder->source->scan(builder->source, survey_row, builder));
    TRY(quantiser_train(&model->quantiser, &model->layout, builder->sample, builder->sample_count,
                        builder->crew));
    scales_guess(model, builder->sample, builder->sample_count);
    memcpy(builder->gains, model->gains, model->layout.attributes * sizeof(float));
    for (uint32_t i = 0; i < model->layout.attributes; i++)
        for (Side side = 0; side < SIDES; side++)
            builder->tame[i][side] =
                i < model->layout.ranked && !model->quantiser.categorical[i]
                    ? quantiser_coordinate(&model->quantiser, i, outward(side, model->profiles[i].tame[side]))
                    : (float)outward(side, INFINITY);
    scales_reset(model);
    return choose_axes(builder);
}

/* Until the rows are in order, the room for cached coordinates holds them by axis instead of by leaf. */
static Status place_run_rows(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Builder *builder = context;
    const Model *model = builder->model;
    for (uint32_t position = begin; position < end; position++) {
        const void *row = run_row(builder, position);
        double inverse_norm = row_inverse_norm(&model->layout, row);
        for (size_t axis = 0; axis < model->boxes.axis_count; axis++) {
            uint32_t attribute = model->boxes.axes[axis];
            builder->run.coordinates[axis * builder->run_count + position] =
                tamed(builder, attribute,
                      quantiser_coordinate(&model->quantiser, attribute,
                                           row_value(&model->layout, row, attribute) * inverse_norm));
        }
    }
    return STATUS_OK;
}

/* Moves the rows into order in place, a cycle of the permutation at a time. A set key marks a moved row. */
static Status permute_run(Builder *builder) {
    enum { MISS_NANOSECONDS = 25, BYTES_A_NANOSECOND = 8 }; /* a move is a read at random, and a copy */
    size_t size = builder->model->layout.row_size;
    uint64_t move_nanoseconds = MISS_NANOSECONDS + size / BYTES_A_NANOSECOND;
    Pacer pacer = builder->pacer;
    uint64_t *order = builder->order;
    for (uint32_t i = 0; i < builder->run_count; i++) order[i] = word_index(order[i]);
    for (uint32_t start = 0; start < builder->run_count; start++) {
        if (word_key(order[start])) continue;
        memcpy(builder->model->spare_row, run_row(builder, start), size);
        for (uint32_t to = start; !word_key(order[to]); to = word_index(order[to])) {
            uint32_t from = word_index(order[to]);
            memcpy(run_row(builder, to), from == start ? builder->model->spare_row : run_row(builder, from),
                   size);
            order[to] = pack_word(1, from);
            TRY(pacer_add(&pacer, move_nanoseconds));
        }
    }
    builder->pacer = pacer;
    return STATUS_OK;
}

static Status flush_run(Builder *builder) {
    enum { PLACED_VALUES_A_PIECE = 1 << 17 }; /* PIECE_MICROSECONDS, at about 4 ns each */
    Model *model = builder->model;
    uint32_t grain = PLACED_VALUES_A_PIECE / GREATER(model->boxes.axis_count, 1);
    Axis axes[MAX_AXES];
    for (size_t axis = 0; axis < model->boxes.axis_count; axis++)
        axes[axis] = attribute_axis(builder, model->boxes.axes[axis],
                                    builder->run.coordinates + axis * builder->run_count);
    TRY(parallel_for(builder->crew, builder->run_count, grain, place_run_rows, builder));
    TRY(kd_order(axes, model->boxes.axis_count, builder->order, builder->run_count, builder->crew));
    TRY(permute_run(builder));
    for (uint32_t position = 0; position < builder->run_count; position++) {
        int64_t id = builder->run_ids[word_index(builder->order[position])];
        model_append(model, id, run_row(builder, position));
        if (model->slot_count % LEAF_ROWS && position + 1 < builder->run_count) continue;
        boxes_lift(&model->boxes, (model->slot_count - 1) / LEAF_ROWS);
        TRY(pacer_add(&builder->pacer, model_leaf_nanoseconds(model)));
    }
    builder->run_count = 0;
    return STATUS_OK;
}

static Status add_to_run(void *context, int64_t id, const void *row) {
    Builder *builder = context;
    if (builder->model->slot_count + builder->run_count == builder->rows) return STATUS_CORRUPT;
    keep_row(builder, id, row);
    return builder->run_count == builder->run_capacity ? flush_run(builder) : STATUS_OK;
}

static Status reserve_room(Builder *builder, uint64_t budget) {
    Model *model = builder->model;
    const Layout *layout = &model->layout;
    uint32_t leaves = cache_leaves_within(model, budget);
    builder->in_one_run = leaves >= divide_up(builder->rows, LEAF_ROWS);
    /* Half the budget, to leave room for sorting. Whole nodes, so that no box spans two runs. */
    if (!builder->in_one_run) leaves = GREATER(leaves / 2 / FANOUT * FANOUT, (uint32_t)LEAST_RUN_LEAVES);
    TRY(cache_arrays_create(&builder->run, cache_shape(model), leaves));
    if (builder->in_one_run) model->cache = builder->run;
    builder->run_capacity = LESSER(leaves * LEAF_ROWS, builder->rows);

    uint32_t wanted = LESSER(layout->bins * SAMPLE_ROWS_A_BIN, SAMPLE_VALUES / layout->attributes);
    builder->sample_capacity = LESSER(GREATER(wanted, (uint32_t)LEAST_SAMPLE_ROWS), builder->run_capacity);
    return arena_create(&builder->arena, take_builder_arrays, builder);
}

static Status fill_model(Builder *builder, uint64_t budget) {
    scales_start_survey(builder->model);
    TRY(reserve_room(builder, budget));
    TRY(train(builder));
    if (!builder->in_one_run) {
        builder->run_count = 0;
        TRY(builder->source->scan(builder->source, add_to_run, builder));
    }
    if (builder->run_count) TRY(flush_run(builder));
    builder->model->ordered_slots = builder->model->slot_count;
    ASSERT(!model_flaw(builder->model));
    return model_settle(builder->model, builder->source);
}

Status model_build(const Layout *layout, RowSource *source, uint64_t budget, uint32_t threads,
                   Model **built) {
    Builder builder = {.source = source, .crew = {threads, &source->poller}, .pacer.poller = &source->poller};
    TRY(source->count(source, &builder.rows));
    TRY(model_create(layout, builder.rows, &builder.model));
    Status status = fill_model(&builder, budget);
    arena_free(&builder.arena);
    if (!builder.in_one_run) cache_arrays_free(&builder.run);
    if (status)
        model_release(builder.model);
    else
        *built = builder.model;
    return status;
}
