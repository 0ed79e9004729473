/* A query made ready for one model: its true distance to any row, and terms that bound that from below. */
#ifndef AURAKNN_PROBE_H
#define AURAKNN_PROBE_H

#include "cmm/model.h"

typedef struct Probe {
    const Model *model;
    const Kernel *kernel;
    Arena arena;
    double *query; /* the caller fills this: a value for each attribute, NaN to ignore it */

    double *values, *weights, *caps, *gaps;
    double query_squares; /* under cosine */
    uint32_t present;     /* attributes of some weight that the query gives */

    Term *terms;
    Term axis_terms[MAX_AXES];
    double slack; /* the most by which errors in coordinates can raise a near row's bound */
} Probe;

Status probe_create(Probe *probe, const Model *model, const Kernel *kernel);
void probe_free(Probe *probe);

/* Derives the rest from `query`. */
void probe_aim(Probe *probe);
void probe_aim_at_row(Probe *probe, const void *row);

static inline Terms probe_terms(const Probe *probe, const Term *items, uint32_t count) {
    return (Terms){items, count, probe->model->layout.metric->euclidean, probe->model->has_gaps};
}

/* A row within `distance` has no bound above this. */
float probe_bound_limit(const Probe *probe, double distance);

/* Distances beyond `limit` may come back as infinity. Both arrays have room up to a multiple of ROW_BATCH. */
void probe_distances(const Probe *probe, const void **rows, uint32_t count, double limit, double *distances);

/* One column's part in a row's distance: its t, or for a vector the distance within that column. */
double probe_column_term(const Probe *probe, const Column *column, const void *row);

#endif
