#!/bin/bash
# An index heals itself, so answers alone cannot show that it is kept up cheaply. This breaks a copy of the
# source in two ways that change no answer, and requires each suite that covers upkeep to notice.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
passed=0
failed=0

# expect_caught WHAT FILE SED_SCRIPT
expect_caught() {
    rm -rf "$work/copy"
    mkdir "$work/copy"
    cp -r Makefile ext sql "$work/copy"
    sed -i "$3" "$work/copy/$2"
    if cmp -s "$2" "$work/copy/$2"; then
        echo "$0: the fault \"$1\" no longer applies to $2" >&2
        exit 1
    fi
    MAKEFLAGS='' make -s -j2 -C "$work/copy" CFLAGS='-O1 -w' LIBRARY=mutant.so
    for suite in fixture writes copies migrations; do
        AURAKNN_LIBRARY=$work/copy/mutant.so CK_RUN_SUITE=tests/store/test_$suite.c "$TEST_PROGRAM" >"$work/log" || true
        # Only a failed count will do: a crash or a wrong answer would be another fault than this.
        if grep -qE ':F:.*(builds|loads)' "$work/log"; then
            echo "ok     $suite notices $1"
            passed=$((passed + 1))
        else
            echo "FAILED $suite misses $1"
            failed=$((failed + 1))
        fi
    done
}

expect_caught 'never reading the stored matrix' ext/store/index.c 's/if (!manifest->matrix_size ||/if (true ||/'
expect_caught 'building after every write' ext/store/replay.c 's/^    sort_stale(backlog);/    return give_up(index);/'
echo "mutants: $passed passed, $failed failed"
[ "$failed" -eq 0 ]
