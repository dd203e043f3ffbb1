"""Confidence regions for the rows, when the groups are a sample: the judges of a panel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats, count
from ..core.triplet import Triplet
from ..errors import InputError, warn
from ..progress import tracked
from ..results.declare import FactorResult, keeping
from .alignment import correlations, row_products, runs
from .bootstrap import Bootstrap
from .resample import seeded

_FEWEST, _ENOUGH = 3, 5
_PILOTS = 40
_SPARE = 3  # the axes past those kept, which show whether a run ends


class GroupBootstrap(Bootstrap):
    """The active groups are drawn with replacement, and the rows stay as they are.

    A group drawn twice weighs double, so each resample is one eigenproblem on the same covariance
    (the total bootstrap of Cadoret and Husson). Axes that turn into each other are rotated onto
    the map together, unless their run goes on to the last axis: that is what noise does.
    """

    _products = staticmethod(row_products)

    def __init__(
        self,
        analysis: FactorResult,
        n: int,
        seed: int,
        solve: Callable[[Triplet, int], FactorResult],
        plots: Callable[..., Any],
    ) -> None:
        rng, self._size = seeded(n, seed), len(analysis.solution.triplet.groups)
        if self._size < _FEWEST:
            raise InputError(
                f"Resampling groups needs at least {_FEWEST} active ones, and there are "
                f"{self._size}. Make more of them active, or use over='rows'."
            )
        if self._size < _ENOUGH:
            warn(f"With only {self._size} groups to draw from, the regions may be too small.")
        self._analysis, self.n, self._reweighed, self._plots = analysis, n, solve, plots
        self._axes = axes = keeping(analysis, analysis.n_components + _SPARE).solution.axes
        drawn = self._resamples(range(_PILOTS), rng, "Comparing axes")
        pilots = [other.solution.axes for _, other in drawn]
        run = runs(axes, pilots, axes.n_axes)
        self._held = np.mean([(correlations(axes, one) ** 2).max(axis=1) for one in pilots], axis=0)
        self._n_real = count(run < run[-1])
        self._run = run + np.maximum(np.arange(axes.n_axes) - self._n_real, 0)
        self._collect(["rows", "columns", "categories", "variables", "groups"], rng)

    def _resamples(
        self, lines: Sequence[int], rng: np.random.Generator, label: str
    ) -> Iterator[tuple[int, FactorResult]]:
        triplet = self._analysis.solution.triplet
        for line in tracked(lines, label):
            times = rng.multinomial(size := len(triplet.groups), np.full(size, 1 / size)).tolist()
            pairs = zip(triplet.groups.items(), times, strict=True)
            drawn = {name: group.times(k) for (name, group), k in pairs if k}
            yield line, self._reweighed(replace(triplet, groups=drawn), self._axes.n_axes + 1)

    def _unseen(self, name: str) -> Floats | float:
        """Chance has set the axes of noise apart, so they turn less in resamples than they would
        in another panel. The rows get that turn again: its squared tangent, times the variance."""
        if name != "rows":
            return 0
        lost = np.maximum(1 / self._held - 1, 0) * self._axes.variances
        lost[: self._n_real] = 0
        return lost[: self._analysis.n_components]
