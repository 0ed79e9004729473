#include "cmm/typical.h"

#include "cmm/cache.h"

bool typical_is_wanted(const Model *model, const Column *column, TypicalNeed need) {
    if (column->traits.by_equality || !model_value_count(model, column)) return false;
    return model_column_has_gaps(model, column) || (need == TYPICAL_OF_NUMBERS_TOO && column->traits.scaled);
}

/* Returns whether the profile holds enough to tell. */
static bool conclude(Model *model, const Column *column, uint32_t attribute) {
    Profile *profile = model->profiles + attribute;
    const Extent *extent = model->extents + attribute;
    uint32_t count = model_value_count(model, column) - profile->wild[SIDE_LOW] - profile->wild[SIDE_HIGH];
    bool rounded = count > MOST_UNROUNDED_VALUES;
    Typical typical = {extent->low, 0};
    if (extent->low < extent->high && !(rounded && sums_decide(&profile->sums, count, &typical))) {
        if (!profile->moments) return false;
        typical = (Typical){moments_mean(profile->moments), moments_deviation(profile->moments)};
        if (isnormal(typical.deviation)) profile->sums = sums_of(typical, count);
        if (rounded) typical = typical_rounded(typical);
    }
    profile->typical = typical;
    return true;
}

/* The attributes whose moments are being measured. */
typedef struct Measuring {
    Model *model;
    uint32_t *attributes;
    size_t count, capacity;
} Measuring;

static Status start_moments(Measuring *measuring, uint32_t attribute) {
    TRY(RESERVE(measuring->attributes, measuring->capacity, measuring->count + 1));
    Moments **moments = &measuring->model->profiles[attribute].moments;
    *moments = calloc(1, sizeof **moments);
    if (!*moments) return STATUS_NO_MEMORY;
    measuring->attributes[measuring->count++] = attribute;
    return STATUS_OK;
}

static void measure_row(void *context, uint32_t slot, const void *row) {
    (void)slot;
    const Measuring *measuring = context;
    for (size_t i = 0; i < measuring->count; i++) {
        const Profile *profile = measuring->model->profiles + measuring->attributes[i];
        double value = row_value(&measuring->model->layout, row, measuring->attributes[i]);
        if (profile_sums(profile, value)) moments_add(profile->moments, value, 1);
    }
}

static Status conclude_or_start(Measuring *measuring, TypicalNeed need) {
    Model *model = measuring->model;
    const Layout *layout = &model->layout;
    for (const Column *column = layout->columns; column < layout->columns + layout->column_count; column++) {
        if (!typical_is_wanted(model, column, need)) continue;
        for (uint32_t i = column->first; i < column->first + column->width; i++)
            if (isnan(model->profiles[i].typical.mean) && !conclude(model, column, i))
                TRY(start_moments(measuring, i));
    }
    return STATUS_OK;
}

Status typical_settle(Model *model, RowSource *source, TypicalNeed need) {
    Measuring measuring = {.model = model};
    Status status = conclude_or_start(&measuring, need);
    if (!status && measuring.count) status = cache_each_row(model, source, measure_row, &measuring);
    for (size_t i = 0; status && i < measuring.count; i++)
        profile_doubt_sums(model->profiles + measuring.attributes[i]);
    if (!status && measuring.count) status = conclude_or_start(&measuring, need);
    free(measuring.attributes);
    return status;
}
