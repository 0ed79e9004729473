/* clang-format off */
/*
 * The stored index, in the table NAME_cmm. It holds two byte streams, each cut into rows that end with a u64
 * checksum: hash_bytes of the rest, seeded with the row's id plus the stream's seed. Text is a u32 size and
 * the bytes.
 *
 * The manifest is row 0, with seed 0:
 *
 *   u32  format version        this much never changes
 *   u64  seq, token            of the log entry at which the matrix was built
 *   u64  stamp                 of the schema then
 *   u64  matrix size           in bytes; 0 if storing it did not finish
 *   u64  fingerprint           of the source then (source/source.h); not in format 1
 *   text table, skipped        the source's name, and aura_info's list of other columns
 *   u32  field count
 *   for each field:
 *     text name, original name
 *     text kind                from source/kinds.c, or empty if not yet known; not in format 1
 *     u32  width               in format 1: 0 if not yet known, 2^32 - 1 for a scalar, else of float32s
 *     u32  partner             of a latitude or longitude, the other's position; else 0; not in format 1
 *     u64  bad cells           not in format 1
 *   u32  section count         not in format 1
 *   for each section:
 *     u32  tag
 *     text contents
 *
 * Sections let later versions store more, such as learned weights, within this format. A reader passes over an
 * even tag that it does not know, and refuses an odd one.
 *
 * The matrix (cmm/format.h) is rows 1 and up, seeded with the token.
 */
/* clang-format on */
#ifndef AURAKNN_SHADOW_H
#define AURAKNN_SHADOW_H

#include "cmm/format.h"
#include "store/log.h"

/* The table and the fields serve a rebuild after the triggers have gone. */
typedef struct Manifest {
    uint32_t version;
    Position position;
    uint64_t stamp, matrix_size, fingerprint;
    char *table, *skipped;
    Fields fields;
} Manifest;

/* `manifest` needs freeing whether or not this succeeds. */
Status shadow_read_manifest(Site *site, Manifest *manifest);
void manifest_free(Manifest *manifest);

Status shadow_read_matrix(Site *site, const Manifest *manifest, const Layout *layout, Model **model);

/* Storing takes these two steps. SQLite may not undo a failed command, so each write leaves a valid index. */
Status shadow_withdraw_matrix(Site *site, Manifest *manifest);
Status shadow_write_matrix(Site *site, Manifest *manifest, Model *model);

#endif
