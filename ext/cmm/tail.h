/*
 * The outermost values at one end of a column, measured outward, with the slots that hold them. No listed
 * value is below `edge`, and no other is above it. So a write costs one comparison, unless it falls in the
 * tail.
 */
#ifndef AURAKNN_TAIL_H
#define AURAKNN_TAIL_H

#include "base/status.h"
#include "cmm/interval.h"

#include <math.h>
#include <stdbool.h>

typedef struct Listed {
    double value;
    uint32_t slot;
} Listed;

typedef struct Tail {
    double edge;
    Listed *listed; /* ascending, so that a new extreme is appended */
    uint32_t count;
    uint32_t depth; /* there is room for twice as many, and trimming leaves this many */
    uint32_t ties;  /* at least so many unlisted values equal `edge`; a long run of one value is not listed */
} Tail;

#define EMPTY_TAIL ((Tail){.edge = INFINITY})

/* Lists nothing yet: the caller adds every value above `edge`. It is left empty on failure. */
Status tail_start(Tail *tail, uint32_t depth, double edge);
/* Gives a copied struct a list of its own. On failure it is fit only to be freed. */
Status tail_unshare(Tail *tail);
void tail_free(Tail *tail);

static inline bool tail_is_full(const Tail *tail) {
    return tail->count && tail->count == 2 * tail->depth;
}

/* The edge that trimming a full tail would give it. */
static inline double tail_next_edge(const Tail *tail) {
    return tail->listed[tail->depth - 1].value;
}

void tail_trim(Tail *tail);

/* The tail must not be full. */
void tail_add(Tail *tail, double value, uint32_t slot);

/* For many values at once. Nothing else may be done until `tail_sort`. */
void tail_gather(Tail *tail, double value, uint32_t slot);
void tail_sort(Tail *tail);

/* Takes out a slot whose value lay in `value`. Returns that value if it was listed, and otherwise NaN. */
double tail_remove(Tail *tail, uint32_t slot, Interval value);

/* The position of the first listed value that is above `value`. */
uint32_t tail_first_above(const Tail *tail, double value);

/* Narrows what is known of the value that has `rank` others beyond it. */
Interval tail_ranked(const Tail *tail, uint32_t rank, Interval known);

#endif
