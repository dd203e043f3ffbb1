"""The regions that resampling the judges of a panel gives, on dims 1 and 2.

The truth is the map of a huge panel, on the scale of the small one and rotated onto its map.
"""

from functools import cache

import numpy as np
import pandas as pd

import factorwidgets as fw

from .checks import check

HUGE, PLANE, ATTRIBUTES = 3_000, ["dim1", "dim2"], 4
# The products, the judges, the strength of each true axis, and the share of products not tasted.
DESIGNS = {
    "20 judges, distinct axes": (10, 20, (1.5, 0.8), 0),
    "12 judges, close eigenvalues": (10, 12, (1, 0.95), 0),
    "15 judges, weak agreement": (12, 15, (0.45, 0.35), 0),
    "15 judges, three axes": (12, 15, (1.2, 0.9, 0.8), 0),
    "5 judges": (8, 5, (1.5, 1), 0),
    "15 judges, 15% not tasted": (12, 15, (1.3, 0.9), 0.15),
}


def ratings(rng, n_products, n_judges, strengths):
    """Of shape (n_judges, n_products, n_attributes). Each judge reads the axes in their own way."""
    axes = np.random.default_rng(0).normal(size=(n_products, len(strengths)))
    axes = np.linalg.qr(axes - axes.mean(axis=0))[0] * np.sqrt(n_products) * strengths
    seen = axes @ rng.normal(size=(n_judges, len(strengths), ATTRIBUTES))
    return seen + rng.normal(size=seen.shape)


def analysed(rng, n_products, n_judges, strengths, absent):
    values = ratings(rng, n_products, n_judges, strengths)
    values[rng.random(values.shape[:2]) < absent] = np.nan
    columns = pd.MultiIndex.from_product([range(n_judges), range(ATTRIBUTES)])
    return fw.MFA(pd.DataFrame(np.hstack(values), columns=columns))


@cache
def truth_of(name):
    n_products, n_judges, strengths, _ = DESIGNS[name]
    values = ratings(np.random.default_rng(1), n_products, HUGE, strengths)
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    values /= np.linalg.norm(values, 2, axis=(1, 2), keepdims=True)
    left, singular, _ = np.linalg.svd(np.hstack(values), full_matrices=False)
    return (left * singular)[:, : len(strengths)] * np.sqrt(n_products * n_judges / HUGE)


def declare(result, name, of_rows):
    @check(f"bootstrap of groups, {result}", name, "coverage", runs=100, quick_runs=1)
    def trial(rng):
        truth, mfa = truth_of(name), analysed(rng, *DESIGNS[name])
        bootstrap = mfa.bootstrap(60, over="groups")
        if result == "eigenvalues":
            axes, values = bootstrap.axes[:2], (truth[:, :2] ** 2).mean(axis=0)
            return ~((values < axes["low"]) | (values > axes["high"]))
        left, _, right = np.linalg.svd(truth.T @ mfa.rows.coord.iloc[:, : truth.shape[1]])
        rows = pd.DataFrame((truth @ left @ right)[:, :2], columns=PLANE)
        return getattr(bootstrap, result).contains(of_rows(mfa, rows))


def columns_at(mfa, rows):
    return pd.DataFrame({axis: mfa.completed.corrwith(rows[axis]) for axis in PLANE})


def groups_at(mfa, rows):
    return (columns_at(mfa, rows) ** 2).mul(mfa.columns.mass, axis=0).groupby(level=0).sum()


for name in DESIGNS:
    declare("rows", name, lambda mfa, rows: rows)
declare("columns", "12 judges, close eigenvalues", columns_at)
declare("groups", "20 judges, distinct axes", groups_at)
declare("eigenvalues", "20 judges, distinct axes", None)


def declare_apart(design, measure, *panel):
    @check("bootstrap of groups, a row off the centre", design, measure, runs=100, quick_runs=1)
    def trial(rng):
        mfa = analysed(rng, *panel, 0)
        return ~mfa.bootstrap(60, over="groups").rows.contains(0 * mfa.rows.coord)


declare_apart("10 products, no agreement", "false alarms, at most", 10, 15, (0, 0))
declare_apart("5 products, no agreement", "false alarms, at most", 5, 10, (0, 0))
declare_apart("10 products, 20 judges who agree", "power", 10, 20, (1.5, 1.2))
