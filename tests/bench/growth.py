"""Statements that could do a whole table's work for each row, on a table and on a tenth of it."""

from dataclasses import replace
from functools import partial
from typing import Any, Callable

import numpy as np
from scipy.spatial import cKDTree

from analysis import IMPUTE_K, IMPUTED, K, check_imputed
from context import Bench
from database import Source, indexed
from datasets import Table
from grid import TENTH
from measure import expect_close

# Ten times the rows may cost this many times as much: room for a tree's depth and the caches, not a square.
MOST_GROWTH = 15
# So small that only the planted copies are this close, whose number is in proportion to the rows.
NEAR = 1e-6
PAIRS = (f"SELECT r.id, nn.id FROM records r JOIN nn ON nn.query_id = r.id AND nn.dist <= {NEAR} "
         "WHERE r.id < nn.id")
IMPUTED_BY_ID = (f"SELECT id, 'a0', (SELECT value FROM aura_impute('nn', {IMPUTE_K}) i "
                 "WHERE i.id = r.id AND i.name = 'a0') FROM records r WHERE a0 IS NULL")
TWO_SCORES = f"nn.outlier IN ('kth', 'mean') AND nn.k = {K}"
SCORES_OF_ONE = f"SELECT id, outlier, score FROM nn WHERE {TWO_SCORES} AND id = 5"
# CROSS JOIN keeps the index on the inside, where it is asked for one id at a time.
SCORES_OF_SOME = ("SELECT nn.id, nn.outlier, nn.score FROM records r CROSS JOIN nn "
                  f"ON nn.id = r.id AND {TWO_SCORES} WHERE r.id % 100 = 0")


def with_near_copies(table: Table) -> Table:
    rows = table.rows.copy()
    copies = rows[1::10]
    copies[:] = rows[::10][:len(copies)] * (1 + NEAR / 1000)
    return replace(table, rows=rows)


def with_sparse_column(values: int, table: Table) -> Table:
    """Only so many rows keep their last value, and no query does."""
    rows, queries = table.rows.copy(), table.queries.copy()
    rows[np.random.default_rng(5).permutation(len(rows))[values:], -1] = np.nan
    queries[:, -1] = np.nan
    return replace(table, rows=rows, queries=queries)


def check_pairs(source: Source, pairs: list[Any]) -> None:
    tree = cKDTree(source.table.rows / source.table.scales)
    expect_close("near-duplicate pairs", np.array(sorted(pairs)) - 1, sorted(tree.query_pairs(NEAR)))


def check_gaps(column: int, source: Source, cells: list[Any]) -> None:
    gaps = np.zeros(source.table.rows.shape, bool)
    gaps[:, column] = np.isnan(source.table.rows[:, column])
    check_imputed(source, cells, gaps)


def check_scores(chosen: slice, source: Source, scores: list[Any]) -> None:
    table, scores = source.table, sorted(scores)
    ids = np.arange(len(table.rows) + 1)[chosen]
    expect_close("rows scored", [row for row, _, _ in scores], np.repeat(ids, 2))
    for row, kind, score in scores[:10] + scores[-10:]:
        nearest = np.sort(table.distances(table.rows[row - 1]))[1:K + 1]
        expect_close(f"a row's '{kind}'", score, nearest[-1] if kind == "kth" else nearest.mean())


def growth(bench: Bench) -> None:
    def measure(work: str, sql: str, check: Callable[[Source, list[Any]], None],
                alter: Callable[[Table], Table] = lambda table: table) -> None:
        whole = bench.table
        sources = [indexed(bench.space, alter(table)) for table in (whole, whole.head(len(whole.rows) // 10))]
        large, small = bench.race(*(partial(source.afresh, sql) for source in sources), seconds=1.5)
        for source, timing in zip(sources, (large, small)):
            check(source, timing.answer)
        bench.within(work, large.seconds, TENTH, small.seconds, MOST_GROWTH)
    measure("near-duplicate pairs", PAIRS, check_pairs, with_near_copies)
    for work, values in (("impute a column with no values", 0), ("impute a column with 20 values", 20)):
        measure(work, IMPUTED, partial(check_gaps, -1), partial(with_sparse_column, values))
    measure("impute by a correlated subquery", IMPUTED_BY_ID, partial(check_gaps, 0),
            lambda table: table.with_gaps(0.05))
    measure("two outlier scores of one id", SCORES_OF_ONE, partial(check_scores, slice(5, 6)))
    measure("two outlier scores joined by id to 1% of rows", SCORES_OF_SOME,
            partial(check_scores, slice(100, None, 100)))
