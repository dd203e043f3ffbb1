"""Which variables and categories characterise an axis, or a set of rows."""

from dataclasses import dataclass, fields
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, ratio
from ..core.elements import Categories, Columns, Variables
from ..core.fit import Fit
from ..core.observed import count_sizes
from ..errors import InputError
from ..tables.options import proportion
from . import tails
from .classes import Classes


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
    table, links = fit.study.table, fit.links(fit.observed)
    cor, sizes = (
        links.correlations[:, axis],
        np.full(len(table.variable), fit.effective_sizes[axis]),
    )
    if fit.observed:
        sizes[fit.observed.columns] = fit.observed.sizes[:, axis]
    if len(table.counted) and not fit.study.rows.equally_weighted:
        least = fit.effective_sizes[axis]
        sizes[fit.axes.space.counts] = count_sizes(fit.study, fit.axes, axis, least)
    p_values = tails.explained_share(cor**2, 1, sizes)

    correlation = cor[columns._columns]
    numeric = {
        "correlation": correlation,
        "p_value": p_values[columns._columns],
        "active": ~columns._array("supplementary"),
    }

    lines = np.isin(variables._positions, table.categorical)
    ranks, firsts = variables._ranks[lines], table.starts + fit.axes.space.levels.start
    eta2 = np.minimum(variables._summed(links.between)[lines, axis], 1)
    categorical = {
        "eta2": np.where(ranks > 0, eta2, np.nan),
        "p_value": tails.explained_share(eta2, ranks, sizes[firsts]),
        "active": ~variables._array("supplementary")[lines],
    }

    owner, means = table.variable[categories._columns], links.means[categories._columns, axis]
    answers = np.isfinite(means) & ~fit.nonresponse[categories._levels]
    centres = ratio(np.bincount(owner, np.where(answers, means, 0)), np.bincount(owner, answers))
    levels = {
        "estimate": means - centres[owner],
        "p_value": p_values[categories._columns],
        "active": ~categories._array("supplementary"),
    }
    return AxisDescription(
        significant(numeric, columns._index, -correlation, alpha),
        significant(categorical, variables._index[lines], categorical["p_value"], alpha),
        significant(levels, categories._index, -levels["estimate"], alpha),
    )


def describe_rows(fit: Fit, chosen: Mask, among: Mask, alpha: float) -> RowsDescription:
    """Compare the chosen rows with all the rows of ``among``, on every analysed variable."""
    table, source = fit.study.table, fit.study.source
    members = np.array([chosen & among, among & ~chosen])
    weights = fit.study.rows.weights(among)
    if not (members @ weights).all():
        raise InputError("Choose some of the analysed rows, but not all, to compare with the rest.")
    classes = classes_of(fit, members)
    numeric = compare_means(classes)

    held = fit.held_levels
    (found, others), (drawn, rest) = (
        x[classes.levels][held].T for x in (classes.values, classes.weights)
    )
    categories = {
        "percent_in_rows": 100 * ratio(found, drawn),
        "overall_percent": 100 * ratio(found + others, drawn + rest),
        "percent_of_category": 100 * ratio(found, found + others),
    }
    scale = classes.scale[classes.levels][held]
    draw = (one * scale for one in (found, found + others, drawn, drawn + rest))
    categories |= _tested(tails.hypergeometric(*draw))

    counts = _compare_counts(fit, members[0] * weights, weights)
    return RowsDescription(
        significant(numeric, source.columns[table.numeric], -numeric["vtest"], alpha),
        significant(categories, table.categories[held], -categories["vtest"], alpha),
        significant(counts, source.columns[table.counted], -counts["vtest"], alpha),
    )


def classes_of(fit: Fit, members: Mask) -> Classes:
    """The table as it was given, under the user's weights."""
    roles, table = fit.study.rows, fit.study.table
    weights = roles.weights(np.logical_or.reduce(members))
    return Classes(table.cells, table.sizes, fit.nonresponse, members, weights, roles.unit_weights)


def compare_means(classes: Classes) -> dict[str, Floats]:
    """The v-test of each number's mean in the first of two classes, as if drawn from both."""
    lines = classes.numbers
    weights, seen = classes.weights[lines, 0], classes.total[lines] > 0
    shift = ratio(classes.values[lines, 0], weights)
    vtest = np.sign(shift) * np.sqrt(classes.eta2 * np.maximum(classes.size[lines] - 1, 0))
    return {
        "mean_in_rows": classes.centres + shift,
        "overall_mean": np.where(seen, classes.centres, np.nan),
        "sd_in_rows": np.sqrt(np.maximum(ratio(classes.squares[lines, 0], weights) - shift**2, 0)),
        "overall_sd": np.sqrt(classes.variances),
        **_tested(vtest),
    }


def _compare_counts(fit: Fit, inside: Floats, weights: Floats) -> dict[str, Floats]:
    """Each column against the total of its table, which a supplementary one only joins itself."""
    table, reference = fit.study.table, fit.axes.space.count_reference
    found, marked = table.cells.counts @ inside, table.cells.counts @ weights
    drawn, total = (
        np.bincount(table.count_table, own * reference)[table.count_table] + own * ~reference
        for own in (found, marked)
    )
    return {
        "percent_in_rows": 100 * ratio(found, drawn),
        "overall_percent": 100 * ratio(marked, total),
        "count_in_rows": found,
        **_tested(tails.hypergeometric(found, marked, drawn, total)),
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
