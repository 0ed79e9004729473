#!/bin/bash
# The Node package, from TypeScript with better-sqlite3.
source tests/packaging/common.sh

# better-sqlite3 compiles its own SQLite: do that once, and unoptimised, as it is much quicker.
tools=$build/node-tools
if [ ! -e "$tools/ready" ]; then
    mkdir -p "$tools"
    CFLAGS=-O0 CXXFLAGS=-O0 npm_config_build_from_source=true npm install --prefix "$tools" \
        better-sqlite3@12 typescript@5 @types/better-sqlite3@7 @types/node@20
    touch "$tools/ready"
fi
# Each case's project finds them in its parent directory.
ln -s "$tools/node_modules" node_modules
snapshot repository

install_and_query() {
    echo '{}' >package.json
    npm install "$1"
    cp "$here/node_host.mts" .
    "$tools/node_modules/.bin/tsc" --strict --module node16 node_host.mts
    answers node node_host.mjs
}

installs_from_a_tarball() {
    (cd "$scratch/repository" && npm pack --pack-destination "$OLDPWD")
    install_and_query "./auraknn-$version.tgz"
    answers in_shell "$(node -p 'require("auraknn").getLoadablePath()')" sqlite3
}

installs_from_a_git_url() {
    install_and_query "git+file://$scratch/repository"
}

run_cases installs_from_a_tarball installs_from_a_git_url
