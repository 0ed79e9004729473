// What the oracle's distance takes from a table's values: which are wild, what is typical, and the scales.
#include "support/oracle_parts.h"
#include "support/test.h"

typedef struct {
    double *at; // ascending
    int count;
} Values;

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static Values sorted_values(const Oracle *oracle, int attribute) {
    Values values = {scratch_alloc((size_t)oracle->rows, sizeof(double)), 0};
    for (int row = 0; row < oracle->rows; row++)
        if (!isnan(oracle_row(oracle, row)[attribute]))
            values.at[values.count++] = oracle_row(oracle, row)[attribute];
    qsort(values.at, (size_t)values.count, sizeof(double), compare_numbers);
    return values;
}

static Values between_hinges(Values values) {
    int beyond = values.count < 100 ? 1 : values.count / 100;
    return values.count < 10 ? (Values){values.at, 0}
                             : (Values){values.at + beyond, values.count - 2 * beyond};
}

static double range_of(Values values) {
    return values.count ? values.at[values.count - 1] - values.at[0] : 0;
}

// Sets the attribute's fences, three spans beyond its hinges, and returns the values within them.
static Values fence(Attribute *attribute, Values values, double span) {
    Values inner = between_hinges(values);
    attribute->low_fence = span > 0 ? inner.at[0] - 3 * span : -INFINITY;
    attribute->high_fence = span > 0 ? inner.at[inner.count - 1] + 3 * span : INFINITY;
    while (values.count && values.at[0] < attribute->low_fence) values.at++, values.count--;
    while (values.count && values.at[values.count - 1] > attribute->high_fence) values.count--;
    return values;
}

typedef struct {
    double mean, deviation;
} Moments;

static Moments moments_of(Values values) {
    if (!values.count) return (Moments){NAN, NAN};
    long double origin = values.at[values.count / 2], sum = 0, squares = 0;
    for (int i = 0; i < values.count; i++) sum += values.at[i] - origin;
    for (int i = 0; i < values.count; i++) {
        long double deviation = values.at[i] - origin - sum / values.count;
        squares += deviation * deviation;
    }
    return (Moments){(double)(origin + sum / values.count), (double)sqrtl(squares / values.count)};
}

static double round_at_seventh_bit(double value, double of) {
    int exponent = ilogb(of) - 6;
    return (double)ldexpl(nearbyintl(ldexpl(value, -exponent)), exponent);
}

static void find_typical(Attribute *attribute, Values tame) {
    Moments moments = moments_of(tame);
    if (tame.count > 4096 && moments.deviation > 0) {
        moments.deviation = round_at_seventh_bit(moments.deviation, moments.deviation);
        moments.mean = round_at_seventh_bit(moments.mean, moments.deviation);
    }
    attribute->mean = moments.mean;
    attribute->deviation = moments.deviation;
}

// Returns the attribute's spread, as `normalize` measures it.
static double measure_attribute(const Oracle *oracle, Attribute *attribute, Values values, double span) {
    Normalize normalize = oracle->model.normalize;
    Values tame = fence(attribute, values, span);
    attribute->min = values.count ? values.at[0] : NAN;
    attribute->max = values.count ? values.at[values.count - 1] : NAN;
    find_typical(attribute, tame);
    if (attribute->in_vector || normalize == NORMALIZE_NONE) return 0;
    if (normalize == NORMALIZE_ZSCORE) return moments_of(values).deviation;
    return range_of(normalize == NORMALIZE_ROBUST ? tame : values);
}

static bool others_have_weight(const Oracle *oracle, int column) {
    for (int i = 0; i < oracle->width; i++)
        if (oracle->attributes[i].column != column && oracle->attributes[i].weight > 0) return true;
    return false;
}

static void measure_column(Oracle *oracle, int column) {
    const OracleColumn *own = &oracle->columns[column];
    Attribute *attributes = oracle->attributes + own->first;
    Values *values = scratch_alloc((size_t)own->width, sizeof *values);
    double span = 0, scale = 0;
    for (int i = 0; i < own->width; i++) {
        values[i] = sorted_values(oracle, own->first + i);
        if (!attributes->in_vector && !attributes->categorical)
            span = fmax(span, range_of(between_hinges(values[i])));
    }
    for (int i = 0; i < own->width; i++)
        scale = hypot(scale, measure_attribute(oracle, attributes + i, values[i], span));
    if (!(scale > 0) || (attributes->in_place && !others_have_weight(oracle, column))) scale = 1;
    for (int i = 0; i < own->width; i++) attributes[i].scale = scale;

    // These involve sums whose order is not prescribed, or functions that libraries round differently.
    bool has_mean = !attributes->categorical && values->count && values->count < oracle->rows;
    if (has_mean || attributes->in_vector || own->shape == 'l' || oracle->model.normalize == NORMALIZE_ZSCORE)
        oracle->tolerance = fmax(oracle->tolerance, 1e-11);
    if (attributes->in_place) oracle->tolerance = 1e-8;
}

bool oracle_is_wild(const Oracle *oracle, int row, int column) {
    const OracleColumn *own = &oracle->columns[column];
    for (int i = own->first; i < own->first + own->width; i++) {
        double value = oracle_row(oracle, row)[i];
        if (value < oracle->attributes[i].low_fence || value > oracle->attributes[i].high_fence) return true;
    }
    return false;
}

void oracle_measure(Oracle *oracle) {
    for (int column = 0; column < oracle->column_count; column++) {
        if (oracle->columns[column].shape != 'e') measure_column(oracle, column);
        for (int row = 0; row < oracle->rows; row++)
            oracle->columns[column].wild += oracle_is_wild(oracle, row, column);
    }
}
