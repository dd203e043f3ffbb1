"""Numbers that are not what they seem: codes for gaps, misread thousands, correlations."""

from typing import Any

import numpy as np

from ..arrays import Floats, Ints, Mask, chunks, count, is_sparse
from ..errors import InputError, quote
from ..options import Options
from ..runtime import threaded_map
from .encoded import EncodedTable

_NINES = [10.0**digits - less for digits in range(2, 10) for less in (1, 0.1, 0.01)]
_CODES = np.sort([-9, *_NINES, *(-code for code in _NINES)])
_FEWEST_OTHERS = 8
_WIDE = 200  # among more columns, some hold a lone 99 by chance
_MOST_CELLS = 100_000  # of a table of counts that was typed or published


def refuse_implausible(table: EncodedTable, options: Options) -> None:
    """Columns that ``numeric=`` names are taken as they are."""
    source, numbers = table.source, table.cells.numbers
    if source.computed:
        return
    unnamed = ~np.isin(table.numeric, source.positions(options.numeric))
    if unnamed.any():
        _refuse_matrix(table)
        names = [source.names[position] for position in table.numeric.tolist()]
        refuse_codes(numbers, names, unnamed, "pass numeric=[{}]")
    if len(table.counted) and not table.signed:
        _refuse_thousands(table)


def refuse_codes(numbers: Floats, names: list[Any], among: Mask, if_real: str) -> None:
    """Of the columns ``among`` those of shape (n_columns, n_rows). ``if_real`` takes a name."""
    for end in _ends(numbers):
        for column in np.flatnonzero(_is_code(end) & among).tolist():
            if _is_far_off(numbers[column], end[column], len(numbers) > _WIDE):
                raise _code_error(names[column], end[column], if_real)


def _ends(numbers: Floats) -> tuple[Floats, Floats]:
    """Each column's least and largest value. Both are taken while a chunk is in the cache."""

    def of(rows: slice) -> tuple[Floats, Floats]:
        return np.fmin.reduce(numbers[:, rows], axis=1), np.fmax.reduce(numbers[:, rows], axis=1)

    pieces = list(chunks(numbers.shape[1], 2 * len(numbers), at_least=2048))
    lows, highs = zip(*threaded_map(of, pieces, len(pieces) > 16), strict=True)
    return np.fmin.reduce(lows), np.fmax.reduce(highs)


def _is_code(values: Floats) -> Mask:
    return _CODES.take(np.searchsorted(_CODES, values), mode="clip") == values


def telling_rows(values: Floats) -> Ints:
    """The rows that a sample of a column needs, to be judged like the whole."""
    ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
    rows: list[int] = []
    for code in ends[_is_code(ends)]:
        rows += np.flatnonzero(values == code)[:2].tolist()
        if len(others := np.flatnonzero((values != code) & ~np.isnan(values))):
            rows += [others[values[others].argmin()], others[values[others].argmax()]]
    return np.array(rows, dtype=np.intp)


def _is_far_off(values: Floats, code: float, wide: bool) -> bool:
    """Whether the code lies several ranges from the other values, or is alone below 0."""
    others, repeated = values[(values != code) & ~np.isnan(values)], count(values == code) > 1
    if len(others) < _FEWEST_OTHERS or (wide and not repeated):
        return False
    low, high = others.min(), others.max()
    if code > 0:  # 98 and 97 often stand beside 99, for other kinds of gap
        apart = others[others < code - 2]
        high = apart.max() if 2 * len(apart) > len(others) else high
    if low == high:
        return False
    distance = max(low - code, code - high)
    return bool(distance > (2 if repeated else 5) * (high - low) or (code <= -99 and low >= 0))


def _code_error(name: object, code: float, if_real: str) -> InputError:
    shown = f"{code:.12g}"
    return InputError(
        f"Column {quote(name)} holds {shown}, far from its other values: it seems to be a code "
        f"for a missing value. If so, read the file with na_values={{{quote(name)}: [{shown}]}}, "
        f"or replace it with NaN. If it is a real value, {if_real.format(quote(name))}."
    )


def _refuse_matrix(table: EncodedTable) -> None:
    source, numbers = table.source, table.cells.numbers
    if len(numbers) != len(source.index) or len(numbers) < 3:
        return
    diagonal = numbers.diagonal()
    correlations = np.allclose(diagonal, 1) and 0 < np.abs(numbers[0, 1:]).max() < 1
    covariances = (diagonal > 0).all() and source.index.equals(source.columns[table.numeric])
    if (correlations or covariances) and np.allclose(numbers, numbers.T):
        raise InputError(
            "The table is square and symmetric, like a matrix of correlations or covariances. "
            "Pass the observations that it was computed from. To analyse its rows as "
            "observations, name all its columns in numeric=."
        )


def _refuse_thousands(table: EncodedTable) -> None:
    """Read with a decimal point, 1.200 is a small fraction among whole numbers below 1,000."""
    counts = table.cells.counts
    if is_sparse(counts) or counts.size > _MOST_CELLS:
        return
    broken = counts != np.rint(counts)
    fractions, whole = counts[broken], counts[~broken & (counts > 0)]
    if not len(fractions) or len(whole) < max(3, counts.size / 10) or fractions.min() < 1:
        return
    thousands = np.allclose(1000 * fractions, np.rint(1000 * fractions), rtol=1e-12)
    mixed = broken.any(axis=1) & (counts >= 100).any(axis=1)
    below = counts[mixed].max(initial=0) < 1000 and np.median(whole) > 20 * np.median(fractions)
    if thousands and mixed.any() and below:
        column = int(mixed.argmax())
        name, value = table.source.names[table.counted[column]], counts[column][broken[column]][0]
        raise InputError(
            f"Column {quote(name)} holds {value:.3f} among large whole counts: the point seems to "
            "separate thousands. Read the file with thousands='.' and decimal=','. If they are "
            "real fractions, multiply the table by 1,000, which leaves the map as it is."
        )
