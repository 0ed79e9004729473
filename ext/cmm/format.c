#include "cmm/format.h"

#include "base/endian.h"
#include "cmm/census.h"
#include "cmm/scales.h"
#include "cmm/validate.h"

static void move_extent(Channel *channel, Extent *extent, uint32_t rows) {
    channel_double(channel, &extent->low);
    channel_double(channel, &extent->high);
    channel_u32(channel, &extent->low_slot);
    channel_u32(channel, &extent->high_slot);
    channel_require(channel, extent->low > extent->high ||
                                 (extent->low >= -MAX_MAGNITUDE && extent->high <= MAX_MAGNITUDE &&
                                  extent->low_slot < rows && extent->high_slot < rows));
}

static void move_attribute(Channel *channel, Model *model, uint32_t attribute) {
    Quantiser *quantiser = &model->quantiser;
    channel_double(channel, quantiser->origin + attribute);
    channel_double(channel, quantiser->per_unit + attribute);
    channel_require(channel, quantiser->categorical[attribute]
                                 ? quantiser->origin[attribute] == 0 &&
                                       quantiser->per_unit[attribute] == 1.0 / CATEGORY_SERIALS
                                 : isfinite(quantiser->origin[attribute]) &&
                                       isnormal(quantiser->per_unit[attribute]) &&
                                       quantiser->per_unit[attribute] > 0);
    move_extent(channel, model->extents + attribute, model->row_count);
    if (attribute < model->layout.ranked) {
        channel_double(channel, model->deviations + attribute);
        channel_require(channel, isfinite(model->deviations[attribute]));
    }
    uint32_t *bins = quantiser->bin_count + attribute;
    channel_u32(channel, bins);
    channel_require(channel, *bins >= 1 && *bins <= quantiser->bins);
    if (channel->status) return;
    float *cuts = quantiser->cuts + (size_t)attribute * quantiser->bins;
    channel_floats(channel, cuts, *bins);
    channel_require(channel, cuts[*bins - 1] == INFINITY);
    if (channel->reading) quantiser_reset_codes(quantiser, attribute);
    float *lows = quantiser_ranges(quantiser, attribute);
    channel_floats(channel, lows, quantiser_missing_code(quantiser, attribute));
    channel_floats(channel, lows + MAX_CODES, quantiser_missing_code(quantiser, attribute));
    channel_require(channel, quantiser_is_ordered(quantiser, attribute));
}

/* Rowids are stored as offsets from the least, in as few bytes as the greatest needs. */
typedef struct IdPacking {
    uint64_t least;
    uint8_t size;
} IdPacking;

static IdPacking choose_packing(const Model *model) {
    int64_t least = model->row_count ? model->ids[0] : 0;
    int64_t greatest = least;
    for (uint32_t slot = 0; slot < model->row_count; slot++) {
        least = LESSER(model->ids[slot], least);
        greatest = GREATER(model->ids[slot], greatest);
    }
    IdPacking packing = {(uint64_t)least, 1};
    while ((uint64_t)greatest - packing.least > low_bits(8U * packing.size)) packing.size++;
    return packing;
}

/* Each offset is moved as a whole word. The next overwrites its excess, or the mask removes that. */
static void move_ids(Channel *channel, IdPacking packing, int64_t *ids, size_t count) {
    uint8_t bytes[(LEAF_ROWS + 1) * sizeof(uint64_t)] = {0};
    for (size_t i = 0; i < count && !channel->reading; i++)
        store_little(bytes + i * packing.size, sizeof(uint64_t), (uint64_t)ids[i] - packing.least);
    channel_bytes(channel, bytes, count * packing.size);
    uint64_t mask = low_bits(8U * packing.size);
    for (size_t i = 0; i < count && channel->reading; i++)
        ids[i] = (int64_t)(packing.least + (load_little(bytes + i * packing.size, sizeof(uint64_t)) & mask));
}

static void move_leaf(Channel *channel, Model *model, IdPacking packing, uint32_t leaf) {
    uint32_t first = leaf * LEAF_ROWS;
    uint32_t rows = LESSER(model->row_count - first, (uint32_t)LEAF_ROWS);
    move_ids(channel, packing, model->ids + first, rows);

    float ends[2 * MAX_AXES];
    uint32_t end_count = 2 * model->boxes.axis_count;
    float *box = boxes_low(&model->boxes, 0, leaf, 0);
    for (size_t i = 0; i < end_count; i++) ends[i] = box[i * FANOUT];
    channel_floats(channel, ends, end_count);

    uint8_t *codes = model_codes(model, first);
    size_t code_count = (size_t)model->layout.attributes * LEAF_ROWS;
    channel_bytes(channel, codes, code_count);
    if (!channel->reading) return;

    for (size_t i = 0; i < end_count; i++) box[i * FANOUT] = ends[i];
    boxes_lift(&model->boxes, leaf);
    uint8_t greatest = 0;
    for (size_t i = 0; i < code_count; i++) greatest = GREATER(codes[i], greatest);
    channel_require(channel, greatest < MAX_CODES);
    model->quantiser.code_span = GREATER(greatest + 1U, model->quantiser.code_span);
    model->live[leaf] = low_bits(rows);
    for (uint32_t slot = first; slot < first + rows; slot++) model_span_id(model, model->ids[slot]);
}

static void move_tail(Channel *channel, Tail *tail, uint32_t rows) {
    enum { MOST_SPARE_DEPTH = 64 }; /* a loose limit: it need only keep a false depth from claiming memory */
    Tail moved = *tail;
    channel_double(channel, &moved.edge);
    channel_u32(channel, &moved.depth);
    channel_u32(channel, &moved.ties);
    channel_u32(channel, &moved.count);
    channel_require(channel, moved.depth <= rows / 8 + MOST_SPARE_DEPTH && moved.count <= 2 * moved.depth);
    channel_require(channel,
                    moved.depth ? fabs(moved.edge) <= MAX_MAGNITUDE : moved.edge == INFINITY && !moved.ties);
    if (channel->reading && moved.depth && !channel->status) {
        channel->status = tail_start(tail, moved.depth, moved.edge);
        tail->ties = moved.ties;
    }
    for (uint32_t i = 0; i < moved.count && !channel->status; i++) {
        Listed *listed = tail->listed + i;
        channel_double(channel, &listed->value);
        channel_u32(channel, &listed->slot);
        channel_require(channel, listed->slot < rows && listed->value <= MAX_MAGNITUDE &&
                                     listed->value >= (i ? listed[-1].value : tail->edge));
        tail->count = GREATER(i + 1, tail->count);
    }
}

static void move_profile(Channel *channel, Profile *profile, uint32_t rows) {
    _Static_assert(sizeof(Sums) == 8 * sizeof(double), "the format has eight");
    Typical *typical = &profile->typical;
    channel_numbers(channel, &profile->sums, sizeof(double), sizeof(Sums) / sizeof(double));
    channel_numbers(channel, &typical->mean, sizeof(double), 1);
    channel_numbers(channel, &typical->deviation, sizeof(double), 1);
    channel_require(channel, isnan(typical->mean) ||
                                 (isfinite(typical->mean + typical->deviation) && typical->deviation >= 0));
    for (Side side = 0; side < SIDES; side++) {
        channel_double(channel, profile->window + side);
        move_tail(channel, profile->tails + side, rows);
        channel_require(channel, profile->window[side] >= profile->tails[side].edge);
    }
}

static void move_statistics(Channel *channel, Model *model) {
    channel_numbers(channel, model->missing, sizeof(uint32_t), model->layout.column_count);
    for (uint32_t c = 0; c < model->layout.column_count; c++)
        channel_require(channel, model->missing[c] <= model->row_count);
    for (uint32_t i = 0; i < model->layout.ranked && !channel->status; i++)
        channel_numbers(channel, model->code_counts + (size_t)i * MAX_CODES, sizeof(uint32_t),
                        quantiser_missing_code(&model->quantiser, i) + 1);
    for (uint32_t i = 0; i < model->profile_count && !channel->status; i++)
        if (!model->quantiser.categorical[i]) move_profile(channel, model->profiles + i, model->row_count);
    if (channel->reading && !channel->status) census_find_blank_rows(model);
}

/* Format 1 has none. The codes give the counts, and the rest is measured if it is ever needed. */
static void derive_statistics(Model *model) {
    for (uint32_t slot = 0; slot < model->row_count; slot++) census_add(model, slot);
    for (uint32_t i = 0; i < model->profile_count; i++) profile_doubt_sums(model->profiles + i);
}

static Status move_model(Channel *channel, Model *model, uint32_t version) {
    uint32_t attributes = model->layout.attributes;
    uint32_t bins = model->layout.bins;
    channel_u32(channel, &attributes);
    channel_u32(channel, &bins);
    channel_require(channel, attributes == model->layout.attributes && bins == model->layout.bins);
    channel_u64(channel, &(uint64_t){0}); /* unused */
    channel_numbers(channel, model->boxes.axes, sizeof *model->boxes.axes, model->boxes.axis_count);
    channel_require(channel, boxes_have_valid_axes(&model->boxes, model->layout.attributes));
    for (uint32_t attribute = 0; attribute < attributes && !channel->status; attribute++)
        move_attribute(channel, model, attribute);

    IdPacking packing = channel->reading ? (IdPacking){0} : choose_packing(model);
    channel_u64(channel, &packing.least);
    channel_bytes(channel, &packing.size, 1);
    channel_require(channel, packing.size >= 1 && packing.size <= sizeof(uint64_t));
    for (uint32_t leaf = 0; leaf < model_leaf_count(model) && !channel->status; leaf++)
        move_leaf(channel, model, packing, leaf);
    TRY(channel->status);
    if (version > 1)
        move_statistics(channel, model);
    else
        derive_statistics(model);
    return channel->status;
}

Status format_write(Model *model, Channel *channel) {
    ASSERT(model->row_count == model->slot_count && !model->unsettled);
    channel_u32(channel, &model->row_count);
    return move_model(channel, model, FORMAT_VERSION);
}

Status format_read(const Layout *layout, Channel *channel, uint32_t version, uint64_t size, Model **model) {
    uint32_t rows = 0;
    channel_u32(channel, &rows);
    channel_require(channel, rows <= MAX_ROWS && (uint64_t)rows * layout->attributes <= size);
    TRY(channel->status);
    Model *read = NULL;
    TRY(model_create(layout, rows, &read));
    scales_reset(read);
    read->unaudited = true;
    read->row_count = read->slot_count = read->ordered_slots = rows;
    read->moments_known = false;
    Status status = move_model(channel, read, version);
    ASSERT(status || !model_flaw(read));
    if (status)
        model_release(read);
    else
        *model = read;
    return status;
}
