/* The `detail` column: each column's part in the current row's distance or score. */
#ifndef AURAKNN_DETAIL_H
#define AURAKNN_DETAIL_H

#include "vtab/answer.h"

/* Leaves `json` NULL for a row with no score. The caller frees it, whether or not this succeeds. */
Status detail_describe(Cursor *cursor, char **json);

#endif
