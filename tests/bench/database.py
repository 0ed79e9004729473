"""Database files that hold a table under an auraknn index, or under sqlite-vec."""

import argparse
import atexit
import json
import shutil
import sqlite3
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

import numpy as np

from datasets import Array, Figures, Table
from measure import Timing, expect_close, timed

# Every timed connection runs these, so that neither side is waiting for the disk.
PRAGMAS = "PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; PRAGMA mmap_size = 2000000000;"
NEAREST = "SELECT id, dist FROM nn WHERE query = ? AND k = {}"
VEC_NEAREST = "SELECT rowid, distance FROM vec WHERE v MATCH ? AND k = {}"


@dataclass(frozen=True)
class Workspace:
    library: Path
    cache: Path  # generated tables and peers' indexes, kept between runs
    scratch: Path  # copies to work on, which last as long as this process

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--library", type=Path, required=True, help="the auraknn extension")
        parser.add_argument("--directory", type=Path, required=True, help="for results and cached tables")
        parser.add_argument("--smoke", action="store_true", help="tiny tables: checks answers, not speed")

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Workspace":
        directory = arguments.directory.resolve()
        (directory / "cache").mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(prefix="scratch-", dir=directory))
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        return Workspace(arguments.library.resolve(), directory / "cache", scratch)

    def clear(self) -> None:
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir()

    def new_file(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch)) / "data.db"

    def cached(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self.cache / name
        if not path.exists():
            draft = self.new_file()
            write(draft)
            draft.rename(path)
        return path


class Database:
    def __init__(self, path: Path, extension: Path, queries: Array) -> None:
        self.path, self.extension, self.queries = path, extension, queries
        self.blobs = [(query.tobytes(),) for query in queries]
        self.connection = sqlite3.connect(":memory:")
        self.reconnect()

    def reconnect(self) -> None:
        self.connection.close()
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.enable_load_extension(True)
        self.connection.load_extension(str(self.extension))
        self.connection.executescript(PRAGMAS)

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, *parameters: object) -> Any:
        return self.rows(sql, *parameters)[0][0]

    def each(self, sql: str, count: int, parameters: Sequence[Sequence[Any]] = ()) -> list[float]:
        """Fetches every row for each of `count` queries, and keeps the last distance of each."""
        execute = self.connection.execute
        return [rows[-1][-1] if (rows := execute(sql, bound).fetchall()) else 0.0
                for bound in (parameters or self.blobs)[:count]]

    def first_query(self, sql: str) -> Timing:
        """Times opening the file, loading the extension and one query."""
        def work() -> list[float]:
            self.reconnect()
            return self.each(sql, 1)
        self.connection.close()
        return timed(work)

    def stored_bytes(self, prefix: str) -> int:
        return int(self.value("SELECT sum(pgsize) FROM dbstat WHERE name GLOB ?", f"*{prefix}_*"))


def column_names(table: Table) -> list[str]:
    if table.is_place:
        return ["lat", "lon"]
    return ["v"] if table.is_vector else [f"a{number}" for number in range(table.width)]


def write_tables(path: Path, columns: list[str], **tables: Array) -> None:
    """Writes each matrix as a table, with ids from 1. A column named `v` holds a whole row as a BLOB."""
    connection = sqlite3.connect(path)
    for name, matrix in tables.items():
        packed = columns == ["v"]
        declared = ", ".join(f"{column} {'BLOB' if packed else 'REAL'}" for column in columns)
        rows: Iterable[Any] = ([row.tobytes()] if packed else row.tolist() for row in matrix)
        connection.execute(f"CREATE TABLE {name}(id INTEGER PRIMARY KEY, {declared})")
        connection.executemany(f"INSERT INTO {name} VALUES (NULL{', ?' * len(columns)})", rows)
    connection.commit()
    connection.close()


class Source(Database):
    """A private copy of a table as `records`, with `queries` beside it and, once built, the index `nn`."""

    def __init__(self, space: Workspace, table: Table, threads: int = 1) -> None:
        self.table, self.threads, self.columns = table, threads, column_names(table)
        self.build_seconds = 0.0
        values = ", ".join(f"q.{column}" for column in self.columns)
        self.query_of_row = values if table.is_vector else f"aura_vector({values})"
        original = space.cached(f"{table.digest}.db", lambda path: write_tables(
            path, self.columns, records=table.rows, queries=table.queries))
        super().__init__(Path(shutil.copy(original, space.new_file())), space.library, table.queries)

    def reconnect(self) -> None:
        super().reconnect()
        self.rows("SELECT aura_config('threads', ?)", self.threads)

    def build(self, bins: int | None = None) -> Timing:
        options = ["records"]
        options += [] if self.table.is_place else [f"columns=({', '.join(self.columns)})"]
        options += [f"bins={bins}"] if bins else []
        options += [f"categorical={self.columns[-1]}"] if self.table.categorical else []
        options += ["normalize=range"] if self.table.by_range else []
        self.rows("DROP TABLE IF EXISTS nn")
        sql = f"CREATE VIRTUAL TABLE nn USING aura_knn({', '.join(options)})"
        timing = timed(lambda: self.rows(sql))
        self.build_seconds = timing.seconds
        return timing

    def describe(self) -> None:
        """Gives the table the figures that the index measures distances by."""
        if self.table.needs_figures:
            columns = json.loads(self.value("SELECT aura_info('nn')"))["columns"]
            self.table = replace(self.table, figures=Figures.of(columns))

    def verify(self, k: int = 100) -> None:
        self.describe()
        query = self.queries[0]
        ids, found = np.array(self.rows(NEAREST.format(k), query.tobytes())).reshape(-1, 2).T
        truth = self.table.distances(query)
        # Formulas for an arc differ in their rounding, though by far less than a millimetre.
        slack = 1e-6 if self.table.is_place else 1e-12
        expect_close("nearest distances", found, np.sort(truth)[:k], absolute=slack)
        expect_close("the neighbours' own distances", found, truth[ids.astype(int) - 1], absolute=slack)

    def verify_after_writes(self) -> None:
        """Reads the source back and checks the index against what it now holds."""
        rows = self.rows(f"SELECT {', '.join(self.columns)} FROM records ORDER BY id")
        self.table = replace(self.table, rows=np.array(rows, float))
        self.verify()

    def warm(self) -> None:
        """A scan reads every value, so the index has them cached afterwards."""
        self.each(NEAREST.format(1) + " AND method = 'scan'", 1)

    def afresh(self, sql: str, *parameters: object) -> Timing:
        """Times a whole-table statement on a new, warm connection, which holds no earlier result."""
        self.reconnect()
        self.warm()
        return timed(lambda: self.rows(sql, *parameters))

    def job(self, sql: str, *parameters: object) -> Timing:
        """The same beside a peer, whose idle threads spin for a while after its turn and take a core."""
        time.sleep(0.2)
        return self.afresh(sql, *parameters)

    def join_sql(self, results: str, limit: str) -> str:
        """A batch join. Its last parameter is the number of queries."""
        return (f"SELECT {results} FROM queries q JOIN nn ON nn.query = {self.query_of_row} AND {limit} "
                "WHERE q.id <= ?")

    def join(self, k: int, count: int) -> tuple[int, float]:
        """The batch join for the first `count` queries: how many neighbours, and their summed distance."""
        neighbours, total = self.rows(self.join_sql("count(*), sum(nn.dist)", "nn.k = ?"), k, count)[0]
        return neighbours, total

    def plain_scan(self, k: int, count: int, condition: str = "1") -> list[float]:
        """The same search in SQL alone."""
        scales = enumerate(zip(self.columns, self.table.scales), 1)
        terms = [f"(r.{name} - ?{n}) * (r.{name} - ?{n}) * {scale ** -2:.17g}" for n, (name, scale) in scales]
        sql = f"SELECT id, {' + '.join(terms)} FROM records r WHERE {condition} ORDER BY 2 LIMIT {k}"
        return [squared ** 0.5 for squared in self.each(sql, count, self.queries[:count].tolist())]


def described(space: Workspace, table: Table) -> Table:
    """The table with its figures, which peers and brute force need."""
    if not table.needs_figures:
        return table
    source = Source(space, table)
    source.build()
    source.describe()
    source.connection.close()
    return source.table


def indexed(space: Workspace, table: Table, bins: int | None = None, threads: int = 1) -> Source:
    source = Source(space, table, threads)
    source.build(bins)
    source.warm()
    source.verify()
    return source
