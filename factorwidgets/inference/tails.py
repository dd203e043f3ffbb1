"""Tail probabilities, from ``scipy.special``: ``scipy.stats`` takes a second to import."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..arrays import Floats, ratio


def explained_share(share: Floats, terms: ArrayLike, n: Floats) -> Floats:
    """The F-test of a share of variance explained by so many terms. With one, the t-test of r."""
    terms = np.asarray(terms, dtype=float)
    residual = np.where((terms > 0) & (n - 1 - terms > 0), n - 1 - terms, np.nan)
    return special.betainc(residual / 2, terms / 2, np.clip(1 - share, 0, 1))


def normal(vtest: Floats) -> Floats:
    """Two-sided."""
    return 2 * special.ndtr(-np.abs(vtest))


def chi_square(statistic: ArrayLike, df: ArrayLike) -> Floats:
    return special.chdtrc(np.asarray(df, dtype=float), np.asarray(statistic, dtype=float))


def hypergeometric(found: Floats, marked: Floats, drawn: ArrayLike, total: ArrayLike) -> Floats:
    """The signed normal quantile of the two-sided mid-p of ``found`` marked items in a draw.

    The mid-p is ``2 min(P(X < x), P(X > x)) + P(X = x)``. It is summed in logarithms, so the
    quantile stays finite when the probability underflows. Counts that are not whole, as weights
    give, get the normal approximation.
    """
    x, m, n, size = np.broadcast_arrays(found, marked, drawn, total)
    share = ratio(m, size, undefined=0)
    mean = n * share
    deviation = np.sqrt(np.maximum(mean * (1 - share) * (size - n) / np.maximum(size - 1, 1), 0))
    vtest = np.divide(x - mean, deviation, out=np.zeros(x.shape), where=deviation > 0)
    counts = np.array([x, m, n, size])
    exact = (np.abs(counts - counts.round()) < 1e-6).all(axis=0) & (deviation > 0)
    for at in np.flatnonzero(exact & (deviation < 1e3)):
        xi, mi, ni, si = counts[:, at].round()
        side = 1 if xi > mean[at] else -1
        tail = xi + side * np.arange(int(10 * deviation[at]) + 40)
        tail = tail[(tail >= max(0, ni + mi - si)) & (tail <= min(ni, mi))]
        logs = _log_choose(mi, tail) + _log_choose(si - mi, ni - tail) - _log_choose(si, ni)
        half = logs[0] + np.log(np.exp(logs - logs[0]).sum() - 0.5)  # P(beyond x) + P(x) / 2
        vtest[at] = side * abs(special.ndtri_exp(min(half, 0)))
    return vtest


def _log_choose(n: ArrayLike, k: ArrayLike) -> Floats:
    n, k = np.asarray(n), np.asarray(k)
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)
