/* Gives each distinct category a number, in the form that cmm/layout.h describes. */
#ifndef AURAKNN_DICTIONARY_H
#define AURAKNN_DICTIONARY_H

#include "source/numbers.h"

typedef struct DictionaryEntry {
    uint64_t hash;
    size_t end; /* of its key, which starts where the one before ends */
} DictionaryEntry;

typedef struct Dictionary {
    DictionaryEntry *entries;
    size_t count, capacity;
    uint8_t *keys;
    size_t key_capacity;
    uint32_t *table; /* open addressing: an entry's position plus one */
    uint32_t table_size;
} Dictionary;

/* Equal numbers are one category, and so is text that differs only in ASCII case. */
Status dictionary_number(Dictionary *dictionary, const Cell *cell, double *number);
void dictionary_clear(Dictionary *dictionary);

#endif
