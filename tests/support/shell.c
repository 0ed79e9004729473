#include "support/shell.h"

#include "support/scratch.h"

#include <stdlib.h>

// The shell can load a sanitized library only if the sanitizer's runtime is there from the start.
#ifdef __SANITIZE_ADDRESS__
#define SHELL_ENVIRONMENT "LD_PRELOAD=$(gcc -print-file-name=libasan.so)"
#else
#define SHELL_ENVIRONMENT ""
#endif

char *run_in_shell(const char *script_path, bool *succeeded) {
    const char *output = scratch_path("output");
    const char *command = text_of("sed \"s|^.load ./auraknn$|.load $AURAKNN_LIBRARY|\" %s | %s sqlite3 "
                                  "-batch -init /dev/null > %s 2>&1",
                                  script_path, SHELL_ENVIRONMENT, output);
    int status = system(command); // NOLINT(cert-env33-c)
    if (succeeded) *succeeded = status == 0;
    return read_file(output, NULL);
}
