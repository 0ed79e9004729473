/* CREATE and the commands. Each reads all that it needs before it writes anything. */
#ifndef AURAKNN_COMMANDS_H
#define AURAKNN_COMMANDS_H

#include "store/index.h"

Status index_create(Index *index);
Status index_optimize(Index *index);
Status index_rebuild(Index *index);
Status index_check(Index *index);

#endif
