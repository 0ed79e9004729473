"""The benchmark's tables, and the brute-force distance that answers are checked against."""

import gzip
import io
import re
import subprocess
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_digits

Array: TypeAlias = NDArray[Any]

ROOT = Path(__file__).resolve().parents[2]
REAL = "uniform-200000x14"
QUERIES = 4096
# Wider tables are stored as one vector column, which is never rescaled.
MOST_COLUMNS = 64


@dataclass(frozen=True)
class Table:
    name: str
    rows: Array  # NaN is a missing cell
    queries: Array  # float32, so that a query BLOB carries them exactly
    categorical: bool = False  # whether the last column is
    by_range: bool = False  # whether its index asks for normalize=range, whatever the default

    @property
    def width(self) -> int:
        return int(self.rows.shape[1])

    @property
    def is_vector(self) -> bool:
        return self.width > MOST_COLUMNS

    @cached_property
    def digest(self) -> str:
        checksum = zlib.crc32(np.ravel(self.rows).data, zlib.crc32(self.queries.tobytes()))
        return f"{self.name}-{checksum:08x}"

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        return np.fmin.reduce(self.rows).astype(float), np.fmax.reduce(self.rows).astype(float)

    @cached_property
    def scales(self) -> Array:
        low, high = self.bounds
        return np.where((high > low) & (not self.is_vector), high - low, 1.0)

    @cached_property
    def for_peers(self) -> tuple[Array, Array]:
        """Rows and queries, scaled, in float32. Centring them keeps the most of that precision."""
        centre = np.nanmedian(self.rows[:1000], 0)
        rows, queries = (((part - centre) / self.scales).astype(np.float32, order="C")
                         for part in (self.rows, self.queries))
        return rows, queries

    def head(self, count: int) -> "Table":
        return replace(self, rows=self.rows[:count])

    def with_gaps(self, share: float) -> "Table":
        gaps = np.random.default_rng(2).random(self.rows.shape) < share
        return replace(self, rows=np.where(gaps, np.nan, self.rows))

    def with_categories(self, kinds: int) -> "Table":
        random = np.random.default_rng(3)
        rows, queries = (np.column_stack([part, random.integers(kinds, size=len(part)).astype(part.dtype)])
                         for part in (self.rows, self.queries))
        return replace(self, rows=rows, queries=queries, categorical=True)

    def distances(self, query: Array, positions: Any = slice(None)) -> Array:
        """From the query to the rows at `positions` (all by default), in double precision."""
        query = query.astype(float)
        low, high = self.bounds
        gaps = np.abs(self.rows[positions] - query)
        np.copyto(gaps, np.maximum(query - low, high - query), where=np.isnan(gaps))
        gaps /= self.scales
        gaps[:, np.isnan(query)] = 0
        if self.categorical:
            gaps[:, -1] = gaps[:, -1] > 0
        result: Array = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        return result

    def distances_to(self, queries: Array, found: Array) -> Array:
        """True distances for a matrix of row positions, a line of it for each query."""
        return np.array([self.distances(query, positions) for query, positions in zip(queries, found)])


def generate(shape: str, count: int, width: int) -> Array:
    random = np.random.default_rng(1)
    shapes: dict[str, Callable[[], Array]] = {
        "uniform": lambda: random.random((count, width)),
        "clustered": lambda: (random.random((50, width))[random.integers(50, size=count)]
                              + random.normal(0, 0.04, (count, width))),
        "correlated": lambda: (random.normal(size=(count, 3)) @ random.normal(size=(3, width))
                               + random.normal(0, 0.1, (count, width))),
        "heavy": lambda: random.standard_t(2, (count, width)),
    }
    return shapes[shape]()


def from_csv(name: str, columns: range) -> Array:
    return np.loadtxt(ROOT / "examples/data" / name, delimiter=",", skiprows=1, usecols=columns)


def from_mlbench(name: str) -> Array:
    script = (f"data({name}, package='mlbench');"
              f"write.table(na.omit(Filter(is.numeric, {name})), row.names=FALSE, col.names=FALSE)")
    return np.loadtxt(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))


def from_fashion(part: str) -> Array:
    with gzip.open(f"/usr/share/datasets/fashion-mnist/{part}-images-idx3-ubyte.gz") as file:
        return np.frombuffer(file.read(), np.uint8, offset=16).reshape(-1, 784)


REAL_TABLES: dict[str, Callable[[], Array]] = {
    "letter": lambda: from_csv("letter.csv", range(1, 17)),
    "shuttle": lambda: from_csv("shuttle.csv", range(9)),
    "digits": lambda: np.array(load_digits().data),
    "breast-cancer": lambda: np.array(load_breast_cancer().data),
    "satellite": lambda: from_mlbench("Satellite"),
    "vehicle": lambda: from_mlbench("Vehicle"),
    "vowel": lambda: from_mlbench("Vowel"),
    "pima": lambda: from_mlbench("PimaIndiansDiabetes"),
    "boston": lambda: from_mlbench("BostonHousing"),
}


def load(name: str, most_rows: int | None = None) -> Table:
    """A real table by name, or a generated one such as `clustered-50000x8`."""
    if name == "fashion":
        rows, queries = from_fashion("train")[:most_rows], from_fashion("t10k")[:QUERIES]
    elif name in REAL_TABLES:
        rows = REAL_TABLES[name]()[:most_rows]
        queries = np.random.default_rng(1).permutation(rows)[:QUERIES]
    elif match := re.fullmatch(r"(uniform|clustered|correlated|heavy)-(\d+)x(\d+)", name):
        count = min(int(match[2]), most_rows or int(match[2]))
        queries, rows = np.split(generate(match[1], QUERIES + count, int(match[3])), [QUERIES])
    else:
        raise SystemExit(f"No table {name}: use fashion, {', '.join(REAL_TABLES)}, or SHAPE-ROWSxWIDTH "
                         "with a shape of uniform, clustered, correlated or heavy.")
    stored = "float32" if rows.shape[1] > MOST_COLUMNS else "float64"
    return Table(name, rows.astype(stored), queries.astype(np.float32))
