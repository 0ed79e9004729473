"""Measured lines, their targets, and the file that keeps them between runs."""

import json
import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path


def processor() -> str:
    facts = dict(re.findall(r"^(.+?)\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    family = f" (family {facts['cpu family']})" if "cpu family" in facts else ""
    return f"{facts.get('model name', platform.machine())}{family}, {len(os.sched_getaffinity(0))} cores"


def quantity(value: float, unit: str) -> str:
    if unit == "s":
        value, unit = next(((value * factor, name) for factor, name in ((1e6, "µs"), (1e3, "ms"))
                            if value * factor < 1000), (value, unit))
    if unit == "%":
        return f"{value:.2f}%"
    digits = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits}{unit}" if unit == "x" else f"{digits} {unit}".strip()


@dataclass(frozen=True)
class Result:
    """With a peer, the target applies to the ratio; without one, to our own figure."""
    section: str
    table: str
    work: str
    ours: float
    unit: str = "s"
    peer: str = ""
    theirs: float = 0.0
    speedup: bool = False  # the ratio is theirs / ours, not ours / theirs
    at_least: float | None = None
    at_most: float | None = None
    note: str = ""

    @property
    def score(self) -> float:
        if not self.peer:
            return self.ours
        return self.theirs / self.ours if self.speedup else self.ours / self.theirs

    @property
    def missed(self) -> bool:
        return (self.at_least is not None and self.score < self.at_least
                or self.at_most is not None and self.score > self.at_most)

    @property
    def verdict(self) -> str:
        for sign, bound in (("≥", self.at_least), ("≤", self.at_most)):
            if bound is not None:
                outcome = "MISSED" if self.missed else "met"
                return f"{sign} {quantity(bound, 'x' if self.peer else self.unit)}: {outcome}"
        return ""

    def cells(self) -> list[str]:
        """Table, work, ours, peer, ratio and note, as text."""
        peer = ratio = ""
        if self.peer:
            peer = f"{self.peer}: {quantity(self.theirs, self.unit)}"
            ratio = quantity(self.score, "x") + (" the speed" if self.speedup else " as much")
        return [self.table, self.work, quantity(self.ours, self.unit), peer, ratio, self.note]

    def line(self) -> str:
        """For the terminal, which unlike the page shows the target."""
        *figures, note = self.cells()
        return "{:22} {:44} {:>10}  {:42} {:16} {:16} {}".format(*figures, self.verdict, note).rstrip()


@dataclass
class Results:
    path: Path
    machine: str = ""
    lines: list[Result] = field(default_factory=list)

    @staticmethod
    def read(path: Path) -> "Results":
        if not path.exists():
            return Results(path)
        saved = json.loads(path.read_text())
        return Results(path, saved["machine"], [Result(**line) for line in saved["lines"]])

    def replace(self, section: str, table: str, lines: list[Result]) -> None:
        self.lines = [old for old in self.lines if (old.section, old.table) != (section, table)] + lines
        saved = {"machine": self.machine, "lines": [asdict(line) for line in self.lines]}
        self.path.write_text(json.dumps(saved, indent=1))

    def of(self, section: str, table: str) -> list[Result]:
        return [line for line in self.lines if (line.section, line.table) == (section, table)]
