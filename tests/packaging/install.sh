#!/bin/bash
# make install, make uninstall and make deps.
source tests/packaging/common.sh

installs_under_a_prefix() {
    make_here install PREFIX="$PWD/prefix"
    answers in_shell auraknn env LD_LIBRARY_PATH="$PWD/prefix/lib" sqlite3
    touch prefix/lib/bystander.so
    make_here uninstall PREFIX="$PWD/prefix"
    [ "$(find prefix -type f)" = prefix/lib/bystander.so ]
}

stages_under_destdir() {
    make_here install DESTDIR="$PWD/a stage" PREFIX=/opt/aura
    cmp "$library" "a stage/opt/aura/lib/auraknn.so"
    make_here uninstall DESTDIR="$PWD/a stage" PREFIX=/opt/aura
    [ -z "$(find "a stage" -type f)" ]
}

# Makes ./bin, a PATH with a compiler but no sqlite3, pkg-config or apt-get.
bare_system() {
    mkdir bin
    for program in make sh cc cat sed grep env dirname uname mkdir; do ln -s "$(command -v "$program")" bin; done
}

mock() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

deps_names_what_is_missing_without_apt() {
    bare_system
    refuses 'sqlite3 pkg-config check' env PATH="$PWD/bin" make -C "$root" deps
}

test_and_demo_install_before_compiling() {
    bare_system
    mock id 'echo 1000'
    mock sudo "echo \"sudo \$*\" >>'$PWD/calls'; exit 1"
    mock apt-get 'exit 1'
    for goal in test demo; do
        rm -f calls
        refuses 'Installing with sudo apt-get: sqlite3 pkg-config check' \
            env PATH="$PWD/bin" make -C "$root" -j2 BUILD="$PWD/build" LIBRARY="$PWD/auraknn.so" "$goal"
        grep 'apt-get install .* sqlite3 pkg-config check$' calls
        [ ! -e build ]
    done
}

plain_make_installs_nothing() {
    bare_system
    env PATH="$PWD/bin" make -C "$root" BUILD="$build" LIBRARY="$library"
}

steps_are_short_unless_asked() {
    local object=$PWD/build/ext/auraknn.o
    compile() { make_here --no-print-directory -B BUILD="$PWD/build" "$object" "$@"; }
    [ "$(compile)" = 'CC ext/auraknn.c' ]
    [[ "$(compile V=1)" = *-std=c11* ]]
    [ -z "$(compile -s)" ]
}

run_cases installs_under_a_prefix stages_under_destdir deps_names_what_is_missing_without_apt \
    test_and_demo_install_before_compiling plain_make_installs_nothing steps_are_short_unless_asked
