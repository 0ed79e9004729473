/* Checks a model against its source. */
#ifndef AURAKNN_AUDIT_H
#define AURAKNN_AUDIT_H

#include "cmm/model.h"
#include "cmm/place.h"

#include <float.h>

/*
 * SQLite's versions parse some decimal text to doubles this many apart, and libraries differ in the last bit
 * of a sine or a logarithm.
 */
enum { PARSING_ULPS = 4 };

/*
 * How far from ours a value may have been in the process that stored a matrix. Audits and probes allow for
 * it.
 */
static inline double parsing_drift(const Layout *layout, uint32_t attribute, double value) {
    /* An angle's ulps, of up to a whole turn, move a place along any axis. A vector's norm drifts too. */
    double size = layout_is_place(layout, attribute) ? 8 * EARTH_RADIUS_KM : GREATER(fabs(value), DBL_MIN);
    return PARSING_ULPS * DBL_EPSILON * size * (layout->metric->unit_vectors ? 2 : 1);
}

/*
 * Reads the whole source: fills the cache, recomputes the scales, and checks that the model describes exactly
 * those rows. A row that fits only to within that drift is encoded again. If the model does not agree, or
 * this fails, it is fit only to be released.
 */
Status model_audit(Model *model, RowSource *source, uint64_t budget, bool *agrees);

#endif
