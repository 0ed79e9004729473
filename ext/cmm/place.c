#include "cmm/place.h"

#include <math.h>

static const double radians_a_degree = 0.017453292519943295;

typedef struct Direction {
    double cosine, sine;
} Direction;

/*
 * Whole quarter turns come off exactly, so that 180 and -180, or any two longitudes at a pole, are one point.
 */
static Direction direction_of(double degrees) {
    double quarters = nearbyint(degrees / 90);
    double radians = (degrees - 90 * quarters) * radians_a_degree;
    Direction direction = {cos(radians), sin(radians)};
    for (int turns = (int)quarters & 3; turns; turns--)
        direction = (Direction){-direction.sine, direction.cosine};
    return direction;
}

void place_from_degrees(double latitude, double longitude, double *point) {
    if (isnan(latitude) || isnan(longitude)) {
        point[0] = point[1] = point[2] = NAN;
        return;
    }
    Direction north = direction_of(latitude);
    Direction east = direction_of(longitude);
    /* Adding 0 turns -0 into +0, so that equal places have equal bytes. */
    point[0] = EARTH_RADIUS_KM * north.cosine * east.cosine + 0.0;
    point[1] = EARTH_RADIUS_KM * north.cosine * east.sine + 0.0;
    point[2] = EARTH_RADIUS_KM * north.sine + 0.0;
}

double place_latitude(const double *point) {
    return atan2(point[2], sqrt(point[0] * point[0] + point[1] * point[1])) / radians_a_degree;
}

double place_longitude(const double *point) {
    return atan2(point[1], point[0]) / radians_a_degree;
}

/* An arcsine loses half its digits near 1, so a far place is measured from the antipode. */
double place_arc(const double *a, const double *b) {
    const double diameter = 2 * EARTH_RADIUS_KM;
    double squared_chord = place_squared_chord(a, b);
    if (squared_chord <= diameter * diameter / 2) return diameter * asin(sqrt(squared_chord) / diameter);
    const double antipode[PLACE_AXES] = {-a[0], -a[1], -a[2]};
    return diameter * acos(sqrt(place_squared_chord(antipode, b)) / diameter);
}
