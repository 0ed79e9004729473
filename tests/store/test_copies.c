// A copy of the database answers for its own rows, even where copying renumbers them.
#include "store/upkeep.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

// Runs one command of the sqlite3 shell, which has no extension, and returns all that it prints.
static const char *shell(sqlite3 *db, const char *command) {
    const char *output = scratch_path("output");
    char *arguments[] = {"sqlite3",
                         "-init",
                         "/dev/null",
                         "-batch",
                         text_of("%s", sqlite3_db_filename(db, "main")),
                         text_of("%s", command),
                         NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    ck_assert_int_eq(posix_spawnp(&child, "sqlite3", &actions, NULL, arguments, environ), 0);
    ck_assert_int_eq(waitpid(child, NULL, 0), child);
    posix_spawn_file_actions_destroy(&actions);
    return read_file(output, NULL);
}

static void back_up(sqlite3 *from, sqlite3 *to) {
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    ck_assert_int_eq(sqlite3_backup_step(backup, -1), SQLITE_DONE);
    ck_assert_int_eq(sqlite3_backup_finish(backup), SQLITE_OK);
}

static void deserialize(sqlite3 *from, sqlite3 *to) {
    sqlite3_int64 size;
    unsigned char *bytes = sqlite3_serialize(from, "main", &size, 0);
    unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
    ck_assert_int_eq(sqlite3_deserialize(to, "main", bytes, size, size, flags), SQLITE_OK);
}

static sqlite3 *by_vacuum(sqlite3 *db) {
    run(db, "VACUUM");
    return db;
}

static sqlite3 *by_vacuum_elsewhere(sqlite3 *db) {
    run(open_without_extension(sqlite3_db_filename(db, "main")), "VACUUM");
    return db;
}

static sqlite3 *by_vacuum_into(sqlite3 *db) {
    run(db, "VACUUM INTO %Q", scratch_path("copy"));
    return open_database(scratch_path("copy"));
}

static sqlite3 *by_dump(sqlite3 *db) {
    run(open_without_extension(scratch_path("copy")), "%s", shell(db, ".dump"));
    return open_database(scratch_path("copy"));
}

static sqlite3 *by_backup(sqlite3 *db) {
    sqlite3 *copy = open_database(scratch_path("copy"));
    back_up(db, copy);
    return copy;
}

static sqlite3 *by_serializing(sqlite3 *db) {
    sqlite3 *copy = open_memory();
    deserialize(db, copy);
    return copy;
}

static sqlite3 *(*const copiers[])(sqlite3 *) = {by_vacuum, by_vacuum_elsewhere, by_vacuum_into,
                                                 by_dump,   by_backup,           by_serializing};
static const char *const keys[] = {"", ", id INTEGER PRIMARY KEY", ", code UNIQUE"};

TEST_EACH(a_copy_names_the_right_rows, 2 * COUNT(keys) * COUNT(copiers)) {
    sqlite3 *db = open_indexed(scratch_path("db"), keys[_i / 2 % COUNT(keys)], 200);
    run(db, "%s %s", SOME_WRITES, _i % 2 ? OPTIMIZE : "");
    expect_sound(db);
    sqlite3 *copy = copiers[_i / 2 / COUNT(keys)](db);
    ck_assert_int_eq(fetch_int(copy, "SELECT count(*) FROM t"), 186);
    // Unless its rows have been renumbered, the stored matrix still serves.
    bool renumbered = fetch_int(copy, "SELECT max(rowid) FROM t") == 186;
    Work before = work_so_far(copy);
    expect_sound(copy);
    if (!renumbered) ck_assert_int_eq(work_since(copy, before).builds, 0);
    expect_followed_cheaply(copy, ONE_WRITE, "nn", plain_model);
    // A second renumbering must show as well as the first.
    run(copy, "%s VACUUM", SOME_WRITES);
    expect_sound(copy);
}

TEST_EACH(a_database_replaced_under_a_connection_is_read_afresh, 2) {
    void (*replace)(sqlite3 *, sqlite3 *) = _i ? back_up : deserialize;
    sqlite3 *db = open_indexed(":memory:", "", 200), *fork = open_memory();
    replace(db, fork);
    // Both logs now grow by as many entries, for different rows.
    run(db, "UPDATE t SET c0 = 1 - c0 WHERE rowid <= 100");
    run(fork, "UPDATE t SET c0 = 1 - c0 WHERE rowid > 100");
    expect_sound(db);
    replace(fork, db);
    expect_sound(db);

    sqlite3 *stranger = open_memory();
    create_random_table(stranger, &(Random){7}, "t", SHAPES, 200);
    run(stranger, "CREATE VIRTUAL TABLE nn USING aura_knn(t, bins=5)");
    replace(stranger, db);
    expect_sound(db);
}

// Takes the small blocks that were freed last and fills them, so that a stale pointer reads garbage.
static void overwrite_freed_memory(void) {
    void *blocks[2048];
    for (int i = 0; i < COUNT(blocks); i++) {
        int size = 8 * (1 + i % 64);
        blocks[i] = sqlite3_malloc(size);
        REQUIRE(blocks[i], "out of memory");
        memset(blocks[i], 0xa5, (size_t)size);
    }
    for (int i = 0; i < COUNT(blocks); i++) sqlite3_free(blocks[i]);
}

TEST(json_queries_outlast_deserializing) {
    sqlite3 *db = open_indexed(":memory:", "", 50), *other = open_indexed(":memory:", "", 80);
    run(db, NEAREST);
    deserialize(other, db);
    overwrite_freed_memory();
    EXPECT_ROWS(db, fetch_text(other, NEAREST), NEAREST);
}

TEST(a_clone_stays_writable_and_can_be_indexed_again) {
    sqlite3 *db = open_indexed(scratch_path("db"), "", 200);
    shell(db, text_of(".clone %Q", scratch_path("copy")));
    run(open_without_extension(scratch_path("copy")), "%s", SOME_WRITES);
    sqlite3 *copy = open_database(scratch_path("copy"));
    run(copy, "DROP TABLE IF EXISTS nn;" CREATE_INDEX);
    expect_sound(copy);
}

TEST(indexes_of_one_name_in_several_schemas_stay_apart) {
    sqlite3 *db = open_indexed(":memory:", "", 100);
    for (int round = 0; round < 2; round++) {
        const char *path = scratch_path(text_of("other%d", round));
        close_database(open_indexed(path, "", 150 + round));
        run(db, "ATTACH %Q AS aux; UPDATE aux.t SET c0 = c0 / %d", path, round + 2);
        run(db, "CREATE TEMP TABLE t AS SELECT * FROM main.t LIMIT 70;"
                "CREATE VIRTUAL TABLE temp.nn USING aura_knn(t); DELETE FROM temp.t WHERE c2 = 1");
        expect_answers(db, "main.nn", (Model){.table = "main.t"});
        expect_answers(db, "aux.nn", (Model){.table = "aux.t"});
        expect_answers(db, "temp.nn", (Model){.table = "temp.t"});
        run(db,
            "INSERT INTO aux.nn(nn) VALUES ('rebuild'); DROP TABLE temp.nn; DROP TABLE temp.t; DETACH aux");
        expect_sound(open_database(path));
    }
    expect_sound(db);
}

TEST(the_text_encoding_does_not_matter) {
    const char *path = scratch_path("db");
    sqlite3 *db = open_database(path);
    run(db, "PRAGMA encoding = 'UTF-16be'");
    create_source(db, "", 100);
    run(db, CREATE_INDEX "; %s", SOME_WRITES);
    expect_sound(open_database(path));
}

static const char *const calls_by_name[] = {"count(*) FROM aura_graph('nn', 1)", "aura_info('nn') ->> 'rows'",
                                            "count(*) FROM aura_kmeans('nn', 2)"};

TEST_EACH(a_view_in_an_attached_database_never_gets_another_index, COUNT(calls_by_name)) {
    sqlite3 *db = open_indexed(":memory:", "", 100), *aux = open_indexed(scratch_path("aux"), "", 30);
    run(db, "ATTACH %Q AS aux", scratch_path("aux"));
    EXPECT_ROWS(db, "100", "SELECT %s", calls_by_name[_i]);
    run(aux, "CREATE VIEW v AS SELECT %s", calls_by_name[_i]);
    expect_error(db, "ambiguous|'aux.nn'", "SELECT * FROM aux.v");
    EXPECT_ROWS(db, "100|30",
                "SELECT aura_info('main.nn') ->> 'rows', count(*) FROM aura_graph('aux.nn', 1)");
    run(db, "DROP TABLE main.nn");
    EXPECT_ROWS(db, "30", "SELECT * FROM aux.v");
}
