/*
 * The gaps that have been filled, or are about to be. Rows with equal values share one set: otherwise each of
 * many equal rows would search through all their equally near donors, to settle the tie by id.
 */
#ifndef AURAKNN_ANSWERS_H
#define AURAKNN_ANSWERS_H

#include "analysis/impute/fill.h"
#include "analysis/job.h"

/* A row, and where the gaps begin that answer for it. They are the first equal row's, and bear its slot. */
typedef struct AnsweredRow {
    uint32_t slot, hash;
    size_t first_gap;
} AnsweredRow;

/* Empty when zeroed. */
typedef struct Answers {
    Gap *gaps; /* a row's are together, by column */
    double *values;
    AnsweredRow *rows; /* the distinct ones */
    size_t gap_count, gap_capacity, value_count, value_capacity, row_count, row_capacity;
    uint32_t *table; /* open addressing from a hash to its place in `rows` plus one */
    uint32_t table_size;
    double *scratch; /* two rows' values */
} Answers;

/* Finds the answers for a row that has gaps. If it is the first of its kind, it gets some, still unfilled. */
Status answers_for_row(Answers *answers, const Job *job, uint32_t slot, AnsweredRow *answered);
void answers_free(Answers *answers);

/* One past the last of the gaps that begin at `first`. */
size_t answers_end_of_row(const Answers *answers, size_t first);

#endif
