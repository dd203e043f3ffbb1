"""Seeded random tables, and one way to fit every method on them."""

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

METHODS = ["PCA", "CA", "MCA", "FAMD", "MFA"]
NUMBERS = ["x0", "x1", "x2", "x3", "x4"]
ANSWERS = ["q0", "q1", "q2"]
COUNTS = ["a0", "a1", "a2", "b0", "b1", "b2"]
COLUMNS = {"PCA": NUMBERS, "CA": COUNTS, "MCA": ANSWERS}
GROUPS = {
    "scaled": ["x0", "x1"],
    "centred": fw.Group(["x2", "x3"], scale=False),
    "answers": ["q0", "q1"],
    "mixed": ["x4", "q2"],
}
COUNT_GROUPS = {"a": fw.Group(COUNTS[:3], "counts"), "b": fw.Group(COUNTS[3:], "counts")}
# For each method, something to make supplementary, and its columns.
SPARE = {
    "PCA": ("x4", ["x4"]),
    "CA": ("b2", ["b2"]),
    "MCA": ("q2", ["q2"]),
    "FAMD": ("q2", ["q2"]),
    "MFA": ("mixed", ["x4", "q2"]),
}
every_method = pytest.mark.parametrize("method", METHODS)
seeds = pytest.mark.parametrize("seed", range(3))


def table(seed=0, n=40):
    """Numbers, answers and counts that share two hidden factors."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(n, 2))

    def draw():
        return hidden @ rng.normal(size=2) + rng.normal(size=n)

    columns = {name: 10 * j + (j + 1) * draw() for j, name in enumerate(NUMBERS)}
    for j, name in enumerate(ANSWERS):
        codes = np.digitize(values := draw(), np.quantile(values, [0.2, 0.55, 0.8][: j + 1]))
        columns[name] = np.array(list("abcd"))[codes]
    columns |= {name: 1 + rng.poisson(8 * np.exp(draw() / 3)) for name in COUNTS}
    return pd.DataFrame(columns, index=[f"r{i}" for i in range(n)])


def sample(method, seed=0, n=40):
    return table(seed, n)[COLUMNS.get(method, NUMBERS + ANSWERS)]


def fit(method, data, **options):
    if method == "MFA" and "groups" not in options:
        groups = {g: c for g, c in GROUPS.items() if set(getattr(c, "columns", c)) <= set(data)}
        options["groups"] = groups
    return getattr(fw, method)(data, **options)


def close(actual, desired, **tolerances):
    np.testing.assert_allclose(actual, desired, **{"rtol": 1e-8, "atol": 1e-9, **tolerances})


def same_map(actual, desired):
    """Equal eigenvalues, and equal coordinates for the rows of ``desired``, up to axis signs."""
    close(actual.eigenvalues, desired.eigenvalues)
    theirs = desired.rows.coord
    ours = actual.rows.coord.loc[theirs.index]
    close(ours * np.sign((ours * theirs).sum()), theirs)


def all_tables(analysis, skip=()):
    """Every result table, by name."""
    tables = {"eigenvalues": analysis.eigenvalues}
    holders = ["rows"] * ("rows." not in skip) + ["columns", "categories", "variables"]
    if isinstance(analysis, fw.MFA):
        holders += ["groups", "partial_axes"]
        tables |= {name: getattr(analysis, name) for name in ("lg", "rv", "inertia_ratio")}
        if "partial_rows" not in skip:
            tables |= {f"partial_rows {g}": t for g, t in analysis.partial_rows.items()}
        tables |= {f"partial_categories {g}": t for g, t in analysis.partial_categories.items()}
    for holder in holders:
        results = getattr(analysis, holder)
        for name in dir(results):
            if not name.startswith("_") and hasattr(value := getattr(results, name), "index"):
                tables[f"{holder}.{name}"] = value
    description = analysis.describe(1, alpha=1)
    for name in ("numeric", "categorical", "categories"):
        found = getattr(description, name).drop(columns="count", errors="ignore")  # it is above
        tables[f"describe.{name}"] = found.sort_index(key=lambda i: i.map(str))
    return tables


def same_results(actual, desired, skip=()):
    ours, theirs = all_tables(actual, skip), all_tables(desired, skip)
    assert list(ours) == list(theirs)
    for name, values in theirs.items():
        if not name.startswith(tuple(skip)):
            assert ours[name].index.tolist() == values.index.tolist(), name
            close(ours[name].astype(float), values.astype(float), err_msg=name)


def noted(analysis, *words):
    return any(all(word in note for word in words) for note in analysis.notes)
