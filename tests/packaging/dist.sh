#!/bin/bash
# The release archive, and the amalgamation in it.
source tests/packaging/common.sh

make_here -s dist
tar -xzf "$build/auraknn-$version-$(cc -dumpmachine).tar.gz" --strip-components=1

archived_library_answers() {
    answers in_shell "$scratch/auraknn" sqlite3
}

links_statically() {
    "$1" -O2 -Wall -Wextra -Werror -DSQLITE_CORE -c "$scratch/auraknn.c"
    "$1" -I"$scratch" -o host "$here/static_host.c" auraknn.o -lsqlite3 -pthread -lm
    answers ./host
    nm --extern-only --defined-only --format=just-symbols auraknn.o >symbols
    [ "$(grep -v '^auraknn_' symbols)" = sqlite3_auraknn_init ]
}

links_statically_with_gcc() {
    links_statically gcc
}

links_statically_with_clang() {
    links_statically clang
}

builds_as_a_loadable_library() {
    cc -std=c11 -shared -fPIC -o auraknn.so "$scratch/auraknn.c" -pthread -lm
    answers in_shell ./auraknn sqlite3
}

never_fuses_multiply_and_add() {
    for compiler in gcc clang; do
        "$compiler" -O2 -march=haswell -ffp-contract=fast -S "$scratch/auraknn.c"
        grep -q vmulsd auraknn.s
        [ "$(grep -cE 'vfn?m(add|sub)' auraknn.s)" = 0 ]
    done
}

refuses_fast_math() {
    refuses 'needs IEEE arithmetic' cc -ffast-math -fsyntax-only "$scratch/auraknn.c"
}

run_cases archived_library_answers links_statically_with_gcc links_statically_with_clang \
    builds_as_a_loadable_library never_fuses_multiply_and_add refuses_fast_math
