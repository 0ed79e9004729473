#include "analysis/clusters/seeding.h"

#include "base/hash.h"

enum {
    /* A piece's distances are summed in floats and the pieces' in order, so threads cannot change a total. */
    PIECE_POINTS = 256,
    PIECE_BLOCKS = PIECE_POINTS / BLOCK_POINTS,
    /* In multiplications. Threads start anew for each seed, so they need more work here than elsewhere. */
    WORK_WORTH_THREADS = 1 << 23
};

typedef struct Seeding {
    const Points *points;
    Space space;
    Arena arena;
    uint32_t pieces, trial_count;
    float *blocks; /* all the points */
    float *trials;
    /* Each point's squared distance to its nearest seed: in row t with trial t, in the last without. */
    float *nearest[MOST_TRIALS + 1];
    double *totals[MOST_TRIALS + 1]; /* of those, for each piece */
} Seeding;

static void take_seeding_arrays(Arena *arena, void *owner) {
    Seeding *seeding = owner;
    size_t padded = (size_t)seeding->pieces * PIECE_POINTS;
    seeding->blocks = arena_take(arena, padded, seeding->space.dimensions * sizeof(float));
    TAKE(arena, seeding->trials, (size_t)MOST_TRIALS * seeding->space.dimensions);
    for (uint32_t t = 0; t <= seeding->trial_count; t++) {
        TAKE(arena, seeding->nearest[t], padded);
        TAKE(arena, seeding->totals[t], seeding->pieces);
    }
}

/* 0 is a middling value, or a category that no row has. */
static void copy_without_gaps(const Points *points, uint32_t point, float *copy) {
    const float *coordinates = points_at(points, point);
    for (size_t i = 0; i < points->space.dimensions; i++)
        copy[i] = isnan(coordinates[i]) ? 0 : coordinates[i];
}

static Status place_points(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Seeding *seeding = context;
    const Points *points = seeding->points;
    for (uint32_t point = begin * PIECE_POINTS; point < end * PIECE_POINTS; point++) {
        blocks_place(&seeding->space, seeding->blocks, point,
                     points_at(points, LESSER(point, points->count - 1)));
        seeding->nearest[seeding->trial_count][point] = point < points->count ? INFINITY : 0;
    }
    return STATUS_OK;
}

static Status try_seeds(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    (void)worker;
    const Seeding *seeding = context;
    const Kernel *kernel = seeding->points->job->kernel;
    for (uint32_t piece = begin; piece < end; piece++) {
        uint32_t first = piece * PIECE_POINTS;
        for (size_t t = 0; t < seeding->trial_count; t++) {
            float *nearest = seeding->nearest[t] + first;
            kernel->measure_blocks(&seeding->space, seeding->trials + t * seeding->space.dimensions,
                                   seeding->blocks + blocks_size(&seeding->space, first), PIECE_BLOCKS,
                                   nearest);
            seeding->totals[t][piece] =
                kernel->lower_and_sum(nearest, seeding->nearest[seeding->trial_count] + first, PIECE_BLOCKS);
        }
    }
    return STATUS_OK;
}

static double total_of(const Seeding *seeding, uint32_t row) {
    double total = 0;
    for (uint32_t piece = 0; piece < seeding->pieces; piece++) total += seeding->totals[row][piece];
    return total;
}

static uint32_t draw_point(const Seeding *seeding, double total, uint64_t *random) {
    const double *totals = seeding->totals[seeding->trial_count];
    const float *nearest = seeding->nearest[seeding->trial_count];
    double left = total * random_fraction(random);
    uint32_t piece = 0;
    for (; piece + 1 < seeding->pieces && left >= totals[piece]; piece++) left -= totals[piece];
    uint32_t point = piece * PIECE_POINTS;
    for (; point + 1 < seeding->points->count && left >= nearest[point]; point++) left -= nearest[point];
    return point;
}

static void adopt_trial(Seeding *seeding, uint32_t trial) {
    uint32_t present = seeding->trial_count;
    float *nearest = seeding->nearest[trial];
    double *totals = seeding->totals[trial];
    seeding->nearest[trial] = seeding->nearest[present];
    seeding->totals[trial] = seeding->totals[present];
    seeding->nearest[present] = nearest;
    seeding->totals[present] = totals;
}

static Status seed(Seeding *seeding, uint32_t count, uint64_t *random, float *centres) {
    const Points *points = seeding->points;
    size_t dimensions = points->space.dimensions;
    uint64_t piece_cost = dimensions * PIECE_POINTS * seeding->trial_count;
    Crew crew =
        piece_cost * seeding->pieces > WORK_WORTH_THREADS ? points_crew(points) : job_solo(points->job);
    TRY(arena_create(&seeding->arena, take_seeding_arrays, seeding));
    TRY(parallel_for(crew, seeding->pieces, grain_for(piece_cost), place_points, seeding));
    double total = 0;
    for (size_t chosen = 0; chosen < count; chosen++) {
        for (size_t t = 0; t < seeding->trial_count; t++)
            copy_without_gaps(
                points, chosen ? draw_point(seeding, total, random) : random_below(random, points->count),
                seeding->trials + t * dimensions);
        TRY(parallel_for(crew, seeding->pieces, grain_for(piece_cost), try_seeds, seeding));
        uint32_t best = 0;
        total = total_of(seeding, 0);
        /* The first seed stays random, or every seed value would start from the middle. */
        for (uint32_t t = 1; t < seeding->trial_count && chosen; t++) {
            double tried = total_of(seeding, t);
            if (tried < total) best = t;
            total = LESSER(tried, total);
        }
        memcpy(centres + chosen * dimensions, seeding->trials + best * dimensions,
               dimensions * sizeof(float));
        adopt_trial(seeding, best);
    }
    return STATUS_OK;
}

Status choose_seeds(const Points *points, uint32_t count, uint64_t *random, float *centres) {
    Seeding seeding = {.points = points,
                       .space = points->space,
                       .pieces = divide_up(points->count, PIECE_POINTS),
                       .trial_count = seeding_trials(count)};
    Status status = seed(&seeding, count, random, centres);
    arena_free(&seeding.arena);
    return status;
}
