/* What a column's name says about it. */
#ifndef AURAKNN_NAMES_H
#define AURAKNN_NAMES_H

#include "host/text.h"

/* Why a column of this name is no measurement, or NULL. */
const char *name_reason_to_skip(const char *name);

/* "No" or "row" may number the rows, but may also be nitric oxide or a place in a grid. */
bool name_may_count_rows(const char *name);

#endif
