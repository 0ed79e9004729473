"""Run examples/penguins.py, and check its scores against brute force and its clusters against the species."""
import sys

import numpy as np
import pandas as pd
import penguins
from matplotlib.image import imread

birds = penguins.analyse(pd.read_csv("examples/data/penguins.csv").dropna(subset=["body_mass_g"]))
assert len(birds) == 342 and birds.score.is_monotonic_decreasing

sizes = birds.filter(regex="_(mm|g)$").to_numpy()
points = sizes / sizes.std(axis=0)
distances = np.linalg.norm(points[:, None] - points, axis=2)
np.fill_diagonal(distances, np.inf)
nearest = distances.argsort(axis=1)[:, :20]
near = np.take_along_axis(distances, nearest, axis=1)
density = 1 / np.maximum(near, near[nearest, -1]).mean(axis=1)
np.testing.assert_allclose(birds.score, density[nearest].mean(axis=1) / density, rtol=1e-7)

assert pd.crosstab(birds.cluster, birds.species).max(axis=1).sum() > 0.85 * len(birds)

penguins.main(sys.argv[1])
assert imread(sys.argv[1]).std() > 0, "the picture is blank"
