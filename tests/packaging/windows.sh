#!/bin/bash
# The DLL, cross-compiled by mingw-w64 and run by the Windows sqlite3 shell under Wine.
source tests/packaging/common.sh

sqlite=$build/windows-sqlite/Library
mingw=x86_64-w64-mingw32
# The overrides keep Wine from offering to download .NET and a browser engine.
export WINEPREFIX=$build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
# mingw-w64's own isnan macro trips -Wfloat-conversion.
make_here -s PLATFORM=Windows CC=$mingw-gcc CPPFLAGS="-I$sqlite/include" \
    CFLAGS='-O3 -Werror -Wno-float-conversion' BUILD="$build/windows" LIBRARY="$scratch/auraknn.dll" all amalgamation

dll_answers() {
    answers in_shell ../auraknn wine "$sqlite/bin/sqlite3.exe"
}

dll_exports_one_symbol_and_needs_only_windows() {
    $mingw-objdump -p ../auraknn.dll >headers
    [ "$(sed -n '/Name Pointer\] Table/,/^$/s/.*[0-9]\] //p' headers)" = sqlite3_auraknn_init ]
    [ "$(sed -n 's/.*DLL Name: //p' headers | sort | xargs)" = 'KERNEL32.dll msvcrt.dll' ]
}

whole_table_job_agrees_with_linux() {
    local job=("$create_sql" "SELECT aura_config('threads', 4)"
        "SELECT id, round(score, 9) FROM nn WHERE outlier = 'lof' AND k = 10 ORDER BY score DESC LIMIT 50")
    cp ../records.db linux.db
    cp ../records.db windows.db
    sqlite3 linux.db ".load $library" "${job[@]}" >linux
    wine "$sqlite/bin/sqlite3.exe" windows.db '.load ../auraknn' "${job[@]}" | tr -d '\r' >windows
    diff linux windows
}

amalgamation_links_statically() {
    $mingw-gcc -O2 -Wall -Werror -DSQLITE_CORE -I"$sqlite/include" -I"$root/ext" -o host.exe \
        "$here/static_host.c" "$build/windows/amalgamation/auraknn.c" "$sqlite/lib/sqlite3.lib" -static -pthread
    cp "$sqlite/bin/sqlite3.dll" .
    answers wine host.exe
}

run_cases dll_answers dll_exports_one_symbol_and_needs_only_windows whole_table_job_agrees_with_linux \
    amalgamation_links_statically
