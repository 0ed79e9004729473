#!/bin/bash
# Other compilers, CPUs, C libraries and SQLite versions, on x86-64 Linux.
source tests/packaging/common.sh

# The floor that docs/install.md gives for a library built on Debian 12.
glibc_floor=GLIBC_2.34

builds_with() {
    make_here CC="$1" BUILD="$build/$1" LIBRARY="$PWD/auraknn.so"
    answers in_shell ./auraknn sqlite3
    [ "$(nm --dynamic --defined-only --format=just-symbols auraknn.so)" = sqlite3_auraknn_init ]
}

gcc_build_answers_and_exports_one_symbol() {
    builds_with gcc
}

clang_build_answers_and_exports_one_symbol() {
    builds_with clang
}

needs_only_glibc_at_the_documented_floor() {
    objdump -p "$library" >headers
    [ "$(awk '$1 == "NEEDED" { print $2 }' headers | sort | xargs)" = 'libc.so.6 libm.so.6' ]
    [ "$(grep -o 'GLIBC_[0-9.]*' headers | sort -V | tail -n 1)" = "$glibc_floor" ]
}

# answers_on_cpu MODEL KERNEL_CHOSEN KERNEL_REFUSED
answers_on_cpu() {
    local shell=(qemu-x86_64 -cpu "$1" "$(command -v sqlite3)")
    answers in_shell "$library" "${shell[@]}"
    shell+=(-cmd ".load $library" :memory:)
    [ "$("${shell[@]}" "SELECT aura_config('kernel')")" = "$2" ]
    refuses "$3" "${shell[@]}" "SELECT aura_config('kernel', '$3')"
}

answers_without_avx() {
    answers_on_cpu qemu64 scalar avx2
}

answers_without_avx2() {
    answers_on_cpu SandyBridge scalar avx2
}

answers_without_avx512() {
    answers_on_cpu Haswell avx2 avx512
}

older_sqlite_is_refused_at_load() {
    refuses 3.40.1 "$build/old-sqlite/bin/sqlite3" :memory: ".load $library"
    grep -F 3.39.4 refusal
}

run_cases gcc_build_answers_and_exports_one_symbol clang_build_answers_and_exports_one_symbol \
    needs_only_glibc_at_the_documented_floor answers_without_avx answers_without_avx2 answers_without_avx512 \
    older_sqlite_is_refused_at_load
