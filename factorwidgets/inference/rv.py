"""The test of the RV coefficient, from its exact moments over all permutations of the rows.

The moments are those of Kazi-Aoual, Hitier, Sabatier and Lebreton (1995). Each group's matrix of
scalar products is first given trace 0, which leaves the test as it is, removes most of the terms,
and avoids their cancellation in long tables.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats, chunks, require_memory
from ..core.fit import Fit
from ..core.products import Part
from ..errors import InputError


class RVTest(NamedTuple):
    """``mean``, ``variance`` and ``skewness`` are under permutation; the tail is Pearson's III."""

    rv: float
    standardized: float
    mean: float
    variance: float
    skewness: float
    p_value: float


class _Sums(NamedTuple):
    """Of a matrix ``A`` of trace 0 and diagonal ``d``, scaled like RV's denominator."""

    trace: float  # before it was removed
    t2: float  # tr A²
    t3: float  # tr A³
    s2: float  # Σ d²
    s3: float  # Σ d³
    u: float  # Σ A[i, j]³
    r: float  # d · diag(A²)
    b: float  # d A d


def rv_test(fit: Fit, first: Part, second: Part, rv: float) -> RVTest:
    """Rows of unequal mass count as repeated rows, as many in all as Kish's effective size."""
    space, roles = fit.axes.space, fit.study.rows
    rows = np.flatnonzero(space.masses)
    masses = space.masses[rows]
    n = fit.sample_size if roles.exposure is None else float(1 / (masses @ masses))
    width = len(first.columns) + len(second.columns)
    require_memory(3 * width * space.n_rows, "The RV test", "Test a sample of the rows.")
    x, y = (space.centred(p.columns)[:, rows] * np.sqrt(p.metric)[:, None] for p in (first, second))
    if n >= 6:
        mean, variance, third = _moments(_sums(x, n * masses), _sums(y, n * masses), n)
    elif n > 2 and np.allclose(n * masses, repeats := np.rint(n * masses).astype(int)):
        mean, variance, third = _enumerated(x.repeat(repeats, axis=1), y.repeat(repeats, axis=1))
    else:
        raise InputError(f"The RV test needs more rows: these are worth {n:.3g}.")
    if variance < 1e-24:  # every permutation gives the same RV
        return RVTest(rv, np.nan, float(mean), 0.0, np.nan, 1.0)
    z, skewness = (rv - mean) / np.sqrt(variance), third / variance**1.5
    if abs(skewness) < 1e-4:
        p_value = special.ndtr(-z)
    else:
        shape = 4 / skewness**2
        tail = special.gammaincc if skewness > 0 else special.gammainc
        p_value = tail(shape, max(shape + 2 * z / skewness, 0))
    return RVTest(rv, *map(float, (z, mean, variance, skewness, p_value)))


def _sums(x: Floats, weights: Floats) -> _Sums:
    """For ``A = x.T @ x`` with each row repeated, without forming it."""
    if len(x) > x.shape[1]:
        x = np.asarray(np.linalg.qr(x, mode="r"))
    product = x * weights @ x.T
    size = np.linalg.norm(product)
    x, product, n = x / np.sqrt(size), product / size, weights.sum()
    diagonal, trace = (x**2).sum(axis=0), product.trace()
    if len(x) ** 2 < x.shape[1]:
        cubes = sum(((x * (line * weights) @ x.T) ** 2).sum() for line in x)
    else:
        cubes = 0
        for rows in chunks(len(weights), len(weights)):
            block = x[:, rows].T @ x
            cubes += weights[rows] @ (block * block * block) @ weights

    t = trace / (n - 1)  # A loses t times the centring matrix
    d = diagonal - t * (1 - 1 / n)
    squared_diagonal = (product @ x * x).sum(axis=0) - 2 * t * diagonal + t**2 * (1 - 1 / n)
    s2, s3 = weights @ d**2, weights @ d**3
    return _Sums(
        trace=trace,
        t2=1 - t * trace,
        t3=(product @ product * product).sum() - 3 * t + 2 * t**2 * trace,
        s2=s2,
        s3=s3,
        u=cubes + 3 * t / n + t**3 / n - weights @ (diagonal + t / n) ** 3 + s3,
        r=weights @ (d * squared_diagonal),
        b=((x @ (weights * d)) ** 2).sum() - t * s2,
    )


def _moments(x: _Sums, y: _Sums, n: float) -> tuple[float, float, float]:
    def both(one: str, other: str) -> float:
        return getattr(x, one) * getattr(y, other) + getattr(x, other) * getattr(y, one)

    kurtosis = [n * (n + 1) * sums.s2 - 2 * (n - 1) * sums.t2 for sums in (x, y)]
    variance = 2 * x.t2 * y.t2 + kurtosis[0] * kurtosis[1] / (n * (n - 1) * (n - 3))
    third = (
        n**2 * (n + 1) * (n**2 + 15 * n - 4) * x.s3 * y.s3
        + 4 * (n**4 - 8 * n**3 + 19 * n**2 - 4 * n - 16) * x.u * y.u
        + 6 * (n**4 - 8 * n**3 + 21 * n**2 - 6 * n - 24) * x.b * y.b
        + 12 * (n**4 - n**3 - 8 * n**2 + 36 * n - 48) * x.r * y.r
        + 8 * (n**3 - 9 * n**2 + 26 * n - 22) * x.t3 * y.t3
        + 24 * (n**2 - n - 4) * both("u", "b")
        + 24 * (n**3 - 3 * n**2 - 2 * n + 8) * both("r", "u")
        + 24 * (n**3 - 2 * n**2 - 3 * n + 12) * both("r", "b")
        - 2 * n * (n - 1) * (n**2 - n + 4) * (2 * both("u", "s3") + 3 * both("b", "s3"))
        - 12 * n * (n - 1) ** 2 * (n + 4) * both("r", "s3")
        + 16 * n * (n - 1) * (n - 2) * both("t3", "s3")
        - 8 * (3 * n**2 - 15 * n + 16) * both("t3", "u")
        - 8 * (3 * n**2 - 15 * n + 24) * (both("t3", "b") + (n - 2) * both("t3", "r"))
    )
    arrangements = float(np.prod(n - np.arange(6)))
    return x.trace * y.trace / (n - 1), variance / ((n + 1) * (n - 2)), third / arrangements


def _enumerated(x: Floats, y: Floats) -> tuple[float, float, float]:
    """The formulas need six rows; fewer have at most 120 orders."""
    a, b = (product / np.linalg.norm(product) for product in (x.T @ x, y.T @ y))
    values = np.array(
        [(a * b[np.ix_(order, order)]).sum() for order in permutations(range(len(a)))]
    )
    return values.mean(), values.var(), ((values - values.mean()) ** 3).mean()
