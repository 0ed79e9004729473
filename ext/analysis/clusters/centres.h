/* The clusters' centres as values, in double precision, and the true distances to them. */
#ifndef AURAKNN_CENTRES_H
#define AURAKNN_CENTRES_H

#include "analysis/clusters/lloyd.h"

typedef struct Centres {
    Lloyd *lloyd;
    double *values; /* [centre][dimension], with no gaps */
} Centres;

/* Starts from Lloyd's centres. The caller frees `values`. */
Status centres_create(Centres *centres, Lloyd *lloyd);

static inline double *centre_values(const Centres *centres, uint32_t centre) {
    return centres->values + (size_t)centre * centres->lloyd->points->space.dimensions;
}

/* Moves them to the means of Lloyd's `assigned`, and to its centres' categories. This spoils its sums. */
Status centres_find_means(Centres *centres);

/* Moves Lloyd's centres to these, as nearly as floats can. Returns the greatest move. */
float centres_round(const Centres *centres);

/* In the metric's own terms, from a point's values to a centre's. Places are measured by their chords. */
double distance_to_centre(const Points *points, const double *values, const double *centre);

#endif
