"""Rewrites the tables of docs/quality.md from the figures that quality.py saved."""

import argparse
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean

from pages import fill, markdown


@dataclass
class Figures:
    setting: str
    left_out: list[str] = field(default_factory=list)
    # By measure, group of tables, table and heading.
    lines: dict[str, dict[str, dict[str, dict[str, float]]]] = field(default_factory=dict)

    def add(self, measure: str, group: str, table: str, line: dict[str, float]) -> None:
        if line:
            self.lines.setdefault(measure, {}).setdefault(group, {})[table] = line

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1))

    def listing(self, measure: str) -> str:
        """A row for each table, each group's mean, and the mean of all."""
        groups = self.lines[measure]
        every = [line for tables in groups.values() for line in tables.values()]
        headings = list(every[0])

        def means(group: str, lines: list[dict[str, float]]) -> list[str]:
            return [group, f"**mean of {len(lines)}**",
                    *(f"**{fmean(line[heading] for line in lines):.3f}**" for heading in headings)]
        rows = []
        for group, tables in groups.items():
            rows += [[group, table, *(f"{line[heading]:.3f}" for heading in headings)]
                     for table, line in tables.items()]
            rows.append(means(group, list(tables.values())))
        return markdown(["group", "table", *headings], rows + [means("all", every)] * (len(groups) > 1))

    def blocks(self) -> dict[str, str]:
        setting = self.setting + (f" Left out: {'; '.join(self.left_out)}." if self.left_out else "")
        return {measure: self.listing(measure) for measure in self.lines} | {"setting": setting}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("docs", type=Path)
    arguments = parser.parse_args()
    if not arguments.results.exists():
        parser.error(f"there is no {arguments.results}: run `make bench-quality` first")
    fill(arguments.docs / "quality.md", Figures(**json.loads(arguments.results.read_text())).blocks())


if __name__ == "__main__":
    main()
