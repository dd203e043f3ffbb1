"""Find the totals in a table: analysed with the rest, they distort its axes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from .source import Source

_WORDS = r"(?i)\s*(grand |sub-?|row |column )?(totals?|all|sum)\s*:?\s*"
_MOST_SEARCHED = 300  # beyond this many lines, only a sum of all the others is looked for


def find_margins(counts: Any, labels: "pd.Index[Any]") -> tuple[Mask, Mask]:
    """The lines of ``counts`` that are labelled totals, and the unlabelled ones that look it.

    A total is the sum of all the other lines, or of a run of lines just before it.
    """
    totals = np.asarray(counts.sum(axis=1))
    labelled = _is_labelled(labels)
    margins, suspects = np.zeros((2, len(totals)), dtype=bool)
    for line in np.flatnonzero(labelled).tolist():
        margins[line] = _is_a_sum(counts, totals, line, ~labelled, fewest=2)
    searched = totals > 0
    if len(totals) > _MOST_SEARCHED:
        searched &= np.isclose(2 * totals, totals[~margins].sum(), rtol=1e-9, atol=0)
    for line in np.flatnonzero(searched & ~margins).tolist():
        suspects[line] = _is_a_sum(counts, totals, line, ~margins & (totals > 0), fewest=3)
    return margins, suspects


def total_rows(source: Source, numbers: Floats) -> Mask:
    """The first or last row of a table of numbers, if it is labelled a total and is one."""
    found = np.zeros(len(source.index), dtype=bool)
    if not len(numbers) or len(found) < 4:
        return found
    texts = [source.column(j).array for j in np.flatnonzero(~source.is_number)[:3].tolist()]
    for row in (-1, -2, 0):  # a blank line may follow the total
        if any(re.fullmatch(_WORDS, str(labels[row])) for labels in (source.index, *texts)):
            own = numbers[:, row]
            agrees = np.isclose(own, np.nansum(numbers, axis=1) - own, rtol=1e-3, atol=0)
            found[row] = agrees.any() and 2 * agrees.sum() >= np.isfinite(own).sum()
    return found


def _is_labelled(labels: "pd.Index[Any]") -> Mask:
    found = np.zeros(len(labels), dtype=bool)
    for level in range(labels.nlevels):
        names = labels.get_level_values(level)
        if names.dtype.kind not in "iufbMm":
            found |= np.asarray(names.astype(str).fillna("").str.fullmatch(_WORDS), dtype=bool)
    return found


def _is_a_sum(counts: Any, totals: Floats, line: int, among: Mask, fewest: int) -> bool:
    others = np.flatnonzero(among)
    others = others[others != line]
    before = others[others < line][::-1]
    tolerance = 1e-9 * totals[line]
    runs = [others] if abs(totals[others].sum() - totals[line]) <= tolerance else []
    ends = np.flatnonzero(abs(np.cumsum(totals[before]) - totals[line]) <= tolerance)
    runs += [before[: end + 1] for end in ends[-1:]]
    for run in runs:
        if len(run) >= fewest:
            signs = np.zeros(len(totals))
            signs[run], signs[line] = 1, -1
            if abs(signs @ counts).max() <= tolerance:
                return True
    return False
