"""Judges auraknn's default answers on real tables beside scikit-learn's, and saves the figures."""

import argparse
import sqlite3
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np

from database import Database, Workspace
from measure import WrongAnswer
from quality_measures import MEASURES, OUTLIER_K
from quality_report import Figures
from quality_tables import EXAMPLE_LABELS, Imported, built_in, files_in

SMOKE_ROWS = 200


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="more CSV files, each folder a group")
    parser.add_argument("--no-built-in", action="store_true", help="only the folders' tables")
    parser.add_argument("--measures", nargs="+", choices=list(MEASURES), default=list(MEASURES))
    parser.add_argument("--labels", nargs="+", default=EXAMPLE_LABELS,
                        help="names of label columns; a table with none of them has its label last")
    parser.add_argument("--rows", type=int, default=2000, help="the most rows to take of a table")
    Workspace.add_arguments(parser)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    space = Workspace.from_arguments(arguments)
    most_rows = SMOKE_ROWS if arguments.smoke else arguments.rows
    groups = {} if arguments.no_built_in else built_in(space)
    for folder in arguments.folders:
        name = folder.resolve().name
        groups[str(folder) if name in groups else name] = files_in(folder)
    ours = Database(space.new_file(), space.library, np.empty(0)).value("SELECT aura_version()")
    figures = Figures(f"auraknn {ours} and scikit-learn {version('scikit-learn')}, "
                      f"on at most {most_rows:,} rows of each table.")
    failed = 0
    for group, files in groups.items():
        for name, csv in files.items():
            print(f"{group}: {name}", flush=True)
            try:
                table = Imported(space, csv, arguments.labels, most_rows)
                if len(table.values) <= OUTLIER_K:
                    raise sqlite3.DataError("too few labelled rows")
            except (sqlite3.Error, subprocess.CalledProcessError) as error:
                figures.left_out.append(f"{group}: {name} ({error})")
                continue
            for measure in arguments.measures:
                try:
                    figures.add(measure, group, name, MEASURES[measure](table))
                except (WrongAnswer, sqlite3.Error) as error:
                    figures.left_out.append(f"{group}: {name} ({measure} failed: {error})")
                    failed += 1
            space.clear()
    figures.write(arguments.directory / "quality.json")
    for name, block in figures.blocks().items():
        print(f"\n== {name}\n{block}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
