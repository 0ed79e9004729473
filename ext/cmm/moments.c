#include "cmm/moments.h"

#include "base/assert.h"
#include "base/bits.h"

#include <math.h>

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
    moments->count += sign;
    if (++moments->uncarried < ADDS_BETWEEN_CARRIES) return;
    carry_digits(moments->sum, SUM_DIGITS);
    carry_digits(moments->squares, SQUARE_DIGITS);
    moments->uncarried = 0;
}

/* Carries a sum and drops its sign, which it returns. */
static int take_sign(int64_t *sum) {
    carry_digits(sum, SUM_DIGITS);
    if (sum[SUM_DIGITS - 1] >= 0) return 1;
    for (int i = 0; i < SUM_DIGITS; i++) sum[i] = -sum[i];
    carry_digits(sum, SUM_DIGITS);
    return -1;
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
    int64_t sum[SUM_DIGITS];
    int sign = take_sign(memcpy(sum, moments->sum, sizeof sum));
    int dropped = 0;
    double leading = leading_digits(sum, SUM_DIGITS, &dropped);
    return ldexp(sign * leading / (double)moments->count, 32 * dropped + LEAST_EXPONENT);
}

double moments_deviation(const Moments *moments) {
    if (moments->count <= 0) return 0;
    Moments carried = *moments;
    take_sign(carried.sum);
    carry_digits(carried.squares, SQUARE_DIGITS);

    /* count * squares - sum^2 is count^2 times the variance. */
    int64_t spread[SQUARE_DIGITS + 1] = {0};
    for (int i = 0; i < SQUARE_DIGITS; i++)
        add_product(spread + i, (uint64_t)carried.squares[i], (uint64_t)carried.count, 1);
    for (int i = 0; i < SUM_DIGITS; i++)
        for (int j = 0; j < SUM_DIGITS && carried.sum[i]; j++)
            add_product(spread + i + j, (uint64_t)carried.sum[i], (uint64_t)carried.sum[j], -1);
    carry_digits(spread, SQUARE_DIGITS + 1);

    /* A root halves the exponent, to 16 bits for each digit. */
    int dropped = 0;
    double leading = leading_digits(spread, SQUARE_DIGITS + 1, &dropped);
    return ldexp(sqrt(leading) / (double)carried.count, 16 * dropped + LEAST_EXPONENT);
}
