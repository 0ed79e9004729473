#include "support/test.h"

#include <ftw.h>
#include <sys/stat.h>

typedef struct Block {
    struct Block *next;
    max_align_t bytes[];
} Block;

static Block *blocks;
static char *directory;

void *scratch_alloc(size_t count, size_t size) {
    Block *block = calloc(1, sizeof(Block) + count * size);
    REQUIRE(block, "out of memory");
    block->next = blocks;
    blocks = block;
    return block->bytes;
}

char *text_of_list(const char *format, va_list arguments) {
    char *text = sqlite3_vmprintf(format, arguments);
    REQUIRE(text, "out of memory");
    size_t size = strlen(text) + 1;
    char *kept = memcpy(scratch_alloc(size, 1), text, size);
    sqlite3_free(text);
    return kept;
}

char *text_of(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_list(format, arguments);
    va_end(arguments);
    return text;
}

const char *scratch_path(const char *name) {
    if (!directory) {
        const char *parent = getenv("TMPDIR");
        directory = mkdtemp(text_of("%s/auraknn-test-XXXXXX", parent ? parent : P_tmpdir));
        REQUIRE(directory, "cannot make a temporary directory");
    }
    return text_of("%s/%s", directory, name);
}

char *read_file(const char *path, size_t *size) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    REQUIRE(file && fstat(fileno(file), &status) == 0, "cannot open %s", path);
    size_t length = (size_t)status.st_size;
    char *bytes = scratch_alloc(length + 1, 1);
    REQUIRE(fread(bytes, 1, length, file) == length && fclose(file) == 0, "cannot read %s", path);
    if (size) *size = length;
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0, "cannot write %s", path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void release_scratch(void) {
    if (directory) nftw(directory, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    directory = NULL;
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}
