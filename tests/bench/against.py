"""Races this build of auraknn against another, and checks that exact searches give identical answers."""

import argparse
import gc
import json
import sqlite3
import statistics
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Sequence

import analysis
import datasets
import filters
import grid
import searches
import writes
from context import README_K, SMOKE_ROWS, THREADS, Sheet, parse_choices
from database import NEAREST, Source, Workspace
from datasets import REAL, Table
from measure import Timing, WrongAnswer
from results import Result

# A line that takes over this many times as long as the baseline's is flagged.
MOST_RATIO = 1.05
# A flagged line is raced up to this many more times, since noise can only slow a side down.
RETRIES = 2
CHECKED_QUERIES = 100


@dataclass
class Duel(Sheet):
    baseline: Path
    by_range: bool  # whether timed indexes ask for normalize=range, as checked ones always do

    def pair(self, table: Table | None = None, threads: int = 1,
             prepare: Callable[[Source], None] = lambda source: None) -> list[Source]:
        """Two copies of a table, each indexed by its own build: ours, then the baseline."""
        table = table or self.table
        table = replace(table, by_range=table.by_range or self.by_range)
        sources = [Source(space, table, threads)
                   for space in (self.space, replace(self.space, library=self.baseline))]
        for source in sources:
            prepare(source)
            source.build()
            source.warm()
        return sources

    def checked_pair(self, table: Table | None = None, **settings: Any) -> list[Source]:
        """A pair that measures one distance, whatever each build's default."""
        return self.pair(replace(table or self.table, by_range=True), **settings)

    def time(self, work: str, pair: list[Source], run: Callable[[Source], Any], count: int = 1,
             seconds: float = 0.6) -> None:
        ours = theirs = float("inf")
        for _ in range(1 + RETRIES):
            timings = self.race(*(partial(run, source) for source in pair), seconds=seconds)
            ours, theirs = min(ours, timings[0].seconds), min(theirs, timings[1].seconds)
            if ours <= MOST_RATIO * theirs:
                break
        self.within(work, ours / count, "baseline", theirs / count, MOST_RATIO)

    def time_each(self, work: str, pair: list[Source], sql: str, count: int,
                  parameters: Sequence[Sequence[Any]] = ()) -> None:
        self.time(work, pair, lambda source: source.each(sql, count, parameters), count)

    def time_job(self, work: str, pair: list[Source], sql: str, *parameters: object) -> None:
        self.time(work, pair, lambda source: source.afresh(sql, *parameters), seconds=2)

    def time_join(self, pair: list[Source], k: int, variant: str = "") -> None:
        count = grid.own_batch_size(self, pair[0], k)
        self.time(grid.BATCH.format(k) + variant, pair, lambda source: source.join(k, count), count)


def expect_identical(pair: list[Source], sql: str, parameters: Sequence[Sequence[Any]] = ((),)) -> None:
    """Compares rows as text, in which no two floats are alike."""
    for bound in parameters[:CHECKED_QUERIES]:
        ours, theirs = ([repr(row) for row in source.rows(sql, *bound)] for source in pair)
        if ours != theirs:
            mine, other = next(rows for rows in zip(ours + ["no row"], theirs + ["no row"])
                               if rows[0] != rows[1])
            raise WrongAnswer(f"{sql}: this build gave {mine}, and the baseline {other}")


def expect_identical_join(pair: list[Source], limit: str, value: float) -> None:
    expect_identical(pair, pair[0].join_sql("q.id, nn.id, nn.dist", limit), [(value, CHECKED_QUERIES)])


def joins(duel: Duel) -> None:
    pair, checked = duel.pair(), duel.checked_pair()
    for k in (1, 10, 100):
        expect_identical_join(checked, "nn.k = ?", k)
        duel.time_join(pair, k)


def singles(duel: Duel) -> None:
    pair, checked = duel.pair(), duel.checked_pair()
    for k in (10, README_K):
        count = grid.own_batch_size(duel, pair[0], k)
        texts = [(json.dumps(query),) for query in duel.table.queries[:count].tolist()]
        for form, parameters in (("BLOB", pair[0].blobs[:count]), ("JSON", texts)):
            expect_identical(checked, NEAREST.format(k), parameters)
            duel.time_each(f"one {form} query from Python, k={k}", pair, NEAREST.format(k), count, parameters)


def build(duel: Duel) -> None:
    duel.time("build the index", duel.pair(), Source.build, seconds=2)


def first_query(duel: Duel) -> None:
    pair, checked = duel.pair(), duel.checked_pair()
    for state, sql in searches.STATES.items():
        for source in pair + checked:
            source.rows(sql)
            source.reconnect()
        expect_identical(checked, searches.SEARCH, checked[0].blobs[:5])
        duel.time(f"open, load and query: {state}", pair, lambda source: source.first_query(searches.SEARCH),
                  seconds=1.5)


def filtered(duel: Duel) -> None:
    pair, checked = duel.pair(prepare=filters.add_lots), duel.checked_pair(prepare=filters.add_lots)
    lines = [(f"ORDER BY dist LIMIT {filters.K}", "", "1", 500),
             ("join filter that passes 1%", filters.JOIN, "r.lot < 1", 20),
             ("join filter that passes nothing", filters.JOIN, "r.lot < 0", 1)]
    lines += [(f"id IN (SELECT ...) that passes {percent}%", "", filters.AMONG.format(percent), 2)
              for percent in (1, 50)]
    for work, join, condition, queries in lines:
        sql, count = filters.STREAM.format(join, condition), duel.count(queries)
        expect_identical(checked, sql, checked[0].blobs[:count])
        duel.time_each(work, pair, sql, count)


def radius(duel: Duel) -> None:
    pair, checked, count = duel.pair(), duel.checked_pair(), duel.count(256)
    expect_identical_join(checked, "nn.dist <= ?", filters.typical_radius(checked[0], count))
    # Each build's own radius, so that both return as many rows even if their scales differ.
    reaches = {source: filters.typical_radius(source, count) for source in pair}
    duel.time("batch join within a radius", pair,
              lambda source: filters.count_within(source, reaches[source], count), count)


def messy(duel: Duel) -> None:
    for name, table in filters.messy_variants(duel.table).items():
        # Builds may differ in what a gap costs.
        if table.categorical:
            expect_identical_join(duel.checked_pair(table), "nn.k = ?", 100)
        pair = duel.pair(table)
        for k in grid.TARGET_KS:
            duel.time_join(pair, k, f", {name}")


def written(duel: Duel) -> None:
    pair, checked, count = duel.pair(), duel.checked_pair(), duel.count(200)

    def fill(full: Source) -> Timing:
        empty = Source(replace(duel.space, library=full.extension), full.table.head(0))
        empty.build()
        return writes.insert_all(empty, full)
    duel.time("INSERT ... SELECT of every row", pair, fill, seconds=2)
    writers = {source: writes.Writer(source, count) for source in pair + checked}
    for source in writers:
        source.rows("BEGIN")
    for work, write in (("UPDATE", writes.Writer.update_and_search),
                        ("ROLLBACK TO", writes.Writer.roll_back_and_search)):
        for source in checked:
            write(writers[source])
        expect_identical_join(checked, "nn.k = ?", 100)
        duel.time(f"{work} and a query", pair, lambda source: write(writers[source]), count, seconds=1.5)


def outliers(duel: Duel) -> None:
    expect_identical(duel.checked_pair(threads=THREADS), f"SELECT id, score {analysis.SCORES}", [("kth",)])
    pair = duel.pair(threads=THREADS)
    for kind in ("kth", "lof"):
        duel.time_job(f"'{kind}' of every row, k={analysis.K}", pair, analysis.EVERY_SCORE, kind)
    duel.time_job(f"top 20 by 'kth', k={analysis.K}", pair, analysis.TOP_SCORES, "kth")


def impute(duel: Duel) -> None:
    duel.time_job(f"impute 1% of cells, k={analysis.IMPUTE_K}",
                  duel.pair(duel.table.with_gaps(0.01), THREADS), analysis.IMPUTED)


def graphs(duel: Duel) -> None:
    pair, k = duel.pair(threads=THREADS), 20
    if not duel.table.is_vector:
        expect_identical(duel.checked_pair(threads=THREADS), f"SELECT * FROM aura_graph('nn', {k})")
    for method in ("znp", "zorder") if duel.table.is_vector else ("exact",):
        duel.time_job(f"'{method}' graph, k={k}", pair, "SELECT count(*) FROM aura_graph('nn', ?, ?)", k,
                      method)


def kmeans(duel: Duel) -> None:
    pair = duel.pair(threads=THREADS)
    for clusters in (10, min(1000, len(duel.table.rows) // 20)):
        duel.time_job(f"k-means, {clusters} clusters", pair, analysis.KMEANS_ERROR, clusters)


SECTIONS: dict[str, tuple[Callable[[Duel], None], list[str]]] = {
    "joins": (joins, ["uniform-200000x2", "uniform-1000x14", REAL, "uniform-50000x40", "clustered-1000000x3",
                      "clustered-200000x14", "correlated-50000x40", "heavy-200000x14", "letter", "shuttle",
                      "clustered-50000x128", "uniform-20000x384"]),
    "singles": (singles, ["uniform-1000x14", REAL, "uniform-20000x384"]),
    "build": (build, [REAL, "shuttle", "clustered-50000x128"]),
    "open": (first_query, [REAL]),
    "filters": (filtered, [REAL]),
    "radius": (radius, [REAL, "shuttle"]),
    "messy": (messy, [REAL]),
    "writes": (written, [REAL]),
    "outliers": (outliers, ["letter", "shuttle"]),
    "impute": (impute, ["correlated-20000x14"]),
    "graphs": (graphs, ["uniform-20000x14", "clustered-20000x128"]),
    "kmeans": (kmeans, ["uniform-50000x14", "letter"]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", type=Path, required=True, help="the other build's auraknn extension")
    parser.add_argument("--by-range", action="store_true",
                        help="time both builds with normalize=range, not with their defaults")
    arguments = parse_choices(parser, SECTIONS)
    if not arguments.baseline.is_file():
        parser.error(f"no baseline at {arguments.baseline}")
    space = Workspace.from_arguments(arguments)
    lines: list[Result] = []
    failures = []
    for section in arguments.sections or SECTIONS:
        measure, tables = SECTIONS[section]
        print(f"\n== {section}", flush=True)
        for name in arguments.tables.split(",") if arguments.tables else tables:
            duel = Duel(section, datasets.load(name, SMOKE_ROWS if arguments.smoke else None), space,
                        arguments.smoke, arguments.patience, arguments.baseline.resolve(), arguments.by_range)
            try:
                measure(duel)
            except (WrongAnswer, sqlite3.Error) as error:
                failures.append(f"{section}, {name}: FAILED: {error}")
                print(failures[-1], flush=True)
            lines += duel.lines
            gc.collect()
            space.clear()
    if lines and not arguments.smoke:
        slower = [line.line() for line in lines if line.missed]
        mean = statistics.geometric_mean(line.score for line in lines)
        print(f"\n== {len(slower)} of {len(lines)} lines over {MOST_RATIO}x; geometric mean {mean:.3f}x",
              *slower, sep="\n")
    print("", *failures or ["answers: identical"], sep="\n")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
