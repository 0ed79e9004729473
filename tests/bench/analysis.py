"""Whole-table jobs beside scikit-learn: outliers, imputation and k-means."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.impute import KNNImputer
from sklearn.neighbors import LocalOutlierFactor, NearestNeighbors
from threadpoolctl import threadpool_limits

from context import THREADS, Bench
from database import NEAREST, Source, indexed
from datasets import Array, Table
from measure import expect_close, expect_same_start, timed
from results import quantity

K = 20
SCORES = f"FROM nn WHERE outlier = ? AND k = {K}"
EVERY_SCORE = f"SELECT count(score) {SCORES}"
TOP_SCORES = f"SELECT score {SCORES} ORDER BY score DESC LIMIT 20"
IMPUTE_K = 5
IMPUTED = f"SELECT id, name, value FROM aura_impute('nn', {IMPUTE_K})"
KMEANS_ERROR = "SELECT sum(dist * dist) FROM aura_kmeans('nn', ?, 1)"
OUTLIER_TARGETS = {"letter": 8, "shuttle": 4}


def without_build(source: Source) -> str:
    """The note for a line beside scikit-learn, whose time includes its own set-up."""
    return f"leaves out building the index ({quantity(source.build_seconds, 's')})"


def fastest_neighbours(bench: Bench) -> tuple[Array, dict[str, Any]]:
    """The precision and settings with which scikit-learn searches a sample of the rows soonest."""
    trials = []
    for precision in ("float32", "float64"):
        rows = bench.table.for_peers[0].astype(precision)
        trees = (("kd_tree", 15), ("kd_tree", 40), ("kd_tree", 100), ("ball_tree", 40))
        # The trees work in float64 whatever they are given.
        for algorithm, leaf in (("brute", 30),) + (trees if precision == "float64" else ()):
            settings = {"n_neighbors": K, "algorithm": algorithm, "leaf_size": leaf, "n_jobs": THREADS}
            model = NearestNeighbors(**settings).fit(rows)
            trials.append((timed(partial(model.kneighbors, rows[::10])).seconds, rows, settings))
    return min(trials, key=lambda trial: trial[0])[1:]


def outliers(bench: Bench) -> None:
    source = bench.index(threads=THREADS)
    with threadpool_limits(THREADS):
        rows, settings = fastest_neighbours(bench)
        # Rows tied at the k-th distance may be picked differently, which moves LOF a little.
        for kind, tolerance, score in (
                ("kth", 1e-4, lambda: NearestNeighbors(**settings).fit(rows).kneighbors()[0][:, -1]),
                ("lof", 1e-2, lambda: -LocalOutlierFactor(**settings).fit(rows).negative_outlier_factor_)):
            ours, theirs = bench.race(partial(source.job, EVERY_SCORE, kind), score, seconds=2)
            scores = np.ravel(source.rows(f"SELECT score {SCORES} ORDER BY id", kind))
            expect_close("rows scored", ours.answer[0][0], len(rows))
            # The worst tenth is left out, since scikit-learn scores rows near duplicates in the billions.
            error = np.quantile(np.abs(scores - theirs.answer) / (theirs.answer + 1e-6), 0.9)
            expect_close(f"relative error of '{kind}'", error, 0, 0, tolerance)
            bench.faster(f"'{kind}' of every row, k={K}", ours.seconds,
                         f"scikit-learn ({settings['algorithm']})",
                         theirs.seconds, OUTLIER_TARGETS.get(bench.table.name), without_build(source))


def few_outliers(bench: Bench) -> None:
    source = bench.index(threads=THREADS)
    top, every = bench.race(partial(source.afresh, TOP_SCORES, "kth"),
                            partial(source.afresh, EVERY_SCORE, "kth"), seconds=3)
    highest = sorted(source.rows(f"SELECT score {SCORES}", "kth"), reverse=True)[:20]
    expect_close("the top scores", top.answer, highest)
    bench.faster(f"top 20 by 'kth', k={K}", top.seconds, "scoring every row", every.seconds, 10)

    new_record = f"SELECT score {SCORES} AND query = ?"
    count = bench.count(1000)
    ours, search = bench.race(partial(source.each, new_record.replace("?", "'kth'", 1), count),
                              partial(source.each, NEAREST.format(K), count))
    expect_same_start("a new record's 'kth'", ours, search)
    bench.within("'kth' of a new record", ours.each, "a search", search.each, 1)

    first = bench.race(partial(source.afresh, new_record, "lof", *source.blobs[0]))[0]
    expect_close("a new record's LOF", first.answer[0][0],
                 brute_force_lof(bench.table, bench.table.queries[0]))
    bench.faster("'lof' of a new record", first.seconds, "'kth' of every row", every.seconds, 10,
                 "the first of a connection")


def brute_force_lof(table: Table, query: Array) -> float:
    @cache
    def neighbours(row: int | None) -> list[tuple[int, float]]:
        distances = table.distances(query if row is None else table.rows[row])
        nearest = sorted(np.argpartition(distances, K + 1)[:K + 1], key=distances.__getitem__)
        return [(other, distances[other]) for other in nearest if other != row][:K]

    def density(row: int | None) -> float:
        return K / sum(max(distance, neighbours(other)[-1][1]) for other, distance in neighbours(row))
    return sum(density(other) for other, _ in neighbours(None)) / K / density(None)


def check_imputed(source: Source, cells: list[Any], gaps: Array) -> None:
    """There is a cell for each of the gaps, and a sample of them equal brute force."""
    table = source.table
    filled = {(row - 1, source.columns.index(name)): value for row, name, value in cells}
    wanted = np.argwhere(gaps)
    expect_close("cells imputed", len(cells), len(wanted))
    expect_close("places of the imputed cells", sorted(filled), wanted)
    for row, column in wanted[::len(wanted) // 20 + 1]:
        donors = np.flatnonzero(~np.isnan(table.rows[:, column]))
        nearest = donors[np.argsort(table.distances(table.rows[row], donors), kind="stable")[:IMPUTE_K]]
        nearest = donors if table.blank[row] else nearest
        expect_close("whether a cell is NULL", filled[row, column] is None, len(donors) == 0)
        if len(donors):
            expect_close("an imputed cell", filled[row, column], table.rows[nearest, column].mean())


def impute(bench: Bench) -> None:
    source = indexed(bench.space, bench.table.with_gaps(0.01), threads=THREADS)
    table, k = source.table, IMPUTE_K
    with threadpool_limits(THREADS):
        ours, theirs = bench.race(partial(source.job, IMPUTED),
                                  partial(KNNImputer(n_neighbors=k).fit_transform, table.for_peers[0]),
                                  seconds=2)
    # scikit-learn treats gaps in the neighbours differently, so brute force is the check.
    check_imputed(source, ours.answer, np.isnan(table.rows))
    bench.faster(f"impute 1% of cells, k={k}", ours.seconds, "scikit-learn KNNImputer", theirs.seconds,
                 note=without_build(source))


def squared_error(points: Array, labels: Array) -> float:
    """Measured from the labels alone, in the same way for both sides."""
    sums = np.zeros((labels.max() + 1, points.shape[1]))
    np.add.at(sums, labels, points)
    return float(((points - sums[labels] / np.bincount(labels)[labels, None]) ** 2).sum())


def kmeans(bench: Bench) -> None:
    source, rows = bench.index(threads=THREADS), bench.table.for_peers[0]
    points = bench.table.rows / bench.table.scales

    def fit(clusters: int, algorithm: str, data: Array) -> Any:
        return KMeans(clusters, n_init=1, algorithm=algorithm, random_state=1).fit(data).labels_
    for clusters, target in ((10, 1), (min(1000, len(rows) // 20), 5)):
        with threadpool_limits(THREADS):
            trials = bench.race(*(partial(fit, clusters, name, rows[:20000]) for name in ("lloyd", "elkan")))
            algorithm = "lloyd" if trials[0].seconds <= trials[1].seconds else "elkan"
            ours, theirs = bench.race(
                partial(source.job, "SELECT group_concat(id || ',' || cluster) FROM aura_kmeans('nn', ?, 1)",
                        clusters),
                partial(fit, clusters, algorithm, rows), seconds=2)
        ids, labels = np.array(ours.answer[0][0].split(","), int).reshape(-1, 2).T
        expect_close("rows clustered", np.sort(ids), np.arange(1, len(rows) + 1))
        expect_close("clusters", len(np.unique(labels)), clusters)
        peer = f"scikit-learn ({algorithm})"
        bench.faster(f"k-means, {clusters} clusters", ours.seconds, peer, theirs.seconds, target,
                     without_build(source))
        bench.within(f"k-means, {clusters} clusters: squared error", squared_error(points[ids - 1], labels),
                     peer, squared_error(points, theirs.answer), 1.01 if clusters > 10 else None, unit="")


def kmeans_graph(bench: Bench) -> None:
    """The same seeds, with and without the graph of centres."""
    spaces = bench.space, replace(bench.space, library=bench.graphless)
    sources = [indexed(space, bench.table, threads=THREADS) for space in spaces]
    clusters = min(1000, len(bench.table.rows) // 20)
    ours, plain = bench.race(*(partial(source.afresh, KMEANS_ERROR, clusters) for source in sources),
                             seconds=2)
    bench.faster(f"k-means, {clusters} clusters", ours.seconds, "no graph of centres", plain.seconds)
    bench.within(f"k-means, {clusters} clusters: squared error", ours.answer[0][0], "no graph of centres",
                 plain.answer[0][0], unit="")
