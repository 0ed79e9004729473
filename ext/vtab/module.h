/* The aura_knn module: a table's life, and the commands written to it. */
#ifndef AURAKNN_MODULE_H
#define AURAKNN_MODULE_H

#include "vtab/connection.h"

/* Its client data is the Connection. */
const sqlite3_module *index_module(void);

#endif
