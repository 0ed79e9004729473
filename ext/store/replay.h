#ifndef AURAKNN_REPLAY_H
#define AURAKNN_REPLAY_H

#include "store/index.h"

/* Clears the log's backlog by reading its rows again. Where a build would cost less, it drops the model. */
Status index_replay(Index *index);

#endif
