"""Which mark lies over which, decided by what the marks are and never by the order of the rows."""

import numpy as np

from ..arrays import Floats, Ints

_RING = 2.6  # the least by which a mark's diameter exceeds that of the one inside it, in pixels


def rarity(sizes: Ints) -> Ints:
    """For classes of those sizes: 0 if over half as large as the largest, 1 if over a quarter..."""
    return np.log2(sizes.max() / np.maximum(sizes, 1)).astype(np.intp)


def scrambled(places: Ints) -> Ints:
    """An order for places that looks random, and is the same in every order of the rows."""
    mixed = places.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(1)).astype(np.int64)


def stack(places: Ints, looks: Ints, tiers: Ints, areas: Floats) -> tuple[Floats, Ints]:
    """The marks' sizes, and their depths from 0 at the bottom.

    A higher tier lies over a lower one, and within a tier the smaller mark. Marks at one place,
    which differ in ``looks``, become rings around each other, each with its own area.
    """
    outwards = np.lexsort((looks, areas.round(6), -tiers, places))
    _, first, owner = np.unique(places[outwards], return_index=True, return_inverse=True)
    rings = np.arange(len(places)) - first[owner]
    sizes = areas.copy()
    for ring in range(1, rings.max(initial=0) + 1):
        at = np.flatnonzero(rings == ring)
        own, inside = outwards[at], sizes[outwards[at - 1]]
        sizes[own] = np.maximum(inside + areas[own], (np.sqrt(inside) + _RING) ** 2)
    return sizes, np.argsort(np.lexsort((scrambled(places), -sizes.round(6), tiers)))
