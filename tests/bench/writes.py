"""What an index costs a table that is being written, and a search under a small cache."""

from functools import partial

import numpy as np

import peers
from context import README_BINS, README_K, Bench
from database import NEAREST, Source, indexed
from datasets import Table
from grid import BATCH, TARGET_KS, race_joins
from interfaces import run_client
from measure import Timing, expect_close, timed

SEARCH = NEAREST.format(README_K)
UPDATE = "UPDATE records SET a0 = ? WHERE id = ?"


def insert_all(source: Source, full: Source) -> Timing:
    """Times filling an empty table with another's rows."""
    source.rows("ATTACH ? AS original", str(full.path))
    # Naming the columns keeps SQLite from copying raw records, which no table with a trigger can do.
    columns = ", ".join(source.columns)
    sql = f"INSERT INTO records({columns}) SELECT {columns} FROM original.records"
    timing = timed(lambda: source.rows(sql))
    source.rows("DETACH original")
    return timing


def bulk_insert(bench: Bench) -> None:
    full = bench.index()
    filled: dict[bool, Source] = {}

    def fill(with_index: bool) -> Timing:
        source = filled[with_index] = Source(bench.space, bench.table.head(0))
        if with_index:
            source.build()
        return insert_all(source, full)
    ours, bare = bench.race(partial(fill, True), partial(fill, False), seconds=2)
    bench.within("INSERT ... SELECT of every row", ours.seconds, "no index", bare.seconds, 3)

    late = filled[True]
    late.verify_after_writes()
    late.warm()
    for k in TARGET_KS:
        fresh, ours = race_joins(bench, [full, late], k)
        expect_close("an index created empty", ours.answer, fresh.answer, 0, 0)
        bench.within(f"{BATCH.format(k)}, index created empty", ours.seconds, "a fresh index", fresh.seconds,
                     1.5)


class Writer:
    """Changes one cell at a time to another row's value, and searches after each change."""

    def __init__(self, source: Source, count: int) -> None:
        self.source, self.count, self.random = source, count, np.random.default_rng(4)

    def changes(self) -> list[tuple[float, int]]:
        rows = self.source.table.rows
        return list(zip(self.random.choice(rows[:, 0], self.count).tolist(),
                        self.random.integers(1, len(rows) + 1, self.count).tolist()))

    def update_and_search(self) -> list[object]:
        execute = self.source.connection.execute
        return [(execute(UPDATE, change), execute(SEARCH, query).fetchall())[1][-1]
                for change, query in zip(self.changes(), self.source.blobs)]

    def roll_back_and_search(self) -> Timing:
        """Times the rollback of an update that the index has already seen, and the search after it."""
        rows, timings = self.source.rows, []
        for change, query in zip(self.changes(), self.source.blobs):
            rows("SAVEPOINT trial")
            rows(UPDATE, *change)
            rows(SEARCH, *query)
            timings.append(timed(lambda: (rows("ROLLBACK TO trial"), rows(SEARCH, *query))).seconds)
            rows("RELEASE trial")
        return Timing(sum(timings), timings)


def update_then_search(bench: Bench, table: Table, unique: bool = False, note: str = "") -> None:
    source, twin = Source(bench.space, table), indexed(bench.space, table, README_BINS)
    count = bench.count(200)
    if unique:
        source.rows("CREATE UNIQUE INDEX other_key ON records(a1, a2)")
    source.build(README_BINS)
    source.warm()
    source.rows("BEGIN")
    twin.rows("BEGIN")
    writer = Writer(source, count)
    updated, undone, alone, counted = bench.race(
        writer.update_and_search, writer.roll_back_and_search, partial(twin.each, SEARCH, count),
        lambda: [source.value("SELECT count(*) FROM records") for _ in range(5)], seconds=1.5)
    # Moving a row onto the query that is checked makes a stale index give a wrong answer.
    source.rows(f"UPDATE records SET ({', '.join(source.columns)}) = "
                f"(SELECT {', '.join(source.columns)} FROM queries WHERE id = 1) WHERE id = 1")
    source.verify_after_writes()
    for work, timing in (("UPDATE", updated), ("ROLLBACK TO", undone)):
        if unique:
            bench.within(f"{work} and a query, with a unique index", timing.each,
                         "two queries and a count(*)", 2 * alone.each + counted.each, 1)
        else:
            bench.within(f"{work} and a query", timing.each, "a query alone", alone.each, 2, note=note)


def file_growth(bench: Bench) -> None:
    source, rows = bench.index(), len(bench.table.rows)
    before, updates = source.path.stat().st_size, 0
    while updates < 7.5 * rows:
        source.rows("UPDATE records SET a0 = a1, a1 = a0 WHERE id % 4 = ?", updates * 4 // rows % 4)
        updates += source.value("SELECT changes()")
    source.verify_after_writes()
    bench.figure(f"file growth after {updates:,} updates", (source.path.stat().st_size - before) / 1e6, "MB",
                 at_most=10)


def writes(bench: Bench) -> None:
    bulk_insert(bench)
    update_then_search(bench, bench.table)
    update_then_search(bench, bench.table, unique=True)
    file_growth(bench)


def messy_writes(bench: Bench) -> None:
    update_then_search(bench, bench.table.with_gaps(0.05), note="5% of cells missing")


def small_cache(bench: Bench) -> None:
    table, source, count, cache_mb = bench.table, Source(bench.space, bench.table), bench.count(200), 16
    source.build()
    timing, grown = run_client(bench, source, SEARCH, count, f"SELECT aura_config('cache_mb', {cache_mb})")
    expect_close("k-th distances", timing.answer,
                 peers.kth_distances(table, table.queries[:count], table.for_peers[1][:count], README_K))
    allowed = cache_mb * 2 ** 20 + 2 * source.stored_bytes("nn")
    bench.within(f"peak memory with cache_mb = {cache_mb}", grown / 1e6, "the cache and twice the index",
                 allowed / 1e6, 1, "MB")
    bench.figure(f"k={README_K} with cache_mb = {cache_mb}", timing.each, "s")
