#include "source/dictionary.h"

#include "base/endian.h"
#include "base/hash.h"
#include "base/memory.h"
#include "cmm/layout.h"

#include <math.h>

void dictionary_clear(Dictionary *dictionary) {
    free(dictionary->entries);
    free(dictionary->keys);
    free(dictionary->table);
    *dictionary = (Dictionary){0};
}

static size_t key_start(const Dictionary *dictionary, size_t position) {
    return position ? dictionary->entries[position - 1].end : 0;
}

/* A type byte and then the value. */
static size_t write_key(const Cell *cell, uint8_t *key) {
    if (cell_is_number(cell)) {
        bool whole = cell->type == SQLITE_INTEGER ||
                     (fabs(cell->number) < 0x1p63 && cell->number == trunc(cell->number));
        int64_t integer = cell->type == SQLITE_FLOAT && whole ? (int64_t)cell->number : cell->integer;
        key[0] = whole ? SQLITE_INTEGER : SQLITE_FLOAT;
        store_little(key + 1, 8, whole ? (uint64_t)integer : double_bits(cell->number));
        return 9;
    }
    key[0] = (uint8_t)cell->type;
    for (size_t i = 0; i < cell->text.size; i++) {
        uint8_t byte = (uint8_t)cell->text.bytes[i];
        key[i + 1] = cell->type == SQLITE_TEXT && byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    return cell->text.size + 1;
}

/* Where the entry at `position` is, or belongs. */
static uint32_t *table_place(const Dictionary *dictionary, size_t position) {
    const DictionaryEntry *sought = dictionary->entries + position;
    size_t start = key_start(dictionary, position);
    uint32_t mask = dictionary->table_size - 1;
    for (uint32_t at = (uint32_t)sought->hash & mask;; at = (at + 1) & mask) {
        if (!dictionary->table[at]) return dictionary->table + at;
        const DictionaryEntry *other = dictionary->entries + dictionary->table[at] - 1;
        size_t other_start = key_start(dictionary, dictionary->table[at] - 1);
        if (other->hash == sought->hash && other->end - other_start == sought->end - start &&
            memcmp(dictionary->keys + start, dictionary->keys + other_start, sought->end - start) == 0)
            return dictionary->table + at;
    }
}

static Status grow_table(Dictionary *dictionary) {
    uint32_t size = GREATER(2 * dictionary->table_size, 64);
    uint32_t *table = dictionary->count < CATEGORY_SERIALS ? calloc(size, sizeof *table) : NULL;
    if (!table) return SQLITE_NOMEM;
    free(dictionary->table);
    dictionary->table = table;
    dictionary->table_size = size;
    for (uint32_t i = 0; i < dictionary->count; i++) *table_place(dictionary, i) = i + 1;
    return SQLITE_OK;
}

Status dictionary_number(Dictionary *dictionary, const Cell *cell, double *number) {
    /* The key is written as a new last entry, which counts only if no other equals it. */
    size_t start = key_start(dictionary, dictionary->count);
    TRY(RESERVE(dictionary->keys, dictionary->key_capacity, start + cell->text.size + 9));
    TRY(RESERVE(dictionary->entries, dictionary->capacity, dictionary->count + 1));
    if (2 * dictionary->count >= dictionary->table_size) TRY(grow_table(dictionary));
    size_t size = write_key(cell, dictionary->keys + start);
    uint64_t hash = hash_bytes(dictionary->keys + start, size, 0);
    dictionary->entries[dictionary->count] = (DictionaryEntry){hash, start + size};
    uint32_t *place = table_place(dictionary, dictionary->count);
    if (!*place) *place = (uint32_t)++dictionary->count;
    *number = (double)((hash >> 40) * CATEGORY_SERIALS + *place - 1);
    return SQLITE_OK;
}
