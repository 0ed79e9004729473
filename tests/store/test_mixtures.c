// Tables that mix every kind of column equal brute force while wild values, gaps, blank rows and bad values
// come and go, whichever way a connection learns of them.
//   MIXTURE_SEED=7   play other histories
#include "store/upkeep.h"
#include "support/modelled.h"

#include <ctype.h>

typedef struct {
    Random random;
    Model model;
    const char *path;
    sqlite3 *writer;
    int rows;
} Trial;

static const char *wild_value(Random *random, int shape) {
    int sign = random_below(random, 2) ? 1 : -1, power = random_below(random, 12);
    if (shape == 'd') return sign > 0 ? "'9999-12-31'" : "'1900-01-01'";
    if (shape == 'l') return text_of("1e%d", 20 + 10 * power);
    if (shape == 'n' || shape == 'e') return text_of("%d", sign * 7 * power);
    return strchr("cvhwij", shape) ? "NULL" : text_of("%d.5e%d", sign * 3, power);
}

static const char *bad_value(Random *random, int shape) {
    if (shape == 'c') return "NULL";
    if (random_below(random, 2)) return "'ERR'";
    if (shape == 'd') return "'2020-13-45'";
    if (shape == 'l') return "-1";
    if (shape == 'n' || shape == 'e') return "400";
    return shape == 'j' ? "'[1, 2]'" : strchr("vhwi", shape) ? "zeroblob(8)" : "1e999";
}

static const char *fresh_value(Random *random, int shape) {
    return random_values(random, text_of("%c", shape));
}

// Writes keep to the same thirty rows, so that they undo one another and bad values stay under 5%.
static void write_something(Trial *trial) {
    Random *random = &trial->random;
    const char *shapes = trial->model.shapes, *names = column_names(shapes);
    int id = 1 + random_below(random, 30) * (trial->rows / 30), choice = random_below(random, 12);
    int column = random_below(random, (int)strlen(shapes)), shape = tolower(shapes[column]);
    if (choice == 0) {
        run(trial->writer, "DELETE FROM t WHERE rowid = %d", id);
    } else if (choice == 1) {
        run(trial->writer, "REPLACE INTO t(rowid) VALUES (%d)", id);
    } else if (choice < 5) {
        run(trial->writer, "REPLACE INTO t(rowid, %s) VALUES (%d, %s)", names, id,
            random_values(random, shapes));
    } else {
        const char *value = choice < 8    ? wild_value(random, shape)
                            : choice < 10 ? bad_value(random, shape)
                            : choice < 11 ? "NULL"
                                          : fresh_value(random, shape);
        run(trial->writer, "UPDATE t SET c%d = %s WHERE rowid = %d", column, value, id);
    }
}

static void expect_exact_on(Trial *trial, Oracle *oracle, sqlite3 *db) {
    Random *random = &trial->random;
    oracle->db = db;
    expect_exact_from(oracle, "nn", oracle->ids[random_below(random, oracle->rows)],
                      1 + random_below(random, 20));
    expect_exact_query(oracle, "nn", random_values(random, trial->model.shapes),
                       random_below(random, 3) ? 5 : oracle->rows);
    if (random_below(random, 2)) return;
    expect_true_info(oracle, "nn");
    expect_true_problems(oracle, "nn");
}

static sqlite3 *open_reader(const Trial *trial, bool caches) {
    sqlite3 *db = open_database(text_of("file:%s?mode=ro", trial->path));
    if (!caches) run(db, "SELECT aura_config('cache_mb', 0)");
    return db;
}

static void play(Model model, int rows, int rounds, int seed) {
    static const int bins[] = {2, 16, 64, 300};
    prefer_files_in_memory();
    model.table = "t";
    Trial trial = {{(uint64_t)seed + 1000 * (uint64_t)setting("MIXTURE_SEED", 0)},
                   model,
                   scratch_path("db"),
                   open_database(scratch_path("db")),
                   rows};
    create_random_table(trial.writer, &trial.random, "t", model.shapes, rows);
    // Places lie in one region, so that others can be wild.
    const char *latitude = strpbrk(model.shapes, "nN");
    if (latitude && seed % 3) {
        int at = (int)(latitude - model.shapes);
        run(trial.writer, "UPDATE t SET c%d = c%d / 90 - 17, c%d = c%d / 90 + 180", at, at, at + 1, at + 1);
    }
    index_as_modelled(trial.writer, model, RANDOM_ITEM(&trial.random, bins));
    sqlite3 *uncached = open_reader(&trial, false);
    for (int round = 0; round < rounds; round++) {
        run(trial.writer, "BEGIN");
        for (int i = 0; i < 15; i++) write_something(&trial);
        if (round % 3 == 1) {
            expect_exact_on(&trial, oracle_load(trial.writer, model), trial.writer);
            run(trial.writer, "ROLLBACK");
        } else {
            run(trial.writer, "%s; COMMIT", round % 3 ? OPTIMIZE : "");
        }
        Oracle *oracle = oracle_load(trial.writer, model);
        sqlite3 *fresh = open_reader(&trial, random_below(&trial.random, 2));
        expect_exact_on(&trial, oracle, trial.writer);
        expect_exact_on(&trial, oracle, uncached);
        expect_exact_on(&trial, oracle, fresh);
        close_database(fresh);
    }
    run(trial.writer, INTEGRITY_CHECK);
}

TEST_EACH(every_kind_at_once, 8) {
    static const double weights[] = {1, 2, 1, 0.5, 3, 3, 0.25, 0.1, 0.1, 0.1, 0.001, 0.1, 0};
    play((Model){.shapes = _i % 3 ? "xGDlneCvHwiJu" : "XgdLNEcVhWIjU",
                 .weights = weights,
                 .normalize = (Normalize)(_i % 4),
                 .metric = (Metric)(_i / 4)},
         400, 4, _i);
}

TEST_EACH(few_columns, 16) {
    static const char *const shapes[] = {"x", "ne", "Nes", "dl", "tX", "Wu", "kS", "neC"};
    play((Model){.shapes = shapes[_i % 8],
                 .normalize = (Normalize)(_i < 8 ? 0 : 1 + _i % 3),
                 .metric = (Metric)(_i % 3 == 1)},
         300, 7, 100 + _i);
}

TEST_EACH(each_type_of_vector_under_cosine, 5) {
    play((Model){.shapes = text_of("%c", "VHWIJ"[_i]), .metric = METRIC_COSINE}, 300, 3, 200 + _i);
}

// Means and deviations are rounded above 4,096 values; the smaller tables cross that line as rows change.
TEST_EACH(large_tables, 8) {
    static const char *const shapes[] = {"XSneC", "xlNeW", "sDne", "gXh", "ug", "xne", "su", "lt"};
    play((Model){.shapes = shapes[_i], .normalize = (Normalize)(_i % 4), .metric = (Metric)(_i / 4)},
         _i < 4 ? 5500 : 4099, 4, 300 + _i);
}
