/* Work over a whole table. */
#ifndef AURAKNN_JOB_H
#define AURAKNN_JOB_H

#include "search/search.h"

typedef struct Job {
    const Model *model;
    const Kernel *kernel;
    RowSource *source;
    uint32_t threads;
    uint64_t list_budget; /* bytes for lists of neighbours; past it, a job ends with STATUS_TOO_LARGE */
} Job;

/* Only the calling thread may read the source, so it works alone unless all values are cached. */
Crew job_crew(const Job *job);

typedef Status RowTask(void *context, uint32_t worker, Searcher *searcher, uint32_t slot);

/*
 * Runs a task for each live row that `filter`, if set, allows. A worker takes neighbouring rows together, so
 * each search finds in the CPU's caches what the last one read.
 */
Status job_each_row(const Job *job, const Filter *filter, RowTask *task, void *context);

#endif
