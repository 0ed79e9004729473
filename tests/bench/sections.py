"""Every section of the benchmark: what it runs, and on which tables unless others are named."""

from typing import Callable

import analysis
import filters
import graphs
import grid
import growth
import interfaces
import places
import searches
import writes
from context import Bench
from datasets import REAL

SECTIONS: dict[str, tuple[Callable[[Bench], None], list[str]]] = {
    "search": (searches.readme_query, [REAL]),
    "hnsw": (searches.hnsw, [REAL]),
    "interfaces": (interfaces.interfaces, [REAL]),
    "build": (searches.build, [REAL]),
    "open": (searches.first_query, [REAL]),
    "grid": (grid.grid, grid.NARROW + grid.WIDE),
    "untuned": (grid.grid, grid.UNTUNED),
    "bins": (grid.bin_counts, ["uniform-200000x4", REAL, "clustered-200000x14", "correlated-50000x40",
                               "heavy-200000x14", "letter", "shuttle"]),
    "scaling": (grid.scaling, ["clustered-1000000x3", REAL, "uniform-2000000x14"]),
    "growth": (growth.growth, ["uniform-100000x4"]),
    "filters": (filters.filters, [REAL]),
    "radius": (filters.radius, [REAL, "letter", "shuttle"]),
    "messy": (filters.messy, [REAL]),
    "places": (places.places, ["places-1000000"]),
    "writes": (writes.writes, [REAL]),
    "messy-writes": (writes.messy_writes, ["heavy-200000x14"]),
    "cache": (writes.small_cache, ["uniform-2000000x14"]),
    "vectors": (searches.vectors, ["fashion", "uniform-20000x384"]),
    "outliers": (analysis.outliers, ["letter", "shuttle"]),
    "few-outliers": (analysis.few_outliers, [REAL]),
    "impute": (analysis.impute, ["correlated-20000x14"]),
    "graph": (graphs.exact_graph, [REAL]),
    "znp": (graphs.approximate_graph, ["fashion"]),
    "kmeans": (analysis.kmeans, [REAL, "letter", "shuttle"]),
    "kmeans-graph": (analysis.kmeans_graph, [REAL, "letter", "shuttle"]),
}
