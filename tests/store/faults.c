#include "store/faults.h"

#include "store/watch.h"
#include "support/test.h"

#include <signal.h>

static Fault installed;
static bool armed, lasts;
static atomic_int countdown;
static Watch *watch;

static bool strikes(Fault fault) {
    if (!armed || fault != installed) return false;
    int left = countdown--;
    return left == 0 || (left < 0 && lasts);
}

static sqlite3_mem_methods real_memory;

static void *faulty_malloc(int size) {
    return strikes(FAULT_SQLITE_MEMORY) ? NULL : real_memory.xMalloc(size);
}

static void *faulty_realloc(void *block, int size) {
    return strikes(FAULT_SQLITE_MEMORY) ? NULL : real_memory.xRealloc(block, size);
}

static bool refuses_libc(void) {
    return strikes(FAULT_LIBC_MEMORY);
}

static int faulty_progress(void *unused) {
    (void)unused;
    return strikes(FAULT_INTERRUPT);
}

// The VFS is the default one, with four methods of each file swapped.
typedef struct {
    sqlite3_io_methods faulty;
    const sqlite3_io_methods *real;
} Methods;

static sqlite3_vfs *real_vfs;

static const sqlite3_io_methods *real_methods(const sqlite3_file *file) {
    return ((const Methods *)file->pMethods)->real;
}

static bool change_fails(void) {
    if (strikes(FAULT_KILL)) (void)raise(SIGKILL);
    return strikes(FAULT_IO);
}

static int faulty_read(sqlite3_file *file, void *bytes, int size, sqlite3_int64 offset) {
    return strikes(FAULT_IO) ? SQLITE_IOERR_READ : real_methods(file)->xRead(file, bytes, size, offset);
}

static int faulty_write(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset) {
    if (strikes(FAULT_DISK_FULL)) return SQLITE_FULL;
    return change_fails() ? SQLITE_IOERR_WRITE : real_methods(file)->xWrite(file, bytes, size, offset);
}

static int faulty_truncate(sqlite3_file *file, sqlite3_int64 size) {
    return change_fails() ? SQLITE_IOERR_TRUNCATE : real_methods(file)->xTruncate(file, size);
}

static int faulty_sync(sqlite3_file *file, int flags) {
    return change_fails() ? SQLITE_IOERR_FSYNC : real_methods(file)->xSync(file, flags);
}

static int faulty_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags, int *granted) {
    static Methods databases, others;
    (void)vfs;
    int code = real_vfs->xOpen(real_vfs, name, file, flags, granted);
    if (code != SQLITE_OK) return code;
    Methods *methods = flags & SQLITE_OPEN_MAIN_DB ? &databases : &others;
    *methods = (Methods){*file->pMethods, file->pMethods};
    methods->faulty.xRead = faulty_read;
    methods->faulty.xWrite = faulty_write;
    methods->faulty.xTruncate = faulty_truncate;
    methods->faulty.xSync = faulty_sync;
    file->pMethods = &methods->faulty;
    return SQLITE_OK;
}

void install_fault(Fault fault) {
    installed = fault;
    watch = watch_extension();
    watch->refuses = refuses_libc;
    if (real_vfs) return;

    sqlite3_shutdown();
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &real_memory);
    sqlite3_mem_methods memory = real_memory;
    memory.xMalloc = faulty_malloc;
    memory.xRealloc = faulty_realloc;
    ck_assert_int_eq(sqlite3_config(SQLITE_CONFIG_MALLOC, &memory), SQLITE_OK);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 1);
    sqlite3_config(SQLITE_CONFIG_LOOKASIDE, 0, 0);

    static sqlite3_vfs vfs;
    real_vfs = sqlite3_vfs_find(NULL);
    vfs = *real_vfs;
    vfs.zName = "faulty";
    vfs.xOpen = faulty_open;
    sqlite3_vfs_register(&vfs, 1);
}

void arm_fault(sqlite3 *db, int events, bool lasting) {
    if (installed == FAULT_INTERRUPT) sqlite3_progress_handler(db, 1, faulty_progress, NULL);
    countdown = events;
    lasts = lasting;
    armed = true;
}

bool disarm_fault(sqlite3 *db) {
    sqlite3_progress_handler(db, 0, NULL, NULL);
    armed = false;
    return countdown < 0;
}

long memory_in_use(void) {
    return (long)sqlite3_memory_used() + watch->bytes;
}
