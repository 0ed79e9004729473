/* Checks a model against its source. */
#ifndef AURAKNN_AUDIT_H
#define AURAKNN_AUDIT_H

#include "cmm/model.h"

/*
 * Reads the whole source: fills the cache, recomputes the scales, and checks that the model describes exactly
 * those rows. If it does not, or this fails, the model is fit only to be released.
 */
Status model_audit(Model *model, RowSource *source, uint64_t budget, bool *agrees);

#endif
