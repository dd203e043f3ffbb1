"""How many axes of an incomplete table stand above the noise, without imputing it.

Two classic rules miss different things, so the larger count is taken. Horn's misses the axes that
follow a strong one, and Velicer's those that few variables share. An axis too many costs little,
since the imputation shrinks it.
"""

import numpy as np

from ..arrays import Floats, Ints, ratio
from ..core.eigen import eigen

MOST_AXES = 8


def overlap(gaps: Floats, masses: Floats) -> Floats:
    """For each pair of lines of ``gaps``, the mass of the places where neither has one."""
    lacking = gaps @ masses
    return np.maximum(1 - lacking - lacking[:, None] + gaps * masses @ gaps.T, 0)


def pairwise(products: Floats, overlaps: Floats) -> Floats:
    """Products in which gaps count as 0, as if taken only where both sides have a value.

    Otherwise gaps that come together, as in a split questionnaire, would look like an axis. A pair
    that hardly overlaps is scaled up at most tenfold.
    """
    own = np.sqrt(np.outer(overlaps.diagonal(), overlaps.diagonal()))
    return products * ratio(own, np.maximum(overlaps, own / 10), undefined=0)


def above_chance(correlations: Floats, rank: int, size: float) -> int:
    """Horn's rule: the eigenvalues above the first that independent variables would give.

    That one is Marchenko and Pastur's edge, for ``rank`` variables on ``size`` rows.
    """
    edge = correlations.trace() / rank * (1 + np.sqrt((rank - 1) / size)) ** 2
    return int((eigen(correlations, MOST_AXES, rank).values[:MOST_AXES] > edge).sum())


def least_partial_correlation(products: Floats, owner: Ints) -> int:
    """Velicer's rule: the number of axes whose removal leaves the least correlation.

    Lines that have the same ``owner`` are one variable's, and their correlations do not count.
    """
    values, vectors, _ = eigen(products, MOST_AXES, len(products))
    apart, left, means = owner != owner[:, None], products.copy(), []
    for axis in range(min(vectors.shape[1], MOST_AXES + 1)):
        variances, rounding = left.diagonal(), 1e-9 * products.diagonal()
        if (variances < -rounding).any():  # pairs that disagree, for want of rows in common
            break
        varying = 1.0 * (variances > rounding)
        inverse = ratio(varying, variances, undefined=0)
        means.append(ratio(inverse @ (left * left * apart) @ inverse, varying @ apart @ varying, 1))
        left -= np.outer(values[axis] * vectors[:, axis], vectors[:, axis])
    return int(np.argmin(means)) if means else 0
