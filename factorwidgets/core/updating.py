"""The covariance after a few variables were recoded: only their own rows of it are summed anew."""

from typing import cast

import numpy as np

from ..arrays import Ints, chunks, is_uniform
from ..tables.prepared import PreparedTable
from .centred import CentredTable
from .covariance import Covariance, TallCovariance
from .indicators import IndicatorBlock


def updated(old: Covariance, before: PreparedTable, prepared: PreparedTable) -> Covariance | None:
    """From the covariance of the table ``before``; None if a fresh one would cost as little."""
    table = prepared.table
    plain = not any(one.transforms or len(one.table.counted) for one in (before, prepared))
    if type(old) is not TallCovariance or not plain or old.centred.cells is not before.table.cells:
        return None
    kept = _kept_columns(before, prepared)
    changed = np.flatnonzero(kept[len(table.numeric) + table.starts] < 0)
    few = 0 < 4 * len(changed) <= len(table.sizes) and len(kept) <= min(2_000, old.centred.n_active)
    if (
        not few
        or (kept[: len(table.numeric)] < 0).any()
        or not prepared.rows.weighs_like(before.rows)
    ):
        return None

    masses, means = prepared.rows.masses, old.centred.means[kept[len(table.numeric) :]]
    owns = [table.starts[at] + np.arange(table.sizes[at]) for at in changed]
    for at, own in zip(changed, owns, strict=True):
        weights = None if is_uniform(masses) else masses
        shares = np.bincount(table.cells.codes[at], weights, len(own))
        means[own] = shares / shares.sum()
    centred = CentredTable(prepared, np.zeros(0, dtype=bool), level_means=means)
    levels = cast(IndicatorBlock, centred.level_block)
    matrix = old.matrix[np.ix_(kept, kept)]
    for at, own in zip(changed, owns, strict=True):
        crossed = np.zeros((len(own), centred.width))
        crossed[:, centred.levels] = levels.crossed_with(int(at), masses) - np.outer(
            means[own], means
        )
        for rows in (
            chunks(centred.n_rows, 4 * (len(own) + len(table.numeric)))
            if len(table.numeric)
            else ()
        ):
            numbers = centred.number_block.dense(slice(None), rows)
            crossed[:, centred.numbers] += levels.dense(own, rows) * masses[rows] @ numbers.T
        matrix[own + centred.levels.start], matrix[:, own + centred.levels.start] = (
            crossed,
            crossed.T,
        )
    return TallCovariance(centred, matrix)


def _kept_columns(before: PreparedTable, prepared: PreparedTable) -> Ints:
    """For each column of the centred table, its place in the earlier one, or -1 if it is new."""
    old, new, kept = before.table, prepared.table, []
    values = before.recoding.values, prepared.recoding.values
    names = new.source.names
    numbers = {position: at for at, position in enumerate(old.numeric.tolist())}
    for position in new.numeric.tolist():
        same = values[0].get(names[position]) is values[1].get(names[position])
        kept.append(numbers.get(position, -1) if same else -1)
    starts = dict(zip(old.categorical.tolist(), len(old.numeric) + old.starts, strict=True))
    for position, size in zip(new.categorical.tolist(), new.sizes.tolist(), strict=True):
        same = values[0].get(names[position]) is values[1].get(names[position])
        kept += (
            range(starts[position], starts[position] + size)
            if same and position in starts
            else [-1] * size
        )
    return np.array(kept, dtype=np.intp)
