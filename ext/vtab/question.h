/* The arguments of one xFilter call, checked and put in order. */
#ifndef AURAKNN_QUESTION_H
#define AURAKNN_QUESTION_H

#include "analysis/outliers/outliers.h"
#include "source/numbers.h"
#include "vtab/plan.h"

enum { NOT_GIVEN = -1, METHOD_ZNP = METHOD_THREE_BITS + 1 };

extern const char *const method_names[];
extern const char *const outlier_names[];

/* What is asked. Two equal subjects, with the same query, have the same answer. */
typedef struct Subject {
    int64_t k, query_id;
    double margin;
    int method, outlier;
    bool has_query, has_query_id;
} Subject;

/* Which rows of the answer are of interest. */
typedef struct Scope {
    bool has_id;
    int64_t id, least_id, greatest_id;
    sqlite3_value *id_list; /* lasts only as long as the call */
    double least_distance, greatest_distance;
    int64_t wanted; /* LIMIT plus OFFSET, or NOT_GIVEN */
} Scope;

typedef struct Question {
    Subject subject;
    Scope scope;
    Cell query;
    bool impossible; /* a condition that no row can meet, such as k = NULL */
} Question;

Status question_read(Question *question, Host *host, const char *table, const char *roles,
                     sqlite3_value **arguments);
bool subjects_equal(const Subject *a, const Subject *b);

/*
 * The slots that the conditions on `id` allow, for the caller to free; NULL if there are no such conditions.
 */
Status scope_filter(const Scope *scope, Model *model, Filter **filter);

#endif
