#include "analysis/job.h"

#include "cmm/cache.h"

/* Even if no bound prunes, a piece of this many codes ends well within the time allowed for an interrupt. */
enum { CODES_A_PIECE = 1 << 27, MOST_ROWS_A_PIECE = 4 * LEAF_ROWS };

Crew job_crew(const Job *job) {
    return (Crew){cache_is_whole(job->model) ? job->threads : 1, &job->source->poller};
}

typedef struct Worker {
    Searcher searcher;
    uint8_t gap[CACHE_LINE]; /* keeps two workers' writes off one cache line */
} Worker;

typedef struct Sweep {
    const Job *job;
    const Filter *filter;
    RowTask *task;
    void *context;
    Worker *workers;
} Sweep;

static Status sweep_slots(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const Sweep *sweep = context;
    const Job *job = sweep->job;
    const Filter *filter = sweep->filter;
    Searcher *searcher = &sweep->workers[worker].searcher;
    for (uint32_t slot = begin; slot < end; slot++) {
        if (!model_is_live(job->model, slot) || !filter_passes(filter, slot)) continue;
        if (!searcher->probe.model)
            TRY(searcher_create(searcher, job->model, job->kernel, worker ? NULL : job->source));
        TRY(sweep->task(sweep->context, worker, searcher, slot));
    }
    return STATUS_OK;
}

Status job_each_row(const Job *job, const Filter *filter, RowTask *task, void *context) {
    const Model *model = job->model;
    Crew crew = job_crew(job);
    Sweep sweep = {job, filter, task, context, calloc(crew.threads, sizeof(Worker))};
    if (!sweep.workers) return STATUS_NO_MEMORY;
    uint64_t grain = CODES_A_PIECE / ((uint64_t)model->slot_count * model->layout.attributes + 1);
    Status status = parallel_for(crew, model->slot_count, (uint32_t)CLAMP(grain, 1, MOST_ROWS_A_PIECE),
                                 sweep_slots, &sweep);
    for (uint32_t i = 0; i < crew.threads; i++) searcher_free(&sweep.workers[i].searcher);
    free(sweep.workers);
    return status;
}
