// The input is a stored index, given true checksums so that the parser behind them is reached. Nothing may
// crash; if the integrity check passes, searches are exact; and 'rebuild' recovers.
//   u8 which sample, and whether to cache   u16 size of the manifest   the manifest   the matrix
#include "fuzz/fuzz.h"

#include "base/endian.h"
#include "base/hash.h"

#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming): libFuzzer chooses the names.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
// NOLINTEND(readability-identifier-naming)

enum { HEADER_SIZE = 3, CHECKSUM_SIZE = 8, TOKEN_OFFSET = 12, NO_CACHE = 0x80 };

static const char *const options[] = {
    "exclude=price, bins=4",
    "columns=(a, b), categorical=kind, normalize=zscore, metric=l1, bins=9",
    "columns=v, metric=cosine, bins=6",
    "columns=(v, a), bins=300",
};

static const char *const uses[] = {
    "SELECT * FROM nn WHERE query_id = 2 AND k = 3",
    "SELECT id, detail FROM nn WHERE query_id = 5",
    "SELECT * FROM nn WHERE query_id = 2 AND k = 3 AND method = 'pyramid'",
    "SELECT aura_info('nn')",
    "UPDATE t SET a = -a WHERE id = 3; DELETE FROM t WHERE id = 66",
    "SELECT * FROM nn WHERE query_id = 3 AND id IN (1, 65, 67)",
    "SELECT * FROM nn WHERE query_id = 3 AND outlier = 'kth' AND k = 2",
};

static sqlite3 *sample(size_t choice) {
    static sqlite3 *samples[COUNT(options)];
    choice %= COUNT(options);
    if (samples[choice]) return samples[choice];
    // The log's tokens come from random(), and a saved input must fit them in a later run.
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 1, NULL);
    char *sql = sqlite3_mprintf("CREATE VIRTUAL TABLE nn USING aura_knn(t, %s)", options[choice]);
    samples[choice] = open_sample(70, sql);
    sqlite3_free(sql);
    return samples[choice];
}

static size_t read_piece(sqlite3 *db, int id, uint8_t *bytes, size_t room) {
    sqlite3_blob *blob;
    demand(db, sqlite3_blob_open(db, "main", "nn_cmm", "bytes", id, 0, &blob) == SQLITE_OK, "a piece opens");
    int size = sqlite3_blob_bytes(blob) - CHECKSUM_SIZE;
    demand(db, (size_t)size <= room && sqlite3_blob_read(blob, bytes, size, 0) == SQLITE_OK, "a piece fits");
    sqlite3_blob_close(blob);
    return (size_t)size;
}

// Mostly changes a few bytes in place, since moving the rest spoils all of it.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    uint64_t random = seed;
    if (size <= HEADER_SIZE || random_below(&random, 50) == 0) {
        data[0] = (uint8_t)random_word(&random);
        size = HEADER_SIZE + read_piece(sample(data[0]), 0, data + HEADER_SIZE, max_size - HEADER_SIZE);
        store_little(data + 1, 2, size - HEADER_SIZE);
        return size + read_piece(sample(data[0]), 1, data + size, max_size - size);
    }
    if (size < 16 || random_below(&random, 10) == 0) return LLVMFuzzerMutate(data, size, max_size);
    LLVMFuzzerMutate(data + random_below(&random, (uint32_t)size - 7), 8, 8);
    return size;
}

static void write_piece(sqlite3 *db, int id, const uint8_t *bytes, size_t size, uint64_t seed) {
    uint8_t *sealed = memcpy(malloc(size + CHECKSUM_SIZE), bytes, size);
    store_little(sealed + size, CHECKSUM_SIZE, hash_bytes(bytes, size, seed + (uint64_t)id));
    sqlite3_stmt *write;
    sqlite3_prepare_v2(db, "REPLACE INTO nn_cmm VALUES (?, ?)", -1, &write, NULL);
    sqlite3_bind_int(write, 1, id);
    sqlite3_bind_blob64(write, 2, sealed, size + CHECKSUM_SIZE, free);
    demand(db, sqlite3_step(write) == SQLITE_DONE, "a piece is written");
    sqlite3_finalize(write);
}

static sqlite3 *open_copy(sqlite3 *original) {
    sqlite3 *db;
    sqlite3_int64 size;
    unsigned char *image = sqlite3_serialize(original, "main", &size, 0);
    sqlite3_open(":memory:", &db);
    sqlite3_deserialize(db, "main", image, size, size,
                        SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
    demand_success(db, "SELECT aura_config('threads', 1)");
    return db;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE) return 0;
    const uint8_t *manifest = data + HEADER_SIZE;
    size_t manifest_size = load_little(data + 1, 2);
    if (manifest_size > size - HEADER_SIZE || manifest_size < TOKEN_OFFSET + 8) return 0;
    sqlite3 *db = open_copy(sample(data[0]));
    write_piece(db, 0, manifest, manifest_size, 0);
    write_piece(db, 1, manifest + manifest_size, size - HEADER_SIZE - manifest_size,
                load_little(manifest + TOKEN_OFFSET, 8));
    // Filling the cache checks the matrix against the source; with no cache, searches trust it.
    if (data[0] & NO_CACHE) demand_success(db, "SELECT aura_config('cache_mb', 0)");

    for (size_t i = 0; i < COUNT(uses); i++) sqlite3_exec(db, uses[i], NULL, NULL, NULL);
    bool sound =
        sqlite3_exec(db, "INSERT INTO nn(nn) VALUES ('integrity-check')", NULL, NULL, NULL) == SQLITE_OK;
    bool newer = strstr(sqlite3_errmsg(db), "newer auraknn");
    // A rebuild costs more than all the rest, so only some inputs get one.
    bool rebuilt = !sound && !newer && hash_bytes(data, size, 0) % 16 == 0;
    if (rebuilt) demand_success(db, "INSERT INTO nn(nn) VALUES ('rebuild')");
    if (sound || rebuilt) demand_exact_from_row(db);
    demand(db, sqlite3_close(db) == SQLITE_OK, "the connection closes");
    return 0;
}
