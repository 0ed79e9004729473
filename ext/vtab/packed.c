#include "vtab/packed.h"

#include "base/endian.h"

static const char tag[4] = {'a', 'u', 'r', 'a'};

enum { HEADER_SIZE = 8, NUMBER_SIZE = 9, BYTES_HEADER_SIZE = 5, STACK_SIZE = 1200 };

static uint8_t *pack_cell(uint8_t *to, const Cell *cell) {
    *to = (uint8_t)cell->type;
    if (cell_is_number(cell)) {
        store_little(to + 1, 8,
                     cell->type == SQLITE_INTEGER ? (uint64_t)cell->integer : double_bits(cell->number));
        return to + NUMBER_SIZE;
    }
    store_little(to + 1, 4, cell->text.size);
    if (cell->text.size) memcpy(to + BYTES_HEADER_SIZE, cell->text.bytes, cell->text.size);
    return to + BYTES_HEADER_SIZE + cell->text.size;
}

void packed_function(sqlite3_context *context, int count, sqlite3_value **arguments) {
    uint8_t small[STACK_SIZE];
    uint8_t *bytes = small;
    size_t room = HEADER_SIZE + 1 + (size_t)count * NUMBER_SIZE;
    for (int i = 0; i < count; i++) {
        Cell cell = {0};
        if (sqlite3_value_type(arguments[i]) > SQLITE_FLOAT && cell_of_value(arguments[i], &cell))
            bytes = NULL;
        room += cell.text.size;
    }
    if (bytes && room > sizeof small) bytes = sqlite3_malloc64(room);
    if (!bytes) {
        sqlite3_result_error_nomem(context);
        return;
    }
    memcpy(bytes, tag, sizeof tag);
    store_little(bytes + sizeof tag, 4, (uint64_t)count);
    uint8_t *end = bytes + HEADER_SIZE;
    for (int i = 0; i < count; i++) {
        Cell cell;
        cell_of_value(arguments[i], &cell); /* any conversion that could fail was made above */
        end = pack_cell(end, &cell);
    }
    if ((end - bytes) % 4 == 0) *end++ = 0;
    sqlite3_result_blob64(context, bytes, (sqlite3_uint64)(end - bytes),
                          bytes == small ? SQLITE_TRANSIENT : sqlite3_free);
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
