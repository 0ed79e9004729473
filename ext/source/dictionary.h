/*
 * Gives each distinct category a number, in the form that cmm/layout.h describes. Equal numbers are one
 * category, and so is text that differs only in ASCII case.
 */
#ifndef AURAKNN_DICTIONARY_H
#define AURAKNN_DICTIONARY_H

#include "host/cell.h"

typedef struct Category Category;

/* Empty when zeroed. */
typedef struct Dictionary {
    Category **chains;
    uint32_t chain_count, count;
    uint32_t *free_serials; /* `count` and the length of this add up to the serials ever used */
    size_t free_count, free_capacity;
    uint8_t *key; /* the one being looked up */
    size_t key_capacity;
} Dictionary;

/*
 * A query's categories. One that no row has shown yet must still get its number, since a row that is read
 * later may have it. It is forgotten when its last query lets go. Empty when zeroed.
 */
typedef struct Holds {
    Category **categories;
    size_t count, capacity;
} Holds;

/* `holds` is NULL for a row's category, which is kept until `dictionary_forget_rows`. */
Status dictionary_number(Dictionary *dictionary, const Cell *cell, Holds *holds, double *number);
void dictionary_release(Dictionary *dictionary, Holds *holds);

/* For when no row's number is in use any more. */
void dictionary_forget_rows(Dictionary *dictionary);
void dictionary_free(Dictionary *dictionary);

#endif
