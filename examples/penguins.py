"""Plot the clusters and outliers of a pandas DataFrame.

From the repository root: python3 examples/penguins.py penguins.png
"""
# Debian ships pandas and matplotlib without their types.
# mypy: disable-error-code="import"
import sqlite3
import sys
from contextlib import closing

import auraknn
import pandas as pd
from matplotlib.figure import Figure


def analyse(birds: pd.DataFrame) -> pd.DataFrame:
    """Return the birds with two more columns, cluster and score, the highest outlier score first."""
    with closing(sqlite3.connect(":memory:")) as connection:
        auraknn.load(connection)
        birds.to_sql("birds", connection)
        connection.execute("CREATE VIRTUAL TABLE nn USING aura_knn(birds, exclude=year, normalize=zscore)")
        return pd.read_sql(
            """SELECT birds.*, c.cluster, nn.score
               FROM aura_kmeans('nn', 3, 1) AS c
               JOIN birds ON birds.rowid = c.id
               JOIN nn ON nn.id = c.id AND nn.outlier = 'lof' AND nn.k = 20
               ORDER BY nn.score DESC""",
            connection,
            index_col="index",
        )


def plot(birds: pd.DataFrame, outliers: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(7, 4.5), layout="tight")
    axes = figure.subplots()
    x, y = "flipper_length_mm", "bill_length_mm"
    for cluster, group in birds.groupby("cluster"):
        axes.scatter(group[x], group[y], s=16, label=f"cluster {cluster}, mostly {group.species.mode()[0]}")
    axes.scatter(outliers[x], outliers[y], s=130, facecolors="none", edgecolors="black", label="outlier")
    for _, bird in outliers.iterrows():
        axes.annotate(f"{bird.score:.2f}", (bird[x], bird[y]), xytext=(8, -3), textcoords="offset points")
    axes.margins(x=0.08)
    axes.set(xlabel="flipper length (mm)", ylabel="bill length (mm)")
    axes.set_title("Penguins: k-means clusters and the highest local outlier factors")
    axes.legend(loc="lower right")
    return figure


def main(picture: str) -> None:
    birds = analyse(pd.read_csv("examples/data/penguins.csv").dropna(subset=["body_mass_g"]))
    outliers = birds.head(5)
    print(outliers[["species", "cluster", "score"]].to_csv(), end="")
    plot(birds, outliers).savefig(picture, dpi=100)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "penguins.png")
