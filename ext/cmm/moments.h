/*
 * A column's sum and sum of squares as long integers. Nothing is rounded, so the standard deviation depends
 * only on the values present, and not on the order in which they came and went.
 */
#ifndef AURAKNN_MOMENTS_H
#define AURAKNN_MOMENTS_H

#include <stdint.h>

/* 32-bit digits from 2^-1074 up to MAX_ROWS values of MAX_MAGNITUDE. */
enum { SUM_DIGITS = 53, SQUARE_DIGITS = 2 * SUM_DIGITS + 2 };

/* All zero when empty. Digits are held in 64 bits so that carries can wait. */
typedef struct Moments {
    int64_t count, uncarried;
    int first, end; /* the digits of the sum that values have touched, which for a real column are few */
    int64_t sum[SUM_DIGITS], squares[SQUARE_DIGITS];
} Moments;

/* `sign` is 1 to add a value and -1 to take it away. */
void moments_add(Moments *moments, double value, int sign);

double moments_mean(const Moments *moments);
/* The population standard deviation. */
double moments_deviation(const Moments *moments);

#endif
