"""kNN graphs: the exact one beside faiss, and the approximate ones beside pynndescent."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import faiss
import numpy as np

import peers
from context import THREADS, Bench
from database import Source
from datasets import Array
from measure import Timing, expect_close, timed


def graph(source: Source, k: int, method: str, sample: int) -> Timing:
    """Times reading the whole graph. The answer is the neighbours' positions for the first `sample` rows."""
    timing = source.job("SELECT count(*), group_concat(neighbor) FILTER (WHERE id <= ?) "
                        "FROM aura_graph('nn', ?, ?)", sample, k, method)
    edges, neighbours = timing.answer[0]
    found = np.array(neighbours.split(","), int).reshape(sample, k) - 1
    expect_close("edges", edges, k * len(source.table.rows), 0)
    expect_close("distinct other rows", [len(set(line) - {row}) for row, line in enumerate(found)],
                 [k] * sample)
    return Timing(timing.seconds, found)


def exact_graph(bench: Bench) -> None:
    table, k, sample = bench.table, 100, bench.count(4096)
    source, flat = bench.index(threads=THREADS), peers.flat_index(table)

    # One faiss thread for each share of the rows is quicker than leaving the split to OpenMP and BLAS.
    def search(rows: Array) -> Any:
        faiss.omp_set_num_threads(1)
        return flat.search(rows, k + 1)[1]
    shares = np.array_split(table.for_peers[0][:sample], THREADS)
    with ThreadPoolExecutor(THREADS) as pool:
        theirs = bench.race(lambda: np.concatenate(list(pool.map(search, shares))), seconds=1)[0]
    ours = bench.race(partial(graph, source, k, "exact", sample), seconds=3)[0]
    expect_close("summed distances beside faiss", table.distances_to(table.rows, ours.answer).sum(1),
                 table.distances_to(table.rows, theirs.answer).sum(1), 1e-4)
    bench.faster(f"exact graph, k={k}", ours.seconds, "faiss flat", theirs.each * len(table.rows), 4,
                 f"faiss extrapolated from {sample:,} rows")


def approximate_graph(bench: Bench) -> None:
    from pynndescent import NNDescent  # It takes seconds to import, which no other section should pay.

    table, k, sample = bench.table, 20, bench.count(1000)
    source, rows = bench.index(threads=THREADS), table.for_peers[0]
    kth = peers.kth_distances(table, table.rows[:sample], rows[:sample], k + 1)

    def recall(timing: Timing) -> float:
        return peers.recall(table.distances_to(table.rows, timing.answer), kth)

    def descend(data: Array) -> Any:
        found = NNDescent(data, n_neighbors=k + 1, n_jobs=THREADS, low_memory=False).neighbor_graph[0]
        return found[:sample, 1:]  # A row is its own first neighbour here.
    descend(rows[:5000])  # compiles it
    znp, zorder, theirs = bench.race(partial(graph, source, k, "znp", sample),
                                     partial(graph, source, k, "zorder", sample), partial(descend, rows),
                                     seconds=8)
    bench.faster(f"'znp' graph, k={k}", znp.seconds, f"pynndescent ({recall(theirs):.2f}% recall)",
                 theirs.seconds, 2)
    bench.figure("'znp' recall", recall(znp), "%", at_least=99, note=f"on {sample:,} rows")
    bench.figure("'zorder' recall", recall(zorder), "%", note=f"on {sample:,} rows")

    source.warm()
    scan = timed(partial(source.each,
                         f"SELECT dist FROM nn WHERE query_id = ? AND k = {k} AND method = 'scan'",
                         8, [(row,) for row in range(1, 9)]))
    expect_close("k-th distances by 'scan'", scan.answer, kth[:8])
    for method, timing in (("znp", znp), ("zorder", zorder)):
        bench.faster(f"'{method}' graph, k={k}", timing.seconds, "'scan' on every row",
                     scan.each * len(rows) / THREADS, 100 if method == "znp" else None,
                     f"'scan' extrapolated from 8 rows to {THREADS} threads")
