"""How many axes beat chance: a permutation test, in the manner of Buja and Eyuboglu."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..arrays import Floats, count
from ..core.elements import dimensions
from ..errors import InputError, quote
from ..presentation import AxesTestPresentation
from ..progress import tracked
from ..tables.options import proportion
from .resample import expanded, generator, shuffled

if TYPE_CHECKING:
    from ..methods.analysis import Analysis

_FEWEST_TESTED = 10


@dataclass(frozen=True, eq=False, repr=False)
class AxesTest(AxesTestPresentation):
    """``n_axes`` is the number of leading axes whose ``p_value`` is at most ``alpha``."""

    n_axes: int
    alpha: float
    _columns: dict[str, Floats]
    _analysis: Any = field(compare=False)

    @property
    def table(self) -> pd.DataFrame:
        """Each axis's ``percent`` of the inertia, the ``threshold`` of chance, and ``p_value``."""
        return pd.DataFrame(self._columns, index=dimensions(len(self._columns["p_value"])))

    @property
    def _verdict(self) -> str:
        axes = "1 axis beats" if self.n_axes == 1 else f"{self.n_axes} axes beat"
        return f"{axes} chance at the {100 * self.alpha:g}% level"

    def __repr__(self) -> str:
        return f"{self._verdict}.\n\n{self.table.round(3)}"


def permutation_test(analysis: "Analysis", n: int, seed: int, alpha: float) -> AxesTest:
    """Compare each axis's share of the inertia with the same axis's in shuffled tables.

    In CA the total inertia is itself the association, and real axes take nothing from the noise.
    So there each eigenvalue is compared with the first of the independent tables.
    """
    study = analysis._to_resample("test_axes").study
    rng = generator(study, n, seed)
    if proportion(alpha, "alpha") == 1 or (n + 1) * alpha < 1:
        raise InputError(f"alpha must lie between 1 / (n + 1) and 1, not {quote(alpha)}.")
    study = expanded(study)
    k = min(len(analysis._spectrum), max(_FEWEST_TESTED, analysis.n_components))
    is_ca = analysis._rules.method == "CA"
    # A dense solver gives every eigenvalue, however few axes are kept.
    kept = 1 if analysis._fit.axes.complete or is_ca else k
    study = replace(study, options=replace(study.options, n_components=kept, flip=()))
    observed = 100 * analysis._spectrum[:k] / analysis.total_inertia
    chance = np.zeros((n, k))
    for line in tracked(range(n), "Shuffling"):
        try:
            other = analysis._resampled(shuffled(study, rng))
        except InputError:  # a tiny table can come out with no inertia at all
            continue
        if is_ca:
            chance[line] = 100 * other._kept_values[0] / analysis.total_inertia
        else:
            shares = 100 * other._spectrum[:k] / other.total_inertia
            chance[line, : len(shares)] = shares
    p_values = (1 + (chance >= observed * (1 - 1e-9)).sum(axis=0)) / (n + 1)
    p_values = np.maximum.accumulate(p_values)  # an axis only counts if those before it do
    threshold = np.sort(chance, axis=0)[n - int(alpha * (n + 1))]
    columns = {"percent": observed, "threshold": threshold, "p_value": p_values}
    return AxesTest(count(p_values <= alpha), alpha, columns, analysis)
