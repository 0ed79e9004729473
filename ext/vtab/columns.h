/* The values of a cursor's current row. */
#ifndef AURAKNN_COLUMNS_H
#define AURAKNN_COLUMNS_H

#include "vtab/answer.h"

int cursor_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int column);
int cursor_rowid(sqlite3_vtab_cursor *base, sqlite3_int64 *rowid);

#endif
