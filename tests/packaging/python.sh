#!/bin/bash
# The Python package. Debian's Python can load extensions, and its wheels let pip build with no network.
source tests/packaging/common.sh

python=/usr/bin/python3
export PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels PIP_NO_CACHE_DIR=1
snapshot repository
installed=$scratch/installs_from_a_wheel/venv/bin/python

install_and_query() {
    "$python" -m venv --without-pip venv
    "$python" -m pip --python venv/bin/python install "$1"
    answers venv/bin/python "$here/python_host.py"
}

# `build` makes the wheel from the source archive, which shows that to be complete.
installs_from_a_wheel() {
    "$python" -m build --outdir . "$scratch/repository"
    install_and_query ./auraknn-"$version"-*.whl
}

installs_from_a_git_url() {
    install_and_query "git+file://$scratch/repository"
}

gives_its_path_to_other_drivers() {
    answers in_shell "$("$installed" -c 'import auraknn; print(auraknn.loadable_path())')" sqlite3
}

is_typed() {
    mypy --strict --python-executable "$installed" "$here/python_host.py"
    refuses 'expected "Connection"' mypy --python-executable "$installed" -c 'import auraknn; auraknn.load(1)'
}

switches_loading_off_again() {
    refuses 'not authorized' "$installed" -c 'import auraknn, sqlite3
connection = sqlite3.connect(":memory:")
auraknn.load(connection)
connection.execute("SELECT load_extension(?)", [auraknn.loadable_path()])'
}

# A Python built without extension loading has connections that lack the methods, as a bare object does.
explains_a_python_that_cannot_load() {
    refuses 'NotSupportedError: auraknn needs' "$installed" -c 'import auraknn; auraknn.load(object())'
}

run_cases installs_from_a_wheel installs_from_a_git_url gives_its_path_to_other_drivers is_typed \
    switches_loading_off_again explains_a_python_that_cannot_load
