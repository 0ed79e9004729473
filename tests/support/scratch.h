// Memory and files that last until the test ends. Whatever a helper returns lives here: never free it.
#ifndef TESTS_SCRATCH_H
#define TESTS_SCRATCH_H

#include <stdarg.h>
#include <stddef.h>

// Zeroed.
void *scratch_alloc(size_t count, size_t size);

// As sqlite3_mprintf, so %q, %Q and %w work, and "%!.17g" writes a REAL. Every `format` here is of this kind.
char *text_of(const char *format, ...);
char *text_of_list(const char *format, va_list arguments);

// A path in this test's own temporary directory; the same name gives the same path.
const char *scratch_path(const char *name);

// The whole file, with a zero after it. `size` may be NULL.
char *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *bytes, size_t size);

void release_scratch(void);

#endif
