"""Lloyd's k-means for weighted points, which are the columns of their arrays."""

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, chunks, ratio
from ..runtime import threaded_map

_MOST_ROUNDS = 100
_FEW_CENTRES = 32


def centres(points: Floats, masses: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Each cluster's centre and mass."""
    sums = _sums(points, masses, labels, labels.max() + 1)
    return ratio(sums[:-1], sums[-1], 0), sums[-1]


def nearest(points: Floats, among: Floats, precision: type = np.float64) -> Ints:
    """Each point's nearest centre."""
    unit = np.abs(among).max() or 1
    table: Floats = np.vstack([among / unit, -((among / unit) ** 2).sum(0) / 2]).astype(precision)

    def find(some: slice) -> Ints:
        lifted: Floats = np.ones((len(table), some.stop - some.start), precision)
        lifted[:-1] = points[:, some] / unit
        return (lifted.T @ table).argmax(axis=1)

    found = np.empty(points.shape[1], dtype=np.intp)
    pieces = list(chunks(len(found), 4 * max(among.shape)))
    for some, labels in zip(pieces, threaded_map(find, pieces, len(pieces) > 20), strict=True):
        found[some] = labels
    return found


def kmeans(
    points: Floats, masses: Floats, labels: Ints, rounds: int = _MOST_ROUNDS, settled: int = 0
) -> Ints:
    """Iterate from a partition until only ``settled`` points would move, or a cluster would empty.

    As in Hamerly's method, a point is only looked at again once the centres have drifted by the
    margin between its two nearest.
    """
    labels = pd.factorize(labels, sort=True)[0]
    sizes = np.bincount(labels)
    sums = _sums(points, masses, labels, len(sizes))
    safe_until, drift = np.zeros(len(labels)), 0.0
    for _ in range(rounds):
        before = sums[:-1] / sums[-1]
        doubtful = np.flatnonzero(safe_until <= drift)
        everyone = len(doubtful) == len(labels)
        found, margins = _with_margins(points if everyone else points.take(doubtful, 1), before)
        safe_until[doubtful] = drift + margins
        changed = found != labels[doubtful]
        moving, found = doubtful[changed], found[changed]
        sizes += np.bincount(found, None, len(sizes))
        sizes -= np.bincount(labels[moving], None, len(sizes))
        if len(moving) <= settled or not sizes.all():
            break
        for sign, clusters in ((1, found), (-1, labels[moving])):
            sums += sign * _sums(points[:, moving], masses[moving], clusters, len(sizes))
        labels[moving] = found
        drift += np.sort(np.linalg.norm(sums[:-1] / sums[-1] - before, axis=0))[-2:].sum()
    return labels


def _sums(points: Floats, masses: Floats, labels: Ints, size: int) -> Floats:
    """For each cluster, its points' weighted sum and, underneath, its mass."""
    lines = (np.bincount(labels, masses * line, size) for line in points)
    return np.array([*lines, np.bincount(labels, masses, size)], dtype=float)


def _with_margins(points: Floats, among: Floats) -> tuple[Ints, Floats]:
    """Each point's nearest centre, and at most how much farther the next one is."""
    found, margins = np.zeros(points.shape[1], dtype=np.intp), np.zeros(points.shape[1])
    if among.shape[1] > _FEW_CENTRES:
        return nearest(points, among), margins
    lengths = (among**2).sum(axis=0)[:, None]
    for some in chunks(len(found), 64):
        squares = -2 * among.T @ points[:, some] + lengths
        first, second = squares[0], np.full(squares.shape[1], np.inf)
        for centre, line in enumerate(squares[1:], start=1):
            np.minimum(second, np.maximum(first, line), out=second)
            np.maximum(found[some], (line < first) * centre, out=found[some])
            np.minimum(first, line, out=first)
        own = np.einsum("ji,ji->i", points[:, some], points[:, some])
        first, second = (np.sqrt(np.maximum(one + own, 0)) for one in (first, second))
        margins[some] = second - first
    return found, margins
