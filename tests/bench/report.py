"""Rewrites the tables and the chart of docs/performance.md from a results file."""

import argparse
from pathlib import Path

from matplotlib.figure import Figure

import grid
from pages import fill, markdown, save_chart
from results import Result, Results, quantity
from sections import SECTIONS

HEADER = ["table", "work", "auraknn", "beside", "ratio", "note"]
# Each block of the page, and the sections that it lists line by line.
LISTS = {
    "search": ["search", "hnsw", "interfaces", "build", "open", "vectors"],
    "filters": ["filters", "radius", "messy", "places"],
    "writes": ["writes", "messy-writes", "cache"],
    "jobs": ["outliers", "few-outliers", "impute", "graph", "znp", "kmeans", "kmeans-graph"],
    "scaling": ["scaling"],
    "growth": ["growth"],
}


def lines_of(results: Results, *sections: str) -> list[Result]:
    """The lines for the sections' own tables; other tables that were tried stay out of the page."""
    return [line for section in sections for table in SECTIONS[section][1]
            for line in results.of(section, table)]


def listing(lines: list[Result]) -> str:
    rows = [line.cells() for line in lines]
    used = [column for column in range(len(HEADER)) if any(row[column] for row in rows)]
    return markdown([HEADER[column] for column in used], ([row[column] for column in used] for row in rows))


def cell(line: Result) -> str:
    ratio = quantity(line.score, "x")
    if not line.speedup:
        return f"{quantity(line.ours, line.unit)} ({ratio})"
    ratio = f"**{ratio}**" if line.score < 1 else ratio
    return f"{quantity(line.ours, line.unit)}, {ratio} {line.peer.split()[0]}"


def pivot(results: Results, section: str) -> str:
    """A row for each table and a column for each kind of work, then the section's means."""
    lines = lines_of(results, section)
    cells = {(line.table, line.work): cell(line) for line in lines}
    works = list(dict.fromkeys(line.work for line in lines))
    rows = [[table] + [cells.get((table, work), "") for work in works]
            for table in dict.fromkeys(line.table for line in lines)]
    means = grid.summary(results, section)
    return markdown(["table", *works], rows) + (f"\n\n{listing(means)}" if means else "")


def chart(lines: list[Result]) -> Figure:
    tables = list(dict.fromkeys(line.table for line in lines))
    figure = Figure(figsize=(8, 1.6 + 0.26 * len(tables)), layout="constrained")
    axes = figure.subplots()
    for k, marker, colour in zip(grid.TARGET_KS, "oD", ("#0072b2", "#d55e00")):
        points = [line for line in lines if line.work == grid.BATCH.format(k)]
        axes.scatter([line.score for line in points], [tables.index(line.table) for line in points],
                     marker=marker, color=colour, label=f"k = {k}", zorder=3)
    axes.set_xscale("log", base=2)
    left, right = min(axes.get_xlim()[0], 0.5), max(axes.get_xlim()[1], 2)
    axes.axvspan(left, 1, color="0.92", label="the peer is faster")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.xaxis.set_major_formatter("{x:.3g}x")
    axes.set_yticks(range(len(tables)), tables)
    axes.set(xlim=(left, right), ylim=(len(tables) - 0.5, -0.5), title="Exact batch join in SQL, one thread",
             xlabel="speed relative to the fastest of faiss flat, pykdtree and cKDTree")
    axes.grid(color="0.85", linewidth=0.6)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("docs", type=Path)
    arguments = parser.parse_args()
    results = Results.read(arguments.results)
    if not results.lines:
        parser.error(f"{arguments.results} holds no results: run `make bench` first")
    # A block that was not measured keeps the figures it has.
    blocks = {"machine": results.machine}
    blocks |= {name: listing(lines)
               for name, sections in LISTS.items() if (lines := lines_of(results, *sections))}
    blocks |= {name: pivot(results, name) for name in ("grid", "untuned", "bins") if lines_of(results, name)}
    if lines := lines_of(results, "grid", "untuned"):
        save_chart(chart(lines), arguments.docs / "images/performance.svg")
        blocks["chart"] = "![Batch join speed beside the fastest library](images/performance.svg)"
    fill(arguments.docs / "performance.md", blocks)


if __name__ == "__main__":
    main()
