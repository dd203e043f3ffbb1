"""The ellipses that a map draws around the rows of each colour."""

import numpy as np
import pandas as pd

import factorwidgets as fw
from factorwidgets.charts.cloud import Cloud
from factorwidgets.charts.context import ChartContext
from factorwidgets.charts.outlines import outlines
from factorwidgets.charts.panel import Colours
from factorwidgets.charts.view import View

from .checks import check

MEANS = "confidence ellipse of a mean"
ROWS = "concentration ellipse"


def held(analysis, kind, points, name="outline"):
    """For each class that has an outline, whether it holds each of ``points[class]``."""
    cloud = Cloud(ChartContext(analysis, View(color="class", ellipses=kind)))
    found = {}
    for outline in outlines(cloud, Colours(), []):
        if outline["path"][0].startswith(name):
            code = int(outline["path"][0].split()[-1])
            corners = outline["x"] + 1j * outline["y"]
            places = np.atleast_2d(points[code])[:, :2] @ [1, 1j]
            sides = (np.diff(corners).conj() * (places[:, None] - corners[:-1])).imag
            found[code] = (sides > 0).all(axis=1)
    assert found
    return found


def measurements(rng, size, width=5, apart=1.0, classes=4):
    """A table with ``size`` rows in each class, and the classes' true means."""
    loadings = rng.normal(size=(2, width))
    means = apart * rng.normal(size=(classes, 2)) @ loadings
    codes = np.arange(size * classes) % classes
    noise = rng.normal(size=(len(codes), 2)) @ loadings + rng.normal(size=(len(codes), width))
    data = pd.DataFrame(means[codes] + noise).add_prefix("v")
    data["class"] = pd.Categorical(codes)
    return data, pd.DataFrame(means).add_prefix("v")


def covers(analysis, truth, name="outline"):
    return list(held(analysis, "confidence", analysis.project(truth).to_numpy(), name).values())


def counts(rng, size, spread):
    """Rows of very unequal totals, whose profiles vary by ``spread`` around their class's."""
    profiles = rng.dirichlet(np.full(8, 8), 4)
    codes = np.arange(4 * size) % 4
    own = [rng.dirichlet(one / spread) if spread else one for one in profiles[codes]]
    totals = 20 + rng.lognormal(4, 1.2, len(codes)).astype(int)
    data = pd.DataFrame(rng.multinomial(totals, own)).add_prefix("v")
    data["class"] = pd.Categorical(codes)
    return data, pd.DataFrame(1e6 * profiles).round().add_prefix("v")


def on_measurements(design, size, width=5, **weights):
    @check(MEANS, design, "coverage", runs=400, quick_runs=40)
    def trial(rng):
        data, truth = measurements(rng, size, width)
        options = {name: draw(rng, len(data)) for name, draw in weights.items()}
        return covers(fw.PCA(data, **options), truth)


on_measurements("classes of 30", 30)
on_measurements("classes of 4", 4)
on_measurements("more columns than rows", 8, width=100)
on_measurements("unequal weights", 25, weights=lambda rng, n: rng.lognormal(size=n))
on_measurements("unequal weights, classes of 8", 8, weights=lambda rng, n: rng.lognormal(size=n))


@check(MEANS, "frequency weights", "coverage", runs=400, quick_runs=40)
def repeated_rows(rng):
    chances = rng.uniform(0.25, 0.75, size=(4, 4))
    codes = np.arange(400) % 4
    data = pd.DataFrame(rng.binomial(1, chances[codes])).add_prefix("v")
    data = data.assign(**{"class": pd.Categorical(codes)}).value_counts().reset_index()
    truth = pd.DataFrame(chances).add_prefix("v")
    return covers(fw.PCA(data, freq_weights="count", numeric=list(truth)), truth)


@check(MEANS, "supplementary rows", "coverage", runs=400, quick_runs=40)
def supplementary_rows(rng):
    data, truth = measurements(rng, 20)
    return covers(fw.PCA(data, supplementary_rows=data.index < 32), truth, "supplementary")


@check(MEANS, "10% gaps", "coverage", runs=200, quick_runs=15)
def gaps(rng):
    data, truth = measurements(rng, 25)
    data[list(truth)] = data[list(truth)].mask(rng.random((len(data), 5)) < 0.1)
    return covers(fw.PCA(data, missing="impute"), truth)


def on_counts(design, spread):
    @check(MEANS, f"CA with unequal masses, {design}", "coverage", runs=400, quick_runs=40)
    def trial(rng):
        data, truth = counts(rng, 15, spread)
        return covers(fw.CA(data), truth)


on_counts("one profile in each class", 0)
on_counts("rows that differ", 0.05)


def on_dask(design, analysed):
    @check(MEANS, f"Dask, {design}", "coverage", runs=120, quick_runs=6)
    def trial(rng):
        import dask.dataframe as dd

        data, truth = measurements(rng, 2_000, classes=8)
        groups = {"a": ["v0", "v1"], "b": ["v2", "v3", "v4"]}
        frame = dd.from_pandas(data, npartitions=2)
        return covers(fw.PCA(frame) if analysed else fw.MFA(frame, groups), truth)


on_dask("by a supplementary variable", analysed=True)
on_dask("by an unused column", analysed=False)


@check(MEANS, "weighted classes one deviation from the centre", "power", runs=200, quick_runs=20)
def distinct_means(rng):
    data, _ = measurements(rng, 60, apart=0, classes=2)
    data["v0"] += np.where(data["class"] == 0, 1, -1) * data["v0"].std()
    data["v1"] += np.where(data["class"] == 0, 1, -1) * data["v1"].std()
    pca = fw.PCA(data, weights=rng.lognormal(0, 0.7, len(data)))
    return ~np.concatenate(list(held(pca, "confidence", np.zeros((2, 2))).values()))


def share_held(analysis, classes):
    """The share of each class's mass that lies in its concentration ellipse."""
    coord, masses = analysis.rows.coord.to_numpy(), analysis.rows.mass.to_numpy()
    inside = held(analysis, "concentration", [coord[classes == code] for code in range(4)])
    return [np.average(rows, weights=masses[classes == code]) for code, rows in inside.items()]


def of_rows(design, size, weighted=False):
    @check(ROWS, design, "coverage", runs=200, quick_runs=15)
    def trial(rng):
        data, _ = measurements(rng, size)
        weights = rng.lognormal(size=len(data)) if weighted else None
        return share_held(fw.PCA(data, weights=weights), data["class"])


of_rows("classes of 100", 100)
of_rows("classes of 6", 6)
of_rows("unequal weights", 40, weighted=True)


@check(ROWS, "CA with unequal masses", "coverage", runs=200, quick_runs=15)
def rows_of_counts(rng):
    data, _ = counts(rng, 40, 0)
    return share_held(fw.CA(data), data["class"])


@check(ROWS, "Dask, over the rows not drawn too", "coverage", runs=40, quick_runs=3)
def rows_of_dask(rng):
    import dask.dataframe as dd

    data, _ = measurements(rng, 4_000)
    pca = fw.PCA(dd.from_pandas(data, npartitions=2))
    coord = pca.project(data).to_numpy()
    inside = held(pca, "concentration", [coord[data["class"] == code] for code in range(4)])
    return [rows.mean() for rows in inside.values()]
