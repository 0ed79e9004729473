/* Keeps each attribute's least and greatest value exact as rows come and go. */
#ifndef AURAKNN_EXTENTS_H
#define AURAKNN_EXTENTS_H

#include "cmm/model.h"

void extents_reset(Model *model);
void extents_add(Model *model, uint32_t slot, const void *row);
void extents_remove(Model *model, uint32_t slot);

/* Finds again the extremes whose rows have gone. */
Status extents_settle(Model *model, RowSource *source);

#endif
