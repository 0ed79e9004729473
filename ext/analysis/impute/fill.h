/* One gap's value: the mean of its donors' values, or their vote. */
#ifndef AURAKNN_FILL_H
#define AURAKNN_FILL_H

#include "search/search.h"

typedef struct Gap {
    uint32_t slot, column;
    /* The nearest row with the winning category, or any donor; NO_SLOT if no row has the column. */
    uint32_t donor;
    size_t first; /* of the column's means in `values` */
} Gap;

/* The probe is aimed at the gap's row, and its `values` are zero. `donors` is as for `donors_search`. */
Status fill_gap(Searcher *searcher, Filter *donors, uint32_t k, Gap *gap, double *values);

#endif
