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
EARTH_RADIUS_KM = 6371.0088


@dataclass(frozen=True)
class Figures:
    """What aura_info says of each column. An index may take these from a sample, so they are not derived."""
    scale: Array
    mean: Array
    deviation: Array

    @staticmethod
    def of(columns: list[dict[str, Any]]) -> "Figures":
        """NaN stands for a figure that a column lacks, as a category does."""
        return Figures(*(np.array([column.get(key) for column in columns], float)
                         for key in ("scale", "mean", "deviation")))


@dataclass(frozen=True)
class Table:
    name: str
    rows: Array  # NaN is a missing cell
    queries: Array  # float32, so that a query BLOB carries them exactly
    categorical: bool = False  # whether the last column is
    by_range: bool = False  # whether its index asks for normalize=range, whatever the default
    is_place: bool = False  # whether its two columns are latitude and longitude, in degrees
    figures: Figures | None = None  # set by Source.describe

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
    def peers_digest(self) -> str:
        """Names the peers' cached files, which also depend on the scales."""
        return f"{self.digest}-{zlib.crc32(self.scales.tobytes()):08x}"

    @property
    def needs_figures(self) -> bool:
        return not (self.is_vector or self.is_place or self.by_range)

    @cached_property
    def scales(self) -> Array:
        if self.is_vector or self.is_place:
            return np.ones(self.width)
        if self.by_range:
            scales = np.fmax.reduce(self.rows) - np.fmin.reduce(self.rows)
        else:
            assert self.figures, "the table's index has not described it"
            scales = self.figures.scale
        return np.where(scales > 0, scales, 1.0)

    @cached_property
    def for_peers(self) -> tuple[Array, Array]:
        """Rows and queries, scaled, in float32. Centring them keeps the most of that precision."""
        centre = np.nanmedian(self.rows[:1000], 0)
        rows, queries = (((part - centre) / self.scales).astype(np.float32, order="C")
                         for part in (self.rows, self.queries))
        return rows, queries

    @cached_property
    def blank(self) -> Array:
        """Marks the rows with no values, which are nobody's neighbours."""
        marks: Array = np.isnan(self.rows).all(1)
        return marks

    def head(self, count: int) -> "Table":
        return replace(self, rows=self.rows[:count], figures=None)

    def with_gaps(self, share: float) -> "Table":
        gaps = np.random.default_rng(2).random(self.rows.shape) < share
        return replace(self, rows=np.where(gaps, np.nan, self.rows), figures=None)

    def with_categories(self, kinds: int) -> "Table":
        random = np.random.default_rng(3)
        rows, queries = (np.column_stack([part, random.integers(kinds, size=len(part)).astype(part.dtype)])
                         for part in (self.rows, self.queries))
        return replace(self, rows=rows, queries=queries, categorical=True, figures=None)

    def distances(self, query: Array, positions: Any = slice(None)) -> Array:
        """From the query to the rows at `positions` (all by default), in double precision."""
        query = query.astype(float)
        if self.is_place:
            return great_circle(self.rows[positions], query)
        terms = np.abs(self.rows[positions] - query)
        if self.figures:
            expected = np.hypot(query - self.figures.mean, self.figures.deviation)
            np.copyto(terms, expected, where=np.isnan(terms))
        terms /= self.scales
        if self.categorical:
            terms[:, -1] = self.rows[positions, -1] != query[-1]
        terms[:, np.isnan(query)] = 0
        result: Array = np.sqrt(np.einsum("ij,ij->i", terms, terms))
        if self.figures:
            result[self.blank[positions]] = np.inf
        return result

    def distances_to(self, queries: Array, found: Array) -> Array:
        """True distances for a matrix of row positions, a line of it for each query."""
        return np.array([self.distances(query, positions) for query, positions in zip(queries, found)])


def great_circle(places: Array, query: Array) -> Array:
    """In km, by the haversine formula."""
    across, along = np.sin(np.radians(places - query) / 2).T ** 2
    haversine = across + along * np.cos(np.radians(places[:, 0])) * np.cos(np.radians(query[0]))
    result: Array = 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))
    return result


def generate_places(count: int) -> Array:
    """Towns of Zipf's sizes, grouped in regions all over the globe, and a tenth of the places far out."""
    random, regions, towns = np.random.default_rng(1), 40, 5000

    def scatter(centres: Array, km: Any) -> Array:
        points = centres + random.normal(size=centres.shape) * np.reshape(km, (-1, 1)) / EARTH_RADIUS_KM
        on_sphere: Array = points / np.linalg.norm(points, axis=1, keepdims=True)
        return on_sphere
    anywhere = scatter(np.zeros((regions, 3)), 1)
    centres = scatter(anywhere[random.integers(regions, size=towns)], 600)
    sizes = 1 / np.arange(1, towns + 1)
    town = random.choice(towns, count, p=sizes / sizes.sum())
    spread = np.where(random.random(count) < 0.1, 150, 1 + 20 * np.sqrt(sizes[town]))
    x, y, z = scatter(centres[town], spread).T
    return np.degrees(np.column_stack([np.arcsin(z), np.arctan2(y, x)]))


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
    elif match := re.fullmatch(r"places-(\d+)", name):
        count = min(int(match[1]), most_rows or int(match[1]))
        queries, rows = np.split(generate_places(QUERIES + count), [QUERIES])
        return Table(name, rows, queries.astype(np.float32), is_place=True)
    else:
        raise SystemExit(f"No table {name}: use fashion, {', '.join(REAL_TABLES)}, places-ROWS, or "
                         "SHAPE-ROWSxWIDTH with a shape of uniform, clustered, correlated or heavy.")
    stored = "float32" if rows.shape[1] > MOST_COLUMNS else "float64"
    return Table(name, rows.astype(stored), queries.astype(np.float32))
