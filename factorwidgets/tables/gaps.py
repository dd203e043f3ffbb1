"""Where values are missing, and what that does to a row."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce

import numpy as np

from ..arrays import Ints, Mask, uniform
from ..errors import InputError, quote
from ..options import Options
from .source import Source


class Gaps(Mapping[int, Mask]):
    """For each of the source's columns that has gaps, where they are; found on each access."""

    def __init__(self, finders: Mapping[int, Callable[[], Mask]]) -> None:
        self._finders = dict(sorted(finders.items()))

    def __getitem__(self, position: int) -> Mask:
        return self._finders[position]()

    def __contains__(self, position: object) -> bool:
        return position in self._finders

    def __iter__(self) -> Iterator[int]:
        return iter(self._finders)

    def __len__(self) -> int:
        return len(self._finders)


def level_gaps(source: Source, positions: Ints) -> dict[int, Mask]:
    """The gaps of some categorical variables."""
    variables = {position: source.levels(position) for position in positions.tolist()}
    return {position: one.gaps for position, one in variables.items() if one.has_gaps}


def unusable_rows(
    source: Source,
    gaps: Mapping[int, Mask],
    n_variables: int,
    options: Options,
    remedy: str = "Fill it in, or pass missing='impute' or 'drop'.",
    named_in: Source | None = None,
) -> tuple[Mask, Mask]:
    """The rows with no value in any of the variables, and those that ``missing="drop"`` drops.

    The keys of ``gaps`` are positions in ``named_in``, if the rows come from another table.
    """
    empty = incomplete = uniform(False, len(source.index))
    if gaps and len(gaps) == n_variables and not options.keep_empty_rows:
        empty = reduce(np.logical_and, gaps.values())
    if gaps and options.missing == "drop":
        incomplete = reduce(np.logical_or, gaps.values())
    for position in gaps if options.missing == "raise" else ():
        if (refused := gaps[position] & ~empty).any():
            raise InputError(
                f"Column {quote((named_in or source).columns[position])} has no value in row "
                f"{source.row_name(int(refused.argmax()))}. {remedy}"
            )
    return empty, incomplete
