// Threaded jobs, connections in several threads, fork and unload. `make test-threads` adds ThreadSanitizer.
#include "store/upkeep.h"

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const jobs[] = {
    "SELECT total(id * score) FROM nn WHERE outlier = 'lof' AND k = 5",
    "SELECT total(id * value) FROM aura_impute('nn', 5)",
    "SELECT total(neighbor * rank * dist) FROM aura_graph('nn', 5)",
    "SELECT total(neighbor * rank * dist) FROM aura_graph('nn', 5, 'znp')",
    "SELECT total(id * cluster * dist) FROM aura_kmeans('nn', 6, 1)",
};

static double run_job(sqlite3 *db, int job, int threads) {
    run(db, "SELECT aura_config('threads', %d)", threads);
    return fetch_double(db, "%s", jobs[job]);
}

TEST_EACH(a_job_gives_one_result_on_any_number_of_threads, COUNT(jobs)) {
    sqlite3 *db = open_indexed(":memory:", "", 5000);
    run(db, "%s", SOME_WRITES);
    double threaded = run_job(db, _i, 4);
    ck_assert_double_gt(fabs(threaded), 0);
    ck_assert_double_eq(threaded, run_job(db, _i, 1));
}

static int stop_at_zero(void *calls_left) {
    return --*(int *)calls_left < 0;
}

TEST(a_threaded_job_may_be_stopped_at_any_point) {
    sqlite3 *db = open_indexed(":memory:", "", 2000);
    double due = run_job(db, 0, 4);
    int code = SQLITE_INTERRUPT;
    for (int calls = 0; code == SQLITE_INTERRUPT; calls += 1 + calls / 8) {
        int calls_left = calls;
        sqlite3_progress_handler(db, 1, stop_at_zero, &calls_left);
        code = try_run(db, "SELECT * FROM nn WHERE outlier = 'lof' AND k = 5 LIMIT 1");
        sqlite3_progress_handler(db, 0, NULL, NULL);
    }
    ck_assert_int_eq(code, SQLITE_OK);
    ck_assert_double_eq(run_job(db, 0, 4), due);
}

// The harness is for one thread, so a worker only records its first failure.
typedef struct {
    sqlite3 *db;
    const char *sql;
    pthread_t thread;
    char *error;
    int wrong_answers;
} Worker;

static int count_wrong_answer(void *worker, int columns, char **values, char **names) {
    (void)columns;
    if (strcmp(names[0], "wrong") == 0 && strcmp(values[0], "0") != 0) ((Worker *)worker)->wrong_answers++;
    return 0;
}

static void *work(void *argument) {
    Worker *worker = argument;
    for (int round = 0; round < 25 && !worker->error; round++)
        sqlite3_exec(worker->db, worker->sql, count_wrong_answer, worker, &worker->error);
    return NULL;
}

// One statement, so that the index and the brute force share a snapshot.
#define COMPARE                                                                                              \
    "SELECT (SELECT group_concat(id) FROM line WHERE query = '[0.5]' AND k = 9) IS NOT (SELECT"              \
    " group_concat(rowid) FROM (SELECT rowid FROM t ORDER BY abs(c0 - 0.5), rowid LIMIT 9)) AS wrong;"
#define MOVE_ROWS "UPDATE t SET c0 = c0 * 3.7 * (1 - c0) WHERE abs(c0 - 0.5) < 0.01 OR rowid % 50 = 0;"

TEST_EACH(connections_work_side_by_side, 2) {
    const char *path = scratch_path("db");
    sqlite3 *shared = open_indexed(path, "", 1000);
    run(shared, "PRAGMA journal_mode = WAL;"
                "CREATE VIRTUAL TABLE line USING aura_knn(t, columns=c0, normalize=none, metric=l1)");
    Worker workers[] = {
        {.sql = COMPARE},
        {.sql = text_of("%s %s", COMPARE, jobs[2])},
        {.sql = "BEGIN IMMEDIATE;" MOVE_ROWS COMPARE "COMMIT"},
        {.sql = "BEGIN IMMEDIATE;" MOVE_ROWS "INSERT INTO line(line) VALUES ('optimize'); COMMIT;" COMPARE},
    };
    for (int i = 0; i < COUNT(workers); i++) {
        // In the second run, the two readers share a connection.
        workers[i].db = _i && i < 2 ? shared : open_database(path);
        run(workers[i].db, "PRAGMA busy_timeout = 200000; SELECT aura_config('threads', 3)");
    }
    for (int i = 0; i < COUNT(workers); i++)
        ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    for (int i = 0; i < COUNT(workers); i++) pthread_join(workers[i].thread, NULL);
    for (int i = 0; i < COUNT(workers); i++) {
        ck_assert_pstr_eq(workers[i].error, NULL);
        ck_assert_int_eq(workers[i].wrong_answers, 0);
    }
    expect_sound(shared);
}

TEST(a_forked_child_can_run_threaded_jobs) {
    sqlite3 *db = open_indexed(":memory:", "", 5000);
    double due = run_job(db, 0, 4);
    pid_t child = fork();
    if (child == 0) _exit(run_job(db, 0, 4) != due);
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    ck_assert_double_eq(run_job(db, 0, 4), due);
}

static size_t count_threads(void) {
    glob_t tasks;
    ck_assert_int_eq(glob("/proc/self/task/*", 0, NULL, &tasks), 0);
    size_t count = tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

static void *do_nothing(void *argument) {
    return argument;
}

TEST(no_thread_outlives_the_library) {
    // A sanitizer starts a thread of its own along with the first.
    pthread_t first;
    ck_assert_int_eq(pthread_create(&first, NULL, do_nothing, NULL), 0);
    pthread_join(first, NULL);
    size_t threads = count_threads();
    for (int job = 0; job < COUNT(jobs); job++) {
        sqlite3 *db = open_indexed(":memory:", "", 2000);
        run_job(db, job, 4);
        close_database(db);
        ck_assert_ptr_null(dlopen(getenv("AURAKNN_LIBRARY"), RTLD_NOW | RTLD_NOLOAD));
        // A joined thread stays listed for a moment. One that never ends runs into Check's timeout.
        while (count_threads() > threads) usleep(1000);
    }
}
