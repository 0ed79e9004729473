/* The arguments of one xFilter call, checked and put in order. */
#ifndef AURAKNN_QUESTION_H
#define AURAKNN_QUESTION_H

#include "analysis/outliers/outliers.h"
#include "host/cell.h"
#include "vtab/plan.h"

enum { NOT_GIVEN = -1, METHOD_ZNP = METHOD_THREE_BITS + 1 };

extern const char *const method_names[];
extern const char *const outlier_names[];

/* What is asked, whatever record it is asked of. Defaults are filled in. */
typedef struct Task {
    int64_t k;
    double margin;
    int method, outlier;
} Task;

/* The record that it is asked of: a `query`, a `query_id`, or for a whole table's scores neither. */
typedef struct Subject {
    Cell query; /* its type is 0 if there is none */
    int64_t query_id;
    bool has_query_id;
} Subject;

/* Which rows of the answer are of interest. */
typedef struct Scope {
    bool has_id;
    int64_t id;
    IdRange ids;
    sqlite3_value *id_list; /* lasts only as long as the call */
    double least_distance, greatest_distance;
    int64_t wanted; /* LIMIT plus OFFSET, or NOT_GIVEN */
} Scope;

typedef struct Question {
    Task task;
    Subject subject;
    Scope scope;
    const char *roles; /* the plan's */
    bool impossible;   /* a condition that no row can meet, such as k = NULL */
} Question;

Status question_read(Question *question, Host *host, const char *table, const char *roles,
                     sqlite3_value **arguments);

static inline bool tasks_equal(const Task *a, const Task *b) {
    return a->k == b->k && a->margin == b->margin && a->method == b->method && a->outlier == b->outlier;
}

static inline bool subject_is_given(const Subject *subject) {
    return subject->query.type || subject->has_query_id;
}

/* Of all its inputs. */
uint64_t question_hash(const Question *question);

#endif
