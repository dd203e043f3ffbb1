"""A Dask frame, as a sample in memory that shows every level and kind of gap."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from ..errors import InputError
from .options import Options
from .source import Source

SAMPLE_ROWS = 4_000
_MOST_TEXT_LEVELS = 2_000
_MOST_NUMBER_LEVELS = 100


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


class SampledSource(Source):
    """The columns' types and levels are judged on the sample, which the explorer also draws."""

    def __init__(self, data: Any) -> None:
        self.partitions = data.copy()
        sample, _ = reduce_partitions(data, _first_sample, _merged_samples)
        if not len(sample):
            raise InputError("The table is empty: it has 0 rows.")
        super().__init__(sample)


def _first_sample(part: pd.DataFrame, number: int) -> tuple[pd.DataFrame, Floats]:
    return _thinned(part, np.random.default_rng(number).random(len(part)))


def _merged_samples(samples: list[tuple[pd.DataFrame, Floats]]) -> tuple[pd.DataFrame, Floats]:
    from dask.dataframe.dispatch import concat  # unlike pandas', it unites differing categories

    frames, keys = zip(*samples, strict=True)
    return _thinned(concat(list(frames)), np.concatenate(keys))


def _thinned(frame: pd.DataFrame, keys: Floats) -> tuple[pd.DataFrame, Floats]:
    """The rows with the smallest random keys, and one more for each value that they miss."""
    if len(frame) <= SAMPLE_ROWS:
        return frame, keys
    kept: Mask = keys <= np.partition(keys, SAMPLE_ROWS - 1)[SAMPLE_ROWS - 1]
    drawn, source = kept.copy(), Source(frame)
    for position in range(frame.shape[1]):
        column, is_number = source.column(position), source.is_number[position]
        most = _MOST_NUMBER_LEVELS if is_number else _MOST_TEXT_LEVELS
        if is_number and column[drawn].nunique() > most:
            codes: Ints = column.isna().to_numpy().astype(np.int8)
        else:
            try:
                codes = source.distinct(position).codes.astype(np.intp) + 1
            except InputError:  # lists and the like are set aside later
                continue
        absent = np.flatnonzero(np.bincount(codes[drawn], minlength=codes.max() + 1)[codes] == 0)
        firsts = np.sort(np.unique(codes[absent], return_index=True)[1])
        kept[absent[firsts[:most]]] = True
    return frame[kept], keys[kept]


def needs_memory(what: str) -> InputError:
    return InputError(
        f"{what} needs all the rows in memory, and the table is a Dask frame. Analyse "
        "data.compute(), or a sample of it."
    )


def refuse_row_options(options: Options) -> None:
    """Refuse what cannot be done one partition at a time."""
    weights = (options.weights, options.freq_weights)
    for refused, what in (
        (any(group.kind == "counts" for group in options.groups.values()), "A group of counts"),
        (options.missing == "impute", "Imputation"),
        (len(options.supplementary_rows), "supplementary_rows"),
        (not all(isinstance(one, Hashable) for one in weights), "A weight that is not a column"),
    ):
        if refused:
            raise needs_memory(what)
