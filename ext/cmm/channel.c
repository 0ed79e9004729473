#include "cmm/channel.h"

#include "base/endian.h"

#include <math.h>
#include <string.h>

void channel_bytes(Channel *channel, void *bytes, size_t size) {
    if (!channel->status) channel->status = channel->move(channel, bytes, size);
    if (channel->status && channel->reading) memset(bytes, 0, size);
}

void channel_require(Channel *channel, bool valid) {
    if (!valid && !channel->status) channel->status = STATUS_CORRUPT;
}

static void reverse_each(uint8_t *numbers, size_t size, size_t count) {
    for (uint8_t *number = numbers; number < numbers + size * count; number += size) {
        for (size_t i = 0; i < size / 2; i++) {
            uint8_t byte = number[i];
            number[i] = number[size - 1 - i];
            number[size - 1 - i] = byte;
        }
    }
}

/* Numbers of `size` bytes each. A big-endian host reverses them in place for the move, and back after it. */
void channel_numbers(Channel *channel, void *numbers, size_t size, size_t count) {
    bool big_endian = little_endian(1) != 1;
    if (big_endian && !channel->reading) reverse_each(numbers, size, count);
    channel_bytes(channel, numbers, size * count);
    if (big_endian) reverse_each(numbers, size, count);
}

void channel_u32(Channel *channel, uint32_t *value) {
    channel_numbers(channel, value, sizeof *value, 1);
}

void channel_u64(Channel *channel, uint64_t *value) {
    channel_numbers(channel, value, sizeof *value, 1);
}

void channel_double(Channel *channel, double *value) {
    channel_numbers(channel, value, sizeof *value, 1);
    channel_require(channel, !isnan(*value));
}

void channel_floats(Channel *channel, float *values, size_t count) {
    channel_numbers(channel, values, sizeof *values, count);
    int invalid = 0;
    for (size_t i = 0; i < count; i++) invalid |= isnan(values[i]);
    channel_require(channel, !invalid);
}
