"""Tick-all-that-apply questions, which survey tools save as one column for each choice."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Ints, Mask, count, sums_at
from ..errors import InputError, Note, listing, plural, quote
from ..options import Options
from .gaps import unusable_rows
from .source import Source
from .tally import Tally
from .text import is_marker

_YES = {"1", "1.0", "true", "t", "yes", "y", "checked", "selected", "ticked", "mentioned"}
_NO = {"0", "0.0", "false", "f", "no", "n", "unchecked", "unselected", "unticked"}
_NO |= {f"not {word}" for word in _YES}


class Answers(NamedTuple):
    """The respondents behind a table. Each is in one row, and counts in any number of columns."""

    respondents: Tally  # its cells are the table's rows
    ticks: sparse.csr_array  # of shape (n_respondents, n_columns)

    @classmethod
    def of_single_choice(cls, tally: Tally) -> "Answers":
        """The weighted records of a two-way table, as one for each cell with the same sum of
        weights and of their squares."""
        places, cells = pd.factorize(tally.cells)
        sums, squares = (sums_at(places, tally.amounts * one) for one in (1, tally.weight))
        (rows, columns), n = np.divmod(cells, tally.shape[1]), len(cells)
        ticks = sparse.csr_array((np.ones(n), columns, np.arange(n + 1)), (n, tally.shape[1]))
        return cls(Tally(rows, tally.shape[:1], sums**2 / squares, squares / sums), ticks)

    def table(self) -> sparse.csr_array:
        """The weighted number of ticks in each cell."""
        people, n = self.respondents, len(self.respondents.cells)
        rows = sparse.csr_array(
            (people.amounts, people.cells, np.arange(n + 1)), (n, people.shape[0])
        )
        return sparse.csr_array(rows.T @ self.ticks)


def read_ticks(
    source: Source, positions: Ints, options: Options, kept: Mask
) -> tuple[sparse.csr_array, Mask, list[Note]]:
    """The ticks of the records that are still kept after the rule for gaps, and those records."""
    if len(positions) < 2:
        raise InputError(
            "With multiple=True, columns takes one column for each choice, so at least two, and "
            "rows takes what the respondents are grouped by. To split a column that lists the "
            "choices, use .str.get_dummies(sep)."
        )
    read = {position: _ticked(source, position) for position in positions.tolist()}
    gaps = {position: gap for position, (_, gap) in read.items() if gap is not None}
    remedy = "Fill it in, or pass missing='drop'."
    # A record that skipped the whole question still has its row, so it is not an empty one.
    incomplete, notes = unusable_rows(source, gaps, len(read) + 1, options, remedy)[1], []
    if lost := count(kept & incomplete):
        notes.append(Note(f"Left out {plural(lost, 'record')} with missing ticks."))
    kept = kept & ~incomplete
    if missed := {j: n for j, gap in gaps.items() if (n := count(gap & kept))}:
        what, where = plural(sum(missed.values()), "missing answer"), source.columns[list(missed)]
        remedy = "Pass missing='drop' to leave out those records."
        notes.append(Note(f"{what} counted as not ticked, in {listing(where)}. {remedy}"))
    holders = [np.flatnonzero(ticked[kept]) for ticked, _ in read.values()]
    starts = np.cumsum([0, *map(len, holders)])
    if not starts[-1]:
        raise InputError(f"No record has a tick in {listing(source.columns[positions])}.")
    cells = np.ones(starts[-1], dtype=bool), np.concatenate(holders), starts
    return sparse.csc_array(cells, (count(kept), len(read))).tocsr(), kept, notes


def _ticked(source: Source, position: int) -> tuple[Mask, Mask | None]:
    """One column's ticks, and its gaps if it has any. A blank is a gap only beside a "no"."""
    levels, name = source.levels(position), source.names[position]
    labels = levels.labels[: len(levels.labels) - levels.has_gaps]
    words = [str(label).casefold() for label in labels]
    blank = np.array([*map(is_marker, words), True])
    yes, no = (np.array([*(word in known for word in words), False]) for known in (_YES, _NO))
    if words == [str(name).casefold()] != ["0"]:  # the choice's own label, even if it is "No"
        return levels.codes == 0, None
    if count(~blank) == 1 and not no.any():
        yes = ~blank
    if not (yes | no | blank).all():
        raise InputError(
            f"Column {quote(name)} holds {listing(labels)}, so its ticks cannot be told. With "
            "multiple=True, each of the columns holds True/False, 1/0, Yes/No, or one label "
            "against blanks. Convert it with .eq(value), giving the value that means a tick."
        )
    has_gaps = no.any() and blank[: len(levels.labels)].any()
    return yes[levels.codes], blank[levels.codes] if has_gaps else None
