/* Fills each missing cell from the k nearest rows that have that column. */
#ifndef AURAKNN_IMPUTE_H
#define AURAKNN_IMPUTE_H

#include "analysis/job.h"

typedef struct Gap {
    uint32_t slot, column;
    uint32_t
        donor; /* the nearest row with the winning category, or any donor; NO_SLOT if no row has the column */
    size_t first; /* of the column's means in `values` */
} Gap;

/* Gaps come by id, then by column. */
typedef struct Imputation {
    Gap *gaps;
    size_t count, capacity;
    double *values;
} Imputation;

/* Zeroed, but for its job. It keeps what one row's work has found out for the next, while the model stands.
 */
typedef struct Imputer {
    Job job;
} Imputer;

void imputer_free(Imputer *imputer);

/* For every row, or for the one at `only`. `imputation` needs freeing whether or not this succeeds. */
Status impute(Imputer *imputer, uint32_t k, uint32_t only, Imputation *imputation);
void imputation_free(Imputation *imputation);

#endif
