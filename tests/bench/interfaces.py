"""The README's query through the C API and the sqlite3 shell."""

import json
import subprocess
from functools import partial

import peers
from context import README_BINS, README_K, Bench
from database import NEAREST, PRAGMAS, VEC_NEAREST, Database
from measure import Timing, expect_same_start

ONE_THREAD = "SELECT aura_config('threads', 1);"


def run_client(bench: Bench, database: Database, sql: str, count: int, setup: str = "") -> tuple[Timing, int]:
    """Runs queries in a process of their own. Returns their timing, and how many bytes the process grew."""
    command = [str(bench.client), str(database.path), str(database.extension), setup, sql,
               str(database.queries[0].nbytes), str(count)]
    seconds, grown, *last = subprocess.check_output(command, input=database.queries[:count].tobytes()).split()
    return Timing(float(seconds), [float(distance) for distance in last]), int(grown)


def through_c(bench: Bench, database: Database, sql: str, count: int, setup: str) -> Timing:
    return run_client(bench, database, sql, count, setup)[0]


def through_shell(bench: Bench, database: Database, sql: str, count: int, setup: str) -> Timing:
    """A script of JSON queries, run twice; the shell's own clock times the second pass."""
    queries = [sql.replace("?", f"'{json.dumps(query)}'") + ";"
               for query in database.queries[:count].tolist()]
    clock = "SELECT 'clock', julianday('now') - julianday('now', 'start of day');"
    script, printed = bench.space.new_file(), bench.space.new_file()
    script.write_text("\n".join([f".load '{database.extension}'", f".output '{printed}'", setup,
                                 *queries, clock, *queries, clock]))
    subprocess.run(["sqlite3", "-bail", str(database.path), f".read '{script}'"], check=True)
    start, *distances, end = (float(line.split("|")[1])
                              for line in printed.read_text().split()[-count * README_K - 2:])
    # The clock counts whole milliseconds.
    return Timing(max((end - start) % 1 * 86400, 0.001), distances[README_K - 1::README_K])


def interfaces(bench: Bench) -> None:
    source = bench.index(README_BINS)
    name, vec = peers.fastest_vec(bench, README_K)
    for interface, run in (("the C API", through_c), ("the shell", through_shell)):
        ours, theirs = bench.race(
            partial(run, bench, source, NEAREST.format(README_K), bench.count(2000), PRAGMAS + ONE_THREAD),
            partial(run, bench, vec, VEC_NEAREST.format(README_K), bench.count(10), PRAGMAS), seconds=2)
        expect_same_start(f"{interface} beside sqlite-vec", ours, theirs)
        bench.faster(f"k={README_K} through {interface}", ours.each, name, theirs.each,
                     100 if run is through_c else None)
