#include "analysis/job.h"

#include "cmm/cache.h"

enum {
    /* Even if no bound prunes, this many codes end well within the time allowed for an interrupt. */
    CODES_A_PIECE = 1 << 27,
    /* Enough neighbouring rows to share the CPU's caches, and few enough that workers end together. */
    MOST_ROWS_A_PIECE = 4 * LEAF_ROWS,
    /* Fewer quick searches than this cost less than starting a thread. */
    ROWS_WORTH_A_THREAD = 32,
    /* About PIECE_MICROSECONDS of vector arithmetic. */
    MULTIPLICATIONS_A_PIECE = 1 << 21,
    /* The cheapest items cost more in loads and calls than in multiplications. */
    MOST_ITEMS_A_PIECE = 4096,
    /* Lists this short take memory in proportion to the table, as the index itself does. */
    GREATEST_K_ALWAYS_ALLOWED = 128,
    /* A search piles up rows before it drops any, in arrays that grow by doubling, and sorts into a copy. */
    NEIGHBORS_HELD_FOR_ONE = 8
};

Crew job_crew(const Job *job) {
    return (Crew){cache_is_whole(job->model) ? job->threads : 1, &job->source->poller};
}

uint32_t grain_for(uint64_t cost) {
    return (uint32_t)CLAMP(MULTIPLICATIONS_A_PIECE / (cost + 1), 1, MOST_ITEMS_A_PIECE);
}

bool job_affords_lists(const Job *job, uint64_t rows, uint32_t k, size_t edge_size) {
    return k <= GREATEST_K_ALWAYS_ALLOWED || rows <= job->list_budget / edge_size / k;
}

Status job_list_rows(const Job *job, const Filter *filter, RowList *rows) {
    const Model *model = job->model;
    size_t most = filter ? filter->count : model->row_count;
    *rows = (RowList){malloc((most + 1) * sizeof *rows->slots), 0};
    if (!rows->slots) return STATUS_NO_MEMORY;
    for (uint32_t slot = filter ? filter_next(filter, 0) : 0; slot < model->slot_count;
         slot = filter ? filter_next(filter, slot + 1) : slot + 1)
        if (model_is_live(model, slot)) rows->slots[rows->count++] = slot;
    ASSERT(rows->count <= most);
    return STATUS_OK;
}

typedef struct Worker {
    Searcher searcher;
    uint8_t padding[CACHE_LINE]; /* keeps two workers' writes off one cache line */
} Worker;

typedef struct RowLoop {
    const Job *job;
    const uint32_t *slots;
    RowTask *task;
    void *context;
    Worker *workers;
} RowLoop;

static Status run_tasks(void *context, uint32_t worker, uint32_t begin, uint32_t end) {
    const RowLoop *loop = context;
    const Job *job = loop->job;
    Searcher *searcher = &loop->workers[worker].searcher;
    if (!searcher->probe.model)
        TRY(searcher_create(searcher, job->model, job->kernel, worker ? NULL : job->source));
    for (uint32_t i = begin; i < end; i++) TRY(loop->task(loop->context, worker, searcher, loop->slots[i]));
    return STATUS_OK;
}

/* Each worker holds one search's neighbours, so a very large k leaves room for fewer. */
static uint32_t threads_worth_starting(const Job *job, uint32_t rows, uint32_t k) {
    uint64_t bytes_each =
        ((uint64_t)LESSER(k, job->model->row_count) + 1) * NEIGHBORS_HELD_FOR_ONE * sizeof(Neighbor);
    uint64_t affordable = job->list_budget / bytes_each;
    uint32_t useful = LESSER(job_crew(job).threads, divide_up(rows, ROWS_WORTH_A_THREAD));
    return (uint32_t)GREATER(LESSER(useful, affordable), 1);
}

Status job_each_listed(const Job *job, RowList rows, uint32_t k, RowTask *task, void *context) {
    const Model *model = job->model;
    if (!rows.count) return STATUS_OK;
    Crew crew = {threads_worth_starting(job, rows.count, k), &job->source->poller};
    RowLoop loop = {job, rows.slots, task, context, calloc(crew.threads, sizeof(Worker))};
    if (!loop.workers) return STATUS_NO_MEMORY;
    uint64_t grain = CODES_A_PIECE / ((uint64_t)model->slot_count * model->layout.attributes + 1);
    if (crew.threads > 1) grain = LESSER(grain, rows.count / crew.threads);
    Status status =
        parallel_for(crew, rows.count, (uint32_t)CLAMP(grain, 1, MOST_ROWS_A_PIECE), run_tasks, &loop);
    for (uint32_t i = 0; i < crew.threads; i++) searcher_free(&loop.workers[i].searcher);
    free(loop.workers);
    return status;
}

Status job_each_row(const Job *job, uint32_t k, RowTask *task, void *context) {
    RowList rows;
    TRY(job_list_rows(job, NULL, &rows));
    Status status = job_each_listed(job, rows, k, task, context);
    free(rows.slots);
    return status;
}
