#include "cmm/model.h"

#include "base/hash.h"
#include "base/sort.h"

/*
 * Room for the tail. With an eighth to spare, the rebuilds of a growing table cost about nine rows' building
 * for each row added. The least keeps a tiny table from being rebuilt every few rows.
 */
enum { LEAVES_PER_SPARE_LEAF = 8, LEAST_SPARE_LEAVES = 4 };

/*
 * In the slot table, runs of ID_RUN ids share a hash, so that a scan in id order reads it half a cache line
 * at a time. A collision steps past the whole run.
 */
enum { ID_RUN = 8, COLLISION_STEP = ID_RUN + 1 };

static void take_model_arrays(Arena *arena, void *owner) {
    Model *model = owner;
    Layout *layout = &model->layout;
    size_t slots = (size_t)model->leaf_capacity * LEAF_ROWS;
    Column *columns = arena_take(arena, layout->column_count, sizeof *columns);
    if (columns) layout->columns = memcpy(columns, layout->columns, layout->column_count * sizeof *columns);
    quantiser_take(&model->quantiser, layout, arena);
    TAKE(arena, model->extents, layout->attributes);
    /* A row that lacks the only column is blank, so a lone vector has no gaps to put a cost on. */
    model->profile_count = layout->column_count > 1 ? layout->attributes : layout->ranked;
    TAKE(arena, model->profiles, model->profile_count);
    TAKE(arena, model->deviations, layout->ranked);
    TAKE(arena, model->moments, layout->normalize == NORMALIZE_ZSCORE ? layout->ranked : 0);
    TAKE(arena, model->missing, layout->column_count);
    TAKE(arena, model->code_counts, (size_t)layout->ranked * MAX_CODES);
    TAKE(arena, model->weights, layout->attributes);
    TAKE(arena, model->scales, layout->attributes);
    TAKE(arena, model->gains, layout->attributes);
    TAKE(arena, model->coordinates, layout->attributes);
    model->spare_row = arena_take(arena, 1, layout->row_size);
    TAKE(arena, model->live, model->leaf_capacity);
    TAKE(arena, model->searchable, model->leaf_capacity);
    boxes_take(&model->boxes, layout->attributes, model->leaf_capacity, arena);
    TAKE(arena, model->ids, slots);
    model->codes = arena_take(arena, slots, layout->attributes);
}

/* Gives `shape` arrays of its own. */
static Status allocate_model(Model shape, Model **allocated) {
    Model *model = malloc(sizeof *model);
    if (!model) return STATUS_NO_MEMORY;
    *model = shape;
    model->holders = 1;
    model->slot_table = NULL;
    model->cache = (Cache){0};
    if (arena_create(&model->arena, take_model_arrays, model)) {
        free(model);
        return STATUS_NO_MEMORY;
    }
    *allocated = model;
    return STATUS_OK;
}

Status model_create(const Layout *layout, uint32_t rows, Model **created) {
    uint32_t leaves = divide_up(rows, LEAF_ROWS);
    uint32_t capacity = leaves + GREATER(leaves / LEAVES_PER_SPARE_LEAF, (uint32_t)LEAST_SPARE_LEAVES);
    TRY(allocate_model(
        (Model){
            .layout = *layout, .leaf_capacity = capacity, .least_id = INT64_MAX, .greatest_id = INT64_MIN},
        created));
    memset((*created)->live, 0, capacity * sizeof(uint64_t));
    memset((*created)->profiles, 0, (*created)->profile_count * sizeof(Profile));
    return STATUS_OK;
}

Status model_copy(const Model *model, Model **copy) {
    Model *made = NULL;
    TRY(allocate_model(*model, &made));
    memcpy(made->arena.start, model->arena.start, model->arena.size);
    bool failed = false;
    for (uint32_t i = 0; i < made->profile_count; i++)
        failed |= profile_unshare(made->profiles + i) != STATUS_OK;
    if (failed || cache_arrays_copy(&model->cache, &made->cache)) {
        model_release(made);
        return STATUS_NO_MEMORY;
    }
    *copy = made;
    return STATUS_OK;
}

Model *model_hold(Model *model) {
    ASSERT(model->holders > 0);
    model->holders++;
    return model;
}

void model_release(Model *model) {
    ASSERT(!model || model->holders > 0);
    if (!model || --model->holders) return;
    for (uint32_t i = 0; i < model->profile_count; i++) profile_free(model->profiles + i);
    cache_arrays_free(&model->cache);
    arena_free(&model->arena);
    free(model->slot_table);
    free(model);
}

/* The entry that holds the id's latest slot plus one, or the empty entry where that belongs. */
static uint32_t *slot_entry(const Model *model, int64_t id) {
    ASSERT(model->slot_table);
    uint32_t size = model->slot_table_size;
    uint32_t at =
        hash_below(hash_word((uint64_t)id / ID_RUN), size - (ID_RUN - 1)) + (uint32_t)((uint64_t)id % ID_RUN);
    while (model->slot_table[at] && model->ids[model->slot_table[at] - 1] != id)
        at = (at + COLLISION_STEP) % size;
    return model->slot_table + at;
}

uint32_t model_slot_of(const Model *model, int64_t id) {
    uint32_t entry = *slot_entry(model, id);
    return entry && model_is_live(model, entry - 1) ? entry - 1 : NO_SLOT;
}

Status model_find(Model *model, int64_t id, uint32_t *slot) {
    if (!model->slot_table) {
        /* At most two thirds full, and prime to COLLISION_STEP, so that steps reach every entry. */
        model->slot_table_size = model->leaf_capacity * (LEAF_ROWS / 2 * 3) + 1;
        model->slot_table = calloc(model->slot_table_size, sizeof(uint32_t));
        if (!model->slot_table) return STATUS_NO_MEMORY;
        for (uint32_t each = 0; each < model->slot_count; each++)
            if (model_is_live(model, each)) *slot_entry(model, model->ids[each]) = each + 1;
    }
    *slot = model_slot_of(model, id);
    return STATUS_OK;
}

void model_note_slot(Model *model, uint32_t slot) {
    *slot_entry(model, model->ids[slot]) = slot + 1;
}

/* Two stable sorts, by the ids' low halves and then their high ones. The flipped sign makes them unsigned. */
void model_sort_by_id(const Model *model, uint64_t *words, size_t count) {
    for (int shift = 0; shift <= 32; shift += 32) {
        for (size_t i = 0; i < count; i++) {
            uint64_t rank = (uint64_t)model->ids[word_index(words[i])] ^ (uint64_t)1 << 63;
            words[i] = pack_word((uint32_t)(rank >> shift), word_index(words[i]));
        }
        sort_by_key(words, words + count, count);
    }
}

Status model_slots_by_id(const Model *model, uint32_t **slots) {
    size_t count = 0;
    uint64_t *words = calloc(2 * (size_t)model->row_count + 1, sizeof *words);
    *slots = words ? calloc((size_t)model->row_count + 1, sizeof **slots) : NULL;
    if (*slots) {
        for (uint32_t slot = 0; slot < model->slot_count; slot++)
            if (model_is_live(model, slot)) words[count++] = slot;
        model_sort_by_id(model, words, count);
        for (size_t i = 0; i < count; i++) (*slots)[i] = word_index(words[i]);
    }
    free(words);
    return *slots ? STATUS_OK : STATUS_NO_MEMORY;
}

uint32_t model_disorder(const Model *model) {
    uint32_t tail = model->slot_count - model->ordered_slots;
    uint32_t dead = model->slot_count - model->row_count;
    /* A dead slot costs only the searches that come near it. */
    return (tail + dead / FANOUT) / LEAF_ROWS;
}
