"""Confidence regions, from the whole analysis repeated on resampled data."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, require_memory
from ..core.axes import Axes
from ..core.elements import axis_index, dimensions
from ..errors import InputError
from ..presentation import BootstrapPresentation
from ..progress import tracked
from ..tables.options import proportion
from .resample import generator, resampled

if TYPE_CHECKING:
    from ..methods.analysis import Analysis


class Replicates:
    """One result table, in each resample."""

    def __init__(self, index: "pd.Index[Any]", estimate: Floats, n: int) -> None:
        require_memory(3 * n * estimate.size, f"Keeping {n:,} resamples", "Lower n.")
        self._index, self._estimate = index, estimate
        self._values = np.full((n, *estimate.shape), np.nan)

    @property
    def replicates(self) -> pd.DataFrame:
        """The coordinates, by (resample, element); NaN where an element was not drawn."""
        n, _, k = self._values.shape
        tables = [pd.DataFrame(values, self._index, dimensions(k)) for values in self._values]
        return pd.concat(tables, keys=range(n), names=["resample"])

    def regions(self, x: int = 1, y: int = 2, level: float = 0.95) -> pd.DataFrame:
        """Ellipses: the centre ``x``, ``y``, half axes, and the major one's angle in degrees."""
        axes = self._axes(x, y)
        values, vectors = np.linalg.eigh(self._shapes(axes, level))
        minor, major = np.sqrt(np.maximum(values, 0)).T
        angle = np.degrees(np.arctan2(vectors[:, 1, 1], vectors[:, 0, 1])) % 180
        centre = dict(zip("xy", self._estimate[:, axes].T, strict=True))
        return pd.DataFrame({**centre, "major": major, "minor": minor, "angle": angle}, self._index)

    def contains(
        self, points: pd.DataFrame, x: int = 1, y: int = 2, level: float = 0.95
    ) -> "pd.Series[bool]":
        """Whether each element's region holds its line of ``points``, a table like ``coord``."""
        axes = self._axes(x, y)
        given = points.reindex(self._index)[[f"dim{axis + 1}" for axis in axes]].to_numpy()
        distances = _mahalanobis(given - self._estimate[:, axes], self._shapes(axes, level))
        return pd.Series(distances <= 1, index=self._index)

    def _axes(self, x: int, y: int) -> list[int]:
        return [axis_index(axis, self._estimate.shape[1]) for axis in (x, y)]

    def _shapes(self, axes: list[int], level: float, lines: Ints | slice = slice(None)) -> Floats:
        """Around each estimate, the ellipse shaped like its replicates that holds that share."""
        proportion(level, "level")
        errors = self._values[:, lines][..., axes] - self._estimate[lines][:, axes]
        known = np.nan_to_num(errors)
        shapes = np.einsum("bei,bej->eij", known, known) / len(errors)
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # never drawn
            radii = np.nanquantile(_mahalanobis(errors, shapes), level, axis=0, method="weibull")
        return shapes * np.nan_to_num(radii)[:, None, None]


class Bootstrap(BootstrapPresentation):
    """``columns``, ``categories``, ``variables`` and, where they apply, ``groups`` and ``rows``.

    Each resample's axes are matched with the original ones, and turned the same way round. They
    are not rotated, so a region also shows how far the axes themselves can turn.
    """

    columns: Replicates
    categories: Replicates
    variables: Replicates
    groups: Replicates
    rows: Replicates

    def __init__(self, analysis: "Analysis", n: int, seed: int) -> None:
        fit = analysis._to_resample("bootstrap")
        rng = generator(fit.study, n, seed)
        self._analysis, self.n = analysis, n
        tables = [(name, "coord") for name in ("columns", "categories", "variables")]
        tables += [("groups", "coord")] * analysis._rules.by_group
        tables += [("rows", "coord")] * fit.study.table.only_counts(fit.study.active) + [
            ("columns", "cor")
        ]
        self._tables = {}
        for name, aid in tables:
            elements = getattr(analysis, name)
            self._tables[name, aid] = Replicates(elements._index, elements._array(aid), n)
            if aid == "coord":
                setattr(self, name, self._tables[name, aid])
        self._spectra, self._agreement = np.full((2, n, fit.axes.k), np.nan)

        # A spare axis lets the last kept one swap with the next.
        options = replace(fit.study.options, n_components=fit.axes.k + 1, flip=())
        study = replace(fit.study, options=options)
        for line in tracked(range(n), "Resampling"):
            try:
                other = analysis._resampled(resampled(study, rng))
            except InputError:  # a draw from a tiny table can have no inertia
                continue
            self._record(line, other)

    def _record(self, line: int, other: "Analysis") -> None:
        axes = self._analysis._fit.axes
        ours, theirs, correlations = _matched(axes, other._fit.axes)
        self._spectra[line, ours] = other._kept_values[theirs]
        self._agreement[line, ours] = np.abs(correlations)
        for (name, aid), replicates in self._tables.items():
            elements = getattr(other, name)
            values = elements._array(aid)[:, theirs]
            if name not in ("variables", "groups"):  # those are squares
                values = values * np.sign(correlations)
            lines = np.arange(len(values))
            if name == "categories":
                drawn = elements._shares > 0
                lines = np.searchsorted(self._analysis.categories._levels, elements._levels[drawn])
                values = values[drawn]
            replicates._values[line, lines[:, None], ours] = values

    @property
    def axes(self) -> pd.DataFrame:
        """Each eigenvalue, the middle 95% of its replicates, and its axis's median |r|."""
        k = self._analysis.n_components
        low, high = pd.DataFrame(self._spectra).quantile([0.025, 0.975]).to_numpy()
        table = {"eigenvalue": self._analysis._kept_values, "low": low, "high": high}
        return pd.DataFrame(
            {**table, "stability": pd.DataFrame(self._agreement).median().to_numpy()}, dimensions(k)
        )

    def __repr__(self) -> str:
        return f"Bootstrap of {self.n:,} resamples\n\n{self.axes.round(3)}"


def _matched(original: Axes, other: Axes) -> tuple[Ints, Ints, Floats]:
    """Pair the axes, the most alike first, by the correlation of their scores on the original."""
    loadings = other.loadings
    spread = np.sqrt((loadings * original.products.covariances(loadings)).sum(axis=0))
    correlations = (original.covariances / np.sqrt(original.values)).T @ (loadings / spread)
    strengths, pairs = np.abs(correlations), []
    for _ in range(min(strengths.shape)):
        pairs.append(pair := np.unravel_index(strengths.argmax(), strengths.shape))
        strengths[pair[0]] = strengths[:, pair[1]] = -1
    ours, theirs = np.array(pairs).T
    return ours, theirs, correlations[ours, theirs]


def _mahalanobis(errors: Floats, shapes: Floats) -> Floats:
    """Squared, with a floor under flat shapes."""
    floor = 1e-12 * np.trace(shapes, axis1=1, axis2=2) + 1e-28
    inverses = np.linalg.inv(shapes + floor[:, None, None] * np.eye(shapes.shape[1]))
    return np.einsum("...ei,eij,...ej->...e", errors, inverses, errors)
