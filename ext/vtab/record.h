/* The record that a cursor searches from. A join often asks of the same one again, so it is kept. */
#ifndef AURAKNN_RECORD_H
#define AURAKNN_RECORD_H

#include "store/index.h"
#include "vtab/question.h"

/* Empty when zeroed. */
typedef struct Record {
    Subject subject; /* its query is in `bytes` */
    char *bytes;
    size_t byte_capacity;

    bool is_read;   /* the rest describe the subject */
    uint32_t slot;  /* of query_id, or NO_SLOT */
    double *values; /* for each attribute; all NaN if there is no such record */
    size_t value_capacity;
    Holds holds;
} Record;

/* Keeps a copy of the subject. Unless it equals the last, it has to be read again. */
Status record_adopt(Record *record, const Subject *subject);
Status record_read(Record *record, Index *index, Searcher *searcher);
void record_forget(Record *record, Index *index);
void record_free(Record *record, Index *index);

#endif
