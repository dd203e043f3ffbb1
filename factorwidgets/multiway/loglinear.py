"""Hierarchical log-linear models."""

import math
from collections.abc import Hashable, Iterable
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import Floats, ratio
from ..errors import InputError, Note, listing, p_text, plural
from ..inference import tails
from ..tables.options import Names, as_tuple
from .model import Model, observe

Term = tuple[int, ...]
_MOST_CYCLES = 10_000


class Contrast(NamedTuple):
    """The highest-order log odds ratio. ``corrected``: 0.5 was added to every cell, as one is 0."""

    estimate: float
    standard_error: float
    corrected: bool


class Comparison(NamedTuple):
    """The likelihood-ratio test between nested models."""

    g2: float
    df: int
    p_value: float


def proportional_fit(table: Floats, margins: Iterable[Term]) -> tuple[Floats, list[Note]]:
    """The table with those margins and no other association, by iterative proportional fitting."""
    others = [tuple(k for k in range(table.ndim) if k not in margin) for margin in margins]
    targets = [(axes, table.sum(axis=axes, keepdims=True)) for axes in others]
    fitted = np.ones(table.shape)
    for _ in range(_MOST_CYCLES):
        gap = 0.0
        for axes, target in targets:
            current = fitted.sum(axis=axes, keepdims=True)
            gap = max(gap, np.abs(current - target).max())
            fitted *= ratio(target, current, undefined=0)
        if gap <= 1e-11 * table.sum():
            return fitted, []
    message = (
        f"The fit did not converge in {_MOST_CYCLES:,} cycles: a margin is still off by {gap:.1g}. "
        "Empty cells are pushing fitted ones towards 0."
    )
    return fitted, [Note(message)]


def signs(k: int) -> Floats:
    """For the cells of k binary variables, in binary order: +1 for an even number of zeros."""
    return np.where((k - np.bitwise_count(np.arange(2**k))) % 2, -1.0, 1.0)


class LogLinear(Model):
    """A hierarchical log-linear model of a multiway table.

    Parameters
    ----------
    data
        One row for each observation or, with ``freq_weights``, for each cell.
    margins
        The margins that the model reproduces, each a list of variables. ``[["a", "b"], ["c"]]``
        says that c is independent of a and b. The table crosses the variables named here.
    freq_weights : column name or Series
        How many observations each row stands for.

    Examples
    --------
    >>> import factorwidgets as fw
    >>> margins = [["education", "party"], ["party", "vote"]]
    >>> fw.LogLinear(fw.datasets.election(), margins).df
    42
    """

    def __init__(self, data: Any, margins: Iterable[Names], freq_weights: Any = None) -> None:
        self._start(data, margins=margins, freq_weights=freq_weights)

    def _run(self, margins: Iterable[Names], freq_weights: Any) -> None:
        given = [as_tuple(margin) for margin in as_tuple(margins)]
        if not given or not all(given):
            raise InputError("margins must list groups of variables, as in [['a', 'b'], ['c']].")
        positions = np.unique(self._source.positions(name for one in given for name in one))
        names = self._source.columns[positions].tolist()
        self._seen = observe(self._source, names, freq_weights)
        sets = list(dict.fromkeys(frozenset(map(names.index, margin)) for margin in given))
        highest = [tuple(sorted(one)) for one in sets if not any(one < other for other in sets)]
        self._options["margins"] = [[names[k] for k in margin] for margin in highest]
        self._terms = {
            term
            for one in highest
            for size in range(len(one) + 1)
            for term in combinations(one, size)
        }
        self._table = self._seen.table()
        self._fitted, notes = proportional_fit(self._table, highest)
        self._notes = self._seen.notes + notes
        if vanished := int((self._fitted == 0).sum()):
            cells = plural(vanished, "cell")
            self._notes.append(
                Note(f"{cells} fitted at 0 by an empty margin. df is not reduced for them.")
            )

    @property
    def margins(self) -> list[list[Hashable]]:
        """The model's highest terms."""
        return [list(margin) for margin in self._options["margins"]]

    @property
    def observed(self) -> "pd.Series[float]":
        return self._by_cell(self._table, "observed")

    @property
    def fitted(self) -> "pd.Series[float]":
        return self._by_cell(self._fitted, "fitted")

    @property
    def residuals(self) -> "pd.Series[float]":
        """Pearson's ``(observed - fitted) / sqrt(fitted)``; NaN where the fit is 0."""
        return self._by_cell(self._residuals, "residual")

    @property
    def g2(self) -> float:
        """The deviance, ``2 Σ n ln(n / m)``."""
        return max(2 * float(special.rel_entr(self._table, self._fitted).sum()), 0.0)

    @property
    def x2(self) -> float:
        """Pearson's statistic, over the cells whose fit is not 0."""
        return float(np.nansum(self._residuals**2))

    @property
    def df(self) -> int:
        """The cells, less the model's parameters."""
        shape = self._table.shape
        return self._table.size - sum(math.prod(shape[k] - 1 for k in term) for term in self._terms)

    @property
    def p_value(self) -> float:
        """Of ``g2``: small when the model does not fit. It is 1 for the saturated model."""
        return _tail(self.g2, self.df)

    @property
    def contrast(self) -> Contrast:
        """Of binary variables: for two, the log odds ratio; for three, the log ratio of those."""
        shape = self._table.shape
        if others := [name for name, n in zip(self._seen.names, shape, strict=True) if n != 2]:
            raise InputError(f"The contrast needs binary variables, unlike {listing(others)}.")
        corrected = not self._table.all()
        cells = self._table.ravel() + 0.5 * corrected
        return Contrast(
            float(signs(len(shape)) @ np.log(cells)), (1 / cells).sum() ** 0.5, corrected
        )

    def compare(self, other: "LogLinear") -> Comparison:
        """Test the smaller of two nested models of one table against the larger."""
        if not isinstance(other, LogLinear):
            raise InputError(f"compare takes another LogLinear, not a {type(other).__name__}.")
        if self._seen.names != other._seen.names or not np.array_equal(self._table, other._table):
            raise InputError(
                "The two models must be of the same table. A variable that has no interaction "
                "still needs a margin of its own."
            )
        if not (self._terms <= other._terms or other._terms <= self._terms):
            raise InputError("Neither model holds all the terms of the other: they are not nested.")
        g2, df = abs(self.g2 - other.g2), abs(self.df - other.df)
        return Comparison(g2, df, _tail(g2, df))

    @property
    def _residuals(self) -> Floats:
        return ratio(self._table - self._fitted, np.sqrt(self._fitted))

    def _by_cell(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values.ravel(), index=self._seen.cell_index(), name=name, copy=True)

    def _headline(self) -> str:
        variables = " × ".join(map(str, self._seen.names))
        return f"Log-linear model · {variables} · {self._table.sum():,.10g} observations"

    def _details(self) -> list[str]:
        terms = ", ".join(" × ".join(map(str, margin)) for margin in self.margins)
        verdict = "It does not fit" if self.p_value < 0.05 else "It fits"
        test = f"G² = {self.g2:,.2f} on {self.df:,} df, {p_text(self.p_value)}"
        return [f"Model: {terms}.", f"{verdict if self.df else 'It is saturated'}: {test}."]


def _tail(g2: float, df: int) -> float:
    return float(tails.chi_square(g2, df)) if df else 1.0
