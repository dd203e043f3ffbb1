"""One column as integer codes and level labels."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask
from ..errors import InputError, Note, listing, quote

MISSING = "(missing)"
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


@dataclass(frozen=True, eq=False)
class Levels:
    """A categorical variable. Where it has gaps, they are its last level, ``MISSING``."""

    codes: Ints
    labels: list[Any]
    has_gaps: bool = False
    ordered: bool = False
    notes: tuple[Note, ...] = ()

    @property
    def gaps(self) -> Mask:
        return (self.codes == len(self.labels) - 1) & self.has_gaps


def factorize(column: "pd.Series[Any]") -> tuple[Ints, "pd.Index[Any]"]:
    """Codes (-1 for a gap) and distinct values, as they are in the column."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories
    try:
        codes, values = column.factorize()
    except (TypeError, NotImplementedError) as error:
        raise InputError(
            f"Column {quote(column.name)} holds lists or other objects that cannot be levels. "
            "Convert it to text, or leave it out."
        ) from error
    return codes.astype(np.min_scalar_type(-len(values) - 1)), pd.Index(values)


def encode(name: Hashable, dtype: Any, codes: Ints, values: "pd.Index[Any]") -> Levels:
    """Trim, merge and order the distinct values of a column."""
    labels = [_tidy(value) for value in values.tolist()]
    if any(isinstance(label, str) for label in labels):  # then 1 and "1" are one level
        labels = _one_spelling([label if label is None else str(label) for label in labels])
    declared = isinstance(dtype, pd.CategoricalDtype)
    used = np.ones(len(labels) + 1, dtype=bool)  # the last entry stands for code -1
    if declared:
        used[:] = False
        used[codes] = True
    else:
        used[-1] = codes.min() < 0
    present = [label for label, seen in zip([*labels, None], used, strict=True) if seen]
    kept = list(dict.fromkeys(label for label in present if label not in (None, MISSING)))
    if not declared:
        kept.sort(key=_natural_order)
    position = {label: code for code, label in enumerate(kept)}
    recode = [position.get(label, len(kept)) for label in [*labels, None]]
    has_gaps = None in present or MISSING in present

    notes = _case_notes(name, kept)
    if unused := [label for label in labels if not (label in position or label in (None, MISSING))]:
        notes.append(Note(f"Unused levels of {quote(name)} left out: {listing(unused)}.", False))
    return Levels(
        codes=np.array(recode, dtype=np.min_scalar_type(len(kept))).take(codes),
        labels=[*kept, MISSING] if has_gaps else kept,
        has_gaps=has_gaps,
        ordered=bool(dtype.ordered) if declared else all(_is_number(label) for label in kept),
        notes=tuple(notes),
    )


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        return " ".join(value.split()) or None
    if isinstance(value, float):
        return int(value) if value.is_integer() else None if np.isnan(value) else value
    return value


def look_alike(label: object) -> str:
    """One spelling for texts that differ only in how accents, widths and quotes were typed."""
    text = str(label)
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)


def _one_spelling(labels: list[str | None]) -> list[str | None]:
    chosen: dict[str, str] = {}
    for label in sorted(filter(None, labels), key=lambda label: (len(label), label)):
        chosen.setdefault(look_alike(label), label)
    return [label and chosen[look_alike(label)] for label in labels]


def _natural_order(label: Any) -> tuple[int, Any]:
    if isinstance(label, int | float):
        return 0, label
    text = str(label)
    return (0, int(text)) if text.isdecimal() and len(text) < 20 else (1, text)


def _case_notes(name: Hashable, labels: list[Any]) -> list[Note]:
    spellings = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            spellings[label.casefold().removesuffix(".")].append(label)
    twins = [label for same in spellings.values() if len(same) > 1 for label in same]
    if not twins:
        return []
    return [
        Note(
            f"Levels of {quote(name)} differ only in case or by a full stop, and stay apart: "
            f"{listing(twins)}. If they mean the same, merge them with .replace()."
        )
    ]
