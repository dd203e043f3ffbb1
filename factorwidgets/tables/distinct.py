"""A column's distinct values and their codes, as they are in the column."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Ints
from ..errors import InputError, quote

MOST_SHARED = 60
_PROBED = 1_000


class Distinct(NamedTuple):
    codes: Ints  # -1 for a gap
    values: "pd.Index[Any]"


def factorize(column: Any, name: Hashable) -> Distinct:
    """Of a pandas array."""
    if isinstance(column, pd.Categorical):
        return Distinct(column.codes, column.categories)
    places = None
    if isinstance(column, pd.arrays.NumpyExtensionArray) and len(column) > 4 * _PROBED:
        places, column = _by_identity(column)
    try:
        codes, values = pd.Series(column, dtype=column.dtype, copy=False).factorize()
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"Column {quote(name)} holds lists or other objects that cannot be levels. "
            "Convert it to text, or leave it out."
        ) from error
    codes = codes.astype(np.min_scalar_type(-len(values) - 1))
    return Distinct(codes if places is None else codes.take(places), pd.Index(values))


def _by_identity(column: Any) -> tuple[Ints | None, Any]:
    """Each row's place among the column's objects, and those objects, if rows share them.

    They do in text that pandas has read, and addresses are five times faster to hash than text.
    """
    cells = np.asarray(column)
    if cells.dtype != object or 2 * len(set(map(id, cells[:_PROBED]))) > _PROBED:
        return None, column
    places, addresses = pd.factorize(np.frombuffer(cells.tobytes(), np.intp))
    rows = np.empty(len(addresses), np.intp)
    rows[places] = np.arange(len(places))
    return places, column.take(rows)


def factorize_together(frame: pd.DataFrame) -> list[Distinct]:
    """Many short columns of one type, at the cost of one; nothing, unless they share few values.

    Columns that hold the same values get the same index.
    """
    cells = frame.to_numpy().T
    if cells.dtype == object and pd.api.types.infer_dtype(cells.ravel("K")) != "string":
        return []  # equal objects can differ in type, as 1 and True do
    codes, values = pd.factorize(cells.ravel())
    if len(values) > MOST_SHARED:
        return []
    codes = codes.reshape(cells.shape)
    held = np.bitwise_or.reduce(1 << (codes + 1), axis=1) >> 1
    found: dict[int, Distinct] = {}
    for bits in np.unique(held):
        columns, own = np.flatnonzero(held == bits), (bits >> np.arange(len(values))) & 1 > 0
        renumbered = np.append(np.cumsum(own) - 1, -1).astype(np.int8)[codes[columns]]
        index = pd.Index(values[own], dtype=object if values.dtype == object else None)
        for column, one in zip(columns.tolist(), renumbered, strict=True):
            found[column] = Distinct(one, index)
    return [found[column] for column in range(len(cells))]
