"""Streamed, filtered and radius searches, and tables with gaps or categories."""

from functools import partial

import faiss
import numpy as np
from scipy.spatial import cKDTree

import peers
from context import Bench
from database import NEAREST, Source, indexed
from datasets import Table
from grid import BATCH, TARGET_KS, race_joins
from measure import Timing, expect_close, expect_same_start

K = 10
STREAM = "SELECT nn.id, nn.dist FROM nn {} WHERE nn.query = ? AND {} ORDER BY nn.dist LIMIT " + str(K)
JOIN = "JOIN records r ON r.id = nn.id"
AMONG = "nn.id IN (SELECT id FROM records WHERE lot < {})"
SCAN = "a plain SQL scan"


def add_lots(source: Source) -> None:
    """Adds an unindexed column, spread evenly over 0 to 100: `lot < 1` passes 1% of the rows."""
    source.rows("ALTER TABLE records ADD COLUMN lot REAL")
    source.rows("UPDATE records SET lot = id * 7919 % 10000 / 100.0")
    source.rows("VACUUM")


def join_filters(bench: Bench, source: Source) -> None:
    table = bench.table
    passing = np.array(source.rows("SELECT lot < 1 FROM records ORDER BY id"), bool).ravel()
    bitmap = np.packbits(passing, bitorder="little")
    selector = faiss.IDSelectorBitmap(bitmap)
    flat = peers.Searcher("faiss flat with a ready bitmap", table.for_peers[1], partial(
        peers.flat_index(table).search, params=faiss.SearchParameters(sel=selector)))
    ours, scan, masked = bench.race(partial(source.each, STREAM.format(JOIN, "r.lot < 1"), bench.count(50)),
                                    partial(source.plain_scan, K, 3, "r.lot < 1"), partial(flat.singly, K, 8))
    expect_same_start("a 1% filter", ours, scan)
    kth = table.distances_to(table.queries, np.reshape(masked.answer, (-1, K))).max(1)
    expect_same_start("a 1% filter beside faiss", ours, Timing(masked.seconds, kth))
    bench.faster("join filter that passes 1%", ours.each, SCAN, scan.each, 5)
    bench.faster("join filter that passes 1%", ours.each, flat.name, masked.each)

    source.rows("CREATE TEMP TABLE by_distance AS SELECT id FROM nn WHERE query = ?", *source.blobs[0])
    look_ups = "SELECT r.id FROM by_distance d CROSS JOIN records r ON r.id = d.id WHERE r.lot < 0"
    ours, theirs = bench.race(partial(source.rows, STREAM.format(JOIN, "r.lot < 0"), *source.blobs[0]),
                              partial(source.rows, look_ups), seconds=1)
    expect_close("a filter that passes nothing", len(ours.answer), len(theirs.answer))
    bench.within("join filter that passes nothing", ours.seconds, "the row look-ups alone", theirs.seconds, 2)


def filters(bench: Bench) -> None:
    source = Source(bench.space, bench.table)
    add_lots(source)
    source.build()
    source.warm()
    count = bench.count(1000)
    ours, theirs = bench.race(partial(source.each, STREAM.format("", "1"), count),
                              partial(source.each, NEAREST.format(K), count))
    expect_same_start("LIMIT beside k", ours, theirs)
    bench.within(f"ORDER BY dist LIMIT {K}", ours.each, f"k = {K}", theirs.each, 1.5)
    join_filters(bench, source)
    for percent in (0, 0.01, 1, 10, 50, 100):
        subquery = AMONG.format(percent)
        ours, theirs = bench.race(partial(source.each, STREAM.format("", subquery), 2),
                                  partial(source.plain_scan, K, 2, f"r.lot < {percent}"))
        expect_same_start(subquery, ours, theirs)
        bench.within(f"id IN (SELECT ...) that passes {percent}%", ours.each, SCAN, theirs.each, 2)


def typical_radius(source: Source, count: int) -> float:
    """Slightly off the median 100th distance, so that no row of a table of integers lies on the edge."""
    return 1.001 * float(np.median(source.each(NEAREST.format(100), count)))


def count_within(source: Source, reach: float, count: int) -> int:
    return int(source.value(source.join_sql("count(*)", "nn.dist <= ?"), reach, count))


def radius(bench: Bench) -> None:
    table, source, count = bench.table, bench.index(), bench.count(peers.FAISS_BATCH)
    reach = typical_radius(source, count)
    rows, queries = table.for_peers
    flat, tree = peers.flat_index(table), cKDTree(rows, leafsize=32, balanced_tree=False)
    ours, *others = bench.race(partial(count_within, source, reach, count),
                               lambda: len(flat.range_search(queries[:count], reach ** 2)[1]),
                               lambda: sum(map(len, tree.query_ball_point(queries[:count], reach))))
    theirs, peer = min(zip(others, ("faiss flat", "cKDTree")), key=lambda entry: entry[0].seconds)
    expect_close("rows within the radius", ours.answer, others[1].answer, 1e-3)
    bench.faster("batch join within a radius", ours.seconds / count, peer, theirs.seconds / count,
                 note=f"{ours.answer / count:.0f} rows a query")


def messy_variants(table: Table) -> dict[str, Table]:
    categories = {f"a column of {kinds} categories": table.with_categories(kinds) for kinds in (5, 1000)}
    return {"5% of cells missing": table.with_gaps(0.05)} | categories


def messy(bench: Bench) -> None:
    table, variants = bench.table, messy_variants(bench.table)
    sources = [indexed(bench.space, variant) for variant in (table, *variants.values())]
    for k in TARGET_KS:
        clean, *others = race_joins(bench, sources, k)
        for name, timing in zip(variants, others):
            bench.within(f"{BATCH.format(k)}, {name}", timing.seconds, "the clean table", clean.seconds, 2)
