/* Chooses the columns of a new index, from its options and from what the table holds. */
#ifndef AURAKNN_DETECT_H
#define AURAKNN_DETECT_H

#include "source/source.h"
#include "source/table.h"

/*
 * Fills the source's fields. `skipped` becomes the items of a JSON array that explains the other columns.
 * When `hopeful`, a column that starts with many numbers is taken without reading on; if the build then meets
 * a bad value, the caller asks again without hope.
 */
Status detect_fields(Source *source, const Table *table, bool hopeful, char **skipped);

/* For fields that are known, but whose kinds are not. */
Status detect_kinds(Source *source, const Table *table);

void append_skipped(sqlite3_str *skipped, const char *name, const char *reason);

#endif
