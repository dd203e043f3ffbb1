"""Tests that go back to the respondents: several ticks each, or weights. And adjusted p-values."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

import factorwidgets as fw

from .checks import check


def ticked(n, rows, shares, together=0.0, keen=0.0, spread=0.0):
    """``together`` correlates the ticks. In the last row, the share ``keen`` tick nothing, so rows
    differ in their number of ticks and not in profile. ``spread`` is that of the log weights."""
    rows, shares = np.array(rows) / np.sum(rows), np.array(shares)

    def made(rng, link=0.0):
        row, signs = rng.choice(len(rows), n, p=rows), (-1) ** (np.arange(len(shares)) // 2)
        hidden = together**0.5 * rng.normal(size=(n, 1)) * signs
        hidden += (1 - together) ** 0.5 * rng.normal(size=hidden.shape)
        hidden[:, 0] -= link * (row == 0)
        silent = (row == len(rows) - 1) & (rng.random(n) < keen)
        data = pd.DataFrame((hidden < special.ndtri(shares)) & ~silent[:, None]).assign(row=row)
        weights = np.exp(spread * (rng.normal(size=n) + (row == 0))) if spread else None
        return fw.CA.from_records(data, "row", range(len(shares)), multiple=True, weights=weights)

    return made


def weighted(rng):
    data = pd.DataFrame(rng.integers(4, size=(600, 2)))
    weights = np.exp(0.6 * rng.normal(size=600) + (data[0] == 0) + 0.5 * (data[1] == 0))
    return fw.CA.from_records(data, 0, 1, weights=weights)


def plain(rng):
    return fw.CA(rng.poisson(np.outer([1, 2, 3, 6], [6, 8, 12, 30])))


SOME = [0.5, 0.4, 0.3, 0.3, 0.2, 0.1]
TICKS = {
    "300 respondents": ticked(300, [1] * 4, SOME),
    "40 respondents": ticked(40, [1] * 3, SOME),
    "most choices ticked": ticked(300, [1] * 4, [0.9, 0.8, 0.8, 0.7]),
    "ticks that go together": ticked(400, [4, 2, 1], SOME * 2, together=0.7),
    "rows that tick unequally": ticked(500, [1] * 3, SOME, together=0.3, keen=0.7),
    "rare rows and choices": ticked(300, [30, 10, 5, 2, 1], [0.6, 0.3, 0.1, 0.03, 0.02, 0.01]),
    "30 rows by 24 choices": ticked(300, [1] * 30, SOME * 4, together=0.3),
    "2 rows by 2 choices": ticked(200, [1, 2], [0.6, 0.4], spread=0.1),
    "weights": ticked(600, [1] * 4, SOME, together=0.3, spread=0.7),
}
BY_CELL = {
    "adjusted_residuals": lambda ca: ca.adjusted_residuals.abs().to_numpy() > 1.96,
    "describe_columns": lambda ca: ca.describe_columns([0, 1], 1).counts["p_value"] <= 0.05,
    "describe_rows": lambda ca: ca.describe_rows([0], 1).counts["p_value"] <= 0.05,
}


def rejects(made, link, rng):
    return made(rng, link).chi2.p_value <= 0.05


def alarms(result, made, rng):
    return result(made(rng))


for design, made in TICKS.items():
    check("CA's test of ticks", design, "false alarms", quick_runs=20)(partial(rejects, made, 0))
check("CA's test of ticks", "600 respondents", "power", 200, 10)(
    partial(rejects, ticked(600, [1] * 4, SOME), 1.5)
)
DESIGNS = {f"ticks, {name}": made for name, made in TICKS.items() if "2 rows" not in name}
for design, made in (DESIGNS | {"weighted records": weighted, "a table": plain}).items():
    for name, result in BY_CELL.items():
        check(name, design, "false alarms", 300, 4)(partial(alarms, result, made))


def any_found(adjust, rng):
    data = pd.DataFrame(rng.normal(size=(60, 43)))
    found = fw.PCA(data, supplementary=range(3, 43)).describe(1, alpha=1, adjust=adjust).numeric
    return (found.loc[~found["active"], "p_adjusted"] <= 0.05).any()


check("describe, by Holm", "40 unrelated columns", "false alarms", 600, 30)(
    partial(any_found, "holm")
)
