/* Work over many rows: who does it, in what pieces, and in how much memory. */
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

static inline Crew job_solo(const Job *job) {
    return (Crew){1, &job->source->poller};
}

/* Reading and converting one attribute of a row is taken to cost this many multiplications. */
enum { ROW_READ_COST = 8 };

/* How many items of `cost` multiplications make a piece of work: worth a poll, and quick to stop. */
uint32_t grain_for(uint64_t cost);

/* Whether so many rows may each have a list of k neighbours, at `edge_size` bytes a neighbour. */
bool job_affords_lists(const Job *job, uint64_t rows, uint32_t k, size_t edge_size);

/* Live slots, ascending. That is kd order, so a search finds what the last one read still cached. */
typedef struct RowList {
    uint32_t *slots;
    uint32_t count;
} RowList;

/* The rows that `filter`, if set, allows. It costs what they number. The caller frees `slots`. */
Status job_list_rows(const Job *job, const Filter *filter, RowList *rows);

typedef Status RowTask(void *context, uint32_t worker, Searcher *searcher, uint32_t slot);

/* Runs a task for each row, on as many threads as repay it. Each task searches for `k` neighbours. */
Status job_each_listed(const Job *job, RowList rows, uint32_t k, RowTask *task, void *context);
Status job_each_row(const Job *job, uint32_t k, RowTask *task, void *context);

#endif
