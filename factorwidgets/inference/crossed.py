"""Chance in a cross-table: observations that fall at random into the cells of its first axes."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, count, ratio
from .evidence import Observed
from .factors import squared_singular_values

_THIN = 10  # observations for each cell


def is_cross_table(counts: Floats) -> bool:
    """Whether counts cross two variables, as against listing species or words for many units.

    Species and words come in clumps, so their noise must be learnt from the table. A small table
    cannot show its noise, and a heavy diagonal would pass for clumps.
    """
    if min(counts.shape) < 5 or counts.size < 150:
        return True
    peaks = _residuals(counts).argmax(axis=0)
    return len(counts) == len(peaks) and bool((peaks == np.arange(len(peaks))).mean() > 0.5)


def dispersion(counts: Floats, k: int) -> float:
    """How many observations come in one clump: the χ² beyond ``k`` axes, over its df."""
    rows, lines = (max(count(counts.sum(axis=side)) - 1 - k, 0) for side in (0, 1))
    rest = squared_singular_values(_residuals(counts))[::-1][k:].sum()
    return max(float(ratio(counts.sum() * rest, rows * lines, undefined=1)), 1)


class Crossed:
    """The table as its first axes rebuild it, which are none at first."""

    def __init__(self, table: Observed, rng: np.random.Generator) -> None:
        self._rng, self._counts, self._weights = rng, table.values, table.weights
        weighted = self._counts * self._weights
        self._lines, self._singular, self._rows = np.linalg.svd(
            _residuals(weighted), full_matrices=False
        )
        self._margins = np.outer(weighted.sum(axis=1), weighted.sum(axis=0)) / weighted.sum() ** 2
        self._k = 0

    @property
    def scores(self) -> Floats:
        """(1 + axes, rows): a constant and the axes, times the roots of the masses."""
        return np.vstack([np.sqrt(self._margins.sum(axis=0)), self._rows[: self._k]])

    def grow(self) -> None:
        """Add the next axis."""
        self._k += 1

    def strengths(self) -> Floats:
        """The eigenvalues of the later axes."""
        return self._singular[self._k :] ** 2

    def chance(self) -> Callable[[int], Floats]:
        """A function that draws so many values of the next eigenvalue, were it really 0."""
        k, counts, rng = self._k, self._counts, self._rng
        axes = self._lines[:, :k] * self._singular[:k] @ self._rows[:k]
        shares = np.maximum(self._margins + np.sqrt(self._margins) * axes, 0) / self._weights
        total = max(round(counts.sum()), 1)
        # The margins of a thin table decide its eigenvalues, so they are kept exactly.
        exact = not k and total < _THIN * counts.size and not (counts % 1).any()

        def draw(n: int) -> Floats:
            if exact:
                tables = np.array([_with_margins(counts, rng) for _ in range(n)])
            else:
                tables = rng.multinomial(total, shares.ravel() / shares.sum(), n)
            residuals = _residuals(tables.reshape(n, *counts.shape) * self._weights)
            return squared_singular_values(residuals)[:, -1 - k]

        return draw


def _with_margins(counts: Floats, rng: np.random.Generator) -> Floats:
    lines, rows = (
        np.arange(size).repeat(counts.sum(axis=1 - side).astype(int))
        for side, size in enumerate(counts.shape)
    )
    cells = lines * counts.shape[1] + rng.permutation(rows)
    return np.bincount(cells, minlength=counts.size).astype(float)


def _residuals(tables: Floats) -> Floats:
    """What CA decomposes, for (..., lines, rows) counts."""
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    expected = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    return ratio(shares - expected, np.sqrt(expected), undefined=0)
