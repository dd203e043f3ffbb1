"""The covariance matrix of a space's columns, summed over chunks of rows."""

import numpy as np

from ..arrays import Floats, Ints, chunks, is_uniform, require_memory
from ..threads import THREADED_UP_TO, threaded_sum
from .space import LevelBlock, Space


def covariance_matrix(space: Space) -> Floats:
    """Of all the columns. A long table's levels are never spelt out beside its numbers."""
    levels, place = space.level_block, space.levels
    if levels is None or space.n_rows * levels.width < 50_000:
        return covariances_of(space, np.arange(space.width))
    _require_square(space.width)
    if not place.start:
        return levels.covariance(space.masses)
    matrix = np.empty((space.width, space.width))
    matrix[:, : place.start] = covariances_of(space, np.arange(place.start), levels)
    matrix[place, place] = levels.covariance(space.masses)
    matrix[: place.start, place] = matrix[place, : place.start].T
    return matrix


def covariances_of(space: Space, columns: Ints, levels: LevelBlock | None = None) -> Floats:
    """Of those columns with themselves and, underneath, with those levels."""
    _require_square(len(columns))
    masses = space.masses
    even = is_uniform(masses)

    def product(rows: slice) -> Floats:
        chunk = space.centred(columns, rows) if even else space.weighted(columns, rows)
        square = chunk @ chunk.T
        if levels is None:
            return square
        if not even:
            chunk *= np.sqrt(masses[rows])
        return np.vstack([square, levels.back_over(rows, chunk)])

    width = 2 * len(columns) + (4 * len(levels.packs) if levels else 0)
    pieces = list(chunks(space.n_rows, width, at_least=2048))
    matrix = threaded_sum(product, pieces, len(columns) <= THREADED_UP_TO)
    if even:
        matrix *= masses[0]
    return matrix


def _require_square(size: int) -> None:
    job = f"Decomposing {size:,} columns and levels in full"
    require_memory(5 * size**2, job, "Ask for fewer axes, or merge rare levels.")
