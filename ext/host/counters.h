/* What a connection's indexes have had to do, as aura_counters shows it. */
#ifndef AURAKNN_COUNTERS_H
#define AURAKNN_COUNTERS_H

#include <stdint.h>

typedef enum {
    COUNT_LOADS,
    COUNT_BUILDS,
    COUNT_AUDITS,
    COUNT_SCANS,
    COUNT_COPIES,
    COUNT_ROWS_REPLAYED,
    COUNT_ROWS_FETCHED,
    COUNTER_KINDS
} Counter;

typedef struct Counters {
    uint64_t of[COUNTER_KINDS];
} Counters;

#endif
