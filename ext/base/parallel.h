/* Threads that live only as long as one loop, so that none is left over at a fork or an unload. */
#ifndef AURAKNN_PARALLEL_H
#define AURAKNN_PARALLEL_H

#include "base/status.h"

#include <stdint.h>

/* Only to size arrays of workers: more than the cores of any likely host. */
enum { MAX_THREADS = 256 };

/*
 * How the host follows and stops long work. Only the thread that called into the core may poll.
 * `microseconds` is a rough guess at the work since the last poll, made without a clock so that it is the
 * same on every run.
 */
typedef struct Poller {
    Status (*poll)(struct Poller *poller, uint32_t microseconds);
} Poller;

/* Long beside the cost of a poll, and too short for anyone to notice that an interrupt has waited. */
enum { POLL_MICROSECONDS = 250 };

/* Adds up small steps of work, and polls once for each POLL_MICROSECONDS of them. */
typedef struct Pacer {
    Poller *poller;
    uint64_t nanoseconds;
} Pacer;

static inline Status pacer_add(Pacer *pacer, uint64_t nanoseconds) {
    pacer->nanoseconds += nanoseconds;
    if (pacer->nanoseconds < (uint64_t)POLL_MICROSECONDS * 1000) return STATUS_OK;
    uint32_t microseconds = (uint32_t)(pacer->nanoseconds / 1000);
    pacer->nanoseconds = 0;
    return pacer->poller->poll(pacer->poller, microseconds);
}

/* What a whole piece of a parallel loop is taken to cost. Callers choose their grain to suit. */
enum { PIECE_MICROSECONDS = 500 };

/* Worker 0 is the calling thread. */
typedef Status LoopBody(void *context, uint32_t worker, uint32_t begin, uint32_t end);

typedef struct Crew {
    uint32_t threads;
    Poller *poller;
} Crew;

/* Covers 0 .. count in pieces of `grain`, each begun at a multiple of it, until one fails or a poll does. */
Status parallel_for(Crew crew, uint32_t count, uint32_t grain, LoopBody *body, void *context);

/* The CPUs that this process may use. */
uint32_t parallel_cpu_count(void);

#endif
