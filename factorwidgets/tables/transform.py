"""Transformed numbers: logarithms, ranks, and two ways to read a row as a composition."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask, as_slice, require_memory
from ..errors import InputError, Note, listing, quote
from ..options import Options
from .encoded import Cells, EncodedTable
from .sampled import needs_memory
from .schema import Schema
from .source import Source

# The values that each refuses, and what it needs instead.
_REFUSED: dict[str, tuple[Any, str]] = {
    "log1p": (lambda values: values <= -1, "values above -1"),
    "hellinger": (lambda values: values < 0, "amounts that are not negative"),
    "clr": (lambda values: values <= 0, "positive amounts; replace zeros, or use 'hellinger'"),
}


@dataclass(frozen=True)
class Transform:
    """One transform of some columns. Under "hellinger" and "clr", they are the parts of a whole."""

    kind: str
    positions: tuple[int, ...]  # in the source
    drops: bool  # whether a row with a gap is dropped anyway
    # For each column that is ranked: its distinct values, and their ranks.
    ranks: Sequence[tuple[Floats, Floats]] = field(default=(), compare=False)

    def __call__(self, values: Floats, names: list[Any], rows: Source) -> Floats:
        """Of shape (n_columns, n_rows). ``names`` and ``rows`` are for messages."""
        if self.kind == "rank":
            pairs = zip(values, self.ranks, strict=True)
            return np.array([_ranked(column, *known) for column, known in pairs])
        refuses, needs = _REFUSED[self.kind]
        wrong = refuses(values)
        if self.kind != "log1p" and not self.drops and not wrong.any():
            wrong = np.isnan(values)
            wrong &= ~wrong.all(axis=0)
            needs = (
                "every part of a row. If a blank means none, use .fillna(0); or pass missing='drop'"
            )
        if wrong.any():
            column, row = np.unravel_index(wrong.argmax(), wrong.shape)
            held = "no value" if np.isnan(value := values[column, row]) else f"{value:g}"
            where = f"Column {quote(names[column])} holds {held} in row {rows.row_name(int(row))}"
            raise InputError(f"{where}, but transform={self.kind!r} needs {needs}.")
        if self.kind == "log1p":
            return np.log1p(values)
        if self.kind == "clr":
            return (logs := np.log(values)) - logs.mean(axis=0)
        with np.errstate(invalid="ignore"):  # a row of zeros has no profile, and so no values
            return np.sqrt(values / values.sum(axis=0))


def _ranked(values: Floats, distinct: Floats, ranks: Floats) -> Floats:
    order = np.argsort(values)  # interpolation is far quicker in order
    found = np.empty(len(values))
    found[order] = np.interp(values[order], distinct, ranks)
    return np.where(np.isnan(values), np.nan, found)


def planned(table: EncodedTable, schema: Schema, options: Options, active: Mask) -> list[Transform]:
    """Each group's transform of its numbers, then the table's own, of the other active numbers.

    A column that is made supplementary on its own is left as it is, so that it moves no axis.
    """
    if not (options.get("transform") or any(one.transform for one in options.groups.values())):
        return []
    source, found = table.source, []
    free, drops = np.isin(np.arange(len(active)), table.numeric), options.missing == "drop"
    for name, group in options.groups.items():
        if group.transform:
            if not len(own := (own := schema.groups[name])[free[own]]):
                raise InputError(f"Group {quote(name)} has no numbers for {group.transform!r}.")
            free[own] = False
            if len(own := own if name in options.supplementary else own[active[own]]):
                found.append(Transform(group.transform, tuple(own.tolist()), drops))
    if (kind := options.get("transform")) and (free & active).any():
        found.append(Transform(kind, tuple(np.flatnonzero(free & active).tolist()), drops))
    for one in found:
        if len(one.positions) == 1 and one.kind in ("hellinger", "clr"):
            alone = quote(source.names[one.positions[0]])
            raise InputError(f"{one.kind!r} compares the parts of a row, and {alone} is alone.")
    return found


def learnt(transform: Transform, table: EncodedTable, times: Floats | None) -> Transform:
    """With the ranks that new rows are placed among. Each row counts ``times``."""
    if transform.kind != "rank":
        return transform
    if table.source.partitions is not None:
        raise needs_memory("transform='rank'")
    ranks = []
    for column in np.searchsorted(table.numeric, transform.positions):
        known = ~(np.isnan(values := table.cells.numbers[column]) | table.total_rows)
        distinct, codes = np.unique(values[known], return_inverse=True)
        counts = np.bincount(codes, None if times is None else np.nan_to_num(times[known]))
        ranks.append((distinct, np.cumsum(counts) - (counts - 1) / 2))
    return replace(transform, ranks=ranks)


def transformed(
    cells: Cells, transforms: Sequence[Transform], table: EncodedTable, rows: Source, totals: Mask
) -> Cells:
    """Those cells of a table's columns, transformed. A row of ``totals`` counts for nothing."""
    if not transforms:
        return cells
    require_memory(3 * cells.numbers.size, "Transforming this table", "Analyse a sample of it.")
    numbers = cells.numbers.copy()
    for one in transforms:
        columns = as_slice(np.searchsorted(table.numeric, one.positions))
        values = np.where(totals, 1, numbers[columns]) if totals.any() else numbers[columns]
        numbers[columns] = one(values, [table.source.names[j] for j in one.positions], rows)
    return replace(cells, numbers=numbers)


def transform_notes(transforms: Sequence[Transform], source: Source) -> list[Note]:
    columns: list[Ints] = [np.array(one.positions) for one in transforms]
    return [
        Note(f"Transformed by {one.kind!r}: {listing(source.columns[own])}.", warns=False)
        for one, own in zip(transforms, columns, strict=True)
    ]
