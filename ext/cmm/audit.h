/* Checks a model against its source. */
#ifndef AURAKNN_AUDIT_H
#define AURAKNN_AUDIT_H

#include "cmm/model.h"

/*
 * SQLite's versions parse some decimal text to neighbouring doubles, so the process that stored a matrix may
 * have seen a number that is this many doubles away from ours. Audits and probes both allow for it.
 */
enum { PARSING_ULPS = 4 };

/*
 * Reads the whole source: fills the cache, recomputes the scales, and checks that the model describes exactly
 * those rows. A row that fits only to within PARSING_ULPS is encoded again. If the model does not agree, or
 * this fails, it is fit only to be released.
 */
Status model_audit(Model *model, RowSource *source, uint64_t budget, bool *agrees);

#endif
