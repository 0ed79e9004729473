// Makes the n-th event of one kind fail.
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <sqlite3.h>
#include <stdbool.h>

typedef enum {
    FAULT_SQLITE_MEMORY,
    FAULT_LIBC_MEMORY,
    FAULT_IO,        // a read, write, truncation or sync
    FAULT_DISK_FULL, // a write
    FAULT_KILL,      // the process dies before a write, truncation or sync
    FAULT_INTERRUPT, // the progress handler says stop
} Fault;

// Call this with no connection open.
void install_fault(Fault fault);
// Lets `events` pass and fails the next; a lasting fault fails all later ones too.
void arm_fault(sqlite3 *db, int events, bool lasting);
// Tells whether anything failed.
bool disarm_fault(sqlite3 *db);
// What SQLite and the extension hold, in bytes.
long memory_in_use(void);

#endif
