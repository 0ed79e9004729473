#include "store/watch.h"

#include "support/test.h"

#include <dlfcn.h>

Watch *watch_extension(void) {
    const char *path = getenv("AURAKNN_WATCHED_LIBRARY");
    REQUIRE(path, "set AURAKNN_WATCHED_LIBRARY to the watched build");
    // Never closed, so that the counts outlive each connection.
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library, "%s", dlerror());
    setenv("AURAKNN_LIBRARY", path, 1);
    return dlsym(library, "allocator_watch");
}
