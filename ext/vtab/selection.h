/* The rows that a question's conditions on `id` allow. */
#ifndef AURAKNN_SELECTION_H
#define AURAKNN_SELECTION_H

#include "vtab/question.h"

/* Empty when zeroed. With neither pointer set, all rows are allowed. */
typedef struct Selection {
    const Filter *filter;
    const IdRange *ids;
    Filter listed; /* what `filter` points at; its memory is kept for the next question */
} Selection;

/* The question must outlast the selection. For scores it gives no `ids`, only a filter. */
Status selection_choose(Selection *selection, const Question *question, Model *model);

#endif
