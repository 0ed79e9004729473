"""Print scikit-learn's scores, votes and means on random data without ties.

python3 tests/analysis/sklearn_fixture.py > tests/analysis/sklearn_fixture.csv

A 'known' row is scored among the other known rows. A 'new' row is scored and predicted from the known ones.
"""
import csv
import sys

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, LocalOutlierFactor
from sklearn.preprocessing import MinMaxScaler, StandardScaler

KNOWN, NEW = 60, 20
K = 7  # odd, so that a vote between two labels cannot tie

random = np.random.default_rng(1)
points = (random.standard_t(3, (KNOWN + NEW, 3)) * [1, 10, 100]).round(4)
labels = np.where(points[:, 0] + random.normal(size=len(points)) > 0, "up", "down")
targets = (points[:, 1] + random.normal(size=len(points))).round(4)

predictors = ("vote", KNeighborsClassifier, labels), ("value", KNeighborsRegressor, targets)

columns = {"role": ["known"] * KNOWN + ["new"] * NEW, "label": labels, "target": targets}
columns.update(zip("abc", points.T))
for name, scaler, power in ("range_l2", MinMaxScaler(), 2), ("zscore_l1", StandardScaler(), 1):
    scaled = scaler.fit(points[:KNOWN]).transform(points)
    known, new = scaled[:KNOWN], scaled[KNOWN:]
    options = {"n_neighbors": K, "p": power, "algorithm": "kd_tree"}
    lof = LocalOutlierFactor(novelty=True, **options).fit(known)
    distances = np.vstack([lof.kneighbors()[0], lof.kneighbors(new)[0]])
    columns[f"{name}_kth"] = distances[:, -1]
    columns[f"{name}_mean"] = distances.mean(axis=1)
    columns[f"{name}_lof"] = -np.concatenate([lof.negative_outlier_factor_, lof.score_samples(new)])
    for weights in "uniform", "distance":
        for kind, model, truth in predictors:
            fitted = model(weights=weights, **options).fit(known, truth[:KNOWN])
            columns[f"{name}_{kind}_{weights}"] = np.concatenate([fitted.predict(None), fitted.predict(new)])

writer = csv.writer(sys.stdout, lineterminator="\n")
writer.writerow(columns)
for row in zip(*columns.values()):
    writer.writerow(f"{cell:.11g}" if isinstance(cell, float) else cell for cell in row)
