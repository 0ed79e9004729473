"""The CSV files that answers are judged on, imported and indexed as a user would."""

import json
import math
import sqlite3
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Sequence

import numpy as np

from database import Database, Workspace
from datasets import ROOT, Array

EXAMPLE_LABELS = ("lettr", "species")
MISSING = ("", "na", "n/a", "nan", "null", "?")
TRUTHS = {"true": 1.0, "false": 0.0}

# Each table's R package and name, and the column to use as its label.
R_LABELLED = {
    "glass": ("mlbench", "Glass", "Type"),
    "pima": ("mlbench", "PimaIndiansDiabetes", "diabetes"),
    "satellite": ("mlbench", "Satellite", "classes"),
    "sonar": ("mlbench", "Sonar", "Class"),
    "vehicle": ("mlbench", "Vehicle", "Class"),
    "vowel": ("mlbench", "Vowel", "Class"),
    "boston": ("mlbench", "BostonHousing", "medv"),
    "concrete": ("modeldata", "concrete", "compressive_strength"),
    "credit": ("modeldata", "credit_data", "Status"),
    "churn": ("modeldata", "mlc_churn", "churn"),
    "hpc": ("modeldata", "hpc_data", "class"),
}
# The same, and the classes that count as outliers.
R_OUTLIERS = {
    "breast-cancer": ("mlbench", "BreastCancer", "Class", "malignant"),
    "glass": ("mlbench", "Glass", "Type", "6"),
    "ionosphere": ("mlbench", "Ionosphere", "Class", "bad"),
    "satellite": ("mlbench", "Satellite", "classes", "cotton crop", "damp grey soil", "vegetation stubble"),
    "shuttle": ("mlbench", "Shuttle", "Class", "Fpv.Close", "Fpv.Open", "Bypass", "Bpv.Close", "Bpv.Open"),
}


def export_from_r(path: Path, package: str, name: str, label: str, *outliers: str) -> None:
    """Writes the table with its label last. A class is written as text, even if R's name for it is 1."""
    if outliers:
        last = f"t$is_outlier <- as.integer(y %in% c({', '.join(map(repr, outliers))}))"
    else:
        last = "t$label <- if (is.factor(y)) paste('class', y) else y"
    subprocess.run(["Rscript", "-e", f"data({name}, package='{package}'); t <- as.data.frame({name});"
                    f"y <- t${label}; t${label} <- NULL; {last};"
                    "names(t) <- make.unique(tolower(names(t)));"  # SQL's names ignore case.
                    "write.csv(t, commandArgs(TRUE)[1], row.names=FALSE)", str(path)], check=True)


def files_in(folder: Path) -> dict[str, Path]:
    files = {path.stem: path for path in sorted(folder.glob("*.csv"))}
    if not files:
        raise SystemExit(f"{folder} holds no .csv files.")
    return files


def built_in(space: Workspace) -> dict[str, dict[str, Path]]:
    """The files of each group, by name."""
    def exported(name: str, recipe: tuple[str, ...]) -> Path:
        return space.cached(f"{name}-{'-'.join(recipe[2:])}.csv", lambda path: export_from_r(path, *recipe))
    labelled = {name: exported(name, recipe) for name, recipe in R_LABELLED.items()}
    return {"built-in": files_in(ROOT / "examples/data") | labelled,
            "built-in outliers": {name: exported(name, recipe) for name, recipe in R_OUTLIERS.items()}}


def is_missing(cell: str | None) -> bool:
    return cell is None or cell.strip().lower() in MISSING


def number(cell: str | None) -> float:
    """NaN for what is no number."""
    text = (cell or "").strip().lower()
    try:
        return float(TRUTHS.get(text, text))
    except ValueError:
        return math.nan


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Imported(Database):
    """A sample of a file's labelled rows as the table `t`, with rowids from 1, under the index `nn`."""

    def __init__(self, space: Workspace, csv: Path, labels: Sequence[str], most_rows: int) -> None:
        path = space.new_file()
        subprocess.run(["sqlite3", "-bail", "-init", "/dev/null", str(path),
                        f".import --csv {json.dumps(str(csv), ensure_ascii=False)} whole"], check=True)
        super().__init__(path, space.library, np.empty(0))
        header = [name for name, in self.rows("SELECT name FROM pragma_table_info('whole')")]
        if not header:
            raise sqlite3.DataError("the file is empty")
        self.label = next((name for name in header if name in labels), header[-1])
        self.keep_sample(most_rows)
        self.rows(f"CREATE VIRTUAL TABLE nn USING aura_knn(t, exclude={quoted(self.label)})")
        info = json.loads(self.value("SELECT aura_info('nn')"))
        skipped = {column["name"].strip() for column in info["skipped"]} | {self.label.strip()}
        self.columns = [name for name in header if name.strip() not in skipped]
        # What a peer is handed: the same columns, with NaN for a gap.
        self.values: Array = np.array([[number(cell) for cell in self.cells(name)]
                                       for name in self.columns]).T
        self.labels: Array = np.array(self.cells(self.label))

    def keep_sample(self, most_rows: int) -> None:
        ids = [row for row, label in self.rows(f"SELECT rowid, {quoted(self.label)} FROM whole")
               if not is_missing(label)]
        kept = np.random.default_rng(1).permutation(ids)[:most_rows].tolist()
        self.rows("CREATE TABLE t AS SELECT * FROM whole WHERE rowid IN (SELECT value FROM json_each(?)) "
                  "ORDER BY rowid", json.dumps(kept))

    def cells(self, column: str) -> list[Any]:
        return [cell for cell, in self.rows(f"SELECT {quoted(column)} FROM t ORDER BY rowid")]

    @property
    def marks_outliers(self) -> bool:
        return "outlier" in self.label.lower()

    @property
    def has_classes(self) -> bool:
        kinds = set(self.labels)
        return not self.marks_outliers and (len(kinds) == 2 or any(map(math.isnan, map(number, kinds))))

    @contextmanager
    def changed(self, cells: Array, value: float) -> Iterator[Array]:
        """For a while, the cells of a mask hold the value, or are blank for NaN. Gives the peers' copy."""
        text = "" if math.isnan(value) else repr(value)
        self.rows("BEGIN")
        try:
            for name, chosen in zip(self.columns, cells.T):
                self.connection.executemany(f"UPDATE t SET {quoted(name)} = ? WHERE rowid = ?",
                                            ((text, int(row) + 1) for row in np.flatnonzero(chosen)))
            yield np.where(cells, value, self.values)
        finally:
            self.connection.rollback()
