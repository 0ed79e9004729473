"""One query at a time from Python, and what it costs to get ready for the first."""

import bisect
from functools import partial
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np

import peers
from context import README_BINS, README_K, THREADS, Bench
from database import NEAREST, VEC_NEAREST, Source
from datasets import Array, Table
from grid import on_avx2
from measure import Timing, expect_close, expect_same_start

SEARCH = NEAREST.format(README_K)
VEC_SEARCH = VEC_NEAREST.format(README_K)
WORK = f"k={README_K} from Python"
HNSW_RECALL = 99.9
# Statements that leave the index in each state, in turn. No value changes, so neither does any answer.
STATES = {"optimised": "INSERT INTO nn(nn) VALUES ('optimize')",
          "0.5% of rows pending": "UPDATE records SET a0 = a0 WHERE id % 200 = 0",
          "every row pending": "UPDATE records SET a0 = a0"}


def readme_query(bench: Bench) -> None:
    source, count = bench.index(README_BINS), bench.count(1000)
    search = partial(source.each, SEARCH, count)
    name, vec = peers.fastest_vec(bench, README_K)
    ours, tuned, scan = bench.race(search, partial(vec.each, VEC_SEARCH, 5),
                                   partial(source.plain_scan, README_K, 1), seconds=2)
    for peer, theirs, target in ((name, tuned, 200), ("a plain SQL scan", scan, None)):
        expect_same_start(f"beside {peer}", ours, theirs)
        bench.faster(WORK, ours.each, peer, theirs.each, target)

    on_avx2(bench, source, f"{WORK} on AVX2", search, count, 1.5)

    rows = len(bench.table.rows)
    bench.figure("stored index", source.stored_bytes("nn") / rows, "B/row", at_most=20,
                 note=f"sqlite-vec stores {vec.stored_bytes('vec') / rows:.0f}")


def write_hnsw(table: Table, links: int, path: Path) -> None:
    index = hnswlib.Index("l2", table.width)
    index.init_index(len(table.rows), M=links, ef_construction=200)
    index.add_items(table.for_peers[0], num_threads=THREADS)
    index.save_index(str(path))


def tuned_hnsw(bench: Bench, links: int, kth: Array) -> peers.Searcher:
    """hnswlib at the smallest ef that reaches the recall on the very queries that are timed."""
    table = bench.table
    index = hnswlib.Index("l2", table.width)
    index.load_index(str(bench.space.cached(f"{table.peers_digest}-hnsw{links}",
                                            partial(write_hnsw, table, links))))
    index.set_num_threads(1)

    def recall_at(ef: int) -> float:
        index.set_ef(ef)
        found = index.knn_query(table.for_peers[1][:len(kth)], README_K)[0]
        return peers.recall(table.distances_to(table.queries, found), kth)
    ef = bisect.bisect_left(range(500), HNSW_RECALL, README_K, key=recall_at)
    return peers.Searcher(f"hnswlib (M {links}, ef {ef}, {recall_at(ef):.2f}%)", table.for_peers[1],
                          lambda queries, k: index.knn_query(queries, k)[::-1])


def hnsw(bench: Bench) -> None:
    table, source, count = bench.table, bench.index(README_BINS), bench.count(500)
    kth = peers.kth_distances(table, table.queries[:count], table.for_peers[1][:count], README_K)
    graphs = [tuned_hnsw(bench, links, kth) for links in (16, 32)]
    ours, *others = bench.race(partial(source.each, SEARCH, count),
                               *(partial(graph.singly, README_K, count) for graph in graphs), seconds=1.5)
    expect_close("k-th distances", ours.answer, kth)
    each, name = min((timing.each, graph.name) for timing, graph in zip(others, graphs))
    bench.faster(WORK, ours.each, name, each, 2)


def build(bench: Bench) -> None:
    def fill(chunk: int) -> Timing:
        return peers.fill_vec(bench, chunk, bench.space.new_file())
    source = Source(bench.space, bench.table)
    chunks = peers.vec_chunks(bench.table)
    ours, *fills = bench.race(partial(source.build, README_BINS), *(partial(fill, chunk) for chunk in chunks),
                              seconds=4)
    source.verify()
    seconds, chunk = min(zip((timing.seconds for timing in fills), chunks))
    bench.faster("build the index", ours.seconds, f"filling sqlite-vec (chunk {chunk})", seconds, 2)


def first_query(bench: Bench) -> None:
    source = bench.index(README_BINS)
    name, vec = peers.fastest_vec(bench, README_K)
    for state, sql in STATES.items():
        source.rows(sql)
        ours, theirs = bench.race(partial(source.first_query, SEARCH), partial(vec.first_query, VEC_SEARCH))
        expect_same_start("beside sqlite-vec", ours, theirs)
        bench.faster(f"open, load and query: {state}", ours.seconds, name, theirs.seconds,
                     3 if state == "optimised" else None)


def vectors(bench: Bench) -> None:
    table, source, k = bench.table, bench.index(), 10
    rows, queries = table.for_peers
    norms = np.einsum("ij,ij->i", rows, rows)

    def by_blas(query: Array, k: int) -> tuple[None, Any]:
        return None, np.argpartition(norms - 2 * (rows @ query[0]), k)[:k]
    name, vec = peers.fastest_vec(bench, k)
    scans = [peers.flat(table), peers.Searcher("a BLAS matrix-vector scan", queries, by_blas)]
    ours, theirs, *others = bench.race(partial(source.each, NEAREST.format(k), bench.count(50)),
                                       partial(vec.each, VEC_NEAREST.format(k), 3),
                                       *(partial(scan.singly, k, 5) for scan in scans), seconds=2)
    target = 5 if table.name == "fashion" else 1
    work = f"one query from Python, k={k}"
    expect_same_start("beside sqlite-vec", ours, theirs)
    bench.faster(work, ours.each, name, theirs.each, target)
    for scan, timing, goal in zip(scans, others, (target, 1)):
        kth = table.distances_to(table.queries, np.reshape(timing.answer, (-1, k))).max(1)
        expect_same_start(f"beside {scan.name}", ours, Timing(timing.seconds, kth))
        bench.faster(work, ours.each, scan.name, timing.each, goal)
