"""What a section is handed: one table, the tools to measure it with, and somewhere to report."""

import argparse
from dataclasses import dataclass, field
from pathlib import Path
from typing import Collection

from database import Source, Workspace, indexed
from datasets import Table
from measure import Timing, Work, race
from results import Result

# Whole-table jobs get this many threads on both sides; all other work gets one.
THREADS = 2
# The README's example, which most single-table targets are set on.
README_BINS = 20
README_K = 100
SMOKE_ROWS = 1200


def parse_choices(parser: argparse.ArgumentParser, sections: Collection[str]) -> argparse.Namespace:
    """Parses the command line, with the options that choose what to measure and for how long."""
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(sections)}; all by default")
    parser.add_argument("--tables", help="a comma-separated list, such as letter,heavy-50000x8")
    parser.add_argument("--patience", type=float, default=1, help="multiplies the time given to each line")
    Workspace.add_arguments(parser)
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no section {', '.join(sorted(unknown))}: choose from {', '.join(sections)}")
    return arguments


@dataclass
class Sheet:
    """The lines of one section on one table."""
    section: str
    table: Table
    space: Workspace
    smoke: bool
    patience: float  # multiplies every time budget
    lines: list[Result] = field(default_factory=list, init=False)

    def race(self, *rivals: Work, seconds: float = 0.6) -> list[Timing]:
        return race(0 if self.smoke else seconds * self.patience, *rivals)

    def count(self, full: int) -> int:
        """How many queries to run."""
        return min(8 if self.smoke else full, full, len(self.table.queries))

    def index(self, bins: int | None = None, threads: int = 1) -> Source:
        return indexed(self.space, self.table, bins, threads)

    def faster(self, work: str, ours: float, peer: str, theirs: float, at_least: float | None = None,
               note: str = "") -> None:
        self.add(Result(self.section, self.table.name, work, ours, "s", peer, theirs, speedup=True,
                        at_least=at_least, note=note))

    def within(self, work: str, ours: float, baseline: str, theirs: float, at_most: float | None = None,
               unit: str = "s", note: str = "") -> None:
        self.add(Result(self.section, self.table.name, work, ours, unit, baseline, theirs,
                        at_most=at_most, note=note))

    def figure(self, work: str, ours: float, unit: str, at_least: float | None = None,
               at_most: float | None = None, note: str = "") -> None:
        self.add(Result(self.section, self.table.name, work, ours, unit,
                        at_least=at_least, at_most=at_most, note=note))

    def add(self, result: Result) -> None:
        self.lines.append(result)
        print(result.line(), flush=True)


@dataclass
class Bench(Sheet):
    """A sheet, and the programs that some sections run beside the library."""
    sqlite_vec: Path
    client: Path  # the program built from client.c
    graphless: Path  # a build whose k-means does without the graph of centres
