// A second build of the extension, linked with watched/allocator.c, reports its calls to libc here.
#ifndef TESTS_WATCH_H
#define TESTS_WATCH_H

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    bool (*refuses)(void); // asked before each allocation and each new thread, unless NULL
    atomic_long bytes;
    atomic_long ever; // all that has been asked for, freed or not
    long cap;         // allocations fail that would take `bytes` above this, unless it is 0
} Watch;

// Connections opened from now on load the watched build.
Watch *watch_extension(void);

#endif
