"""Repeats the experiments of the paper's Tables 3 to 6, and rewrites docs/paper.md."""

import argparse
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import datasets
import peers
import published
from database import Source, Workspace
from datasets import Array, Table
from measure import expect_close, race
from pages import fill, markdown, save_chart
from results import processor, quantity

K = 100
SMOKE_ROWS = 1500
THREE_BITS, EXACT, SCAN = (f"method = '{method}'" for method in ("three_bits", "exact", "scan"))
PYRAMIDS = {margin: f"method = 'pyramid' AND margin = {margin}" for margin in published.MARGINS}
COLUMNS = {"3-Bits": THREE_BITS} | {f"margin {margin}": method for margin, method in PYRAMIDS.items()}


@dataclass(frozen=True)
class Outcome:
    recall: float
    candidates: float


class Experiment:
    """The first rows of a table as queries, each leaving itself out."""

    def __init__(self, space: Workspace, table: Table, queries: int) -> None:
        self.table, self.queries, self.source = table, queries, Source(space, table)
        self.kth = peers.kth_distances(table, table.rows[:queries], table.for_peers[0][:queries], K + 1)

    def search(self, method: str) -> list[Any]:
        sql = f"SELECT id, candidates FROM nn WHERE query_id = ? AND k = {K} AND {method}"
        return [self.source.rows(sql, row + 1) for row in range(self.queries)]

    def outcome(self, method: str) -> Outcome:
        found = np.array(self.search(method))
        recall = peers.recall(self.table.distances_to(self.table.rows, found[:, :, 0] - 1), self.kth)
        if method == EXACT:
            expect_close("the recall of exact search", recall, 100)
        return Outcome(recall, found[:, 0, 1].mean())

    def kilobytes(self) -> float:
        return self.source.stored_bytes("nn") / 1000

    def simulate(self, codes: Array) -> list[Outcome]:
        """The paper's recalls over bins that the index would not choose."""
        outcomes = []
        for row, kth in enumerate(self.kth):
            true = np.delete(self.table.distances(self.table.rows[row]) <= kth * (1 + 1e-12), row)
            apart = np.delete(np.abs(codes - codes[row]), row, 0)
            costs = [((apart > 1).sum(1), K)] + [(apart.sum(1), K * margin) for margin in published.MARGINS]
            kept = [cost <= np.partition(cost, least - 1)[least - 1] for cost, least in costs]
            outcomes.append([(100 * min(K, (true & chosen).sum()) / K, chosen.sum()) for chosen in kept])
        return [Outcome(*mean) for mean in np.mean(outcomes, 0)]


@dataclass(frozen=True)
class Row:
    table: str
    bins: int
    outcomes: dict[str, Outcome]
    kilobytes: float

    def differences(self) -> list[tuple[float, str]]:
        """Our recall less the published one, and the cell's name: 3-Bits, then each margin."""
        return [(self.outcomes[method].recall - theirs, f"{self.table}, {self.bins} bins, {name}")
                for (name, method), theirs in zip(COLUMNS.items(), published.RECALL[self.table][self.bins])]


def beside(ours: float, theirs: float | None, style: str = ",.0f") -> str:
    return f"{ours:{style}}" + ("" if theirs is None else f" ({theirs:{style}})")


def recall_cells(name: str, bins: int, outcomes: list[Outcome]) -> list[str]:
    return [beside(ours.recall, theirs, ".1f")
            for ours, theirs in zip(outcomes, published.RECALL[name][bins])]


def measure_bins(name: str, experiment: Experiment) -> list[Row]:
    rows = []
    for bins in published.RECALL[name]:
        experiment.source.build(bins)
        outcomes = {method: experiment.outcome(method) for method in (*COLUMNS.values(), EXACT)}
        rows.append(Row(name, bins, outcomes, experiment.kilobytes()))
        print(f"{name:6} {bins:4} bins:", *recall_cells(name, bins, list(outcomes.values())), flush=True)
    return rows


def recall_table(rows: list[Row]) -> str:
    return markdown(["table", "bins", *COLUMNS, "exact"], (
        [row.table, row.bins, *recall_cells(row.table, row.bins, list(row.outcomes.values())),
         f"{row.outcomes[EXACT].recall:.1f}"] for row in rows))


def cost_table(rows: list[Row]) -> str:
    return markdown(["table", "bins", "3-Bits", "pyramid, margin 6", "exact", "index, kB"], (
        [row.table, row.bins,
         beside(row.outcomes[THREE_BITS].candidates,
                published.THREE_BITS_CANDIDATES[row.table].get(row.bins)),
         beside(row.outcomes[PYRAMIDS[6]].candidates, published.PYRAMID_CANDIDATES[row.table].get(row.bins)),
         beside(row.outcomes[EXACT].candidates, None),
         beside(row.kilobytes, published.KILOBYTES[row.table][row.bins])] for row in rows))


def equal_width_table(letter: Experiment) -> str:
    rows = []
    for bins, width in ((5, 4), (10, 2)):
        outcomes = letter.simulate(letter.table.rows.astype(np.int8) // width)
        rows.append([width, bins,
                     beside(outcomes[0].candidates, published.THREE_BITS_CANDIDATES["letter"].get(bins)),
                     *recall_cells("letter", bins, outcomes)])
    return markdown(["values a bin", "the paper's bins", "3-Bits candidates", *COLUMNS], rows)


def shortfalls(rows: list[Row]) -> str:
    pyramid = sorted(cell for row in rows for cell in row.differences()[1:])
    three_bits = max((row.differences()[0] for row in rows if row.table == "REAL"),
                     key=lambda cell: abs(cell[0]))
    worst, where = pyramid[0]
    under = [f"{name} ({points:+.1f})" for points, name in pyramid if points < -0.3]
    return (f"The pyramid's worst cell differs from the paper's by {worst:+.1f} points ({where}).\n"
            f"Cells more than 0.3 points under it, of {len(pyramid)}: {'; '.join(under) or 'none'}.\n"
            f"On REAL, 3-Bits Set differs by at most {abs(three_bits[0]):.1f} points ({three_bits[1]}).")


def scaling_row(experiment: Experiment, figures: tuple[float, ...], with_times: bool) -> list[str]:
    kilobytes, recall, *their_seconds = figures
    build = experiment.source.build(20)
    experiment.source.warm()
    row = [f"{len(experiment.table.rows):,}", beside(experiment.kilobytes(), kilobytes),
           beside(experiment.outcome(PYRAMIDS[10]).recall, recall, ".1f"),
           f"{experiment.outcome(EXACT).recall:.1f}"]
    if with_times:
        *timings, exact = race(0, *(partial(experiment.search, method)
                                    for method in (PYRAMIDS[10], SCAN, EXACT)))
        row += [f"{quantity(ours.seconds, 's')} ({theirs} s)"
                for ours, theirs in zip([build, *timings], their_seconds)] + [quantity(exact.seconds, "s")]
    print(*row, sep="   ", flush=True)
    return row


def chart(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    for axes, name, shown in zip(figure.subplots(1, 2, sharey=True), published.RECALL, ((5, 20), (5, 15))):
        chosen = [row for row in rows if row.table == name and row.bins in shown]
        for row, colour in zip(chosen, ("#d55e00", "#0072b2")):
            axes.plot(published.MARGINS, [row.outcomes[method].recall for method in PYRAMIDS.values()], "o-",
                      color=colour, markersize=4, label=f"{row.bins} bins, auraknn")
            axes.plot(published.MARGINS, published.RECALL[name][row.bins][1:], "x--", color=colour,
                      linewidth=1, label=f"{row.bins} bins, published")
        axes.axhline(chosen[0].outcomes[EXACT].recall, color="black", linewidth=0.8, label="exact search")
        axes.set(title=f"Integer Pyramid on {name}", xlabel="Error Margin", ylabel="recall at k = 100 (%)",
                 xticks=published.MARGINS)
        axes.label_outer()
        axes.grid(color="0.9")
        axes.legend(loc="lower right", frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Workspace.add_arguments(parser)
    parser.add_argument("--docs", type=Path, required=True, help="the directory that holds paper.md")
    parser.add_argument("--untimed", action="store_true", help="leave out the times, as on a busy machine")
    arguments = parser.parse_args()
    space = Workspace.from_arguments(arguments)

    def experiment(name: str) -> Experiment:
        space.clear()
        table = datasets.load(name, SMOKE_ROWS if arguments.smoke else None)
        return Experiment(space, replace(table, by_range=True), 10 if arguments.smoke else 200)
    rows = measure_bins("REAL", experiment(datasets.REAL))
    letter = experiment("letter")
    rows += measure_bins("letter", letter)
    blocks = {"recall": recall_table(rows), "shortfall": shortfalls(rows), "cost": cost_table(rows),
              "equal-width": equal_width_table(letter)}
    scaling = [scaling_row(experiment(f"uniform-{count}x14"), figures, not arguments.untimed)
               for count, figures in published.SCALING.items()]
    header = ["rows", "index, kB", "pyramid recall", "exact recall", "build", "pyramid", "scan", "exact"]
    blocks["scaling"] = markdown(header[:len(scaling[0])], scaling)
    if not arguments.untimed:
        blocks["scaling"] += (f"\n\nSearch times are for all 200 queries, from Python, on one thread of: "
                              f"{processor()}. The paper's are from a 750 MHz Sun Blade 1000.")
    space.clear()
    fill(arguments.docs / "paper.md", blocks)
    save_chart(chart(rows), arguments.docs / "images/paper.svg")
    print(blocks["shortfall"])


if __name__ == "__main__":
    main()
