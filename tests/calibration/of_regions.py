"""The bootstrap's regions on dims 1 and 2, and its intervals for their eigenvalues.

The truth is the analysis of a huge table with no gaps, rotated onto the sample's map.
"""

from functools import cache

import numpy as np
import pandas as pd

import factorwidgets as fw

from .checks import check
from .designs import answers, clumped, rates, scattered, two_blocks, weights

HUGE, PLANE = 100_000, ["dim1", "dim2"]
RATES = rates(np.random.default_rng(0), 2, 20, 12, 1, 0.5)


def imputed(rng, n):
    data = scattered(rng, two_blocks(rng, n, 8, 0.6, 0.4), 0.2 * (n < HUGE))
    return fw.PCA(data)


def imputed_answers(rng, n):
    return fw.MCA(scattered(rng, answers(rng, 2, n, 6), 0.15 * (n < HUGE)))


def rare(rng, n):
    return fw.MCA(answers(rng, 2, n, 6, shares=(0.4, 0.3, 0.27, 0.03)))


def grouped(rng, n):
    data = two_blocks(rng, n, 8, 0.6, 0.55)
    return fw.MFA(data, {"a": ["v0", "v1", "v4"], "b": ["v2", "v3", "v5", "v6", "v7"]})


def clumps(rng, n):
    return fw.CA(clumped(rng, RATES * n, 5 if n < HUGE else 1e9))


DESIGNS = {
    "PCA, close eigenvalues": (100, lambda rng, n: fw.PCA(two_blocks(rng, n, 8, 0.62, 0.58))),
    "PCA, 30 × 80": (30, lambda rng, n: fw.PCA(two_blocks(rng, n, 80, 0.5, 0.3))),
    "PCA, weights": (
        150,
        lambda rng, n: fw.PCA(two_blocks(rng, n, 8, 0.6, 0.5), weights=weights(rng, n)),
    ),
    "PCA, 20% gaps, imputed": (200, imputed),
    "MCA, 15% gaps, imputed": (200, imputed_answers),
    "MCA, rare levels": (120, rare),
    "MCA, Burt": (150, lambda rng, n: fw.MCA(answers(rng, 2, n, 6), burt=True)),
    "MFA, close eigenvalues": (150, grouped),
    "CA, 2.5 in a cell": (2, lambda rng, n: fw.CA(rng.poisson(RATES * n))),
    "CA, clumped": (20, clumps),
}


@cache
def truth_of(name):
    return DESIGNS[name][1](np.random.default_rng(0), HUGE)


def rotated(truth, analysis):
    """The truth's result tables, on the analysis's first two axes."""
    name = "columns" if len(truth.columns) else "categories"
    points, ours = getattr(truth, name), getattr(analysis, name)
    coord = ours.coord[PLANE].mul(ours.mass, axis=0).reindex(points.coord.index).fillna(0)
    left, _, right = np.linalg.svd(points.coord[PLANE].T @ coord)
    turn = pd.DataFrame(left @ right, PLANE, PLANE)
    tables = {name: points.coord[PLANE] @ turn}
    if isinstance(truth, fw.CA):
        return tables | {"rows": truth.rows.coord[PLANE] @ turn}
    if name == "categories":
        squares = (points.vtest[PLANE] @ turn).pow(2).mul(1 - 6 * points.mass, axis=0) / HUGE
        return tables | {"variables": squares.groupby(level=0).sum()}
    if isinstance(truth, fw.MFA):
        squares = (tables[name] ** 2).mul(points.mass, axis=0)
        tables["groups"] = squares.groupby(list("aabbabbb")).sum()
    return tables | {"variables": tables[name] ** 2}


def declare(result, name, holders):
    n, design = DESIGNS[name]

    @check(result, name, "coverage", runs=70, quick_runs=4)
    def trial(rng):
        truth, analysis = truth_of(name), design(rng, n)
        bootstrap = analysis.bootstrap(60)
        if not holders:  # an interval that is not given misleads nobody
            axes, values = bootstrap.axes[:2], truth.eigenvalues["eigenvalue"][:2]
            return ~((values < axes["low"]) | (values > axes["high"]))
        tables = rotated(truth, analysis)
        held = []
        for holder in holders & tables.keys():
            inside = getattr(bootstrap, holder).contains(tables[holder])
            held += inside[inside.index.isin(tables[holder].index)].tolist()  # no "(missing)"
        return held


for name in DESIGNS:
    declare("bootstrap, points", name, {"columns", "categories", "rows"})
for name in ("PCA, close eigenvalues", "MCA, rare levels"):
    declare("bootstrap, variables", name, {"variables"})
declare("bootstrap, groups", "MFA, close eigenvalues", {"groups"})
for name in ("PCA, close eigenvalues", "PCA, 30 × 80", "MCA, Burt"):
    declare("bootstrap, eigenvalues", name, set())
declare("bootstrap, eigenvalues", "CA, 2.5 in a cell", set())
