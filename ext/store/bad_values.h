/* Cells that a column's kind cannot read. A few count as missing; more mean that the column is misread. */
#ifndef AURAKNN_BAD_VALUES_H
#define AURAKNN_BAD_VALUES_H

#include "store/index.h"

/* Makes each field's count exact, with a scan if it may have drifted. The model must be current for both. */
Status index_count_bad_values(Index *index);

/* Fails with STATUS_BAD_ROW, naming a cell, if over 5% of some column's values are bad. */
Status index_check_bad_values(Index *index);

#endif
