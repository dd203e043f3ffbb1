"""Several frames side by side, and the groups that they or two-level columns imply."""

from collections.abc import Hashable, Mapping
from typing import Any, cast

import pandas as pd

from ..arrays import is_sparse
from ..errors import InputError, listing, quote
from ..options import Group
from .reading import to_frame


def grouped(data: Any, keyed: bool = False) -> tuple[Any, dict[Hashable, Group]]:
    """The table and the groups given by a dict of frames or by two-level columns, if any.

    A dict's columns are named (group, column) if ``keyed``, or if their own names repeat.
    """
    if isinstance(data, Mapping):
        if not all(hasattr(frame, "shape") and len(frame.shape) == 2 for frame in data.values()):
            raise InputError(
                "A dict must hold tables. For a dict of columns, use pd.DataFrame(...)."
            )
        frames = {name: to_frame(one) for name, one in data.items() if not is_sparse(one)}
        index = next((frame.index for frame in frames.values()), None)
        for name in data.keys() - frames.keys():
            frames[name] = _sparse_frame(name, data[name], index)
        table, groups = _side_by_side({name: frames[name] for name in data}, keyed)
        thin = (name for name in data if is_sparse(data[name]))
        return table, groups | {name: Group(groups[name].columns, "counts") for name in thin}
    columns: dict[Hashable, list[Hashable]] = {}
    if isinstance(getattr(data, "columns", None), pd.MultiIndex) and data.columns.nlevels == 2:
        for name in data.columns.tolist():
            columns.setdefault(name[0], []).append(name)
    return data, {name: Group(members) for name, members in columns.items()}


def _sparse_frame(name: Hashable, matrix: Any, index: Any) -> pd.DataFrame:
    """A matrix has no labels, so its rows are taken in the other tables' order."""
    if index is not None and len(index) != matrix.shape[0]:
        raise InputError(
            f"{quote(name)} has {matrix.shape[0]:,} rows, and the others {len(index):,}."
        )
    columns = [f"{name} {number}" for number in range(matrix.shape[1])]
    return cast(Any, pd.DataFrame).sparse.from_spmatrix(matrix, index, columns)


def _side_by_side(
    frames: dict[Hashable, pd.DataFrame], keyed: bool
) -> tuple[Any, dict[Hashable, Group]]:
    if not frames:
        raise InputError("The dict of frames is empty.")
    first, reference = next(iter(frames.items()))
    for name, frame in frames.items():
        if frame.columns.nlevels > 1:
            raise InputError(f"Frame {quote(name)} must have one level of column names.")
        if frame.index.equals(reference.index):
            continue
        for (a, rows), (b, others) in (
            ((first, reference.index), (name, frame.index)),
            ((name, frame.index), (first, reference.index)),
        ):
            if not rows.is_unique:
                raise InputError(
                    f"Frame {quote(a)} repeats the row labels {listing(rows[rows.duplicated()])}, "
                    "so it cannot be aligned. Give every frame the same index."
                )
            if len(absent := rows.difference(others, sort=False)):
                raise InputError(
                    f"Rows {listing(absent)} of frame {quote(a)} are absent from frame {quote(b)}. "
                    "Drop them, or add them with .reindex()."
                )
        frames[name] = frame.reindex(reference.index)
    table: Any = pd.concat(frames, axis=1)
    if not keyed and table.columns.droplevel(0).is_unique:
        groups = {name: Group(frame.columns) for name, frame in frames.items()}
        return table.droplevel(0, axis=1), groups
    return grouped(table)
