// The linker's --wrap sends the extension's calls here, and gives libc's functions the __real_ names.
#include "store/watch.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>

#define WRAP(type, name, parameters)                                                                         \
    type real_##name parameters __asm__("__real_" #name);                                                    \
    type watched_##name parameters __asm__("__wrap_" #name);                                                 \
    type watched_##name parameters

__attribute__((visibility("default"))) Watch allocator_watch;

static bool allowed(size_t size) {
    allocator_watch.ever += (long)size;
    if (allocator_watch.refuses && allocator_watch.refuses()) return false;
    return !allocator_watch.cap || allocator_watch.bytes + (long)size <= allocator_watch.cap;
}

static void *counted(void *block) {
    allocator_watch.bytes += (long)malloc_usable_size(block);
    return block;
}

WRAP(void *, malloc, (size_t size)) {
    return allowed(size) ? counted(real_malloc(size)) : NULL;
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    return allowed(count * size) ? counted(real_calloc(count, size)) : NULL;
}

WRAP(void *, realloc, (void *block, size_t size)) {
    size_t before = malloc_usable_size(block);
    void *moved = allowed(size > before ? size - before : 0) ? real_realloc(block, size) : NULL;
    if (moved) allocator_watch.bytes -= (long)before;
    return counted(moved);
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size)) {
    int code = allowed(size) ? real_posix_memalign(block, alignment, size) : ENOMEM;
    if (code == 0) counted(*block);
    return code;
}

WRAP(void, free, (void *block)) {
    allocator_watch.bytes -= (long)malloc_usable_size(block);
    real_free(block);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument)) {
    return allowed(0) ? real_pthread_create(thread, attributes, start, argument) : EAGAIN;
}
