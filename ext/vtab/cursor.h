/* A cursor's life: from a question to a current model, and then from batch to batch. */
#ifndef AURAKNN_CURSOR_H
#define AURAKNN_CURSOR_H

#include "vtab/answer.h"

void cursor_free(Cursor *cursor);

int cursor_open(sqlite3_vtab *base, sqlite3_vtab_cursor **opened);
int cursor_close(sqlite3_vtab_cursor *base);
int cursor_filter(sqlite3_vtab_cursor *base, int plan, const char *roles, int count,
                  sqlite3_value **arguments);
int cursor_next(sqlite3_vtab_cursor *base);
int cursor_eof(sqlite3_vtab_cursor *base);

#endif
