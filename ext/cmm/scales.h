/* Keeps all that the distance takes from the table's values in step with them, as rows come and go. */
#ifndef AURAKNN_SCALES_H
#define AURAKNN_SCALES_H

#include "cmm/model.h"

/*
 * Before the quantiser is trained, a build surveys every row. With the sample that trained it, that gives
 * gains which are good enough to order the rows by.
 */
void scales_start_survey(Model *model);
void scales_survey(Model *model, const void *row);
void scales_guess(Model *model, const void *const *sample, uint32_t count);

/* Back to a table with no rows. */
void scales_reset(Model *model);
/* The slot's codes must be in place for both. `row` is NULL if the old values are not known. */
void scales_add(Model *model, uint32_t slot, const void *row);
void scales_remove(Model *model, uint32_t slot, const void *row);

/* Whether settling needs `model_audit` first. */
bool scales_need_all_rows(const Model *model);

/* Derives what searches use, reading rows only where what is kept cannot tell. */
Status model_settle(Model *model, RowSource *source);

#endif
