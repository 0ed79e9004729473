/* The commonest label among some rows: for aura_vote, for imputation, and for the centres of clusters. */
#ifndef AURAKNN_VOTE_H
#define AURAKNN_VOTE_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Ballot {
    uint32_t label;
    uint32_t voter; /* the caller's own number for the row */
    double weight, distance;
    bool decisive; /* if any ballot is, no others count */
} Ballot;

/* One label's ballots. */
typedef struct Support {
    double weight, decisive_weight;
    Ballot nearest; /* of equally near ones, the first cast */
} Support;

/* Empty when zeroed. */
typedef struct Vote {
    Support *labels; /* in order of first ballot */
    size_t count, capacity;
    uint32_t *table; /* open addressing from a label to its place plus one */
    uint32_t table_size;
} Vote;

/* If `support` is set, it is pointed at the label's, until the next ballot. */
Status vote_cast(Vote *vote, Ballot ballot, const Support **support);

/* The label with the most weight; of several, the one with the nearest row, then the first. NULL if none. */
const Support *vote_winner(const Vote *vote);

/* Keeps the memory for another vote. */
void vote_clear(Vote *vote);
void vote_free(Vote *vote);

#endif
