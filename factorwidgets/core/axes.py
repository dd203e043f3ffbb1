"""The axes of one weighting of a space, and everything measured along them."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, ratio, require_memory
from ..errors import InputError
from ..tables.encoded import Cells
from .blocks import ROUNDING
from .centred import CentredTable
from .covariance import Covariance, WeightedColumns


class Axes:
    """The principal axes of the active parts.

    Row scores are ``F = loadings.T @ c``, of variance ``values``. Results on columns all follow
    from ``covariances``, so they need no pass over the rows of a tall table.
    """

    def __init__(
        self,
        covariance: Covariance,
        parts: Sequence[WeightedColumns],
        n_axes: int,
        flip: Sequence[int] = (),
    ) -> None:
        self.covariance, self.centred, self.parts = covariance, covariance.centred, parts
        self.active = active = WeightedColumns.join(parts)
        self.weights = np.zeros(self.centred.width)
        self.weights[active.columns] = active.weights
        self.inertia = float(active.weights @ covariance.variances[active.columns])
        largest = min(n_axes, self.centred.n_active, len(active.columns))
        require_memory(
            4 * largest * self.centred.width, f"Keeping {largest:,} axes", "Lower n_components."
        )
        self._found = found = covariance.decompose(parts, largest)
        self.n_axes = found.vectors.shape[1]
        self.eigenvalues = found.values[: self.n_axes]
        self.complete = found.complete or covariance.lists_all(active)
        later = [axis for axis in flip if axis > self.n_axes and self.complete]
        if beyond := [axis for axis in later if axis > len(self.spectrum)]:
            raise InputError(f"flip names axis {beyond[0]}, but the last is {len(self.spectrum)}.")
        self.coefficients = np.zeros((self.centred.width, self.n_axes))
        signs = np.where(np.isin(np.arange(1, self.n_axes + 1), flip), -1, 1)
        self.coefficients[active.columns] = found.vectors * signs * np.sqrt(active.weights)[:, None]
        self._scores: dict[int, Floats] = {}

    @cached_property
    def spectrum(self) -> Floats:
        """Every eigenvalue if ``complete``, else those of the axes."""
        if self._found.complete:
            return self._found.values
        if not self.complete:
            return self.eigenvalues
        return np.concatenate([self.eigenvalues, self.all_values[self.n_axes :]])

    @property
    def all_values(self) -> Floats:
        """Every eigenvalue, whatever it costs."""
        return self.covariance.decompose(self.parts, 0, whole=True).values

    def scores(self, axes: Sequence[int]) -> list[Floats]:
        """The rows' scores on those axes, counted from 0; each is computed once."""
        if new := sorted({axis for axis in axes if axis not in self._scores}):
            self._scores.update(zip(new, self._new_scores(new), strict=True))
        return [self._scores[axis] for axis in axes]

    @cached_property
    def score_matrix(self) -> Floats:
        """The same for all axes."""
        every = range(self.n_axes)
        matrix = np.array(self.scores(every)) if self._scores else self._new_scores(list(every))
        self._scores = dict(enumerate(matrix))
        return matrix

    def _new_scores(self, axes: list[int]) -> Floats:
        job = f"The coordinates of {self.centred.n_rows:,} rows on {len(axes):,} axes"
        require_memory(3 * len(axes) * self.centred.n_rows, job, "Lower n_components.")
        return self.centred.scores(self.coefficients[:, axes])

    def for_rows(self, cells: Cells, masses: Floats) -> "Axes":
        axes = copy.copy(self)
        for name in ("norms", "score_matrix"):
            vars(axes).pop(name, None)
        axes.centred, axes._scores = self.centred.for_rows(cells, None), {}
        axes.centred.masses = masses
        return axes

    def of_rows(self, rows: Ints, measure: Callable[[CentredTable], Floats]) -> Floats:
        """Something that a space gives for each row, for a few rows of a possibly long table."""
        if 2 * len(rows) > self.centred.n_rows or not len(rows):
            return measure(self.centred)[..., rows]
        return measure(self.centred.take(rows))

    def norms_of(self, rows: Ints) -> Floats:
        """``norms``, without a pass over a long table for a few of its rows."""
        if "norms" in vars(self) or 2 * len(rows) > self.centred.n_rows or not len(rows):
            return self.norms[rows]
        return self.above_rounding(self.centred.take(rows).norms(self.weights))

    @cached_property
    def norms(self) -> Floats:
        """The rows' squared distances from the origin, in the full space."""
        return self.above_rounding(self.centred.norms(self.weights))

    def above_rounding(self, norms: Floats) -> Floats:
        """Put at the origin what only rounding keeps from it, so that it gets no direction."""
        norms[norms <= ROUNDING**2 * self.inertia] = 0
        return norms

    @cached_property
    def covariances(self) -> Floats:
        """The covariance of each column with each axis's scores."""
        covariances = self.covariance.covariances(self.coefficients)
        covariances[self.covariance.variances == 0] = 0
        return covariances

    @cached_property
    def correlations(self) -> Floats:
        spread = np.sqrt(np.outer(self.covariance.variances, self.eigenvalues))
        return np.clip(ratio(self.covariances, spread), -1, 1)

    @cached_property
    def contributions(self) -> Floats:
        """Each column's percentage of each axis; 0 unless it is active."""
        return 100 * ratio(self.coefficients**2, self.weights[:, None], undefined=0)

    def correlations_with(self, other: "Axes", most_rows: int | None = None) -> Floats:
        """Between these axes and another analysis's, over the rows that are active in both.

        Unless the two share their products, a sample of ``most_rows`` stands for more.
        """
        if self.covariance is other.covariance:
            return (
                self.coefficients.T
                @ other.covariances
                / np.sqrt(np.outer(self.eigenvalues, other.eigenvalues))
            )
        masses = self.centred.masses
        rows = np.flatnonzero((masses > 0) & (other.centred.masses > 0))
        if most_rows is not None and len(rows) > most_rows:
            rows = np.sort(np.random.default_rng(0).choice(rows, most_rows, replace=False))
        weights = ratio(masses[rows], masses[rows].sum(), undefined=0)

        def standardised(axes: Axes) -> Floats:
            scores = axes.of_rows(rows, lambda centred: centred.scores(axes.coefficients))
            scores = (scores - (scores @ weights)[:, None]) * np.sqrt(weights)
            return ratio(scores, np.linalg.norm(scores, axis=1)[:, None], undefined=0)

        return standardised(self) @ standardised(other).T

    def level_means(self, covariances: Floats) -> Floats:
        """The mean of some scores in each level, from their covariances with the columns."""
        levels = self.centred.levels
        return ratio(covariances[levels], self.centred.means[levels, None])

    def restricted(self, columns: Ints) -> Floats:
        """The loadings of those columns, and 0 for the others."""
        coefficients = np.zeros_like(self.coefficients)
        coefficients[columns] = self.coefficients[columns]
        return coefficients
