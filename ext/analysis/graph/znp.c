#include "analysis/graph/znp.h"

#include "analysis/graph/pairs.h"
#include "analysis/graph/z_order.h"
#include "base/hash.h"
#include "base/sort.h"

enum {
    WINDOW = 32,
    CURVES_BEFORE_PROPAGATION = 6,
    CURVES_ALONE = 24,
    /* Spare edges open more paths, and cover the error of trial distances. */
    SPARE_EDGES = 8,
    LEAST_WIDTH = 20,
    /* Of each kind, new and old, that a point introduces in one round. */
    MOST_INTRODUCED = 32,
    MOST_ROUNDS = 60
};

/* Propagation stops when a round has improved less than this part of the edges. */
static const double least_improvement = 0.005;

static uint32_t width_for(uint32_t k) {
    return GREATER(k + SPARE_EDGES, (uint32_t)LEAST_WIDTH);
}

bool znp_is_worthwhile(const Model *model, uint32_t k) {
    bool any_weight = false;
    for (uint32_t i = 0; i < model->layout.attributes; i++) any_weight |= model->weights[i] > 0;
    return any_weight && model->row_count / 4 > width_for(k);
}

/* Some of the points that one is joined to, in either direction. */
typedef struct Circle {
    uint32_t offered;
    uint32_t members[MOST_INTRODUCED];
} Circle;

typedef struct Propagation {
    Pairs pairs;
    ZOrder curve;
    uint32_t reach;       /* how many windows back each one is compared */
    Circle (*circles)[2]; /* by point: joined by old edges, and by new */
} Propagation;

/*
 * The window slides in steps of its own width, so each point meets at least `reach` windows on either side.
 */
static Status slide_window(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    Propagation *work = context;
    uint32_t total = work->pairs.points.count;
    for (uint32_t window = begin; window < end; window++) {
        uint32_t group[2 * WINDOW];
        uint32_t fresh = LESSER(total - window * WINDOW, (uint32_t)WINDOW);
        for (uint32_t i = 0; i < fresh; i++) group[i] = word_index(work->curve.order[window * WINDOW + i]);
        for (uint32_t back = 1; back <= work->reach; back++) {
            uint32_t count = fresh;
            for (uint32_t i = 0; back <= window && i < WINDOW; i++)
                group[count++] = word_index(work->curve.order[(window - back) * WINDOW + i]);
            pairs_introduce(&work->pairs, worker, group, fresh, count);
        }
    }
    return STATUS_OK;
}

static uint32_t group_grain(const Propagation *work, uint32_t groups_an_item) {
    return grain_for((uint64_t)(work->pairs.points.space.dimensions + 64) * WINDOW * groups_an_item);
}

static Status follow_curves(Propagation *work, uint32_t curves) {
    const Points *points = &work->pairs.points;
    for (uint32_t i = 0; i < curves; i++) {
        /* The first curve reaches far enough to fill every list. */
        work->reach = i ? 1 : divide_up(work->pairs.width, WINDOW) + 1;
        TRY(z_order_shuffle(&work->curve, WINDOW / 2));
        TRY(parallel_for(points_crew(points), divide_up(points->count, WINDOW),
                         group_grain(work, work->reach), slide_window, work));
    }
    return STATUS_OK;
}

/* Keeps a uniform sample of what it is offered. */
static void join_circle(Circle *circle, uint32_t member, uint64_t *random) {
    uint32_t place =
        circle->offered < MOST_INTRODUCED ? circle->offered : random_below(random, circle->offered + 1);
    circle->offered++;
    if (place < MOST_INTRODUCED) circle->members[place] = member;
}

/* Returns how many edges were new. Those that it takes for this round become old. */
static uint64_t draw_circles(Propagation *work, uint64_t *random) {
    const Pairs *pairs = &work->pairs;
    uint64_t new_edges = 0;
    for (uint32_t point = 0; point < pairs->points.count; point++)
        work->circles[point][0].offered = work->circles[point][1].offered = 0;
    for (uint32_t point = 0; point < pairs->points.count; point++) {
        uint64_t *edges = pairs->edges + (size_t)point * pairs->width;
        uint32_t taken = 0;
        for (uint32_t i = 0; i < pairs->width; i++) {
            uint32_t is_new = edges[i] & 1;
            new_edges += is_new;
            taken += is_new;
            if (is_new && taken > MOST_INTRODUCED / 2) continue;
            edges[i] -= is_new;
            join_circle(&work->circles[point][is_new], edge_point(edges[i]), random);
            join_circle(&work->circles[edge_point(edges[i])][is_new], point, random);
        }
    }
    return new_edges;
}

static uint32_t add_members(const Circle *circle, uint32_t *group, uint32_t count) {
    for (uint32_t i = 0; i < LESSER(circle->offered, (uint32_t)MOST_INTRODUCED); i++) {
        int repeated = 0;
        for (uint32_t j = 0; j < count; j++) repeated |= group[j] == circle->members[i];
        group[count] = circle->members[i];
        count += !repeated;
    }
    return count;
}

/* Going along the last curve, one point's circle is much like the one before, and is still in the CPU's
 * caches. */
static Status introduce_circles(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    Propagation *work = context;
    for (uint32_t i = begin; i < end; i++) {
        const Circle *circles = work->circles[word_index(work->curve.order[i])];
        uint32_t group[2 * MOST_INTRODUCED];
        uint32_t fresh = add_members(circles + 1, group, 0);
        if (fresh) pairs_introduce(&work->pairs, worker, group, fresh, add_members(circles, group, fresh));
    }
    return STATUS_OK;
}

static Status propagate(Propagation *work) {
    const Points *points = &work->pairs.points;
    work->circles = calloc(points->count, sizeof *work->circles);
    if (!work->circles) return STATUS_NO_MEMORY;
    uint64_t random = 0;
    double enough = least_improvement * points->count * work->pairs.width;
    for (int round = 0; round < MOST_ROUNDS && (double)draw_circles(work, &random) > enough; round++)
        TRY(parallel_for(points_crew(points), points->count, group_grain(work, 1), introduce_circles, work));
    return STATUS_OK;
}

static Status guess(Propagation *work, const Job *job, uint32_t k, bool with_propagation, Guesses *guesses) {
    Pairs *pairs = &work->pairs;
    const Points *points = &pairs->points;
    TRY(points_prepare(&pairs->points, job));
    TRY(z_order_create(&work->curve, points));
    TRY(pairs_prepare(pairs, k, width_for(k), z_order_take, &work->curve));
    TRY(follow_curves(work, with_propagation ? CURVES_BEFORE_PROPAGATION : CURVES_ALONE));
    if (with_propagation) TRY(propagate(work));

    guesses->width = k + SPARE_EDGES / 4;
    guesses->slots = calloc(job->model->slot_count, guesses->width * sizeof(uint32_t));
    if (!guesses->slots) return STATUS_NO_MEMORY;
    for (size_t point = 0; point < points->count; point++)
        for (size_t i = 0; i < guesses->width; i++)
            guesses->slots[(size_t)points->slots[point] * guesses->width + i] =
                points->slots[edge_point(pairs->edges[point * pairs->width + i])];
    for (uint32_t i = 0; i < job->model->layout.attributes; i++)
        guesses->attributes_with_values += job->model->extents[i].low <= job->model->extents[i].high;
    return STATUS_OK;
}

Status znp_guess(const Job *job, uint32_t k, bool with_propagation, Guesses *guesses) {
    Propagation work = {0};
    Status status = guess(&work, job, k, with_propagation, guesses);
    pairs_free(&work.pairs);
    z_order_free(&work.curve);
    free(work.circles);
    return status;
}
