"""A Dask frame, as a sample in memory that shows every level and kind of gap."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask, count
from ..errors import InputError, quote
from ..options import Options
from . import text
from .distinct import factorize
from .plausible import telling_rows
from .source import Source
from .totals import dominant_rows, labelled_rows

SAMPLE_ROWS = 4_000
MOST_LEVELS = 2_000
_FEW_VALUES = 100  # a column of numbers with more is only wanted as levels if the user says so


def is_dask(data: object) -> bool:
    return type(data).__module__.startswith("dask") and hasattr(data, "map_partitions")


def reduce_partitions(data: Any, measure: Callable[..., Any], merge: Any, *shared: Any) -> Any:
    """``measure(partition, number, *shared)`` for each partition, merged eight at a time."""
    from dask import delayed  # type: ignore[attr-defined]

    once = [delayed(one, traverse=False) for one in shared]
    parts = [delayed(measure)(part, k, *once) for k, part in enumerate(data.to_delayed())]
    while len(parts) > 1:
        parts = [delayed(merge)(parts[at : at + 8]) for at in range(0, len(parts), 8)]
    return parts[0].compute()


class Sample(NamedTuple):
    frame: pd.DataFrame
    keys: Floats  # random; the rows with the smallest are the ones drawn
    varied: Mask  # the columns that have too many values for the sample to show them all
    filled: Ints  # each column's number of values, in the rows that this is a sample of
    lengths: list[int]  # of the partitions that hold those rows


class SampledSource(Source):
    """The sample that the explorer draws, and that tells the columns' types and levels.

    What it cannot tell, such as whether a column differs on every row, is asked of the partitions.
    ``as_levels`` are the columns of numbers whose values are wanted as levels.
    """

    def __init__(self, data: Any, as_levels: Sequence[int] = ()) -> None:
        self.partitions = data.copy()
        merge = partial(_merged_samples, as_levels=as_levels)
        sample = reduce_partitions(data, _first_sample, merge, as_levels)
        if not len(sample.frame):
            raise InputError("The table is empty: it has 0 rows.")
        super().__init__(sample.frame)
        self.offsets = np.cumsum([0, *sample.lengths])  # each partition's place in the table
        self._varied, self._filled, self._as_levels = sample.varied, sample.filled, as_levels

    def showing_levels(self, positions: Ints) -> "SampledSource":
        """This sample, or one that holds every level of those columns."""
        lacking = positions[self._varied[positions]].tolist()
        for position in lacking:
            if not self.is_number[position] or position in self._as_levels:
                raise InputError(
                    f"Column {quote(self.columns[position])} has over {MOST_LEVELS:,} levels, too "
                    "many for a Dask frame. Merge the rare ones, or leave the column out."
                )
        if lacking:
            wider = SampledSource(self.partitions, [*self._as_levels, *lacking])
            wider.tallies = self.tallies  # they are the whole table's
            wider = wider.named_by(None if self._row_names is None else self._row_names.name)
            return wider.showing_levels(positions)
        for position in np.flatnonzero(self._varied & ~self.is_number).tolist():
            self.reading(position)  # so that the explorer has no partition to read
        return self

    def is_key(self, position: int) -> bool:
        distinct, filled = super()._tally(position)
        if distinct < filled:  # a repeat in the sample settles it
            return False
        distinct, filled = self.tally(position)
        return distinct == filled

    def _tally(self, position: int) -> tuple[int, int]:
        distinct = super()._tally(position)[0]
        if self._varied[position]:
            frame = self.partitions.copy()
            if frame.columns.nlevels > 1:  # Dask cannot select such a column
                frame.columns = range(len(self.columns))
            distinct = frame.iloc[:, position].nunique().compute()
        return distinct, int(self._filled[position])

    def extent(self, position: int, values: Floats) -> tuple[int, float]:
        ends = reduce_partitions(self.partitions, _ends, np.concatenate, position)
        return int(self._filled[position]), np.nanmax(ends) - np.nanmin(ends) + 1

    def sums(self, positions: Ints, numbers: Floats) -> Floats:
        return reduce_partitions(self.partitions, _sums, sum, positions)


def _ends(part: pd.DataFrame, _: int, position: int) -> Floats:
    values = Source(part).numbers(np.array([position]))[0]
    return np.array([end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax)])


def _sums(part: pd.DataFrame, _: int, positions: Ints) -> Floats:
    return np.nansum(Source(part).numbers(positions), axis=1)


def _first_sample(part: pd.DataFrame, number: int, as_levels: Sequence[int]) -> Sample:
    keys = np.random.default_rng(number).random(len(part))
    varied = np.zeros(part.shape[1], dtype=bool)
    return _thinned(Sample(part, keys, varied, part.count().to_numpy(), [len(part)]), as_levels)


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    from dask.dataframe.dispatch import concat  # unlike pandas', it unites differing categories

    return concat(list(frames))


def _merged_samples(samples: list[Sample], as_levels: Sequence[int]) -> Sample:
    frames, keys, varied, filled, lengths = zip(*samples, strict=True)
    rows = stacked(frames), np.concatenate(keys)
    whole = Sample(*rows, np.any(varied, axis=0), np.sum(filled, axis=0), list(chain(*lengths)))
    return _thinned(whole, as_levels)


def _thinned(sample: Sample, as_levels: Sequence[int]) -> Sample:
    """The rows drawn, those that may hold a total or a code, and one for each value missed."""
    frame, keys, varied, filled, lengths = sample
    if len(frame) <= SAMPLE_ROWS:
        return sample
    drawn: Mask = keys <= np.partition(keys, SAMPLE_ROWS - 1)[SAMPLE_ROWS - 1]
    kept, source = drawn.copy(), Source(frame)
    kept[labelled_rows(source)] = True
    for position in np.flatnonzero(source.is_number).tolist():
        values = source.numbers(np.array([position]))
        kept[telling_rows(values[0])] = kept[dominant_rows(values)] = True
    for position in range(frame.shape[1]):
        column = source.array(position)
        quantity = source.is_number[position] and position not in as_levels
        most = _FEW_VALUES if quantity else MOST_LEVELS
        try:
            shown = count(np.unique(factorize(column[drawn], source.names[position]).codes) >= 0)
            varied[position] |= shown > most
            if varied[position] and shown > _FEW_VALUES:
                kept[_unshown(_gaps(source, position, drawn), drawn)] = True
                continue
            codes = source.distinct(position).codes
        except InputError:  # lists and the like are set aside later
            continue
        unshown = _unshown(codes, drawn)
        gaps, others = unshown[codes[unshown] < 0], unshown[codes[unshown] >= 0]
        varied[position] |= shown + len(others) > most
        kept[gaps] = kept[others[: _FEW_VALUES + 1 if varied[position] else None]] = True
    return Sample(frame[kept], keys[kept], varied, filled, lengths)


def _gaps(source: Source, position: int, drawn: Mask) -> Mask:
    """A column's gaps. Among numbers stored as text, a blank is one."""
    column = source.column(position)
    is_text = not source.is_number[position]
    parsed = is_text and text.read(pd.Index(column[drawn].dropna())).content == "numbers"
    return (column.isna() | (parsed and text.are_blank(column))).to_numpy()


def _unshown(codes: Ints | Mask, drawn: Mask) -> Ints:
    """For each code that no drawn row has, the first row that has it."""
    rows = np.flatnonzero(np.isin(codes, codes[drawn], invert=True))
    return rows[np.unique(codes[rows], return_index=True)[1]]


def needs_memory(what: str) -> InputError:
    return InputError(
        f"{what} needs all the rows in memory, and the table is a Dask frame. Analyse "
        "data.compute(), or a sample of it."
    )


def refuse_row_options(options: Options) -> None:
    """Refuse what cannot be done one partition at a time."""
    for weights in (options.weights, options.freq_weights):
        if is_dask(weights) or not isinstance(weights, Hashable):
            raise InputError(
                "The weights of a Dask frame must be one of its columns. Add them with .assign(), "
                "and pass that column's name."
            )
    if any(group.kind == "counts" for group in options.groups.values()):
        raise needs_memory("A group of counts")
    if len(options.supplementary_rows):
        raise needs_memory("supplementary_rows")
