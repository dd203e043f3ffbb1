"""Ward's tree for weighted points, without a matrix of all distances.

Points are the columns of their arrays.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, chunks
from .kmeans import centres, kmeans, nearest

_EXACT_UP_TO = 10_000
_PRE_CLUSTERS = 500


class Merges(NamedTuple):
    """A tree on n leaves. Step ``s`` joins two nodes into node ``n + s``, by increasing gain."""

    pairs: Ints
    gains: Floats

    def cut(self, k: int) -> Ints:
        """Each leaf's cluster, from 0."""
        n = len(self.pairs) + 1
        top = np.arange(2 * n - k)
        top[self.pairs[: n - k]] = n + np.arange(n - k)[:, None]
        while (top[top] != top).any():
            top = top[top]
        return np.unique(top[:n], return_inverse=True)[1]


def leaves(points: Floats, masses: Floats) -> tuple[Ints, bool]:
    """Each point's leaf: identical points share one, and too many go through k-means first."""
    step, n = max(points.max(), -points.min()) * 1e-10, len(masses)
    for length in sorted({min(n, 4 * _EXACT_UP_TO), n}):  # the start is often enough to tell
        keys = np.zeros(length, dtype=np.int64)
        for line in points[:, :length]:
            keys *= 6364136223846793005
            keys += np.rint(line / step).astype(np.int64)
        codes, distinct = pd.factorize(keys)
        if len(distinct) > _EXACT_UP_TO:
            return _pre_clusters(points, masses), False
    return codes, True


def _pre_clusters(points: Floats, masses: Floats) -> Ints:
    rng = np.random.default_rng(0)
    sample = points[:, rng.choice(len(masses), 40 * _PRE_CLUSTERS, p=masses)]
    even, first = np.ones(sample.shape[1]), nearest(sample, sample[:, :_PRE_CLUSTERS])
    found = centres(sample, even, kmeans(sample, even, first, rounds=8, settled=20))[0]
    return pd.factorize(nearest(points, found, np.float32))[0]


def consolidated(points: Floats, masses: Floats, labels: Ints) -> Ints:
    """After k-means. Of many points, one in a thousand may still be moving."""
    settled = len(labels) // 1000 if len(labels) > _EXACT_UP_TO else 0
    return kmeans(points, masses, labels, settled=settled)


def ward(points: Floats, masses: Floats) -> Merges:
    """Join all reciprocal nearest neighbours at once, round after round.

    A merge never brings a cluster nearer to a third, so this gives the same tree as joining the
    closest pair each time, and only neighbours of merged clusters need a new search.
    """
    n = len(masses)
    points, masses, node = points.T.copy(), masses.copy(), np.arange(n)
    neighbour, stale = np.zeros(n, dtype=np.intp), np.arange(n)
    pairs, gains, heights = [np.empty((0, 2), dtype=np.intp)], [np.empty(0)], np.zeros(2 * n)
    made = n
    while len(node) > 1:
        neighbour[stale] = _neighbours(points, masses, stale)
        everyone = np.arange(len(node))
        left = np.flatnonzero((neighbour[neighbour] == everyone) & (everyone < neighbour))
        if not len(left):  # ties can make a cycle
            left = _gains(points, masses, everyone, neighbour).argmin(axis=0, keepdims=True)
        right = neighbour[left]
        pairs.append(np.column_stack([node[left], node[right]]))
        below = heights[pairs[-1]].max(axis=1)
        gains.append(np.maximum(_gains(points, masses, left, right), below))
        share = masses[right] / (masses[left] + masses[right])
        points[left] += share[:, None] * (points[right] - points[left])
        masses[left] += masses[right]
        node[left] = made + np.arange(len(left))
        heights[node[left]], made = gains[-1], made + len(left)

        touched, alive = np.zeros(len(node), dtype=bool), np.ones(len(node), dtype=bool)
        touched[left] = touched[right] = True
        alive[right] = False
        stale = np.flatnonzero((touched | touched[neighbour])[alive])
        neighbour = (np.cumsum(alive) - 1)[neighbour][alive]
        points, masses, node = points[alive], masses[alive], node[alive]
    order = np.argsort(np.concatenate(gains), kind="stable")
    renumbered = np.concatenate([np.arange(n), n + np.argsort(order)])
    return Merges(renumbered[np.concatenate(pairs)[order]], np.concatenate(gains)[order])


def _gains(points: Floats, masses: Floats, a: Ints, b: Ints) -> Floats:
    return ((points[a] - points[b]) ** 2).sum(axis=1) / (1 / masses[a] + 1 / masses[b])


def _neighbours(points: Floats, masses: Floats, asked: Ints) -> Ints:
    lengths, ones = (points**2).sum(axis=1), np.ones(len(points))
    left = np.column_stack([-2 * points, lengths, ones])[asked]
    right = np.vstack([points.T, ones, lengths])
    found = np.empty(len(asked), dtype=np.intp)
    for some in chunks(len(asked), 16 * len(points)):
        costs = left[some] @ right
        costs /= np.add.outer(1 / masses[asked[some]], 1 / masses)
        costs[np.arange(len(costs)), asked[some]] = np.inf
        found[some] = costs.argmin(axis=1)
    return found
