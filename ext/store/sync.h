/* Brings an index's model up to the source in the caller's snapshot. It writes nothing to the database. */
#ifndef AURAKNN_SYNC_H
#define AURAKNN_SYNC_H

#include "store/index.h"

/* What is to be asked of the model, which decides how much of the source is worth loading. */
typedef enum { DEMAND_FEW_ROWS, DEMAND_ALL_VALUES, DEMAND_ALL_SEARCHES } Demand;

Status index_sync(Index *index, Demand demand);
/* For those who describe the table, whatever it holds. */
Status index_sync_despite_bad_values(Index *index, Demand demand);

/* Reads the log, after the schema if that may have changed. */
Status index_catch_up(Index *index);

#endif
