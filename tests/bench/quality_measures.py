"""How good default answers are, beside scikit-learn's. Each measure gives a table's line, if it has one."""

import math
import re
from functools import partial
from typing import Any, Callable, TypeAlias

import numpy as np
from sklearn.ensemble import IsolationForest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler

from datasets import Array
from measure import WrongAnswer
from quality_tables import Imported, number

# Figures by their column's heading.
Line: TypeAlias = dict[str, float]

K = 10
OUTLIER_K = 20  # auraknn's default
TYPO_FACTOR = 1000
TYPOS = 3
SCALERS = (MinMaxScaler, StandardScaler)
COORDINATE = re.compile(r"(.*_)?(lat|latitude|lon|lng|long|longitude)", re.IGNORECASE)


def mean_filled(values: Array) -> Array:
    filled: Array = SimpleImputer(keep_empty_features=True).fit_transform(values)
    return filled


def knocked_out(table: Imported, share: float) -> Array:
    """A mask of that share of the cells that have values."""
    chosen: Array = (np.random.default_rng(2).random(table.values.shape) < share) & ~np.isnan(table.values)
    return chosen


def our_scores(table: Imported) -> Array:
    """Each row's outlier score, or 0 if it has none."""
    scores = np.zeros(len(table.values))
    for row, score in table.rows("SELECT id, score FROM nn WHERE outlier = 'kth'"):
        scores[row - 1] = score or 0
    return scores


def our_view(table: Imported) -> tuple[Array, Array]:
    """The edges from each row to its neighbours, and each row's outlier score."""
    return np.array(table.rows(f"SELECT id - 1, neighbor - 1 FROM aura_graph('nn', {K})")), our_scores(table)


def their_view(scaler: Any, values: Array) -> tuple[Array, Array]:
    points = scaler().fit_transform(mean_filled(values))
    distances, found = NearestNeighbors(n_neighbors=OUTLIER_K, algorithm="brute").fit(points).kneighbors()
    return np.column_stack([np.repeat(np.arange(len(values)), K), found[:, :K].ravel()]), distances[:, -1]


def typical_cells(table: Imported) -> list[tuple[int, int]]:
    """In a few columns, the row whose value is the median in size of those that are not 0."""
    cells = []
    for column in np.random.default_rng(3).permutation(len(table.columns)):
        sizes = np.abs(table.values[:, column])
        rows = np.flatnonzero(sizes > 0)
        # A flag has no typical value, and a coordinate times 1,000 is no place at all.
        if len(np.unique(sizes[rows])) > 2 and not COORDINATE.fullmatch(table.columns[column].strip()):
            cells.append((rows[np.argsort(sizes[rows], kind="stable")[len(rows) // 2]], column))
    return cells[:TYPOS]


def after_typo(edges: Array, view: tuple[Array, Array], row: int) -> tuple[float, float]:
    """The share of the edges between other rows that stay, and whether the row is the top outlier."""
    later, scores = view
    key = [len(scores), 1]
    stay = np.isin(edges[(edges != row).all(1)] @ key, later @ key)
    return float(stay.mean()), float(scores.argmax() == row)


def typo(table: Imported) -> Line:
    scalers = (*SCALERS, RobustScaler)
    before = [our_view(table)] + [their_view(scaler, table.values) for scaler in scalers]
    trials = []
    for row, column in typical_cells(table):
        cell = np.zeros(table.values.shape, bool)
        cell[row, column] = True
        with table.changed(cell, float(table.values[row, column] * TYPO_FACTOR)) as values:
            after = [our_view(table)] + [their_view(scaler, values) for scaler in scalers]
        trials.append([after_typo(edges, view, row) for (edges, _), view in zip(before, after)])
    if not trials:
        return {}
    ours, *usual, robust = np.mean(trials, 0)
    sides = {"auraknn": ours, "min-max or standard": np.max(usual, 0), "RobustScaler": robust}
    return {f"{what}: {side}": float(figures[position])
            for position, what in enumerate(("stay", "top")) for side, figures in sides.items()}


def our_votes(table: Imported, classes: Array) -> Array:
    """Each row's class by its neighbours' vote, or the commonest class if it has no neighbours."""
    table.rows("CREATE TEMP TABLE classes(class)")
    table.connection.executemany("INSERT INTO classes VALUES (?)", classes[:, None].tolist())
    votes = np.full(len(classes), np.bincount(classes).argmax())
    for row, vote in table.rows(f"SELECT g.id, aura_vote(c.class, g.dist) FROM aura_graph('nn', {K}) g "
                                "JOIN classes c ON c.rowid = g.neighbor GROUP BY g.id"):
        votes[row - 1] = vote
    table.rows("DROP TABLE classes")
    return votes


def vote(share: float, table: Imported) -> Line:
    if not table.has_classes:
        return {}
    classes = np.unique(table.labels, return_inverse=True)[1]

    def theirs(values: Array, metric: str) -> float:
        # With no rows to predict, the classifier predicts each of its own from the others.
        model = KNeighborsClassifier(K, algorithm="brute", metric=metric)
        return max(balanced_accuracy_score(classes, model.fit(points, classes).predict(None))
                   for points in (scaler().fit_transform(values) for scaler in SCALERS))
    with table.changed(knocked_out(table, share), math.nan) as values:
        return {"auraknn": balanced_accuracy_score(classes, our_votes(table, classes)),
                "nan_euclidean": theirs(values, "nan_euclidean"),
                "mean filling": theirs(mean_filled(values), "euclidean")}


def our_filling(table: Imported, values: Array) -> Array:
    filled, names = values.copy(), [name.strip() for name in table.columns]
    for row, name, value in table.rows(f"SELECT id, name, value FROM aura_impute('nn', {K})"):
        filled[row - 1, names.index(name.strip())] = value
    return filled


def their_filling(scaler: Any, values: Array) -> Array:
    imputer = KNNImputer(n_neighbors=K, keep_empty_features=True)
    filled: Array = scaler.inverse_transform(imputer.fit_transform(scaler.fit_transform(values)))
    return filled


def impute(share: float, table: Imported) -> Line:
    hidden, deviations = knocked_out(table, share), np.nanstd(table.values, 0)
    rows, columns = np.nonzero(hidden & (deviations > 0))

    def error(filled: Array) -> float:
        return float(np.sqrt(np.mean(((filled - table.values)[rows, columns] / deviations[columns]) ** 2)))
    with table.changed(hidden, math.nan) as values:
        ours = error(our_filling(table, values))
    if math.isnan(ours):
        raise WrongAnswer("aura_impute left a gap unfilled")
    return {"auraknn": ours, "KNNImputer": min(error(their_filling(scaler(), values)) for scaler in SCALERS),
            "mean filling": error(mean_filled(values))}


def outliers(table: Imported) -> Line:
    marked = [number(label) == 1 for label in table.labels]
    if not table.marks_outliers or len(set(marked)) < 2:
        return {}
    values = mean_filled(table.values)
    forest = IsolationForest(n_estimators=300, random_state=1).fit(values)
    return {"auraknn": roc_auc_score(marked, our_scores(table)),
            "isolation forest": roc_auc_score(marked, -forest.score_samples(values))}


def at_shares(measure: Callable[[float, Imported], Line], shares: tuple[float, ...], table: Imported) -> Line:
    """A measure's figures side by side, with each of those shares of the cells knocked out."""
    return {f"{share:.0%}: {side}": figure
            for share in shares for side, figure in measure(share, table).items()}


# Each is also a block of docs/quality.md.
MEASURES: dict[str, Callable[[Imported], Line]] = {
    "typo": typo,
    "vote": partial(at_shares, vote, (0, 0.1, 0.3)),
    "impute": partial(at_shares, impute, (0.1, 0.3)),
    "outliers": outliers,
}
