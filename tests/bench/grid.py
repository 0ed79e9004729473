"""Searches on every shape of table: against the in-memory libraries, by bin count, and by size."""

import statistics
from functools import partial

import numpy as np

import peers
from context import README_K, Bench, Sheet
from database import NEAREST, Source, indexed
from datasets import REAL
from interfaces import run_client
from measure import Timing, Work, expect_close, timed
from results import Result, Results

NARROW = [
    "uniform-200000x2", "uniform-200000x4", "uniform-200000x8", "uniform-1000x14", "uniform-20000x14", REAL,
    "uniform-2000000x14", "uniform-50000x40",
    "clustered-1000000x3", "clustered-200000x14", "clustered-50000x40",
    "correlated-10000x6", "correlated-200000x14", "correlated-50000x40",
    "heavy-200000x3", "heavy-200000x14", "heavy-50000x40",
    "letter", "shuttle",
]
WIDE = ["clustered-50000x128", "uniform-20000x384", "fashion"]
UNTUNED = ["satellite", "digits", "breast-cancer", "vehicle", "vowel", "pima", "boston"]
KS = (1, 10, 100, 1000)
TARGET_KS = (10, 100)
BINS = (15, 31, 47, 63)
BATCH = "batch join, k={}"
SINGLE = "one query from Python, k=10"
AVX2 = "batch join on AVX2, k=10"
TENTH = "a tenth of the rows"
SWEEP = "bins={}, k={}"


def batch_size(bench: Bench, seconds_each: float) -> int:
    return bench.count(max(peers.FAISS_BATCH, int(0.05 / seconds_each)))


def own_batch_size(bench: Sheet, source: Source, k: int) -> int:
    return bench.count(max(16, int(0.03 * 16 / timed(partial(source.join, k, 16)).seconds)))


def batch_join(bench: Bench, source: Source, flat: peers.Searcher, trees: list[peers.Searcher],
               k: int) -> None:
    table = bench.table
    entrants = peers.shortlist(trees, k)
    # A kd-tree that takes under 0.1 ns a row is far beyond any scan, so faiss need not run.
    if not entrants or entrants[0][0] > 1e-10 * len(table.rows):
        entrants.append((timed(partial(flat.batch, k, bench.count(peers.FAISS_BATCH))).each, flat))
    quickest = min(each for each, _ in entrants)
    finalists = [peer for each, peer in entrants if each <= 1.5 * quickest]
    count = batch_size(bench, quickest)
    ours, *others = bench.race(partial(source.join, k, count),
                               *(partial(peer.batch, k, count) for peer in finalists), seconds=0.4)
    theirs, peer = min(zip(others, finalists), key=lambda entry: entry[0].seconds)
    expect_close("neighbours returned", ours.answer[0], count * k)
    expect_close(f"mean distance beside {peer.name}", ours.answer[1] / (count * k),
                 table.distances_to(table.queries, theirs.answer).mean(), 1e-4, 1e-6)
    target = (3 if table.name == REAL else 0.5) if k in TARGET_KS and table.width <= 40 else None
    bench.faster(BATCH.format(k), ours.seconds / count, peer.name, theirs.each, target)


def single_queries(bench: Bench, source: Source, flat: peers.Searcher, trees: list[peers.Searcher]) -> None:
    table = bench.table
    count = own_batch_size(bench, source, 10)
    entrants = [(timed(partial(peer.singly, 10, 4)).each, peer)
                for peer in [flat] + [tree for _, tree in peers.shortlist(trees, 10)]]
    each, peer = min(entrants, key=lambda entry: entry[0])
    sample = min(count, max(4, int(0.05 / each)))
    ours, theirs = bench.race(partial(source.each, NEAREST.format(10), count),
                              partial(peer.singly, 10, sample), seconds=0.2)
    truth = table.distances_to(table.queries, np.reshape(theirs.answer, (sample, 10))).max(1)
    expect_close(f"10th distances beside {peer.name}", ours.answer[:sample], truth, 1e-4, 1e-6)
    bench.faster(SINGLE, ours.each, peer.name, theirs.each)


def on_avx2(bench: Bench, source: Source, name: str, work: Work, count: int,
            target: float | None = None) -> None:
    """Compares the two kernels on `count` queries, where the CPU has both."""
    def run_on(kernel: str) -> object:
        source.rows("SELECT aura_config('kernel', ?)", kernel)
        return work()
    if source.value("SELECT aura_config('kernel')") == "avx512":
        narrow, wide = bench.race(partial(run_on, "avx2"), partial(run_on, "avx512"),
                                  seconds=1 if target else 0.2)
        expect_close("AVX2 beside AVX-512", narrow.answer, wide.answer, 0, 0)
        bench.within(name, narrow.seconds / count, "AVX-512", wide.seconds / count, target)


def grid(bench: Bench) -> None:
    source, flat, trees = bench.index(), peers.flat(bench.table), peers.kd_trees(bench.table)
    for k in KS:
        if k <= len(bench.table.rows):
            batch_join(bench, source, flat, trees, k)
    single_queries(bench, source, flat, trees)
    count = own_batch_size(bench, source, 10)
    on_avx2(bench, source, AVX2, partial(source.join, 10, count), count)


def race_joins(bench: Bench, sources: list[Source], k: int) -> list[Timing]:
    """The batch join on each source, in seconds a query."""
    count = own_batch_size(bench, sources[0], k)
    timings = bench.race(*(partial(source.join, k, count) for source in sources))
    for timing in timings:
        expect_close("neighbours returned", timing.answer[0], count * k)
    return [Timing(timing.seconds / count, timing.answer) for timing in timings]


def bin_counts(bench: Bench) -> None:
    sources = [bench.index(bins) for bins in BINS]
    for k in TARGET_KS:
        timings = race_joins(bench, sources, k)
        best, best_bins = min(zip((timing.seconds for timing in timings), BINS))
        for bins, timing in zip(BINS, timings):
            expect_close(f"bins={bins} beside bins={BINS[0]}", timing.answer, timings[0].answer, 0, 0)
            bench.within(SWEEP.format(bins, k), timing.seconds, f"bins={best_bins}", best)


def scaling(bench: Bench) -> None:
    large, small = bench.index(), indexed(bench.space, bench.table.head(len(bench.table.rows) // 10))
    for k in TARGET_KS:
        ours, base = race_joins(bench, [large, small], k)
        bench.within(BATCH.format(k), ours.seconds, TENTH, base.seconds, 5)
    ours, base = bench.race(large.build, small.build, seconds=2)
    bench.within("build", ours.seconds, TENTH, base.seconds, 12)
    bench.within("stored index", large.stored_bytes("nn") / 1e6, TENTH, small.stored_bytes("nn") / 1e6,
                 unit="MB")
    memory = [run_client(bench, source, NEAREST.format(README_K), bench.count(2000))[1] / 1e6
              for source in (large, small)]
    bench.within("peak memory of a searching process", memory[0], TENTH, memory[1], 10, "MB")


def summary(results: Results, section: str) -> list[Result]:
    """Geometric means over the saved lines of a section, which may come from several runs."""
    def mean(work: str, tables: list[str], target: float | None) -> list[Result]:
        scores = [line.score for table in tables for line in results.of(section, table) if line.work == work]
        return [Result(section, f"{len(scores)} of {len(tables)} tables", f"{work}: geometric mean",
                       statistics.geometric_mean(scores), "x", at_least=target)] if scores else []
    if section == "bins":
        tables = sorted({line.table for line in results.lines if line.section == section})
        return [line for k in TARGET_KS for bins in BINS
                for line in mean(SWEEP.format(bins, k), tables, None)]
    tables = {"grid": NARROW, "untuned": [name for name in UNTUNED if name != "digits"]}.get(section, [])
    return [line for k in TARGET_KS for line in mean(BATCH.format(k), tables, 2)]
