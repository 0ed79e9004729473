/* aura_vote and aura_mean: what a row's neighbours say of it. The user data of each is the Connection. */
#ifndef AURAKNN_AGGREGATES_H
#define AURAKNN_AGGREGATES_H

#include "vtab/connection.h"

void vote_step(sqlite3_context *context, int count, sqlite3_value **arguments);
void vote_final(sqlite3_context *context);
void mean_step(sqlite3_context *context, int count, sqlite3_value **arguments);
void mean_final(sqlite3_context *context);

#endif
