#include "cmm/profile.h"

#include <stdlib.h>

void profile_reset(Profile *profile, double origin, double per_unit) {
    *profile = (Profile){.window = {INFINITY, INFINITY},
                         .tails = {EMPTY_TAIL, EMPTY_TAIL},
                         .sums = {.origin = origin, .per_unit = per_unit},
                         .typical = {NAN, NAN}};
}

static void drop_moments(Profile *profile) {
    free(profile->moments);
    profile->moments = NULL;
}

void profile_free(Profile *profile) {
    for (Side side = 0; side < SIDES; side++) tail_free(profile->tails + side);
    drop_moments(profile);
}

Status profile_unshare(Profile *profile) {
    const Moments *shared = profile->moments;
    profile->moments = shared ? malloc(sizeof *shared) : NULL;
    if (profile->moments) *profile->moments = *shared;
    bool failed = shared && !profile->moments;
    for (Side side = 0; side < SIDES; side++) failed |= tail_unshare(profile->tails + side) != STATUS_OK;
    return failed ? STATUS_NO_MEMORY : STATUS_OK;
}

void profile_doubt_sums(Profile *profile) {
    profile->sums.squares_doubt = INFINITY;
    drop_moments(profile);
}

static void count_value(Profile *profile, double value, int sign) {
    if (sign > 0)
        sums_add(&profile->sums, value);
    else
        sums_remove(&profile->sums, (Interval){value, value});
    if (profile->moments) moments_add(profile->moments, value, sign);
}

void profile_move_window(Profile *profile, Side side, double bound) {
    const Tail *tail = profile->tails + side;
    double from = profile->window[side];
    double to = profile->window[side] = GREATER(bound, tail->edge);
    if (from == to) return;
    /* Only a tail that has just been listed afresh can have passed the window, and the values in between. */
    if (from < tail->edge) profile_doubt_sums(profile);
    uint32_t end = tail_first_above(tail, GREATER(from, to));
    for (uint32_t at = tail_first_above(tail, LESSER(from, to)); at < end; at++)
        if (-tail->listed[at].value <= profile->window[!side])
            count_value(profile, outward(side, tail->listed[at].value), to > from ? 1 : -1);
}

void profile_add_to_tails(Profile *profile, double value, uint32_t slot) {
    /* Both are trimmed first, so that moving a window cannot count the new value. */
    for (Side side = 0; side < SIDES; side++) {
        Tail *tail = profile->tails + side;
        if (!tail_is_full(tail)) continue;
        profile_move_window(profile, side, GREATER(tail_next_edge(tail), profile->window[side]));
        tail_trim(tail);
    }
    for (Side side = 0; side < SIDES; side++) tail_add(profile->tails + side, outward(side, value), slot);
}

void profile_remove(Profile *profile, Interval value, uint32_t slot) {
    profile->typical.mean = NAN;
    for (Side side = 0; side < SIDES; side++) {
        double listed = tail_remove(profile->tails + side, slot, interval_outward(side, value));
        if (!isnan(listed)) value.low = value.high = outward(side, listed);
    }
    if (value.low == value.high) {
        if (profile_sums(profile, value.low)) count_value(profile, value.low, -1);
        return;
    }
    Interval unlisted = {-profile->tails[SIDE_LOW].edge, profile->tails[SIDE_HIGH].edge};
    sums_remove(&profile->sums, interval_within(value, unlisted));
    drop_moments(profile);
}
