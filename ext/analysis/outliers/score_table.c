#include "analysis/outliers/score_table.h"

enum {
    /* Room for one row and the neighbours of the default k. */
    FIRST_SIZE = 64,
    /* A plain array is quicker, and is taken once it is no more than this many times as large. */
    MOST_ARRAY_GROWTH = 4
};

static Status grow(ScoreTable *table, const Model *model, uint64_t rows) {
    uint64_t size = FIRST_SIZE;
    while (size < 2 * rows) size *= 2;
    bool by_slot = size * MOST_ARRAY_GROWTH >= model->slot_count;
    if (by_slot) size = (uint64_t)model->slot_count + 1;
    ScoreTable grown = {calloc(size, sizeof(ScoreEntry)), (uint32_t)size, table->count, by_slot};
    if (!grown.entries) return STATUS_NO_MEMORY;
    for (uint32_t i = 0; i < table->size; i++)
        if (table->entries[i].used) *score_table_at(&grown, table->entries[i].slot) = table->entries[i];
    free(table->entries);
    *table = grown;
    return STATUS_OK;
}

Status score_table_add(ScoreTable *table, const Model *model, const uint32_t *slots, uint32_t count) {
    uint64_t most = (uint64_t)table->count + count;
    if (!table->by_slot && 2 * most >= table->size) TRY(grow(table, model, most + 1));
    for (uint32_t i = 0; i < count; i++) {
        ASSERT(slots[i] < (table->by_slot ? table->size : model->slot_count));
        ScoreEntry *entry = score_table_at(table, slots[i]);
        table->count += !entry->used;
        entry->used = true;
        entry->slot = slots[i];
    }
    return STATUS_OK;
}

void score_table_free(ScoreTable *table) {
    for (uint32_t i = 0; i < table->size; i++)
        if (table->entries[i].neighborhood) free(table->entries[i].neighborhood);
    free(table->entries);
    *table = (ScoreTable){0};
}
