"""The rule for totals: analysed with the rest, they would distort a table's axes.

A row or column of counts is set aside if it is labelled as a total and holds a sum of others; with
only one of the two signs, it gets a note. In a table of numbers, only a row with both is looked
for.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, count, dense
from ..errors import Note, listing, plural
from .encoded import EncodedTable
from .source import Source

_WORDS = re.compile(r"(?i)\s*(grand |sub-?|row |column )?(totals?|all|sum)\s*:?\s*")
_MOST_LABELS = 20_000  # in a longer table of numbers, a total is looked for at the ends
_MOST_TEXTS = 100  # the columns in which its label is looked for
_MOST_SEARCHED = 300  # beyond this many rows or columns, only a sum of all the others is looked for


def set_totals_aside(table: EncodedTable) -> None:
    """Mark the rows of totals in a table that was just encoded, and take out such columns."""
    source, numbers = table.source, table.cells.numbers
    if len(table.counted):
        if not table.signed:  # a model's table has no totals
            _set_aside_among_counts(table)
    elif len(numbers) and len(source.index) >= 4 and labelled_rows(source):
        table.sums = source.sums(table.numeric, numbers)
        table.total_rows = rows_of_totals(source, numbers, table.sums)
        if count(table.total_rows):
            rows = source.row_listing(table.total_rows)
            table.notes.append(Note(f"Set aside a row of totals: {rows}."))


def _set_aside_among_counts(table: EncodedTable) -> None:
    source, counts, names = table.source, table.cells.counts, table.source.columns[table.counted]
    found, suspects = np.zeros((2, len(names)), dtype=bool)
    for number in range(table.count_table.max() + 1):
        own = table.count_table == number
        part = counts if own.all() else counts[np.flatnonzero(own)]
        found[own], suspects[own] = _find_totals(part, names[own])
    table.notes += _notes("column", names, found, suspects)
    if found.any():
        table.cells = replace(table.cells, counts=(counts := counts[np.flatnonzero(~found)]))
        table.counted, table.count_table = table.counted[~found], table.count_table[~found]
    table.total_rows, suspects = _find_totals(counts.T, source.row_names, *source.name_columns())
    table.notes += _notes("row", source.row_names, table.total_rows, suspects)


def _notes(what: str, names: "pd.Index[Any]", found: Mask, suspects: Mask) -> Iterator[Note]:
    if found.any():
        totals = f"{plural(found.sum(), what)} of totals"
        yield Note(f"Set aside {totals}, which dilute the inertia: {listing(names[found])}.")
    if suspects.any():
        yield Note(
            f"The {what} {listing(names[suspects])} looks like a sum of others. If it is a total, "
            "remove it or make it supplementary: it dilutes the inertia."
        )


def _find_totals(counts: Any, *labels: "pd.Index[Any]") -> tuple[Mask, Mask]:
    """The rows of ``counts`` that are labelled totals, and others that look like totals.

    A total is the sum of all the other rows, of the first ones, or of those just before it.
    Pass the transpose to find columns.
    """
    totals = np.asarray(counts.sum(axis=1))
    labelled = np.logical_or.reduce([_is_labelled(one) for one in labels])
    found, suspects = np.zeros((2, len(totals)), dtype=bool)
    for row in np.flatnonzero(labelled).tolist():
        found[row] = _is_a_sum(counts, totals, row, ~labelled, labelled=True)
        suspects[row] = totals[row] > 1.5 * totals[~labelled].max(initial=0)
    kept = totals * ~found
    ends, slack = np.cumsum(kept) - kept, 1e-9 * totals
    searched = np.abs(2 * totals - kept.sum()) <= slack
    if len(totals) <= _MOST_SEARCHED:  # the sums of the runs that start the table, or end here
        runs = np.hstack([np.broadcast_to(ends, (len(ends),) * 2), ends[:, None] - ends])
        matched = (np.abs(runs - totals[:, None]) <= slack[:, None]).any(axis=1)
        searched |= matched & (ends >= totals - slack)
    searched &= (totals > 0) & ~labelled
    for row in np.flatnonzero(searched).tolist():
        suspects[row] = _is_a_sum(counts, totals, row, ~found & (totals > 0), labelled=False)
    return found, suspects & ~found


def labelled_rows(source: Source) -> list[int]:
    """The rows of a table of numbers that go by the name of a total."""
    positions = np.flatnonzero(~source.is_number)[:_MOST_TEXTS].tolist()
    texts = [source.index, *map(source.array, positions)]
    named = np.flatnonzero(_is_labelled(source.index[:_MOST_LABELS]))
    rows = range(len(source.index))
    ends = {*rows[:1], *rows[-2:], *named[:3].tolist()}  # a blank row may follow the total
    return [row for row in sorted(ends) if any(_WORDS.fullmatch(str(one[row])) for one in texts)]


def rows_of_totals(source: Source, numbers: Floats, sums: Floats | None) -> Mask:
    """The labelled rows that hold the sum of all the others, given the whole columns' sums."""
    found = np.zeros(numbers.shape[1], dtype=bool)
    if sums is None:  # no row of the whole table is labelled
        return found
    for row in labelled_rows(source):
        own = numbers[:, row]
        agrees = np.isclose(own, sums - own, rtol=1e-3, atol=0)
        found[row] = agrees.any() and 2 * agrees.sum() >= np.isfinite(own).sum()
    return found


def _is_labelled(labels: "pd.Index[Any]") -> Mask:
    found = np.zeros(len(labels), dtype=bool)
    for level in range(labels.nlevels):
        names = labels.get_level_values(level)
        if names.dtype.kind not in "iufbMm":
            found |= [isinstance(n, str) and bool(_WORDS.fullmatch(n)) for n in names.tolist()]
    return found


def _is_a_sum(counts: Any, totals: Floats, row: int, among: Mask, labelled: bool) -> bool:
    """Under its label, a total may be rounded, and may not apply to a few cells, such as a mean."""
    others = np.flatnonzero(among)
    others = others[others != row]
    before, own, slack = others[others < row], dense(counts[[row]])[0], 1e-9
    if labelled and ((own != np.rint(own)).any() or (totals != np.rint(totals)).any()):
        slack = 0.03
    runs = [others] if labelled or np.isclose(totals[others].sum(), totals[row], slack, 0) else []
    for side in (before, before[::-1]):
        gaps = np.abs(np.cumsum(totals[side]) - totals[row])
        if len(gaps) and gaps.min() <= slack * totals[row]:
            runs.append(side[: gaps.argmin() + 1])
    for run in runs:
        if len(run) >= 3 - labelled:
            sums = np.isin(np.arange(len(totals)), run).astype(float) @ counts
            filled = (own > 0) | (sums > 0)
            agree = np.isclose(sums, own, rtol=slack, atol=0)[filled]
            if len(agree) and (agree.mean() > 0.6 if labelled else agree.all()):
                return True
    return False
