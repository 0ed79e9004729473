/*
 * Lets the host follow and stop work that runs no SQL. Any statement honours sqlite3_interrupt, but a
 * progress handler is called only after so many instructions, so a pulse runs some in proportion to the work
 * done.
 */
#ifndef AURAKNN_PULSE_H
#define AURAKNN_PULSE_H

#include "host/host.h"

/* Ready when zeroed. */
typedef struct Pulse {
    sqlite3_stmt *brief, *lengthy;
    uint64_t instructions_due;
} Pulse;

Status pulse_beat(Pulse *pulse, Host *host, uint32_t microseconds);
void pulse_free(Pulse *pulse);

#endif
