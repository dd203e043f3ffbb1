"""The test of independence in a two-way table, however thin, large or weighted."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ..arrays import Floats, Mask, is_sparse, ratio, sums_at
from ..tables.tally import Tally
from . import tails
from .lack_of_fit import Null
from .simulation import simulated_p, skewed_tail

_LEAST_EXPECTED = 3  # the harmonic mean of the expected counts from which χ² holds
_MOST_SHUFFLED = 20_000  # observations
_MOST_DRAWN = 20_000  # cells of a weighted table
_PLAIN = 32  # standard deviations: by Cantelli's inequality, p < 0.001 under any law


class Independence(NamedTuple):
    """Pearson's statistic on ``n`` observations, and what it says."""

    statistic: float
    df: int
    p_value: float
    n: float
    excess: float  # the part of the statistic that chance does not explain; it may be below 0
    how: str  # the words that follow a p-value which is not the χ² law's


class _Table:
    """A dense or sparse table less its empty and unwanted lines, which is never copied."""

    def __init__(self, cells: Any, kept: tuple[Mask, Mask] | None = None) -> None:
        rows, columns = kept or (np.ones(length, dtype=bool) for length in cells.shape)
        totals = rows * (cells @ (1.0 * columns)), columns * ((1.0 * rows) @ cells)
        self.cells, self.kept = cells, (totals[0] > 0, totals[1] > 0)
        self.per_row, self.per_column = (ratio(1, one, undefined=0) for one in totals)
        self.totals = [one[one > 0] for one in totals]
        self.n = float(totals[0].sum())
        self.df = math.prod(max(len(one) - 1, 0) for one in self.totals)

    def margins(self, cells: Any) -> list[Floats]:
        """Of another table of this shape."""
        rows, columns = self.kept
        return [(cells @ (1.0 * columns))[rows], ((1.0 * rows) @ cells)[columns]]

    @cached_property
    def statistic(self) -> float:
        if is_sparse(self.cells):
            by_row = self.cells.power(2) @ self.per_column
        else:
            by_row = np.einsum("ij,ij,j->i", self.cells, self.cells, self.per_column)
        return max(self.n * float(self.per_row @ by_row - 1), 0)

    def excess(self, squares: Any) -> float:
        """What pairs of observations in one cell add to the statistic, beyond its mean.

        ``squares`` are the cells' sums of squared weights: without weights, the counts.
        """
        sides = zip(self.margins(squares), self.totals, strict=True)
        rows, columns = ((own / totals).sum() - 1 for own, totals in sides)
        alone = self.n * (self.per_row @ (squares @ self.per_column)) - rows - columns - 1
        return float(self.statistic - alone - rows * columns / max(self.n - 1, 1))


def independence(
    counts: Any, kept: tuple[Mask, Mask] | None = None, rounding: Floats | None = None
) -> Independence:
    """Of an array or a sparse array of counts. Empty lines are ignored; with 0 df, p is NaN.

    ``kept`` marks the rows and the columns to test. ``rounding`` is the variance that rounding has
    added to each cell, as a matrix of one row or one column.
    """
    table = _Table(counts if is_sparse(counts) else np.asarray(counts, dtype=float), kept)
    n, df, down, across = table.n, table.df, table.per_row, table.per_column
    if not df:
        return Independence(0.0, 0, np.nan, n, 0.0, "")
    excess, n_cells = table.excess(table.cells), math.prod(map(len, table.totals))
    how = "allowing for thin counts"
    if n * down.sum() * across.sum() <= n_cells / _LEAST_EXPECTED:
        inflation = 1.0
        if rounding is not None:
            down = down if len(rounding) > 1 else down.sum(keepdims=True)
            across = across if rounding.shape[1] > 1 else across.sum(keepdims=True)
            inflation += n * float(down @ rounding @ across) / n_cells
        p_value, how = float(tails.chi_square(table.statistic / inflation, df)), ""
    elif n > _MOST_SHUFFLED:
        p_value = _by_moments(table, lambda _: table.totals, excess)
    else:
        p_value = _by_shuffling(table)
    return Independence(table.statistic, df, p_value, n, excess, how)


def weighted_independence(tally: Tally) -> Independence:
    """Of records with sampling weights. The statistic is on Kish's effective size."""
    tally = tally.effective()
    height, width = tally.shape
    lines = np.divmod(tally.cells, width)

    def cells(power: int) -> Any:
        return sparse.csr_array((tally.frequency * tally.weight**power, lines), (height, width))

    table = _Table(cells(1))
    excess = table.excess(cells(2))
    if height * width > _MOST_DRAWN:
        p_value = _by_moments(table, lambda power: table.margins(cells(power)), excess)
    else:
        expected = np.outer(table.cells.sum(axis=1), table.cells.sum(axis=0)) / table.n
        p_value = float(Null(tally, [(0,), (1,)], expected).p_values([[(0, 1)]])[0])
    how = "allowing for the weights"
    return Independence(table.statistic, table.df, p_value, table.n, excess, how)


def _by_moments(table: _Table, powers: Callable[[int], list[Floats]], excess: float) -> float:
    """From the variance and skewness of the excess, which only need the margins.

    In Pearson's statistic itself, a rare row that meets a rare column adds up to n: a jump that no
    three moments describe. Without weights, the variance is the first term of Haldane's exact one.
    ``powers(k)`` are the rows' and the columns' sums of weights to that power.
    """
    n, variance, third = table.n, 2.0, np.array([8.0, 4 * table.n])
    sums = {power: powers(power) for power in (2, 3, 4, 6)}
    for side, totals in enumerate(table.totals):
        # Over the pairs of observations in each line, of which a line of one has none.
        squares, cubes = (
            np.maximum(sums[k][side] ** 2 - sums[2 * k][side], 0) / totals**k for k in (2, 3)
        )
        variance *= max(float(squares.sum()) - 1 + (len(totals) - 1) ** 2 / max(n - 2, 1), 0)
        third *= (squares**1.5).sum(), cubes.sum()
    z, skew = ratio([excess, third.sum() / max(variance, 1e-9)], variance**0.5, undefined=0)
    return float(skewed_tail(z, skew))


def _by_shuffling(table: _Table) -> float:
    """Pearson's statistic among the tables with the same margins."""
    cells = sparse.csr_array(table.cells[table.kept[0]][:, table.kept[1]])
    cells.data = np.rint(cells.data)
    table = _Table(cells)
    if not table.df:
        return 1.0
    n, statistic, width = int(table.n), table.statistic, len(table.totals[1])
    if n > 3:
        gap, deviation = statistic - table.df * n / (n - 1), _variance(table) ** 0.5
        if gap > _PLAIN * deviation > 1e-3:
            return float(skewed_tail(gap / deviation, 4))
    rows, columns = (np.arange(len(one)).repeat(one.astype(np.intp)) for one in table.totals)

    def draw(rng: np.random.Generator, count: int) -> Floats:
        dealt = rng.permuted(np.broadcast_to(columns, (count, n)), axis=1)
        cells = np.sort((rows * width + dealt).astype(np.int32), axis=1)
        starts = np.flatnonzero(np.diff(cells, axis=1, prepend=-1))
        i, j = np.divmod(cells.ravel()[starts], width)
        terms = np.diff(starts, append=cells.size) ** 2 / (table.totals[0][i] * table.totals[1][j])
        return n * (sums_at(starts // n, terms)[None] - 1)

    return float(simulated_p(np.array([statistic]), draw, n)[0])


def _variance(table: _Table) -> float:
    """Of Pearson's statistic among the tables with the same margins (Haldane, Dawson)."""
    n, pairs, singles = table.n, 2 * table.n / (table.n - 3), table.n**2 / (table.n - 1)
    for totals in table.totals:
        k = len(totals)
        uneven = (n * (1 / totals).sum() - k**2) / (n - 2)
        pairs, singles = pairs * ((k - 1) * (n - k) / (n - 1) - uneven), singles * uneven
    return max(float(pairs + singles), 0)
