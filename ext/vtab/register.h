/* Gives a connection auraknn's modules and functions. */
#ifndef AURAKNN_REGISTER_H
#define AURAKNN_REGISTER_H

#include "host/host.h"

/* It does nothing for a connection that has them. If it fails, it leaves none. */
Status register_all(sqlite3 *db);

#endif
