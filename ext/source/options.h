/* The arguments of CREATE VIRTUAL TABLE ... USING aura_knn(...). */
#ifndef AURAKNN_OPTIONS_H
#define AURAKNN_OPTIONS_H

#include "cmm/layout.h"
#include "source/numbers.h"

/* `value`, or `name=value`. */
typedef struct Item {
    char *name, *value;
    bool quoted;
    double number; /* NaN if the value is not one; in `types`, the length in brackets */
} Item;

typedef struct List {
    Item *items;
    size_t count, capacity;
    bool star;      /* it had a bare *, which is not among the items */
    size_t star_at; /* the items before that */
} List;

typedef struct Options {
    char *schema, *source;
    List columns, exclude, categorical, geo, weights, types, missing;
    bool no_places; /* geo=none */
    uint32_t bins;
    Normalize normalize;
    const Metric *metric;
    Notation notation;
} Options;

extern const char *const normalize_names[];

/* `options` needs freeing whether or not this succeeds. */
Status options_parse(Options *options, Host *host, Parser *parser, int count, char *const *arguments);
void options_free(Options *options);

/* Whether a list of names has this one. */
bool list_has(const List *list, const char *name);

/* The last `name=value` for a column, or NULL. */
const Item *list_find(const List *list, const char *name);

/* Whether an option asks for the column to be indexed. */
bool options_name_column(const Options *options, const char *name);

#endif
