"""One column as integer codes and level labels."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Number
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from ..arrays import Ints, Mask, chunks
from ..errors import Note, listing, quote
from .text import is_blank, is_gap

MISSING = "(missing)"
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u2060\ufeff\u00ad\u200e\u200f"))
_WORD = re.compile(r"[^\W\d_]{3}|^(no|ja|s[ií]|ok)$")
_GENOTYPE = re.compile(r"((\w)\2)+")


@dataclass(frozen=True, eq=False)
class Levels:
    """A categorical variable. Where it has gaps, they are its last level, ``MISSING``."""

    codes: Ints
    labels: list[Any]
    has_gaps: bool
    ordered: bool
    notes: tuple[Note, ...]
    value_of_level: Ints | None  # among the column's distinct values, unless some were merged

    @property
    def gaps(self) -> Mask:
        return (self.codes == len(self.labels) - 1) & self.has_gaps

    def moved_to(self, out: Ints) -> Self:
        out[:] = self.codes
        return replace(self, codes=out)


def code_type(n_values: int) -> np.dtype[Any]:
    """One that has room for a gap, and for a level that is new."""
    return np.min_scalar_type(n_values + 1)


def encode(name: Hashable, dtype: Any, codes: Ints, values: "pd.Index[Any]", out: Ints) -> Levels:
    """Trim, merge and order the distinct values of a column, and write its codes in ``out``."""
    declared = isinstance(dtype, pd.CategoricalDtype)
    used = np.full(len(values) + 1, not declared)  # the last entry stands for code -1
    for rows in chunks(len(codes), 128) if declared else ():
        used[codes[rows]] = True
        if used[:-1].all():
            break
    used[-1] = codes.min() < 0
    distinct = values.tolist()
    shared = len(distinct) <= 20 and all(type(value) in (str, int) for value in distinct)
    found = (_shared_order if shared else _order)(tuple(distinct), used.tobytes(), declared)
    if found.respelt:  # the commonest spelling names the level
        counts = np.bincount(codes[codes >= 0], minlength=len(values)).tolist()
        found = _order(tuple(distinct), used.tobytes(), declared, counts)

    if found.unchanged and not used[-1]:
        out[:] = codes
    else:
        for rows in chunks(len(codes), 16):
            out[rows] = found.level_of_value.take(codes[rows])
    notes = []
    as_given = "To keep them as they are, give the column the category type."
    if found.respelt:
        merged = f"differ only in case, and are merged: {listing(found.respelt)}"
        notes.append(Note(f"Levels of {quote(name)} {merged}. {as_given}"))
    if found.markers:
        markers = f"are read as missing values: {listing(found.markers)}"
        notes.append(Note(f"Marks in {quote(name)} {markers}. {as_given}"))
    if found.twins:
        twins = f"differ only in case or by a full stop, and stay apart: {listing(found.twins)}"
        remedy = "If they mean the same, merge them with .replace()."
        notes.append(Note(f"Levels of {quote(name)} {twins}. {remedy}"))
    if found.unused:
        # They are not named: they can come from rows that were filtered out to keep them private.
        unused = f"Unused levels of {quote(name)} left out, {found.unused:,} in all."
        notes.append(Note(unused, warns=False))
    labels = [*found.kept, MISSING] if found.has_gaps else list(found.kept)
    ordered = bool(dtype.ordered) if declared else found.numbers
    return Levels(out, labels, found.has_gaps, ordered, tuple(notes), found.value_of_level)


class _Order(NamedTuple):
    kept: list[Any]
    has_gaps: bool
    level_of_value: Ints
    value_of_level: Ints | None
    unchanged: bool
    numbers: bool
    twins: list[str]
    unused: int
    respelt: list[str]
    markers: list[str]


def _order(
    values: tuple[Any, ...], flags: bytes, declared: bool, counts: Sequence[int] = ()
) -> _Order:
    """``flags`` says which of the values occur, and then whether a gap does."""
    labels = [_tidy(value) for value in values]
    if any(isinstance(label, str) for label in labels):  # then 1 and "1" are one level
        labels = _one_spelling([label if label is None else str(label) for label in labels])
    markers: list[str] = []
    respelt: list[str] = []
    if not declared and any(isinstance(label, str) for label in labels):
        markers = sorted(set(filter(is_gap, labels)))
        labels, respelt = _one_case([None if is_gap(one) else one for one in labels], counts)
    present = {code: label for code, label in enumerate([*labels, None]) if flags[code]}
    kept = list(dict.fromkeys(label for label in present.values() if label not in (None, MISSING)))
    if not declared:
        kept.sort(key=_natural_order)
    position = {label: code for code, label in enumerate(kept)}
    recode = [position.get(label, len(kept)) for label in [*labels, None]]
    origin = {recode[code]: code if code < len(labels) else -1 for code in present}
    merged = len(origin) < len(present)
    return _Order(
        kept=kept,
        has_gaps=len(kept) in origin,
        level_of_value=np.array(recode, dtype=code_type(len(kept))),
        value_of_level=None if merged else np.array([origin[level] for level in sorted(origin)]),
        unchanged=recode == list(range(len(recode))),
        numbers=all(map(_is_number, kept)),
        twins=_case_twins(kept),
        unused=sum(not (label in position or label in (None, MISSING)) for label in labels),
        respelt=respelt,
        markers=markers,
    )


_shared_order = lru_cache(maxsize=256)(_order)  # the questions of a survey share their answers


def _is_number(value: object) -> bool:
    return isinstance(value, Number) and not isinstance(value, bool)


def _tidy(value: Any) -> Any:
    if isinstance(value, str):
        value = value if value.isascii() else value.translate(_INVISIBLE)
        return None if is_blank(value) else " ".join(value.split())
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


def as_typed(label: object) -> str:
    """``look_alike``, for a level that the user typed: its spaces are tidied like the table's."""
    return look_alike(" ".join(str(label).split()))


def caseless(label: object) -> str:
    """``look_alike``, in lower case if it is made of words. In a code, such as Aa, case counts."""
    text = look_alike(label)
    lower = text.casefold()
    if text == lower or not _WORD.search(lower) or _GENOTYPE.fullmatch(lower):
        return text
    usual = all(
        word in (word.lower(), word.upper(), word.capitalize(), word.title())
        for word in text.split()
    )
    return lower if usual else text


def _one_case(
    labels: list[str | None], counts: Sequence[int]
) -> tuple[list[str | None], list[str]]:
    """The labels with one spelling for each word, and the spellings that were merged."""
    spellings = defaultdict(list)
    for label in _case_twins(sorted(set(filter(None, labels)))):
        spellings[caseless(label)].append(label)
    times: Counter[str | None] = Counter()
    for one, number in zip(labels, counts, strict=False):
        times[one] += number
    merged = [same for same in spellings.values() if len(same) > 1]
    chosen: dict[Any, str] = {
        one: max(same, key=times.__getitem__) for same in merged for one in same
    }
    return [chosen.get(label, label) for label in labels], list(chosen)


def _natural_order(label: Any) -> tuple[int, Any]:
    if isinstance(label, int | float):
        return 0, label
    text = str(label)
    return (0, int(text)) if text.isdecimal() and len(text) < 20 else (1, text)


def _case_twins(labels: list[Any]) -> list[str]:
    spellings = defaultdict(list)
    for label in labels:
        if isinstance(label, str):
            spellings[label.casefold().removesuffix(".")].append(label)
    return [label for same in spellings.values() if len(same) > 1 for label in same]
