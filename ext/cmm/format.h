/*
 * A freshly built model as bytes. Numbers are little-endian; floats are IEEE 754. In order:
 *
 *   u32 rows, u32 attributes, u32 bins, u64 fingerprint
 *   u32 for each axis: its attribute
 *   for each attribute: f64 origin, per_unit, low, high; u32 low_slot, high_slot; f64 deviation (scalars
 * only); u32 bin count; f32 for each bin's cut; f32 low and high for each code i64 least rowid, u8 size of a
 * rowid's offset from it (1 to 8) for each leaf: its rowids' offsets; f32 low and high for each axis;
 * LEAF_ROWS codes for each attribute
 */
#ifndef AURAKNN_FORMAT_H
#define AURAKNN_FORMAT_H

#include "cmm/model.h"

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
void channel_require(Channel *channel, bool valid);

Status format_write(Model *model, Channel *channel);

/* `size` is how many bytes there are at most, so that a false row count cannot claim memory. */
Status format_read(const Layout *layout, Channel *channel, uint64_t size, Model **model);

#endif
