#include "analysis/graph/znp.h"

#include "analysis/frame.h"
#include "analysis/graph/nn_descent.h"
#include "analysis/graph/z_order.h"
#include "base/sort.h"

enum {
    /* Two windows make one join, whose distances are one word of bits to each point. */
    WINDOW = LEAF_ROWS / 2,
    /* Each curve finds less than the last. NN-descent needs only a start, and without it more must do. */
    CURVES_BEFORE_DESCENT = 6,
    CURVES_ALONE = 24,
    /* Spare edges open more paths, and short lists leave NN-descent too few. */
    SPARE_EDGES = 8,
    LEAST_WIDTH = 20,
    /* So many of the spare ones get their true distances too, to cover the error of trial distances. */
    SPARE_SHORTLISTED = 2,
    /* With fewer rows than this many lists' worth, joins compare most pairs, and some many times. */
    FEWEST_ROWS_AN_EDGE = 4
};

static uint32_t width_for(uint32_t k) {
    return GREATER(k + SPARE_EDGES, (uint32_t)LEAST_WIDTH);
}

bool znp_is_worthwhile(const Model *model, uint32_t k) {
    const Layout *layout = &model->layout;
    for (uint32_t i = layout->scalars; i < layout->ranked && !layout->metric->euclidean; i++)
        if (model->weights[i] > 0) return false;
    return model->searchable_count / FEWEST_ROWS_AN_EDGE > width_for(k);
}

typedef struct Znp {
    Points points;
    EdgeLists lists;
    LocalJoin join;
    ZOrder curve;
    uint32_t reach; /* how many windows back each one is compared */
} Znp;

static Status take_point(void *context, uint32_t point, double *values) {
    const Znp *znp = context;
    double surcharge = points_fill_gaps(&znp->points, values);
    points_place(&znp->points, values);
    local_join_take(&znp->join, point, values, surcharge);
    z_order_take(&znp->curve, point, values);
    edge_lists_empty(&znp->lists, point);
    return STATUS_OK;
}

/* The window slides in steps of its own width, so each point meets `reach` windows on either side. */
static Status slide_window(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Znp *znp = context;
    const uint64_t *order = znp->curve.order;
    for (uint32_t window = begin; window < end; window++) {
        uint32_t group[2 * WINDOW];
        uint32_t fresh = LESSER(znp->points.count - window * WINDOW, (uint32_t)WINDOW);
        for (uint32_t i = 0; i < fresh; i++) group[i] = word_index(order[window * WINDOW + i]);
        for (uint32_t back = 1; back <= znp->reach; back++) {
            uint32_t count = fresh;
            for (uint32_t i = 0; back <= window && i < WINDOW; i++)
                group[count++] = word_index(order[(window - back) * WINDOW + i]);
            local_join(&znp->join, worker, group, fresh, count);
        }
    }
    return STATUS_OK;
}

static Status follow_curves(Znp *znp, uint32_t curves) {
    for (uint32_t i = 0; i < curves; i++) {
        /* The first curve reaches far enough to fill every list. */
        znp->reach = i ? 1 : divide_up(znp->lists.width, WINDOW) + 1;
        TRY(z_order_shuffle(&znp->curve, WINDOW / 2));
        TRY(parallel_for(points_crew(&znp->points), divide_up(znp->points.count, WINDOW),
                         local_join_grain(&znp->join, znp->reach), slide_window, znp));
    }
    return STATUS_OK;
}

static Status write_shortlists(const Znp *znp, uint32_t k, Shortlists *shortlists) {
    const Points *points = &znp->points;
    uint32_t slot_count = points->job->model->slot_count;
    /* Codes have been tried already, and unit vectors that floats confuse are as good as equal. */
    bool may_blur = !znp->join.code_size && !points_metric(points)->unit_vectors;
    shortlists->width = k + SPARE_SHORTLISTED;
    shortlists->slots = calloc(slot_count, shortlists->width * sizeof(uint32_t));
    shortlists->trial_lengths = may_blur ? calloc(slot_count, sizeof(double)) : NULL;
    if (!shortlists->slots || (may_blur && !shortlists->trial_lengths)) return STATUS_NO_MEMORY;
    for (uint32_t point = 0; point < points->count; point++) {
        const Edge *edges = edges_of(&znp->lists, point);
        size_t slot = points->slots[point];
        ASSERT(edge_point(edges[znp->lists.width - 1]) < points->count);
        for (size_t i = 0; i < shortlists->width; i++)
            shortlists->slots[slot * shortlists->width + i] = points->slots[edge_point(edges[i])];
        float sum = edge_distance(edges[k - 1]);
        if (may_blur)
            shortlists->trial_lengths[slot] = (points->space.squared ? sqrtf(sum) : sum) * points->unit;
    }
    return STATUS_OK;
}

static Status find_edges(Znp *znp, const Job *job, uint32_t k, bool with_descent) {
    Points *points = &znp->points;
    TRY(points_prepare(points, job));
    TRY(z_order_create(&znp->curve, points));
    TRY(edge_lists_create(&znp->lists, points, width_for(k)));
    TRY(local_join_create(&znp->join, points, &znp->lists, k));
    TRY(points_each(points, job_crew(job), take_point, znp));
    TRY(follow_curves(znp, with_descent ? CURVES_BEFORE_DESCENT : CURVES_ALONE));
    return with_descent ? nn_descent(&znp->join, znp->curve.order) : STATUS_OK;
}

Status znp_shortlist(const Job *job, uint32_t k, bool with_descent, Shortlists *shortlists) {
    ASSERT(k > 0 && znp_is_worthwhile(job->model, k));
    Znp znp = {0};
    Status status = find_edges(&znp, job, k, with_descent);
    if (!status) status = write_shortlists(&znp, k, shortlists);
    z_order_free(&znp.curve);
    local_join_free(&znp.join);
    edge_lists_free(&znp.lists);
    points_free(&znp.points);
    return status;
}

void shortlists_free(Shortlists *shortlists) {
    free(shortlists->slots);
    free(shortlists->trial_lengths);
}
