/* What detection makes of one column, from the tally of its values. */
#ifndef AURAKNN_VERDICT_H
#define AURAKNN_VERDICT_H

#include "source/survey.h"

/* One of the two is set. */
typedef struct Verdict {
    const Kind *kind;
    const char *reason; /* why it is skipped */
} Verdict;

/* It refuses a column that seems to be numbers but cannot be read as them. */
Status judge_column(Survey *survey, size_t column, Verdict *verdict);

#endif
