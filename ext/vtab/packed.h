/*
 * The BLOB that aura_vector makes: a tag, a u32 count, and each argument as a type byte and its value (8
 * bytes for a number, a u32 size and the bytes for text or a BLOB). A last byte may be added so that its size
 * is never a multiple of 4, which tells it from float32 values.
 */
#ifndef AURAKNN_PACKED_H
#define AURAKNN_PACKED_H

#include "host/cell.h"

void packed_function(sqlite3_context *context, int count, sqlite3_value **arguments);

/* These return false for bytes that aura_vector did not make. Each moves `rest` past what it has read. */
bool packed_open(Text *rest, uint32_t *count);
bool packed_next(Text *rest, Cell *cell);

#endif
