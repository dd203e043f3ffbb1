"""Columns of any type as numbers, dense or sparse."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats, Ints, chunks
from ..errors import InputError, quote
from . import text
from .distinct import factorize


def parsed(column: "pd.Series[Any]") -> Floats:
    """A column of text or objects that must be read as numbers."""
    codes, values = factorize(column.array, column.name)
    numbers = np.full(len(values) + 1, np.nan)
    for code, value in enumerate(values.tolist()):
        try:
            numbers[code] = np.nan if text.is_blank(value) else float(value)
        except (TypeError, ValueError):
            reading = text.read(values)
            if reading.number is not None:
                word = str(value).strip()
                shown = (word, reading.marker) if text.is_number(word) else (reading.number, word)
                raise text.number_text_error(column.name, *shown) from None
            raise InputError(
                f"Column {quote(column.name)} must hold numbers, but holds {quote(value)}. Correct "
                "that value, or treat the column as categorical."
            ) from None
    return numbers[codes]


def days(column: Any) -> Floats:
    """Dates since 1970, or durations."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    try:
        if column.dtype.kind != "m":
            column = pd.to_datetime(column, format="ISO8601", utc=True) - pd.Timestamp(0, tz="UTC")
        return (column / pd.Timedelta(days=1)).to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(
            f"Column {quote(column.name)} holds dates that are not written year-month-day. Convert "
            "it with pd.to_datetime(..., format=...)."
        ) from None


def to_sparse(dense: Any) -> sparse.csr_array:
    """Several times faster than ``csr_array(dense)``, which goes through coordinates."""
    if dense.flags.f_contiguous and not dense.flags.c_contiguous:
        return to_sparse(dense.T).T.tocsr()
    width, index_type = dense.shape[1], np.int32 if dense.size < 2**31 else np.int64
    values: list[Floats] = []
    places: list[Ints] = []
    lengths: list[Any] = [[0]]
    for some in chunks(*dense.shape):
        filled = np.flatnonzero(dense[some] != 0)
        starts = np.arange(some.stop - some.start + 1) * width
        lengths.append(np.diff(np.searchsorted(filled, starts)))
        values.append(dense[some].take(filled).astype(float))
        places.append((filled - np.repeat(starts[:-1], lengths[-1])).astype(index_type))
    pointers = np.concatenate(lengths).cumsum().astype(index_type)
    return sparse.csr_array((np.concatenate(values), np.concatenate(places), pointers), dense.shape)
