// Runs the ```sql blocks of each page of the manual, in order, in one sqlite3 shell.
// A ```text block shows output that must appear. One that starts with "Error: " shows a statement's failure.
#include "support/shell.h"
#include "support/test.h"

#include <glob.h>

// The next block of that kind after `*rest`, or NULL.
static char *next_block(const char **rest, const char *opening) {
    const char *start = strstr(*rest, opening);
    if (!start) return NULL;
    start += strlen(opening);
    *rest = strstr(start, "\n```");
    ck_assert_ptr_nonnull(*rest);
    return text_of("%.*s", (int)(*rest - start), start);
}

static int count_of(const char *text, const char *part) {
    int count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

// Returns how many blocks it ran.
static int check_page(const char *path) {
    const char *page = read_file(path, NULL);
    const char *script = "";
    int blocks = 0;
    for (const char *rest = page, *block; (block = next_block(&rest, "```sql\n")); blocks++)
        script = text_of("%s%s\n", script, block);
    if (!blocks) return 0;
    write_file(scratch_path("page.sql"), script, strlen(script));
    const char *output = text_of("\n%s", run_in_shell(scratch_path("page.sql"), NULL));

    int errors = 0;
    for (const char *rest = page, *block; (block = next_block(&rest, "```text\n"));) {
        bool is_error = strncmp(block, "Error: ", 7) == 0;
        errors += is_error;
        ck_assert_msg(strstr(output, is_error ? block + 7 : text_of("\n%s\n", block)),
                      "%s shows\n%s\nbut gives%s", path, block, output);
    }
    ck_assert_msg(count_of(output, "error near") + count_of(output, "Error") == errors, "%s gives%s", path,
                  output);
    return blocks;
}

TEST(every_example_runs_and_gives_what_is_shown) {
    glob_t pages;
    ck_assert_int_eq(glob("docs/*.md", 0, NULL, &pages), 0);
    int blocks = check_page("README.md");
    for (size_t i = 0; i < pages.gl_pathc; i++) blocks += check_page(pages.gl_pathv[i]);
    globfree(&pages);
    ck_assert_int_gt(blocks, 20);
}
