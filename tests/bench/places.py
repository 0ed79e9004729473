"""The nearest places on the globe, beside scikit-learn's ball tree."""

from functools import partial

import numpy as np
from sklearn.neighbors import BallTree

import peers
from context import Bench
from datasets import Table
from grid import BATCH
from measure import expect_close

LEAF_SIZES = (5, 15, 40)


def ball_tree(table: Table, leaf: int) -> peers.Searcher:
    tree = BallTree(np.radians(table.rows), leaf_size=leaf, metric="haversine")
    return peers.Searcher(f"scikit-learn BallTree (leaf {leaf})", np.radians(table.queries.astype(float)),
                          tree.query)


def places(bench: Bench) -> None:
    table, source, count = bench.table, bench.index(), bench.count(2000)
    trees = peers.build_all([partial(ball_tree, table, leaf) for leaf in LEAF_SIZES])
    for k in (1, 10):
        ours, *others = bench.race(partial(source.join, k, count),
                                   *(partial(tree.batch, k, count) for tree in trees), seconds=2)
        theirs, tree = min(zip(others, trees), key=lambda entry: entry[0].seconds)
        found = source.rows(source.join_sql("q.id, nn.dist, nn.id", "nn.k = ?"), k, count)
        _, km, ids = np.array(sorted(found)).T
        expect_close("neighbours beside the ball tree", ids - 1, theirs.answer.ravel(), 0, 0)
        # To within a millimetre.
        expect_close("distances in km", km, table.distances_to(table.queries, theirs.answer).ravel(), 0, 1e-6)
        expect_close("the timed join", ours.answer, (len(km), km.sum()))
        bench.faster(BATCH.format(k), ours.seconds / count, tree.name, theirs.each, 5)
