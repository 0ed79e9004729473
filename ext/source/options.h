/* The arguments of CREATE VIRTUAL TABLE ... USING aura_knn(...). */
#ifndef AURAKNN_OPTIONS_H
#define AURAKNN_OPTIONS_H

#include "cmm/layout.h"
#include "source/numbers.h"

/* `value`, or `name=value`. */
typedef struct Item {
    char *name, *value;
    bool quoted;
    double number; /* NaN if the value is not one */
} Item;

typedef struct List {
    Item *items;
    size_t count, capacity;
} List;

typedef struct Options {
    char *schema, *source;
    List columns, exclude, categorical, weights, missing;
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

#endif
