/* aura_info: what an index covers, as JSON. Its user data is the Connection. */
#ifndef AURAKNN_INFO_H
#define AURAKNN_INFO_H

#include "vtab/connection.h"

void info_function(sqlite3_context *context, int count, sqlite3_value **arguments);

#endif
