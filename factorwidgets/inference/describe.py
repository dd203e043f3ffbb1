"""Which variables and categories characterise an axis, or a set of rows."""

from dataclasses import dataclass, fields
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, ratio
from ..core.blocks import NumberBlock
from ..core.elements import Categories, Columns, Variables
from ..core.fit import Fit
from ..errors import InputError
from ..tables.options import proportion
from . import tails


class Tables:
    """A dataclass of tables that prints as all of them."""

    def _filled(self) -> list[tuple[str, pd.DataFrame]]:
        tables = [(field.name, getattr(self, field.name)) for field in fields(self)]  # type: ignore[arg-type]
        return [(name, table) for name, table in tables if len(table)]

    def __repr__(self) -> str:
        parts = [f"{name}\n{table}" for name, table in self._filled()]
        return "\n\n".join(parts) or "Nothing is significant."

    def _repr_html_(self) -> str:
        parts = [
            f"<p><b>{escape(name)}</b></p>"
            + table.to_html(max_rows=30, float_format="{:.3g}".format)
            for name, table in self._filled()
        ]
        return "".join(parts) or f"<p>{self!r}</p>"


@dataclass(frozen=True, repr=False, eq=False)
class AxisDescription(Tables):
    """What is linked with an axis. The tests of ``active`` variables are only descriptive."""

    numeric: pd.DataFrame
    categorical: pd.DataFrame
    categories: pd.DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class RowsDescription(Tables):
    """What sets some rows apart, by decreasing v-test."""

    numeric: pd.DataFrame
    categories: pd.DataFrame
    counts: pd.DataFrame


def describe_axis(
    fit: Fit,
    columns: Columns,
    categories: Categories,
    variables: Variables,
    axis: int,
    alpha: float,
) -> AxisDescription:
    """Test every variable and category against the axis at that position."""
    n, table = fit.sample_size, fit.study.table

    correlation = columns._array("cor")[:, axis]
    numeric = {
        "correlation": correlation,
        "p_value": tails.explained_share(correlation**2, 1, n),
        "active": ~columns._array("supplementary"),
    }

    lines = np.isin(variables._positions, table.categorical)
    eta2 = variables._array("coord")[lines, axis]
    categorical = {
        "eta2": eta2,
        "p_value": tails.explained_share(eta2, variables._ranks[lines], n),
        "active": ~variables._array("supplementary")[lines],
    }

    owner, held = table.variable[categories._columns], categories._shares > 0
    means = np.where(held, categories._means[:, axis], 0)
    centres = ratio(np.bincount(owner, means), np.bincount(owner, held))
    levels = {
        "estimate": np.where(held, means - centres[owner], np.nan),
        "p_value": tails.explained_share(
            fit.axes.correlations[categories._columns, axis] ** 2, 1, n
        ),
        "active": ~categories._array("supplementary"),
    }
    return AxisDescription(
        significant(numeric, columns._index, -correlation, alpha),
        significant(categorical, variables._index[lines], categorical["p_value"], alpha),
        significant(levels, categories._index, -levels["estimate"], alpha),
    )


def describe_rows(fit: Fit, chosen: Mask, among: Mask, alpha: float) -> RowsDescription:
    """Compare the chosen rows with all the rows of ``among``, on every analysed variable."""
    roles, table, source = fit.study.rows, fit.study.table, fit.study.source
    weights = roles.weights(among)
    inside = np.where(chosen, weights, 0)
    if not inside.any() or np.array_equal(inside, weights):
        raise InputError("Choose some of the analysed rows, but not all, to compare with the rest.")
    n = roles.sample_size(among)
    weights, inside = weights * (n / weights.sum()), inside * (n / weights.sum())
    n_inside = inside.sum()

    cells = fit.axes.space.cells
    numeric = compare_means(cells.numbers, cells.gappy, inside, weights)

    found, marked = np.zeros((2, 0))
    if levels := fit.axes.space.level_block:
        sums = levels.back(np.array([inside, weights])) + np.outer(levels.means, [n_inside, n])
        found, marked = np.maximum(sums[fit.held_levels].T, 0)
    categories = {
        "percent_in_rows": 100 * found / n_inside,
        "overall_percent": 100 * marked / n,
        "percent_of_category": 100 * ratio(found, marked),
    }
    categories |= _tested(tails.hypergeometric(found, marked, n_inside, n))

    found, marked = cells.counts @ inside, cells.counts @ weights
    drawn, total = (np.bincount(table.count_table, x)[table.count_table] for x in (found, marked))
    counts = {
        "percent_in_rows": 100 * ratio(found, drawn),
        "overall_percent": 100 * ratio(marked, total),
        "count_in_rows": found,
    }
    counts |= _tested(tails.hypergeometric(found, marked, drawn, np.maximum(total, 1)))

    return RowsDescription(
        significant(numeric, source.columns[table.numeric], -numeric["vtest"], alpha),
        significant(categories, table.categories[fit.held_levels], -categories["vtest"], alpha),
        significant(counts, source.columns[table.counted], -counts["vtest"], alpha),
    )


def compare_means(
    values: Floats, gappy: Mask, inside: Floats, weights: Floats
) -> dict[str, Floats]:
    """The v-test of each line's mean in a subset, drawn without replacement from all rows."""
    n, n_inside = weights.sum(), inside.sum()
    block = NumberBlock.fit(values, gappy, weights / n)
    deviation = np.sqrt(np.where(block.constant, 0, block.variances(weights / n)))
    rows = np.flatnonzero(inside)
    subset, masses = block.over(values[:, rows], gappy), inside[rows] / n_inside
    shift = subset.back(masses[None])[:, 0]
    return {
        "mean_in_rows": block.means + shift,
        "overall_mean": block.means,
        "sd_in_rows": np.sqrt(np.maximum(subset.variances(masses) - shift**2, 0)),
        "overall_sd": deviation,
        **_tested(ratio(shift, deviation) * np.sqrt(n_inside * max(n - 1, 0) / (n - n_inside))),
    }


def significant(
    table: dict[str, Any], index: "pd.Index[Any]", order: Floats, alpha: float
) -> pd.DataFrame:
    """The lines whose ``p_value`` is at most ``alpha`` (all, if it is 1), by increasing order."""
    proportion(alpha, "alpha")
    lines = np.argsort(order, kind="stable")
    if alpha < 1:
        lines = lines[table["p_value"][lines] <= alpha]
    return pd.DataFrame({name: values[lines] for name, values in table.items()}, index=index[lines])


def _tested(vtest: Floats) -> dict[str, Floats]:
    return {"vtest": vtest, "p_value": tails.normal(vtest)}
