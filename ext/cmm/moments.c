#include "cmm/moments.h"

#include "base/assert.h"
#include "base/bits.h"

#include <math.h>
#include <stddef.h>

enum {
    LEAST_EXPONENT = -1074,        /* of a double's last bit */
    ADDS_BETWEEN_CARRIES = 1 << 24 /* each adds under 2^36 to a digit, which has 63 bits */
};

/* Leaves each digit in 0 .. 2^32 - 1, but for the last, which keeps the sign. */
static void carry_digits(int64_t *digits, int count) {
    for (int i = 0; i + 1 < count; i++) {
        digits[i + 1] += digits[i] >> 32;
        digits[i] &= UINT32_MAX;
    }
}

static void add_product(int64_t *digits, uint64_t a, uint64_t b, int64_t sign) {
    digits[0] += sign * (int64_t)(a * b & UINT32_MAX);
    digits[1] += sign * (int64_t)(a * b >> 32);
}

/* The value is its mantissa times 2^(position + LEAST_EXPONENT), which spans three digits. */
void moments_add(Moments *moments, double value, int sign) {
    uint64_t bits = double_bits(fabs(value));
    uint32_t exponent = (uint32_t)(bits >> 52);
    uint64_t mantissa = (bits & low_bits(52)) | (uint64_t)(exponent != 0) << 52;
    uint32_t position = exponent ? exponent - 1 : 0;
    uint32_t shift = position % 32;
    uint64_t upper = mantissa >> (32 - shift);
    uint64_t digits[3] = {(mantissa << shift) & UINT32_MAX, upper & UINT32_MAX, upper >> 32};
    size_t first = position / 32;
    ASSERT(first + 3 <= SUM_DIGITS);
    for (size_t i = 0; i < 3; i++) {
        moments->sum[first + i] += (value < 0 ? -sign : sign) * (int64_t)digits[i];
        for (size_t j = i; j < 3; j++)
            add_product(moments->squares + 2 * first + i + j, digits[i], digits[j], i == j ? sign : 2 * sign);
    }
    if (mantissa) {
        moments->first = moments->end ? LESSER((int)first, moments->first) : (int)first;
        moments->end = GREATER((int)first + 3, moments->end);
    }
    moments->count += sign;
    if (++moments->uncarried < ADDS_BETWEEN_CARRIES) return;
    carry_digits(moments->sum, SUM_DIGITS);
    carry_digits(moments->squares, SQUARE_DIGITS);
    moments->uncarried = 0;
    moments->end = SUM_DIGITS;
}

/* The size of a sum, carried, from digit `base` up. */
typedef struct Total {
    int base, count, sign;
    int64_t digits[SUM_DIGITS];
} Total;

/* It takes in two more digits above, for carries, and two below, for `leading_digits`. */
static void carry_sum(const Moments *moments, Total *total) {
    total->base = GREATER(moments->first - 2, 0);
    total->count = CLAMP(moments->end + 2, 3, SUM_DIGITS) - total->base;
    memcpy(total->digits, moments->sum + total->base, (size_t)total->count * sizeof(int64_t));
    carry_digits(total->digits, total->count);
    total->sign = total->digits[total->count - 1] < 0 ? -1 : 1;
    for (int i = 0; i < total->count; i++) total->digits[i] *= total->sign;
    carry_digits(total->digits, total->count);
}

/* Three digits are more than a double holds. `dropped` becomes the number of those below them. */
static double leading_digits(const int64_t *digits, int count, int *dropped) {
    int top = count - 1;
    while (top > 2 && !digits[top]) top--;
    *dropped = top - 2;
    return (double)digits[top] * 0x1p64 + ((double)digits[top - 1] * 0x1p32 + (double)digits[top - 2]);
}

double moments_mean(const Moments *moments) {
    if (moments->count <= 0) return 0;
    Total sum;
    carry_sum(moments, &sum);
    int dropped = 0;
    double leading = leading_digits(sum.digits, sum.count, &dropped);
    return ldexp(sum.sign * leading / (double)moments->count, 32 * (sum.base + dropped) + LEAST_EXPONENT);
}

double moments_deviation(const Moments *moments) {
    if (moments->count <= 0) return 0;
    Total sum;
    carry_sum(moments, &sum);
    int count = 2 * sum.count + 2;
    int64_t squares[SQUARE_DIGITS];
    carry_digits(memcpy(squares, moments->squares + (ptrdiff_t)2 * sum.base, (size_t)count * sizeof(int64_t)),
                 count);

    /* count * squares - sum^2 is count^2 times the variance. */
    int64_t spread[SQUARE_DIGITS + 1];
    memset(spread, 0, (size_t)(count + 1) * sizeof(int64_t));
    for (int i = 0; i < count; i++)
        add_product(spread + i, (uint64_t)squares[i], (uint64_t)moments->count, 1);
    for (int i = 0; i < sum.count; i++)
        for (int j = 0; j < sum.count && sum.digits[i]; j++)
            add_product(spread + i + j, (uint64_t)sum.digits[i], (uint64_t)sum.digits[j], -1);
    carry_digits(spread, count + 1);

    /* A root halves the exponent, to 16 bits for each digit. */
    int dropped = 0;
    double leading = leading_digits(spread, count + 1, &dropped);
    return ldexp(sqrt(leading) / (double)moments->count, 16 * (2 * sum.base + dropped) + LEAST_EXPONENT);
}
