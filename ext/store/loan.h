/* A model that a cursor goes on reading. It never changes: the index goes on with a copy. */
#ifndef AURAKNN_LOAN_H
#define AURAKNN_LOAN_H

#include "store/index.h"

/* Empty when zeroed. */
typedef struct Loan {
    Index *index;
    Model *model;
    Position position;
    uint64_t stamp;
} Loan;

Loan index_lend(Index *index);
void loan_return(Loan *loan);

/* Fails if the model needs values from the source and the source has changed since the loan. */
Status loan_check(Loan *loan);

#endif
