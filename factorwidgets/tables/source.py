"""A private copy of the user's table, whatever it came as."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats, Ints, Mask, as_slice, count, require_memory
from ..errors import InputError, listing, quote, unknown
from . import text
from .levels import Levels, encode, factorize

_SINGLE = np.dtype(np.float32)
_SPARSE_BELOW = 0.25  # the share of filled cells under which counts are worth keeping sparse


class Source:
    """A frame that nobody else can change, and what has been learnt about its columns.

    Columns are addressed by position. Wide tables have tens of thousands of them, so columns of
    numbers are always handled together; the others are read one by one, on demand.
    """

    partitions: Any = None  # the Dask frame that this is a sample of, if it is

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame = frame
        self.index = frame.index
        self.columns = frame.columns
        self._distinct: dict[int, tuple[Ints, pd.Index[Any]]] = {}
        self._levels: dict[int, Levels] = {}

    @cached_property
    def is_number(self) -> Mask:
        """Which columns have a dtype of real numbers."""
        distinct = {id(dtype): dtype for dtype in self._dtypes}
        real = {key: _is_real(dtype) for key, dtype in distinct.items()}
        return np.array([real[id(dtype)] for dtype in self._dtypes], dtype=bool)

    @cached_property
    def is_single(self) -> Mask:
        """Which columns are floats of single precision."""
        return np.array([dtype is _SINGLE for dtype in self._dtypes], dtype=bool)

    @cached_property
    def is_sparse(self) -> Mask:
        return np.array([type(dtype) is pd.SparseDtype for dtype in self._dtypes], dtype=bool)

    @cached_property
    def is_empty(self) -> Mask:
        """Which columns have no value at all."""
        empty, stored = ~self.is_sparse, self.frame
        if not empty.all():
            stored = stored.iloc[:, np.flatnonzero(empty)]
        empty[empty] = stored.iloc[:1].isna().to_numpy(dtype=bool)[0]
        if empty.any():
            empty[empty] = (
                self.frame.iloc[:, np.flatnonzero(empty)].isna().to_numpy(bool).all(axis=0)
            )
        return empty

    def positions(self, names: Iterable[Hashable]) -> Ints:
        """Where those columns are."""
        names = list(names)
        try:
            return np.array([self._position[name] for name in names], dtype=np.intp)
        except KeyError as error:
            raise unknown("column", error.args[0], self.columns) from None
        except TypeError:
            raise InputError(f"Expected a flat list of column names, not {quote(names)}.") from None

    def has(self, name: Hashable) -> bool:
        return name in self._position

    @cached_property
    def _position(self) -> dict[Hashable, int]:
        return dict(zip(self.columns.tolist(), range(len(self.columns)), strict=True))

    def column(self, position: int) -> "pd.Series[Any]":
        return self.frame.iloc[:, position]

    def to_frame(self) -> pd.DataFrame:
        """A copy to hand to the user."""
        return self.frame.copy()

    def numbers(self, positions: Ints) -> Floats:
        """Those columns (in increasing order) as the lines of a matrix, with NaN for gaps."""
        if not len(positions):
            return np.empty((0, len(self.index)))
        require_memory(
            len(positions) * len(self.index), "This table, as numbers,", "Analyse a sample of it."
        )
        part = self.frame.iloc[:, as_slice(positions)]
        for place in np.flatnonzero(~self.is_number[positions]):
            part = part.copy(deep=False)
            part.isetitem(int(place), self._parsed(int(positions[place])))
        return part.to_numpy(dtype=float).T

    def counts(self, positions: Ints) -> Floats | sparse.csr_array:
        """Like ``numbers``, but sparse if any of the columns is. What is not stored is 0."""
        thin = self.is_sparse[positions]
        if not thin.any():
            return self._compact(positions)
        for position in positions[thin].tolist():
            if (fill := self._dtypes[position].fill_value) != 0 and not pd.isna(fill):
                raise InputError(
                    f"Sparse counts must be filled with 0, unlike {quote(self.columns[position])}."
                )
        columns: Any = self.frame.iloc[:, as_slice(positions[thin])]
        parts: list[Any] = [
            columns.sparse.to_coo().T,
            sparse.csr_array(self.numbers(positions[~thin])),
        ]
        matrix: Any = sparse.vstack([sparse.csr_array(part, dtype=float) for part in parts], "csr")
        return matrix[np.argsort(np.argsort(~thin, kind="stable"))]

    def _compact(self, positions: Ints) -> Floats | sparse.csr_array:
        """A large table of mostly zeros is made sparse, before any dense copy of it."""
        dtypes = {self._dtypes[position] for position in positions.tolist()}
        plain = len(dtypes) == 1 and isinstance(one := dtypes.pop(), np.dtype) and one.kind in "iuf"
        if plain and len(positions) * len(self.index) > 1e6:
            values = self.frame.iloc[:, as_slice(positions)].to_numpy().T
            sample = values[:: max(len(values) // 200, 1)]
            if count(sample) < _SPARSE_BELOW * sample.size:
                return _to_sparse(values)
        return self.numbers(positions)

    def levels(self, position: int) -> Levels:
        """That column as a categorical variable."""
        if position not in self._levels:
            name, dtype = self.columns[position], self._dtypes[position]
            self._levels[position] = encode(name, dtype, *self.distinct(position))
        return self._levels[position]

    def factor(self, position: int) -> Levels:
        """``levels``, for a column that was named as a variable of a table of counts."""
        reading = self.reading(position)
        if reading.content == "number text" and reading.number is not None:
            name = self.columns[position]
            raise text.number_text_error(
                name, reading.number, reading.marker, "give it the category type"
            )
        return self.levels(position)

    def level_codes(self, positions: Ints) -> Ints:
        """Those columns' codes as the lines of a matrix, which becomes their only copy."""
        codes = np.empty((len(positions), len(self.index)), dtype=np.uint8)
        for line, position in enumerate(positions.tolist()):
            own = self.levels(position)
            if (needed := np.min_scalar_type(len(own.labels))) > codes.dtype:
                codes = codes.astype(needed)
            codes[line] = own.codes
            self._levels[position] = replace(own, codes=codes[line])
        for line, position in enumerate(positions.tolist()):  # in case the matrix was widened
            self._levels[position] = replace(self._levels[position], codes=codes[line])
        return codes

    def distinct(self, position: int) -> tuple[Ints, "pd.Index[Any]"]:
        """That column's codes and distinct values, untidied."""
        if position not in self._distinct:
            self._distinct[position] = factorize(self.column(position))
        return self._distinct[position]

    def reading(self, position: int) -> text.Reading:
        """What that column holds."""
        dtype = self._dtypes[position]
        if self.is_empty[position]:
            return text.Reading("empty")
        if self.is_number[position]:
            return text.Reading("numbers")
        if isinstance(dtype, pd.CategoricalDtype):
            return text.Reading("levels")
        if dtype.kind in "Mm":
            return text.Reading("dates")
        if dtype.kind == "c" or isinstance(dtype, pd.IntervalDtype):
            return text.Reading("objects")
        try:
            codes, values = self.distinct(position)
        except InputError:
            return text.Reading("objects")
        return text.read(values, count(codes >= 0))

    def is_key(self, position: int) -> bool:
        """Whether that column differs on every row where it is filled."""
        codes, values = self.distinct(position)
        return len(values) == count(codes >= 0)

    def names_rows(self, position: int) -> bool:
        """Whether that column is text that differs on every row."""
        dtype = self._dtypes[position]
        return (
            not isinstance(dtype, pd.CategoricalDtype)
            and dtype.kind != "b"
            and self.reading(position).content in ("levels", "names")
            and self.is_key(position)
        )

    @cached_property
    def row_names(self) -> "pd.Index[Any]":
        """What to call the rows: the index or, if it is a default one, a column of names."""
        if self.index.name is None and self.index.dtype.kind in "iu":
            for position in np.flatnonzero(~self.is_number).tolist():
                if self.names_rows(position):
                    column = self.column(position).astype(object)
                    if 2 * column.count() > len(column):
                        return pd.Index(column.where(column.notna(), self.index.to_series()))
        return self.index

    def row_name(self, row: int) -> str:
        """A row as a message shows it."""
        return quote(self.row_names[row])

    def row_listing(self, rows: Mask) -> str:
        return listing(self.row_names[rows])

    def only(self, positions: Ints) -> "Source":
        """A source with just those columns, and the same row names."""
        part = Source(self.frame.iloc[:, positions])
        part.row_names = self.row_names
        return part

    @cached_property
    def _dtypes(self) -> list[Any]:
        return self.frame.dtypes.tolist()

    def _parsed(self, position: int) -> Floats:
        """A column of another dtype that must be read as numbers."""
        name, column = self.columns[position], self.column(position)
        if self.reading(position).content == "dates":
            return _days(column)
        codes, values = self.distinct(position)
        numbers = np.full(len(values) + 1, np.nan)
        for code, value in enumerate(values.tolist()):
            try:
                numbers[code] = float(value) if str(value).strip() else np.nan
            except (TypeError, ValueError):
                reading = text.read(values, len(codes))
                if reading.number is not None:
                    marker = reading.marker or (None if re.search(r"\d", str(value)) else value)
                    raise text.number_text_error(name, reading.number, marker) from None
                raise InputError(
                    f"Column {quote(name)} must hold numbers, but holds {quote(value)}. Correct "
                    "that value, or treat the column as categorical."
                ) from None
        return numbers[codes]


class SparseSource(Source):
    """A sparse table of counts, kept sparse."""

    def __init__(self, matrix: Any, index: "pd.Index[Any]", columns: "pd.Index[Any]") -> None:
        super().__init__(pd.DataFrame(index=index))
        self.columns = columns
        self._matrix = sparse.csr_array(matrix.T, dtype=float, copy=True)
        self._matrix.sum_duplicates()
        self.is_number = np.ones(len(columns), dtype=bool)
        self.is_empty = ~self.is_number
        self._dtypes = [np.dtype(float)] * len(columns)

    def column(self, position: int) -> "pd.Series[Any]":
        values = self.numbers(np.array([position]))[0]
        return pd.Series(values, index=self.index, name=self.columns[position])

    def to_frame(self) -> pd.DataFrame:
        require_memory(len(self.columns) * len(self.index), "The dense table", "Keep it sparse.")
        return pd.DataFrame(self._matrix.T.toarray(), index=self.index, columns=self.columns)

    def numbers(self, positions: Ints) -> Floats:
        return self.counts(positions).toarray()

    def counts(self, positions: Ints) -> sparse.csr_array:
        return self._matrix if len(positions) == len(self.columns) else self._matrix[positions]


def _days(column: Any) -> Floats:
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


def _is_real(dtype: Any) -> bool:
    return pd.api.types.is_numeric_dtype(dtype) and dtype.kind not in "bc"


def _to_sparse(dense: Any) -> sparse.csr_array:
    """Several times faster than ``csr_array(dense)``, which goes through coordinates."""
    filled = np.flatnonzero(dense != 0)
    starts = np.arange(len(dense) + 1) * dense.shape[1]
    pointers = np.searchsorted(filled, starts)
    values = dense.take(filled).astype(float)
    filled -= np.repeat(starts[:-1], np.diff(pointers))
    index_type = np.int32 if dense.size < 2**31 else np.int64
    return sparse.csr_array(
        (values, filled.astype(index_type), pointers.astype(index_type)), shape=dense.shape
    )
