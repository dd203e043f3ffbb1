"""What a column of text or of Python objects really holds."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import pandas as pd

from ..errors import InputError, quote

MOST_NUMBER_LEVELS = 12
_SAMPLE = 300

_NUMBER = re.compile(
    r"[<>(]?[-+−]?([A-Z]{0,2}[$€£¥]|(USD|EUR|GBP|CHF)\s)?\s?[-+−]?(\d[\d\s.,'’]*|[.,]\d+)([eE][-+]?\d+)?\s?[%$€£¥]?[-)]?"
)
_PLAIN = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+|(?<=\d)\.?)([eE][-+]?\d+)?", re.ASCII)
_MEASURE = re.compile(r"[-+]?\d[\d.,]*\s?(?P<unit>(?!st|nd|rd|th)[^\W\d][\w/]{0,7}|°[CF]?)")
_WHOLE = re.compile(r"[-+]?\d+(\.0*)?")
_RANGE_END = re.compile(r"[<>]\s?[$€£¥]?\d[\d\s.,]*[%$€£¥]?|\d+-")
_SEASON = re.compile(r"\d\d(\d\d)-(\d\d)")
_SHORT_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.](\d\d)")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{{4}}|\d\d)"
    r"|(19|20)\d\d-(0[1-9]|1[0-2])"
    rf"|\d\d?[ -]{_MONTH}[ -,]+\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}})"
    r"([T ,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_MARKERS = {"n/a", "n.a.", "n.a", "na", "nan", "#n/a", "n/d", "nd", "null", "missing"}
_MARKERS |= {"?", "-", "--", "–", "—", ".", "..", "...", "#div/0!", "#value!"}
# Among levels the others can be answers: "-" beside "+", "NA" for Namibia.
_GAPS = {"?", ".", "..", "...", "n.a.", "n.a", "n/a", "#n/a", "#div/0!", "#value!"}

Content = Literal[
    "empty", "numbers", "levels", "number levels", "number text", "dates", "names", "objects"
]


@dataclass(frozen=True)
class Reading:
    """What a column holds, with the values that show it."""

    content: Content
    number: str | None = None
    marker: str | None = None
    plain: bool = False  # whether every value is text that reads as a number in one way only
    stray: str | None = None  # the first word among numbers


def read(values: "pd.Index[Any]") -> Reading:
    """Judge a column from its distinct values. Names are not told from levels."""
    sample = (values[:_SAMPLE] if len(values) > _SAMPLE else values).tolist()
    if len(values) > _SAMPLE:
        sample += values[-_SAMPLE:].tolist()
    if len(sample) <= 20 and all(type(value) is str for value in sample):
        return _read_shared(tuple(sample))
    return _read(sample)


def _read(sample: Sequence[Any]) -> Reading:
    kind = pd.api.types.infer_dtype(sample)
    if kind == "boolean":
        return Reading("levels")
    if kind in ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64", "period"):
        return Reading("dates")
    if not all(pd.api.types.is_scalar(value) and not isinstance(value, bytes) for value in sample):
        return Reading("objects")
    if not (filled := [value for value in sample if not is_blank(value)]):
        return Reading("empty")
    if all(map(_is_real, filled)):
        return Reading("numbers")

    words = [str(value).strip() for value in filled]
    markers = [word for word in words if word.lower() in _MARKERS]
    words = [word for word in words if word.lower() not in _MARKERS]
    if 2 * sum(1 for word in words if _DATE.fullmatch(word)) > len(words) and not _are_codes(words):
        return Reading("dates")
    if not markers and all(_PLAIN.fullmatch(word) for word in words):
        few = len(set(words)) <= MOST_NUMBER_LEVELS and all(map(_WHOLE.fullmatch, words))
        return Reading("number levels" if few else "numbers", words[0], plain=True)
    measures = [match for word in words if (match := _MEASURE.fullmatch(word))]
    units = Counter(match["unit"] for match in measures).most_common(1)
    if units and units[0][1] > max(MOST_NUMBER_LEVELS, len(words) / 2):
        return Reading("number text", measures[0][0])
    numbers = [w for w in words if _NUMBER.fullmatch(w) and not _RANGE_END.fullmatch(w)]
    if 2 * len(numbers) > len(words):
        odd = [word for word in numbers if not _WHOLE.fullmatch(word)]
        known = set(numbers)
        others = [word for word in words if word not in known]
        strays = markers or others
        few = not odd and len(set(numbers)) <= MOST_NUMBER_LEVELS
        clearest = max(odd or numbers, key=lambda word: len(re.sub(r"[-\d.]", "", word)))
        content: Content = "number levels" if few else "number text"
        return Reading(content, clearest, next(iter(strays), None), stray=next(iter(others), None))
    return Reading("levels")


def _are_codes(words: list[str]) -> bool:
    """Whether what looks like dates is seasons, such as 2008-09, or a few codes like 15-15-15."""
    seasons = [_SEASON.fullmatch(word) for word in words]
    if all(one and (int(one[1]) + 1) % 100 == int(one[2]) for one in seasons):
        return True
    parts = (tuple(map(int, one.groups())) for one in map(_SHORT_DATE.fullmatch, words) if one)
    no_month = any(
        not (1 <= first <= 12 or 1 <= second <= 12) or not second for first, second, _ in parts
    )
    return no_month and len(words) <= 2 * MOST_NUMBER_LEVELS


_read_shared = lru_cache(maxsize=256)(_read)  # the questions of a survey share their answers


def is_blank(value: object) -> bool:
    """Whether a value is text that holds only spaces, which is a gap like NaN and None."""
    return isinstance(value, str) and not value.strip()


def are_blank(column: "pd.Series[Any]") -> "pd.Series[bool]":
    """``is_blank`` for a whole column, at the speed of its string type."""
    return column.astype(str).str.strip() == ""


def is_marker(word: str | None) -> bool:
    """Whether a word is a usual way to write that a value is missing."""
    return word is not None and word.lower() in _MARKERS


def is_gap(value: object) -> bool:
    """Whether a value is a marker that is no answer even among levels."""
    return isinstance(value, str) and value.strip().lower() in _GAPS


def is_number(word: str) -> bool:
    """Whether a word is a number in some spelling, with a unit or without."""
    return bool(_NUMBER.fullmatch(word) or _MEASURE.fullmatch(word))


def number_text_error(
    name: Hashable, number: str, marker: str | None = None, as_levels: str = ""
) -> InputError:
    """The error for numbers stored as text, with the remedy that fits their spelling."""
    if re.fullmatch(r"[-+]?\d{1,3}(,\d{3})+(\.\d+)?", number):
        remedy = "read the file with thousands=',' (or decimal=',' if that is a decimal comma)"
    elif "," in number:
        remedy = "read the file with decimal=','" + (" and thousands='.'" if "." in number else "")
    elif separator := re.search(r"\d([\s'’])\d", number):
        remedy = f"read the file with thousands={separator[1]!r}"
    elif symbol := re.search(r"(?![eE][-+\d])[^-+\d.\s]+", number):
        remedy = f"remove the {symbol[0]!r} and convert it with pd.to_numeric"
    elif marker is not None:
        remedy = f"correct that cell or, if it marks a gap, read with na_values=[{quote(marker)}]"
    else:
        remedy = f"pass numeric=[{quote(name)}]"
    beside = f", beside {quote(marker)}" if marker is not None else ""
    return InputError(
        f"Column {quote(name)} holds numbers as text, such as {quote(number)}{beside}: {remedy}. "
        f"If they are levels, {as_levels or f'pass categorical=[{quote(name)}]'}."
    )


def _is_real(value: object) -> bool:
    return pd.api.types.is_number(value) and not isinstance(value, bool | complex)
