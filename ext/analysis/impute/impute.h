/* Fills each missing cell from the k nearest rows that have that column. */
#ifndef AURAKNN_IMPUTE_H
#define AURAKNN_IMPUTE_H

#include "analysis/impute/answers.h"
#include "analysis/impute/halves.h"

/* Gaps come by id, then by column. */
typedef struct Imputation {
    Gap *gaps;
    size_t count, capacity;
    double *values;
} Imputation;

/* What is kept of one column. */
typedef struct Supply {
    Donors donors;
    double *means; /* of all the donors, for gaps that have no nearest; NULL until needed */
    uint32_t donor;
    AngleOrder by_angle[ANGLES];
} Supply;

/* Zeroed, but for its job. It keeps what one row finds out for the next, while the model is unchanged. */
typedef struct Imputer {
    Job job;
    Supply *supplies; /* by column */
    uint32_t column_count;
    Answers answers;
    uint32_t k; /* of those answers */
} Imputer;

/* Does not read the model, which may have gone. */
void imputer_free(Imputer *imputer);

/* For every row, or for the one at `only`. `imputation` needs freeing whether or not this succeeds. */
Status impute(Imputer *imputer, uint32_t k, uint32_t only, Imputation *imputation);
void imputation_free(Imputation *imputation);

/* A better answer, for a gap that the last `impute` filled: the mean point of a place whose half is known. */
Status impute_other_half(Imputer *imputer, Searcher *searcher, const Gap *gap, Half half, double *point);

#endif
