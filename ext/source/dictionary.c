#include "source/dictionary.h"

#include "base/endian.h"
#include "base/hash.h"
#include "base/memory.h"
#include "cmm/layout.h"

#include <math.h>

enum {
    FIRST_CHAINS = 64, /* most columns have fewer categories than this */
    NUMBER_KEY_SIZE = 9,
    UNSTORED_HASH_BITS = 40 /* a category's number keeps the other 24 */
};

struct Category {
    Category *next;
    uint64_t hash;
    uint32_t serial, size, queries;
    bool in_rows;
    uint8_t key[];
};

/* A type byte and then the value. Its hash is part of the stored format. */
static size_t write_key(const Cell *cell, uint8_t *key) {
    if (cell_is_number(cell)) {
        bool whole = cell->type == SQLITE_INTEGER ||
                     (fabs(cell->number) < 0x1p63 && cell->number == trunc(cell->number));
        int64_t integer = cell->type == SQLITE_FLOAT && whole ? (int64_t)cell->number : cell->integer;
        key[0] = whole ? SQLITE_INTEGER : SQLITE_FLOAT;
        store_little(key + 1, 8, whole ? (uint64_t)integer : double_bits(cell->number));
        return NUMBER_KEY_SIZE;
    }
    key[0] = (uint8_t)cell->type;
    for (size_t i = 0; i < cell->text.size; i++) {
        uint8_t byte = (uint8_t)cell->text.bytes[i];
        key[i + 1] = cell->type == SQLITE_TEXT && byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
    }
    return cell->text.size + 1;
}

static Category **chain_of(const Dictionary *dictionary, uint64_t hash) {
    return dictionary->chains + (hash & (dictionary->chain_count - 1));
}

static void link_category(Dictionary *dictionary, Category *category) {
    Category **chain = chain_of(dictionary, category->hash);
    category->next = *chain;
    *chain = category;
}

static Status add_chains(Dictionary *dictionary) {
    Category **old = dictionary->chains;
    uint32_t old_count = dictionary->chain_count;
    uint32_t count = GREATER(2 * old_count, (uint32_t)FIRST_CHAINS);
    Category **chains = count <= CATEGORY_SERIALS ? calloc(count, sizeof(Category *)) : NULL;
    if (!chains) return SQLITE_NOMEM;
    dictionary->chains = chains;
    dictionary->chain_count = count;
    for (uint32_t i = 0; i < old_count; i++) {
        for (Category *next = old[i], *category = NULL; (category = next);) {
            next = category->next;
            link_category(dictionary, category);
        }
    }
    free(old);
    return SQLITE_OK;
}

static Status add_category(Dictionary *dictionary, uint64_t hash, size_t size, Category **added) {
    /* Room for every serial to come back, so that forgetting cannot fail. */
    TRY(RESERVE(dictionary->free_serials, dictionary->free_capacity, dictionary->count + 1));
    Category *category = *added = malloc(sizeof *category + size);
    if (!category) return SQLITE_NOMEM;
    uint32_t serial =
        dictionary->free_count ? dictionary->free_serials[--dictionary->free_count] : dictionary->count;
    *category = (Category){.hash = hash, .serial = serial, .size = (uint32_t)size};
    memcpy(category->key, dictionary->key, size);
    link_category(dictionary, category);
    dictionary->count++;
    return SQLITE_OK;
}

Status dictionary_number(Dictionary *dictionary, const Cell *cell, Holds *holds, double *number) {
    TRY(RESERVE(dictionary->key, dictionary->key_capacity, cell->text.size + NUMBER_KEY_SIZE));
    if (holds && holds->count == holds->capacity)
        TRY(memory_reserve(&holds->categories, &holds->capacity, holds->count + 1, sizeof(Category *)));
    if (dictionary->count == dictionary->chain_count) TRY(add_chains(dictionary));
    size_t size = write_key(cell, dictionary->key);
    uint64_t hash = hash_bytes(dictionary->key, size, 0);
    Category *found = *chain_of(dictionary, hash);
    while (found &&
           (found->hash != hash || found->size != size || memcmp(found->key, dictionary->key, size) != 0))
        found = found->next;
    if (!found) TRY(add_category(dictionary, hash, size, &found));
    if (holds) {
        holds->categories[holds->count++] = found;
        found->queries++;
    } else {
        found->in_rows = true;
    }
    *number = (double)((hash >> UNSTORED_HASH_BITS) * CATEGORY_SERIALS + found->serial);
    return SQLITE_OK;
}

/* Returns whether the category at `link` went. */
static bool forget_if_unused(Dictionary *dictionary, Category **link) {
    Category *category = *link;
    if (category->in_rows || category->queries) return false;
    ASSERT(dictionary->free_count < dictionary->free_capacity);
    dictionary->free_serials[dictionary->free_count++] = category->serial;
    dictionary->count--;
    *link = category->next;
    free(category);
    return true;
}

void dictionary_release(Dictionary *dictionary, Holds *holds) {
    for (; holds->count; holds->count--) {
        Category *held = holds->categories[holds->count - 1];
        ASSERT(held->queries > 0);
        held->queries--;
        Category **link = chain_of(dictionary, held->hash);
        while (*link != held) link = &(*link)->next;
        forget_if_unused(dictionary, link);
    }
}

void dictionary_forget_rows(Dictionary *dictionary) {
    for (uint32_t i = 0; i < dictionary->chain_count; i++) {
        for (Category **link = dictionary->chains + i; *link;) {
            (*link)->in_rows = false;
            if (!forget_if_unused(dictionary, link)) link = &(*link)->next;
        }
    }
}

void dictionary_free(Dictionary *dictionary) {
    dictionary_forget_rows(dictionary);
    ASSERT(!dictionary->count);
    free(dictionary->chains);
    free(dictionary->free_serials);
    free(dictionary->key);
    *dictionary = (Dictionary){0};
}
