/* aura_version, aura_config and aura_counters. The user data of each is the Connection. */
#ifndef AURAKNN_FUNCTIONS_H
#define AURAKNN_FUNCTIONS_H

#include "vtab/connection.h"

void version_function(sqlite3_context *context, int count, sqlite3_value **arguments);
void config_function(sqlite3_context *context, int count, sqlite3_value **arguments);
void counters_function(sqlite3_context *context, int count, sqlite3_value **arguments);

#endif
