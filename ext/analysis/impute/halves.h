/*
 * Donors for a place that has one of its two angles. The model holds such a place as missing, and a search
 * cannot ask for one angle, so these are found by walking outward along a list that is sorted by it.
 */
#ifndef AURAKNN_HALVES_H
#define AURAKNN_HALVES_H

#include "analysis/impute/donors.h"

/* In the order of a place's first two attributes, as its cells are read. */
typedef enum { ANGLE_LATITUDE, ANGLE_LONGITUDE, ANGLES } Angle;

typedef struct Half {
    Angle angle;
    double degrees;
} Half;

/* A column's donors by one angle, and then by id. Empty when zeroed, and filled when first needed. */
typedef struct AngleOrder {
    uint64_t *words; /* packed: the angle as a part of a turn, and the slot */
    uint32_t count;
} AngleOrder;

/*
 * Leaves in the searcher k donors: of those nearest in the known angle, the nearest to its probe once that
 * angle counts as a term. It runs on the calling thread.
 */
Status halves_search(AngleOrder *order, Donors *donors, Searcher *searcher, const Column *column, Half half,
                     uint32_t k);

#endif
