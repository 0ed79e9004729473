// A later version may add sections to the manifest. These tests write some, as store/shadow.h lays them out.
#include "store/upkeep.h"

// From base/hash.h, whose random numbers have the same names as the tests' own.
uint64_t hash_bytes(const void *bytes, size_t size, uint64_t seed);

// The stored manifest ends with a count of no sections, and a checksum.
static sqlite3 *open_with_section(uint32_t tag, uint32_t claimed_size) {
    sqlite3 *db = open_indexed(scratch_path("db"), "", 100);
    sqlite3_stmt *read = prepare(db, "SELECT bytes FROM nn_cmm WHERE id = 0");
    ck_assert(next_row(read));
    const uint32_t sections[] = {1, tag, claimed_size, 0xfeed};
    size_t size = (size_t)sqlite3_column_bytes(read, 0) - sizeof(uint32_t) - sizeof(uint64_t);
    uint8_t *bytes = memcpy(scratch_alloc(size + sizeof sections + 8, 1), sqlite3_column_blob(read, 0), size);
    sqlite3_finalize(read);
    memcpy(bytes + size, sections, sizeof sections);
    size += sizeof sections;
    uint64_t checksum = hash_bytes(bytes, size, 0);
    memcpy(bytes + size, &checksum, sizeof checksum);
    sqlite3_stmt *write = prepare(db, "UPDATE nn_cmm SET bytes = ? WHERE id = 0");
    sqlite3_bind_blob64(write, 1, bytes, size + sizeof checksum, SQLITE_STATIC);
    ck_assert(!next_row(write));
    sqlite3_finalize(write);
    return open_database(scratch_path("db"));
}

TEST(an_unknown_section_with_an_even_tag_is_passed_over) {
    sqlite3 *db = open_with_section(8, 4);
    expect_answers(db, "nn", plain_model);
    EXPECT_ROWS(db, "0", "SELECT aura_counters() ->> 'builds'");
}

TEST(one_with_an_odd_tag_is_refused_and_left_alone) {
    sqlite3 *db = open_with_section(9, 4);
    expect_error(db, "newer", NEAREST);
    expect_error(db, "newer", REBUILD);
}

TEST(one_that_runs_past_the_manifest_is_damage) {
    expect_error(open_with_section(8, 5), "damaged", NEAREST);
}
