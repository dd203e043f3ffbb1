"""P-values from simulated tables, with no more of them than the answer needs."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..arrays import Floats, chunks, ratio

_ENOUGH = 50  # tables beyond the observed one: the p-value is then known to a seventh of itself
_LEAST_WORK, _MOST_WORK = 100_000, 2_000_000  # in numbers drawn
_MOST_TABLES = 5_119
_FAR = 20  # standard deviations
_MOST_SKEW = 4  # past it, a gamma law's upper 5% begins ever nearer to its mean


def simulated_p(
    observed: Floats, draw: Callable[[np.random.Generator, int], Floats], cost: int
) -> Floats:
    """The upper mid-p of each statistic. ``draw(rng, n)`` gives [statistic, n] of null tables.

    The tables double until enough of them are beyond the observed one (Besag and Clifford), until
    it is plain that few will be, or until the work, at ``cost`` for each, reaches a limit. Their
    number plus one is a multiple of 20, which makes the 5% level exact. Past every table, the tail
    is that of a fitted gamma law.
    """
    rng, wanted = np.random.default_rng(0), 39
    while wanted * cost < _LEAST_WORK and wanted < _MOST_TABLES:
        wanted = 2 * wanted + 1
    drawn, p_values = np.empty((len(observed), 0)), np.full(len(observed), np.nan)
    tie = 1e-9 * (1 + np.abs(observed))[:, None]
    while np.isnan(p_values).any():
        pieces = chunks(wanted - drawn.shape[1], cost)
        drawn = np.hstack([drawn, *(draw(rng, one.stop - one.start) for one in pieces)])
        gaps = drawn - observed[:, None]
        beyond = (gaps > tie).sum(axis=1) + (np.abs(gaps) <= tie).sum(axis=1) / 2
        mean, deviation = drawn.mean(axis=1), drawn.std(axis=1, ddof=1)
        z = ratio(observed - mean, deviation, undefined=0)
        skew = ratio(((drawn - mean[:, None]) ** 3).mean(axis=1), deviation**3, undefined=0)
        # A sample understates the skewness, and so the tail: add two standard errors.
        tail = np.where(beyond, 1, skewed_tail(z, np.maximum(skew, 0) + 2 * np.sqrt(6 / wanted)))
        found = np.minimum((beyond + 0.5) / (wanted + 1), tail)
        spent = wanted >= _MOST_TABLES or 2 * wanted * cost > _MOST_WORK
        plain = ((z > _FAR) & (wanted > 100)) | ((found < 0.01) & (wanted > 600))
        settled = (beyond >= _ENOUGH) | plain | spent
        p_values = np.where(np.isnan(p_values) & settled, found, p_values)
        wanted = 2 * wanted + 1
    return p_values


def skewed_tail(z: ArrayLike, skew: ArrayLike) -> Floats:
    """The upper tail of the gamma law with mean 0, variance 1 and that skewness."""
    shape = 4 / np.clip(np.asarray(skew, dtype=float), 1e-3, _MOST_SKEW) ** 2
    return special.gammaincc(shape, np.maximum(shape + np.asarray(z) * np.sqrt(shape), 0))
