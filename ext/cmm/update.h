/* Rows coming to a model and going from it. */
#ifndef AURAKNN_UPDATE_H
#define AURAKNN_UPDATE_H

#include "cmm/model.h"

/* Gives a row the next slot. The caller lifts the leaf's box. */
void model_append(Model *model, int64_t id, const void *row);

/* Whether it is known to hold these values for the id or, if `row` is NULL, no such id. */
Status model_has(Model *model, int64_t id, const void *row, bool *has);

/* Adds, replaces or, if `row` is NULL, removes a row. It needs room, and `model_settle` before a search. */
Status model_put(Model *model, int64_t id, const void *row);

#endif
