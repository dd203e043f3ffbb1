"""The covariance matrix of a centred table's columns, summed over chunks of rows."""

import numpy as np

from ..arrays import Floats, Ints, chunks, is_uniform, require_memory
from ..runtime import THREADED_UP_TO, threaded_sum
from .centred import CentredTable, LevelBlock


def covariance_matrix(centred: CentredTable) -> Floats:
    """Of all the columns. A long table's levels are never spelt out beside its numbers."""
    levels, place = centred.level_block, centred.levels
    if levels is None or centred.n_rows * levels.width < 50_000:
        return covariances_of(centred, np.arange(centred.width))
    _require_square(centred.width)
    if not place.start:
        return levels.covariance(centred.masses)
    matrix = np.empty((centred.width, centred.width))
    matrix[:, : place.start] = covariances_of(centred, np.arange(place.start), levels)
    matrix[place, place] = levels.covariance(centred.masses)
    matrix[: place.start, place] = matrix[place, : place.start].T
    return matrix


def covariances_of(
    centred: CentredTable, columns: Ints, levels: LevelBlock | None = None
) -> Floats:
    """Of those columns with themselves and, underneath, with those levels."""
    _require_square(len(columns))
    masses = centred.masses
    even = is_uniform(masses)

    def product(rows: slice) -> Floats:
        chunk = centred.dense(columns, rows) if even else centred.weighted(columns, rows)
        square = chunk @ chunk.T
        if levels is None:
            return square
        if not even:
            chunk *= np.sqrt(masses[rows])
        return np.vstack([square, levels.column_products_of(rows, chunk)])

    width = 2 * len(columns) + (4 * len(levels.packs) if levels else 0)
    pieces = list(chunks(centred.n_rows, width, at_least=2048))
    matrix = threaded_sum(product, pieces, len(columns) <= THREADED_UP_TO)
    if even:
        matrix *= masses[0]
    return matrix


def _require_square(size: int) -> None:
    job = f"Decomposing {size:,} columns and levels in full"
    require_memory(5 * size**2, job, "Ask for fewer axes, or merge rare levels.")
