/* Notices BLOBs that would be read as float32 vectors, but hold something else. */
#ifndef AURAKNN_ENCODINGS_H
#define AURAKNN_ENCODINGS_H

#include "source/source.h"
#include "source/table.h"

/* Refuses such a field, unless `types` names it. */
Status source_check_encodings(Source *source, const Table *table);

#endif
