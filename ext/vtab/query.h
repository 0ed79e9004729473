/* Reads a `query` in any of its forms into a value for each attribute, with NaN for those to ignore. */
#ifndef AURAKNN_QUERY_H
#define AURAKNN_QUERY_H

#include "source/source.h"

enum { MAX_QUERY_BYTES = 1 << 20 };

/* Statements over SQLite's JSON parser, prepared on first use. */
typedef struct QueryReader {
    sqlite3_stmt *outer, *inner, *length;
} QueryReader;

Status query_read(QueryReader *reader, Source *source, const Cell *query, double *values);
void query_reader_free(QueryReader *reader);

#endif
