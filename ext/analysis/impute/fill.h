/* One gap's value: the mean of its donors' values, or their vote. */
#ifndef AURAKNN_FILL_H
#define AURAKNN_FILL_H

#include "analysis/impute/donors.h"

typedef struct Gap {
    uint32_t slot, column;
    /* The nearest row with the winning category, or any donor; NO_SLOT if no row has the column. */
    uint32_t donor;
    size_t first; /* of the column's means in `values` */
} Gap;

/* These add to `means`, which start at zero, and set `donor` as a gap's. */

/* From the rows that the searcher has found. */
Status fill_from_nearest(Searcher *searcher, const Column *column, double *means, uint32_t *donor);

/* From all the donors. It reads every one, on the calling thread. */
Status fill_from_all(Searcher *searcher, Donors *donors, const Column *column, double *means,
                     uint32_t *donor);

#endif
