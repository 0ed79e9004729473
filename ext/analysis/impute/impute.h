/* Fills each missing cell from the k nearest rows that have that column. */
#ifndef AURAKNN_IMPUTE_H
#define AURAKNN_IMPUTE_H

#include "analysis/impute/answers.h"

/* Gaps come by id, then by column. */
typedef struct Imputation {
    Gap *gaps;
    size_t count, capacity;
    double *values;
} Imputation;

/* Zeroed, but for its job. It keeps what one row finds out for the next, while the model is unchanged. */
typedef struct Imputer {
    Job job;
    Filter *donors; /* by column; each is filled when first needed */
    uint32_t column_count;
    Answers answers;
    uint32_t k; /* of those answers */
} Imputer;

/* Does not read the model, which may have gone. */
void imputer_free(Imputer *imputer);

/* For every row, or for the one at `only`. `imputation` needs freeing whether or not this succeeds. */
Status impute(Imputer *imputer, uint32_t k, uint32_t only, Imputation *imputation);
void imputation_free(Imputation *imputation);

#endif
