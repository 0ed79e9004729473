/* Keeps each attribute's range and standard deviation exact as rows come and go. */
#ifndef AURAKNN_SCALES_H
#define AURAKNN_SCALES_H

#include "cmm/model.h"

/* Back to a table with no rows. */
void scales_reset(Model *model);
void scales_add(Model *model, uint32_t slot, const void *row);
/* `row` is NULL if the old values are not known. */
void scales_remove(Model *model, uint32_t slot, const void *row);

/* Whether settling needs `model_audit` first. */
bool scales_need_all_rows(const Model *model);

/* Finds lost extremes again and derives what searches use. */
Status model_settle(Model *model, RowSource *source);

#endif
