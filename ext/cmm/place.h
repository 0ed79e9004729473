/*
 * A place is held as a point on a sphere, in km from its centre. The date line and the poles are then nothing
 * special, and the straight line between two points, which bounds measure, is never longer than their arc.
 */
#ifndef AURAKNN_PLACE_H
#define AURAKNN_PLACE_H

enum { PLACE_AXES = 3 };

/* The Earth's mean radius, as the IUGG gives it. */
#define EARTH_RADIUS_KM 6371.0088

/* The point is NaN if either angle is. */
void place_from_degrees(double latitude, double longitude, double *point);

/* Of the place that lies over a point, which may be inside the sphere, as a mean is. */
double place_latitude(const double *point);
double place_longitude(const double *point);

static inline double place_squared_chord(const double *a, const double *b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]);
}

/* The great-circle distance, in km. */
double place_arc(const double *a, const double *b);

#endif
