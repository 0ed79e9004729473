#include "base/parallel.h"

#include "base/assert.h"
#include "base/bits.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct Loop {
    LoopBody *body;
    void *context;
    uint32_t count, grain;
    atomic_uint_least64_t next;
    atomic_uint hired;
    atomic_int status;
} Loop;

static void take_pieces(Loop *loop, uint32_t worker, Poller *poller) {
    while (!atomic_load(&loop->status)) {
        uint64_t begin = atomic_fetch_add(&loop->next, loop->grain);
        if (begin >= loop->count) return;
        uint32_t end = (uint32_t)LESSER(begin + loop->grain, loop->count);
        Status status = loop->body(loop->context, worker, (uint32_t)begin, end);
        if (!status && poller)
            status = poller->poll(poller, (uint32_t)((end - begin) * PIECE_MICROSECONDS / loop->grain));
        if (status) atomic_store(&loop->status, status);
    }
}

static void *run_worker(void *shared) {
    Loop *loop = shared;
    take_pieces(loop, atomic_fetch_add(&loop->hired, 1) + 1, NULL);
    return NULL;
}

/* Starts as many as the system allows. They block all signals, which belong to the host's threads. */
static uint32_t start_workers(Loop *loop, pthread_t *workers, uint32_t wanted) {
#ifndef _WIN32
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
#endif
    uint32_t started = 0;
    while (started < wanted && pthread_create(&workers[started], NULL, run_worker, loop) == 0) started++;
#ifndef _WIN32
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#endif
    return started;
}

Status parallel_for(Crew crew, uint32_t count, uint32_t grain, LoopBody *body, void *context) {
    ASSERT(grain > 0 && crew.threads <= MAX_THREADS);
    Loop loop = {.body = body, .context = context, .count = count, .grain = grain};
    pthread_t workers[MAX_THREADS];
    uint32_t threads = LESSER(crew.threads, divide_up(count, grain));
    uint32_t started = threads > 1 ? start_workers(&loop, workers, threads - 1) : 0;
    take_pieces(&loop, 0, crew.poller);
    for (uint32_t i = 0; i < started; i++) pthread_join(workers[i], NULL);
    return atomic_load(&loop.status);
}

uint32_t parallel_cpu_count(void) {
#if defined(__linux__)
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
#elif defined(_WIN32)
    long count = pthread_num_processors_np();
#else
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return (uint32_t)CLAMP(count, 1, MAX_THREADS);
}
