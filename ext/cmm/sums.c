#include "cmm/sums.h"

#include <float.h>
#include <math.h>

/* Finer, and the guesses of a few writes would too often leave the last bit in doubt. */
enum { DEVIATION_BITS = 7 };

/* More than the relative error of the few operations of any one formula here, or in moments.c. */
static const double tolerance = 16 * DBL_EPSILON;

void sums_remove(Sums *sums, Interval value) {
    double low = (value.low - sums->origin) * sums->per_unit;
    double high = (value.high - sums->origin) * sums->per_unit;
    double middle = (low + high) / 2;
    double reach = (high - low) / 2;
    sums->sum -= middle;
    sums->squares -= middle * middle;
    sums->operations++;
    sums->removed_squares += middle * middle + reach * reach;
    sums->sum_doubt += reach;
    sums->squares_doubt += reach * (2 * fabs(middle) + reach);
}

Sums sums_of(Typical exact, uint32_t count) {
    double drift = tolerance * fabs(exact.mean) / exact.deviation;
    return (Sums){.origin = exact.mean,
                  .per_unit = 1 / exact.deviation,
                  .squares = count,
                  .operations = count,
                  .sum_doubt = count * drift,
                  .squares_doubt = count * (tolerance + drift * drift)};
}

static double round_like(double value, double deviation) {
    double step = ldexp(1, ilogb(deviation) - (DEVIATION_BITS - 1));
    return nearbyint(value / step) * step + 0.0;
}

Typical typical_rounded(Typical exact) {
    if (!isnormal(exact.deviation)) return exact;
    double deviation = round_like(exact.deviation, exact.deviation);
    return (Typical){round_like(exact.mean, deviation), deviation};
}

bool sums_decide(const Sums *sums, uint32_t count, Typical *rounded) {
    /*
     * No partial sum of squares was above this, nor any partial sum above the root of it times the
     * operations.
     */
    double mass = fabs(sums->squares) + 2 * sums->removed_squares + DBL_MIN;
    double rounding = sums->operations * DBL_EPSILON + tolerance;
    double mean = sums->sum / count;
    double mean_error = (sums->sum_doubt + rounding * sqrt(sums->operations * mass)) / count;
    double variance = sums->squares / count - mean * mean;
    double variance_error =
        (sums->squares_doubt + rounding * mass) / count + mean_error * (2 * fabs(mean) + mean_error);
    /* Sums that have overflowed fail this too. */
    if (!(variance > variance_error)) return false;

    double centre = sums->origin + mean / sums->per_unit;
    double reach = mean_error / sums->per_unit + tolerance * (fabs(centre) + fabs(sums->origin));
    double least = sqrt(variance - variance_error) / sums->per_unit * (1 - tolerance);
    double greatest = sqrt(variance + variance_error) / sums->per_unit * (1 + tolerance);
    Typical other = typical_rounded((Typical){centre + reach, greatest});
    *rounded = typical_rounded((Typical){centre - reach, least});
    return isnormal(least) && isfinite(rounded->mean + rounded->deviation) && rounded->mean == other.mean &&
           rounded->deviation == other.deviation;
}
