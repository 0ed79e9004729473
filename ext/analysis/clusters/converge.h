/* Takes Lloyd's steps until no point moves, or the work allowed is spent. */
#ifndef AURAKNN_CONVERGE_H
#define AURAKNN_CONVERGE_H

#include "analysis/clusters/lloyd.h"

/* Ends with `centres` at the means of `assigned`, and `nearest` from a full step against those. */
Status lloyd_converge(Lloyd *lloyd);

/* How many steps that compare all points with all centres a table of this size is allowed. */
uint32_t lloyd_most_full_steps(const Lloyd *lloyd);

#endif
