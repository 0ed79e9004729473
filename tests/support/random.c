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
    case 'x':
        return random_below(random, 150) ? unit : ldexp(unit - 0.3, random_below(random, 24));
    case 'l':
        return floor(exp(12 * unit)) - 1;
    case 'n':
        return 180 * unit - 90;
    case 'e':
        return 360 * unit - 180;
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
    unsigned char vector[RANDOM_VECTOR_LENGTH * sizeof(double)];
    size_t size;
} Cell;

static void append_element(Cell *cell, Random *random, int shape) {
    double wide = 2 * random_unit(random) - 1;
    float single = (float)wide;
    int8_t byte = (int8_t)floor(128 * wide);
    uint16_t half = (uint16_t)((wide < 0 ? 0x8000 : 0) + 0x2c00 + (int)(0x1000 * fabs(wide)));
    const void *element = shape == 'w'   ? (void *)&wide
                          : shape == 'h' ? (void *)&half
                          : shape == 'i' ? (void *)&byte
                                         : &single;
    size_t size = shape == 'w'   ? sizeof wide
                  : shape == 'h' ? sizeof half
                  : shape == 'i' ? sizeof byte
                                 : sizeof single;
    memcpy(cell->vector + cell->size, element, size);
    cell->size += size;
}

// Sixty-fourths, which every parser reads alike.
static const char *random_json_vector(Random *random) {
    sqlite3_str *json = sqlite3_str_new(NULL);
    for (int i = 0; i < RANDOM_VECTOR_LENGTH; i++)
        sqlite3_str_appendf(json, "%s%g", i ? ", " : "[", (random_below(random, 128) - 64) / 64.0);
    return text_of("%z]", sqlite3_str_finish(json));
}

static const char *random_date(Random *random) {
    int day = random_below(random, 8 * 12 * 28), hour = random_below(random, 48);
    const char *date = text_of("%d-%02d-%02d", 2016 + day / (12 * 28), 1 + day / 28 % 12, 1 + day % 28);
    return hour < 24 ? text_of("%s %02d:30:00", date, hour) : date;
}

static Cell random_cell(Random *random, char letter) {
    static const char *const categories[] = {"red", "green", "blue", "NA", "teal", "7"};
    int shape = tolower(letter);
    if (shape != letter && random_below(random, 5) == 0) return (Cell){.type = SQLITE_NULL};
    if (shape == 'c') return (Cell){.type = SQLITE_TEXT, .text = RANDOM_ITEM(random, categories)};
    if (shape == 'd') return (Cell){.type = SQLITE_TEXT, .text = random_date(random)};
    if (shape == 'j') return (Cell){.type = SQLITE_TEXT, .text = random_json_vector(random)};
    if (!strchr("vhwi", shape)) return (Cell){.type = SQLITE_FLOAT, .number = random_number(random, shape)};
    Cell cell = {.type = SQLITE_BLOB};
    for (int i = 0; i < RANDOM_VECTOR_LENGTH; i++) append_element(&cell, random, shape);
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
            for (size_t i = 0; i < cell.size; i++) sqlite3_str_appendf(sql, "%02x", cell.vector[i]);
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
                sqlite3_bind_blob(insert, slot, cell.vector, (int)cell.size, SQLITE_TRANSIENT);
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
