/* The stored format's numbers, which are little-endian. */
#ifndef AURAKNN_CHANNEL_H
#define AURAKNN_CHANNEL_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Carries bytes out of memory or into it. The first failure sticks, and later moves do nothing. */
typedef struct Channel {
    Status (*move)(struct Channel *channel, void *bytes, size_t size);
    bool reading;
    Status status;
} Channel;

/* Each of these writes the value or reads it, so one function describes a structure in both directions. */
void channel_bytes(Channel *channel, void *bytes, size_t size);
void channel_u32(Channel *channel, uint32_t *value);
void channel_u64(Channel *channel, uint64_t *value);
void channel_numbers(Channel *channel, void *numbers, size_t size, size_t count);
/* These two take NaN for damage. */
void channel_double(Channel *channel, double *value);
void channel_floats(Channel *channel, float *values, size_t count);

void channel_require(Channel *channel, bool valid);

#endif
