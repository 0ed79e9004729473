#include "vtab/packed.h"

#include "base/endian.h"

static const char tag[4] = {'a', 'u', 'r', 'a'};

enum { HEADER_SIZE = 8, NUMBER_SIZE = 9, BYTES_HEADER_SIZE = 5 };

/* Room for 127 numbers, the most arguments that older versions of SQLite allow, with no allocation. */
enum { STACK_SIZE = 1200 };

static void pack_cell(uint8_t *to, const Cell *cell) {
    *to = (uint8_t)cell->type;
    if (cell_is_number(cell))
        store_little(to + 1, 8,
                     cell->type == SQLITE_INTEGER ? (uint64_t)cell->integer : double_bits(cell->number));
    else
        store_little(to + 1, 4, cell->text.size);
    if (cell->text.size) memcpy(to + BYTES_HEADER_SIZE, cell->text.bytes, cell->text.size);
}

/* Packs as many arguments as fit, and gives the size that all would take. */
static Status pack_arguments(int count, sqlite3_value **arguments, uint8_t *bytes, size_t room,
                             size_t *size) {
    memcpy(bytes, tag, sizeof tag);
    store_little(bytes + sizeof tag, 4, (uint64_t)count);
    size_t end = HEADER_SIZE;
    for (int i = 0; i < count; i++) {
        Cell cell;
        TRY(cell_of_value(arguments[i], &cell));
        size_t item = cell_is_number(&cell) ? NUMBER_SIZE : BYTES_HEADER_SIZE + cell.text.size;
        if (end + item <= room) pack_cell(bytes + end, &cell);
        end += item;
    }
    if (end < room) bytes[end] = 0;
    *size = end + (end % 4 == 0);
    return SQLITE_OK;
}

void packed_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    uint8_t small[STACK_SIZE];
    size_t size = 0;
    Status status = pack_arguments(count, arguments, small, sizeof small, &size);
    uint8_t *large = NULL;
    if (!status && size > sizeof small) {
        large = sqlite3_malloc64(size);
        status = large ? pack_arguments(count, arguments, large, size, &size) : SQLITE_NOMEM;
    }
    if (status)
        sqlite3_result_error_nomem(context);
    else
        sqlite3_result_blob64(context, large ? large : small, size, SQLITE_TRANSIENT);
    sqlite3_free(large);
}

static const uint8_t *consume(Text *rest, size_t size) {
    if (size > rest->size) return NULL;
    rest->bytes += size;
    rest->size -= size;
    return (const uint8_t *)rest->bytes - size;
}

bool packed_open(Text *rest, uint32_t *count) {
    const uint8_t *header = consume(rest, HEADER_SIZE);
    if (!header || memcmp(header, tag, sizeof tag) != 0) return false;
    *count = (uint32_t)load_little(header + sizeof tag, 4);
    return true;
}

bool packed_next(Text *rest, Cell *cell) {
    *cell = (Cell){.type = rest->size ? *rest->bytes : 0};
    if (cell->type < SQLITE_INTEGER || cell->type > SQLITE_NULL) return false;
    const uint8_t *item = consume(rest, cell_is_number(cell) ? NUMBER_SIZE : BYTES_HEADER_SIZE);
    if (!item) return false;
    if (cell_is_number(cell)) {
        cell->integer = (int64_t)load_little(item + 1, 8);
        cell->number =
            cell->type == SQLITE_INTEGER ? (double)cell->integer : bits_double((uint64_t)cell->integer);
        return true;
    }
    cell->text = (Text){rest->bytes, (size_t)load_little(item + 1, 4)};
    return consume(rest, cell->text.size) != NULL;
}
