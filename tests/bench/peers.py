"""The in-memory libraries and sqlite-vec, each at its best settings."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Callable

import faiss
import numpy as np
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

from context import THREADS, Bench
from database import VEC_NEAREST, Database, write_tables
from datasets import Array, Table
from measure import Timing, timed

# faiss multiplies matrices, and needs a batch of about this size to reach its speed.
FAISS_BATCH = 256


@dataclass(frozen=True)
class Searcher:
    name: str
    queries: Array  # in the precision that this peer takes
    search: Callable[[Array, int], Any]  # returns distances, then row positions

    def batch(self, k: int, count: int) -> Array:
        found: Array = self.search(self.queries[:count], k)[1]
        return found.reshape(count, k)

    def singly(self, k: int, count: int) -> list[Any]:
        return [self.search(query, k)[1] for query in self.queries[:count, None]]


def flat_index(table: Table) -> Any:
    index = faiss.IndexFlatL2(table.width)
    index.add(table.for_peers[0])
    return index


def flat(table: Table) -> Searcher:
    return Searcher("faiss flat", table.for_peers[1], flat_index(table).search)


def build_all(builds: list[Callable[[], Searcher]]) -> list[Searcher]:
    """Building is not timed, so it may use every core."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda build: build(), builds))


def kd_trees(table: Table) -> list[Searcher]:
    def pykdtree(rows: Array, queries: Array, leaf: int) -> Searcher:
        return Searcher(f"pykdtree ({rows.dtype}, leaf {leaf})", queries,
                        partial(KDTree(rows, leafsize=leaf).query, sqr_dists=True))

    def ckdtree(rows: Array, queries: Array, leaf: int, split: str) -> Searcher:
        tree = cKDTree(rows, leafsize=leaf, balanced_tree=split == "median")
        return Searcher(f"cKDTree ({split}, leaf {leaf})", queries, tree.query)
    builds: list[Callable[[], Searcher]] = []
    for precision in ("float32", "float64"):
        rows, queries = (part.astype(precision) for part in table.for_peers)
        # pykdtree takes at most 127 attributes.
        for leaf in (10, 32, 96) if table.width < 128 else ():
            builds.append(partial(pykdtree, rows, queries, leaf))
    for leaf, split in ((16, "midpoint"), (64, "midpoint"), (32, "median")) if table.width <= 128 else ():
        builds.append(partial(ckdtree, rows, queries, leaf, split))
    return build_all(builds)


def shortlist(trees: list[Searcher], k: int) -> list[tuple[float, Searcher]]:
    """Seconds a query for the two fastest trees. Slow ones drop out while the batches are still small."""
    count = 4
    while trees:
        count = min(count, len(trees[0].queries))
        # The second run is warm, as the final race is; a cold one would favour large leaves.
        ranked = sorted(((min(timed(partial(tree.batch, k, count)).each for _ in range(2)), tree)
                         for tree in trees), key=lambda entry: entry[0])
        if ranked[0][0] * count > 0.004 or count == len(trees[0].queries):
            return ranked[:2]
        trees = [tree for each, tree in ranked if count < 16 or each < 2 * ranked[0][0]]
        count *= 4
    return []


def kth_distances(table: Table, queries: Array, scaled: Array, k: int) -> Array:
    """The true k-th distances. faiss finds spare rows, so that its rounding cannot lose a neighbour."""
    found = flat_index(table).search(scaled, min(k + 20, len(table.rows)))[1]
    return np.sort(table.distances_to(queries, found))[:, k - 1]


def recall(distances: Array, kth: Array) -> float:
    """The percentage of returned rows that are true neighbours; a tie with the k-th counts as one."""
    return 100 * float(np.mean(distances <= kth[:, None] * (1 + 1e-12)))


def vec_chunks(table: Table) -> tuple[int, ...]:
    return (64, 256, 1024) if table.is_vector else (256, 1024, 4096)


def fill_vec(bench: Bench, chunk: int, path: Path) -> Timing:
    """Times filling sqlite-vec from a table of vectors that are already scaled and packed."""
    table = bench.table
    rows, queries = table.for_peers
    packed = bench.space.cached(f"{table.peers_digest}-packed.db",
                                partial(write_tables, columns=["v"], packed=rows))
    database = Database(path, bench.sqlite_vec, queries)
    database.rows("ATTACH ? AS source", str(packed))
    database.rows(f"CREATE VIRTUAL TABLE vec USING vec0(v float[{table.width}], chunk_size={chunk})")
    timing = timed(lambda: database.rows("INSERT INTO vec(rowid, v) SELECT id, v FROM source.packed"))
    database.connection.close()
    return timing


def vec(bench: Bench, chunk: int) -> Database:
    path = bench.space.cached(f"{bench.table.peers_digest}-vec{chunk}.db",
                              partial(fill_vec, bench, chunk))
    return Database(path, bench.sqlite_vec, bench.table.for_peers[1])


def fastest_vec(bench: Bench, k: int) -> tuple[str, Database]:
    databases = {f"sqlite-vec (chunk {chunk})": vec(bench, chunk) for chunk in vec_chunks(bench.table)}
    timings = bench.race(*(partial(database.each, VEC_NEAREST.format(k), 2)
                           for database in databases.values()))
    return min(zip(timings, databases.items()), key=lambda entry: entry[0].seconds)[1]
