/*
 * What is kept of one attribute's values, so that its wild ones, and the mean and deviation of the rest, can
 * be had after a write without reading the column. fences.c and typical.c draw those conclusions.
 */
#ifndef AURAKNN_PROFILE_H
#define AURAKNN_PROFILE_H

#include "cmm/moments.h"
#include "cmm/sums.h"
#include "cmm/tail.h"

typedef struct Profile {
    /*
     * The sums and moments are of the values that are within the window at both sides. It is never inside a
     * tail's edge, so all other values are listed.
     */
    double window[SIDES];
    Tail tails[SIDES];
    Sums sums;
    Moments *moments; /* NULL until the sums fail to decide, and again once a value leaves unseen */

    /* As of the last settling. */
    double tame[SIDES];   /* the outermost values that are not wild */
    uint32_t wild[SIDES]; /* so many at the end of each tail's list */
    Typical typical;      /* of the tame values; a NaN mean until needed, and once a value comes or goes */
} Profile;

/* Of no values. A profile that was in use must be freed first. */
void profile_reset(Profile *profile, double origin, double per_unit);
/* Gives a copied struct arrays of its own. Even on failure, it no longer has the other's. */
Status profile_unshare(Profile *profile);
void profile_free(Profile *profile);

static inline bool profile_sums(const Profile *profile, double value) {
    return value <= profile->window[SIDE_HIGH] && -value <= profile->window[SIDE_LOW];
}

void profile_add_to_tails(Profile *profile, double value, uint32_t slot);

/* Ignores NaN. */
static inline void profile_add(Profile *profile, double value, uint32_t slot) {
    if (isnan(value)) return;
    profile->typical.mean = NAN;
    if (value >= profile->tails[SIDE_HIGH].edge || -value >= profile->tails[SIDE_LOW].edge)
        profile_add_to_tails(profile, value, slot);
    if (!profile_sums(profile, value)) return;
    sums_add(&profile->sums, value);
    if (profile->moments) moments_add(profile->moments, value, 1);
}

void profile_remove(Profile *profile, Interval value, uint32_t slot);

/* Moves one side of the window as near to `bound` as the tail's edge lets it. */
void profile_move_window(Profile *profile, Side side, double bound);

/* Until they are measured again, the sums decide nothing. */
void profile_doubt_sums(Profile *profile);

#endif
