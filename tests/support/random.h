// Seeded random numbers and tables: the same seed gives the same case on every machine.
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <sqlite3.h>
#include <stdint.h>

// Start one with `Random random = {seed};`.
typedef struct {
    uint64_t state;
} Random;

uint64_t random_bits(Random *random);
int random_below(Random *random, int limit);
double random_unit(Random *random); // in [0, 1)

#define RANDOM_ITEM(random, array) ((array)[random_below(random, COUNT(array))])

enum { RANDOM_VECTOR_LENGTH = 12 };

// `shapes` has a letter for each of the columns c0, c1, ...; a capital makes a fifth of the cells NULL.
//   u  uniform in [0, 1)      s  skewed over many magnitudes     t  tied: integers 0 to 4
//   k  constant               g  bell-shaped around -50          c  one of six categories
//   x  uniform, but for a few wild values                        l  counts, for the type `log`
//   d  a date                 n  a latitude                      e  a longitude
//   v, h, w, i, j  a vector of RANDOM_VECTOR_LENGTH elements: float32, float16, float64, int8 or JSON
// The table has no other column, and its rowids run from 1.
void create_random_table(sqlite3 *db, Random *random, const char *table, const char *shapes, int rows);
void insert_random_rows(sqlite3 *db, Random *random, const char *table, const char *shapes, int rows);

// One more such row as SQL, "0.25, NULL, 'red'", for VALUES (...) or aura_vector(...).
const char *random_values(Random *random, const char *shapes);
// "c0, c1, c2"
const char *column_names(const char *shapes);

#endif
