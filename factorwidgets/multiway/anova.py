"""The interaction of two factors on a response, by analysis of variance."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..arrays import ratio
from ..errors import InputError, p_text, quote, warn_of
from ..presentation import AnovaPresentation
from ..tables.options import Names, as_tuple, checked_option
from ..tables.reading import check_header, to_source
from .model import additive_fit, observe


@dataclass(frozen=True, eq=False, repr=False)
class Anova(AnovaPresentation):
    """``f`` and ``p_value`` are NaN when a ``df`` is 0 or no cell varies.

    ``contrast`` is ``(m11 - m10) - (m01 - m00)`` for two binary factors, and NaN otherwise.
    """

    response: Hashable
    means: pd.DataFrame
    counts: pd.DataFrame
    contrast: float
    f: float
    df: tuple[int, float]
    p_value: float

    def __repr__(self) -> str:
        test = f"F({self.df[0]}, {self.df[1]:,.10g}) = {self.f:.4g}, {p_text(self.p_value)}"
        contrast = "" if np.isnan(self.contrast) else f"contrast = {self.contrast:.4g}, "
        return f"Interaction on {self.response}: {contrast}{test}"


def anova_interaction(
    data: Any, response: Hashable, factors: Names, freq_weights: Any = None
) -> Anova:
    """Test the cell means of two factors against their additive least-squares fit.

    The response is numeric, or 0 and 1, for which the F test is approximate.

    Examples
    --------
    >>> import factorwidgets as fw
    >>> penguins = fw.datasets.penguins().dropna()
    >>> round(fw.anova_interaction(penguins, "body_mass_g", ["species", "sex"]).f, 2)
    8.76
    """
    source, names = to_source(data, in_memory=True), as_tuple(factors)
    check_header(source)
    if len(names) != 2 or response in names:
        raise InputError(f"factors must name two columns beside the response, not {quote(names)}.")
    weights = checked_option("freq_weights", freq_weights)
    seen = observe(source, names, weights, cells_possible=False)
    values = source.numbers(source.positions([response]))[0]
    for row in np.flatnonzero(seen.rows & ~np.isfinite(values))[:1].tolist():
        raise InputError(
            f"Column {quote(response)} has no finite value in row {source.row_name(row)}. Drop "
            "such rows with .dropna()."
        )
    warn_of(seen.notes)

    (cells, shape), counts = seen.cells(), seen.table()
    origin = values[seen.rows][0]
    values = values[seen.rows] - origin
    means = ratio(np.bincount(cells, seen.weights * values, counts.size).reshape(shape), counts)
    known = np.nan_to_num(means)
    additive, rank = additive_fit(counts, known[..., None])
    between = (counts * (known - additive[..., 0]) ** 2).sum()
    within = seen.weights @ (values - known.ravel()[cells]) ** 2
    filled = int((counts > 0).sum())
    df = filled - rank, float(counts.sum() - filled)
    defined = min(df) > 0 and within > 1e-24 * (seen.weights @ values**2)
    f = between / df[0] / (within / df[1]) if defined else np.nan
    contrast = means[1, 1] - means[1, 0] - means[0, 1] + means[0, 0] if shape == (2, 2) else np.nan
    rows, columns = (pd.Index(one, name=name) for one, name in zip(seen.labels, names, strict=True))
    return Anova(
        response=response,
        means=pd.DataFrame(means + origin, rows, columns),
        counts=pd.DataFrame(counts, rows, columns),
        contrast=float(contrast),
        f=float(f),
        df=df,
        p_value=float(special.fdtrc(*df, f)),
    )
