/*
 * What is known of stored rows, by slot. It is a hash table while it has few rows and a plain array once it
 * has many, so making and freeing one cost what its rows do, and not what the table does.
 */
#ifndef AURAKNN_SCORE_TABLE_H
#define AURAKNN_SCORE_TABLE_H

#include "base/hash.h"
#include "cmm/model.h"

/* NaN where a row cannot be scored. */
typedef struct Score {
    double score, distance;
    uint64_t candidates;
} Score;

typedef struct ScoreEntry {
    Score score;
    struct Neighborhood *neighborhood; /* for the local outlier factor; the table frees it */
    uint32_t slot;
    bool used, scored;
} ScoreEntry;

/* Empty when zeroed. */
typedef struct ScoreTable {
    ScoreEntry *entries;
    uint32_t size, count;
    bool by_slot; /* else `size` is a power of two */
} ScoreTable;

/* The slot's entry, or else the unused one where that belongs. The table must not be empty. */
static inline ScoreEntry *score_table_at(const ScoreTable *table, uint32_t slot) {
    if (table->by_slot) return table->entries + slot;
    uint32_t at = hash_below(hash_word(slot), table->size);
    while (table->entries[at].used && table->entries[at].slot != slot) at = (at + 1) & (table->size - 1);
    return table->entries + at;
}

/* Gives an entry to each slot that has none. Entries may move, so workers must not add any. */
Status score_table_add(ScoreTable *table, const Model *model, const uint32_t *slots, uint32_t count);
void score_table_free(ScoreTable *table);

#endif
