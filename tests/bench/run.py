"""Measures auraknn beside its peers, prints each line, and merges the lines into a results file."""

import argparse
import functools
import gc
import sqlite3
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import faiss
import numpy as np
from threadpoolctl import threadpool_info, threadpool_limits

import datasets
import grid
from context import SMOKE_ROWS, Bench, parse_choices
from database import Database, Workspace, described
from measure import WrongAnswer
from results import Results, processor
from sections import SECTIONS


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sqlite-vec", type=Path, required=True, help="the sqlite-vec extension")
    parser.add_argument("--client", type=Path, required=True, help="the program built from client.c")
    parser.add_argument("--graphless", type=Path, required=True, help="auraknn with no graph in k-means")
    return parse_choices(parser, SECTIONS)


def describe_machine(space: Workspace, sqlite_vec: Path) -> str:
    def ask(extension: Path, sql: str) -> str:
        return str(Database(space.new_file(), extension, np.empty(0)).value(sql))
    kernel = ask(space.library, "SELECT aura_config('kernel')")
    shell = subprocess.check_output(["sqlite3", "-version"], text=True).split()[0]
    blas = {f"{pool['internal_api']} {pool['version']} with {pool.get('architecture')} kernels"
            for pool in threadpool_info() if pool["user_api"] == "blas"}
    libraries = ("scipy", "pykdtree", "scikit-learn", "hnswlib", "pynndescent")
    return (f"{processor()}; auraknn {ask(space.library, 'SELECT aura_version()')} on its `{kernel}` kernel; "
            f"SQLite {sqlite3.sqlite_version} under Python and {shell} in the shell. "
            f"Peers: sqlite-vec {ask(sqlite_vec, 'SELECT vec_version()').lstrip('v')}, "
            f"faiss {faiss.__version__} ({faiss.get_compile_options().strip().lower()}; {', '.join(blas)}), "
            f"{', '.join(f'{name} {version(name)}' for name in libraries)}.")


def main() -> int:
    arguments = parse_arguments()
    space = Workspace.from_arguments(arguments)
    sqlite_vec = arguments.sqlite_vec.resolve()
    threadpool_limits(1)
    results = Results.read(arguments.directory / "results.json")
    results.machine = describe_machine(space, sqlite_vec)
    print(results.machine)

    @functools.lru_cache(2)
    def load(name: str) -> datasets.Table:
        return described(space, datasets.load(name, SMOKE_ROWS if arguments.smoke else None))
    passed, failed, measured = 0, 0, []
    for section in arguments.sections or SECTIONS:
        measure, tables = SECTIONS[section]
        print(f"\n== {section}", flush=True)
        start = time.perf_counter()
        for name in arguments.tables.split(",") if arguments.tables else tables:
            bench = Bench(section, load(name), space, arguments.smoke, arguments.patience,
                          sqlite_vec, arguments.client.resolve(), arguments.graphless.resolve())
            try:
                measure(bench)
                passed += 1
            except (WrongAnswer, sqlite3.Error, subprocess.CalledProcessError) as error:
                print(f"{name}: FAILED: {error}", flush=True)
                bench.lines.clear()
                failed += 1
            results.replace(section, name, bench.lines)
            measured += bench.lines
            gc.collect()
            space.clear()
        for line in grid.summary(results, section):
            measured.append(line)
            print(line.line())
        print(f"({time.perf_counter() - start:.0f} s)")
    if not arguments.smoke:
        missed = [line for line in measured if line.missed]
        print(f"\n== {len(missed)} targets missed", *(line.line() for line in missed), sep="\n")
    print(f"\nanswers: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
