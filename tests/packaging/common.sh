# shellcheck shell=bash disable=SC2034
# Shared by the packaging tests. Each runs in a scratch directory outside the checkout, and names its
# cases with `run_cases`. Every host answers the same query, and must agree with a scan in plain SQL.
set -euo pipefail

root=$PWD
here=$root/tests/packaging
build=$(realpath -m "${BUILD:?}")
library=$(realpath -m "${LIBRARY:?}")
version=$(sqlite3 -cmd ".load $library" :memory: 'SELECT aura_version()')
# The builds that the cases start are a user's own, and inherit nothing from this one.
unset BUILD LIBRARY V MAKEFLAGS MAKELEVEL MFLAGS
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

query='[4,9,5,6,3,7,8,4,5,7,6,9,2,8,5,8]'
create_sql='CREATE VIRTUAL TABLE nn USING aura_knn(records, bins=20)'
search_sql='SELECT id, dist FROM nn WHERE query = ? AND k = 100'

sqlite3 records.db ".import --csv $root/examples/data/letter.csv records"
squares=$(sqlite3 records.db "
    SELECT group_concat(printf('pow((\"%w\" - %d) / (SELECT max(\"%w\" + 0.0) - min(\"%w\" + 0.0) FROM records), 2)',
                               name, value, name, name), ' + ')
    FROM pragma_table_info('records') JOIN json_each('$query') ON cid = key + 1")
sqlite3 records.db "SELECT rowid, sqrt($squares) AS dist FROM records ORDER BY dist, rowid LIMIT 100" >expected

# Runs a command with four more arguments: a database, the CREATE, the SELECT and the value to bind.
# It must print the expected rows as "id|dist".
answers() {
    cp "$scratch/records.db" .
    "$@" records.db "$create_sql" "$search_sql" "$query" | tr -d '\r' >actual
    paste -d '|' "$scratch/expected" actual | awk -F '|' '
        $1 != $3 || ($2 - $4) ^ 2 > 1e-24 { print "expected, then actual: " $0; wrong = 1 }
        END { exit wrong || NR != 100 }'
}

# Adapts a sqlite3 shell to `answers`: in_shell LIBRARY COMMAND...
in_shell() {
    local arguments=("${@: -4}")
    "${@:2:$#-5}" -bail -cmd ".load $1" "${arguments[0]}" "${arguments[1]}" \
        "${arguments[2]/\?/\'${arguments[3]}\'}"
}

# Runs a command that must fail and say the given words: refuses WORDS COMMAND...
refuses() {
    if "${@:2}" >refusal 2>&1; then return 1; fi
    cat refusal
    grep -qF -- "$1" refusal
}

make_here() {
    make -C "$root" BUILD="$build" LIBRARY="$library" "$@"
}

# Commits the work tree's files to a new repository, so that uncommitted changes are tested too.
snapshot() {
    git init -q "$1"
    git -C "$root" ls-files -z --cached --others --exclude-standard |
        tar -c -C "$root" --null --ignore-failed-read -T - | tar -x -C "$1"
    git -C "$1" add -A
    git -C "$1" -c user.name=test -c user.email=test@localhost commit -qm Snapshot
}

# Runs each named function in a directory of its own, and shows the trace of any that fails.
run_cases() {
    local name status failed=0
    for name in "$@"; do
        mkdir "$name"
        # Inside an `if`, bash would ignore the case's own `set -e`.
        set +e
        (set -ex; cd "$name"; "$name") >"$name.log" 2>&1 </dev/null
        status=$?
        set -e
        if [ "$status" -eq 0 ]; then
            echo "ok     $name"
        else
            tail -n 25 "$name.log"
            echo "FAILED $name"
            failed=$((failed + 1))
        fi
    done
    echo "$(basename "$0" .sh): $(($# - failed)) passed, $failed failed"
    [ "$failed" -eq 0 ]
}
