/* A model's invariants, for asserts and tests. It reads no row from the source, and allocates nothing. */
#ifndef AURAKNN_VALIDATE_H
#define AURAKNN_VALIDATE_H

#include "cmm/model.h"

/*
 * The first invariant that the model breaks, or NULL. Of an unaudited model it asks only what `format_read`
 * ensures, so no file can make it fail.
 */
const char *model_flaw(const Model *model);

/* Whether it has no flaw. Of a large model, checked builds look only now and then, and others never. */
bool model_passes_spot_check(const Model *model);

#endif
