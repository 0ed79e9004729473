#include "support/test.h"

#include <ctype.h>

// SplitMix64.
uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

int random_below(Random *random, int limit) {
    return (int)(random_bits(random) % (uint64_t)limit);
}

double random_unit(Random *random) {
    return (double)(random_bits(random) >> 11) * 0x1p-53;
}

static double random_number(Random *random, int shape) {
    double unit = random_unit(random);
    switch (shape) {
    case 'u':
        return unit;
    case 's':
        return ldexp(unit, random_below(random, 30) - 10);
    case 't':
        return floor(5 * unit);
    case 'k':
        return 7;
    default:
        REQUIRE(shape == 'g', "no such column shape: %c", shape);
        for (int term = 0; term < 3; term++) unit += random_unit(random);
        return 10 * unit - 70;
    }
}

typedef struct {
    int type;
    double number;
    const char *text;
    float vector[RANDOM_VECTOR_LENGTH];
} Cell;

static Cell random_cell(Random *random, char letter) {
    static const char *const categories[] = {"red", "green", "blue", "NA", "teal", "7"};
    int shape = tolower(letter);
    if (shape != letter && random_below(random, 5) == 0) return (Cell){.type = SQLITE_NULL};
    if (shape == 'c') return (Cell){.type = SQLITE_TEXT, .text = RANDOM_ITEM(random, categories)};
    if (shape != 'v') return (Cell){.type = SQLITE_FLOAT, .number = random_number(random, shape)};
    Cell cell = {.type = SQLITE_BLOB};
    for (int i = 0; i < RANDOM_VECTOR_LENGTH; i++) cell.vector[i] = (float)(2 * random_unit(random) - 1);
    return cell;
}

const char *random_values(Random *random, const char *shapes) {
    sqlite3_str *sql = sqlite3_str_new(NULL);
    for (const char *shape = shapes; *shape; shape++) {
        Cell cell = random_cell(random, *shape);
        if (shape != shapes) sqlite3_str_appendall(sql, ", ");
        if (cell.type == SQLITE_FLOAT) {
            sqlite3_str_appendf(sql, "%!.17g", cell.number);
        } else if (cell.type == SQLITE_BLOB) {
            sqlite3_str_appendall(sql, "x'");
            for (size_t i = 0; i < sizeof cell.vector; i++)
                sqlite3_str_appendf(sql, "%02x", ((const unsigned char *)cell.vector)[i]);
            sqlite3_str_appendall(sql, "'");
        } else {
            sqlite3_str_appendf(sql, "%Q", cell.text);
        }
    }
    return text_of("%z", sqlite3_str_finish(sql));
}

static const char *numbered_list(const char *prefix, int first, int count) {
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (int i = 0; i < count; i++) sqlite3_str_appendf(list, "%s%s%d", i ? ", " : "", prefix, first + i);
    return text_of("%z", sqlite3_str_finish(list));
}

const char *column_names(const char *shapes) {
    return numbered_list("c", 0, (int)strlen(shapes));
}

void insert_random_rows(sqlite3 *db, Random *random, const char *table, const char *shapes, int rows) {
    int width = (int)strlen(shapes);
    sqlite3_stmt *insert = prepare(db, "INSERT INTO %s(%s) VALUES (%s)", table, column_names(shapes),
                                   numbered_list("?", 1, width));
    run(db, "SAVEPOINT fill");
    for (int row = 0; row < rows; row++) {
        for (int slot = 1; slot <= width; slot++) {
            Cell cell = random_cell(random, shapes[slot - 1]);
            if (cell.type == SQLITE_FLOAT)
                sqlite3_bind_double(insert, slot, cell.number);
            else if (cell.type == SQLITE_BLOB)
                sqlite3_bind_blob(insert, slot, cell.vector, sizeof cell.vector, SQLITE_TRANSIENT);
            else
                sqlite3_bind_text(insert, slot, cell.text, -1, SQLITE_STATIC);
        }
        next_row(insert);
        sqlite3_reset(insert);
    }
    sqlite3_finalize(insert);
    run(db, "RELEASE fill");
}

void create_random_table(sqlite3 *db, Random *random, const char *table, const char *shapes, int rows) {
    run(db, "CREATE TABLE %s(%s)", table, column_names(shapes));
    insert_random_rows(db, random, table, shapes, rows);
}
