/* The marks that a mistaken import leaves on a table. */
#ifndef AURAKNN_IMPORTS_H
#define AURAKNN_IMPORTS_H

#include "source/survey.h"

/* If the names of the columns show a wrong separator or line end, a sentence that says so. Otherwise NULL. */
const char *import_fault(const Table *table);

/* Refuses a table whose header is a whole file. */
Status import_check_line_ends(Host *host, const Table *table);

/* Refuses a table whose columns are named after their own values. */
Status import_check_header(const Survey *survey);

#endif
