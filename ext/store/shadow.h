/*
 * The stored index, in the table NAME_cmm. It holds two byte streams, each cut into rows that end with a u64
 * checksum: hash_bytes of the rest, seeded with the row's id plus the stream's seed.
 *
 * The manifest is row 0, with seed 0. It starts with a u32 format version; that much never changes. Version 1
 * goes on with the fields of Manifest, in order. Text is a u32 size and the bytes. The matrix (cmm/format.h)
 * is rows 1 and up, seeded with the token of the manifest's position.
 */
#ifndef AURAKNN_SHADOW_H
#define AURAKNN_SHADOW_H

#include "cmm/model.h"
#include "store/log.h"

enum { FORMAT_VERSION = 1 };

typedef struct Manifest {
    Position position;    /* the log entry at which the matrix was built */
    uint64_t stamp;       /* of the schema then */
    uint64_t matrix_size; /* in bytes; 0 if storing it did not finish */
    char *table;          /* with the fields, for a rebuild after the triggers have gone */
    char *skipped;
    Fields fields; /* a u32 count, then each one's name, original name and u32 shape */
} Manifest;

/* `manifest` needs freeing whether or not this succeeds. */
Status shadow_read_manifest(Site *site, Manifest *manifest);
void manifest_free(Manifest *manifest);

Status shadow_read_matrix(Site *site, const Manifest *manifest, const Layout *layout, Model **model);

/* Storing takes these two steps. SQLite may not undo a failed command, so each write leaves a valid index. */
Status shadow_withdraw_matrix(Site *site, Manifest *manifest);
Status shadow_write_matrix(Site *site, Manifest *manifest, Model *model);

#endif
