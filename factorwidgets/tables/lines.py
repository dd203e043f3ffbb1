"""Lines of a file that are not data: further headers and footnotes would each make an axis."""

import re

import numpy as np
import pandas as pd

from ..arrays import count
from ..errors import InputError, quote
from .source import Source

_MOST_COLUMNS = 50  # the first ones tell enough
_FEWEST_ROWS = 10


def refuse_headers_among_rows(source: Source) -> None:
    """Refuse a table in which the header comes again, or has more lines than one."""
    filled = np.flatnonzero(~source.is_empty)[:_MOST_COLUMNS].tolist()
    texts = [j for j in filled if not source.is_number[j]]
    if len(texts) < 2 or source.reading(texts[0]).content in ("objects", "dates"):
        return
    if len(texts) == len(filled) and _repeats_header(source, texts):
        name = quote(source.names[texts[-1]])
        raise InputError(
            "The header is repeated among the rows, as when files are joined. Read each file on "
            f"its own and join them with pd.concat, or keep data[data[{name}] != {name}]."
        )
    if len(source.index) >= _FEWEST_ROWS and _starts_with_header(source, filled):
        shown = max((source.array(j)[0] for j in texts), key=lambda one: isinstance(one, str))
        raise InputError(
            f"The first row holds text that no other row has, such as {quote(shown)}: the header "
            "seems to have several lines. Read the file with skiprows=[1], or skiprows=[1, 2] if "
            "it has three."
        )


def _repeats_header(source: Source, texts: list[int]) -> bool:
    """Whether the same rows, and no others, hold the name of each column."""
    rows, varied = None, False
    named = [j for j in texts if not str(source.names[j]).startswith("Unnamed: ")]
    for position in named:
        if source.reading(position).content == "objects":
            return False
        codes, values = source.distinct(position)
        code = np.flatnonzero(values == str(source.names[position]))
        if not len(code) or not (own := codes == code[0]).any():
            return False
        if rows is not None and not np.array_equal(own, rows):
            return False
        rows, varied = own, varied or len(values) > 2
    return len(named) > 1 and varied


def _starts_with_header(source: Source, filled: list[int]) -> bool:
    """Whether the first row has only text of its own, above numbers or oft-repeated answers."""
    signs = 0
    for position in filled:
        first = source.array(position)[0]
        if not isinstance(first, str):
            if pd.isna(first) is True:
                continue
            return False
        if (reading := source.reading(position)).content == "objects":
            return False
        codes, values = source.distinct(position)
        if (codes[1:64] == codes[0]).any() or count(codes == codes[0]) > 1:
            return False
        if reading.number is not None:
            signs += 2 * (first.strip() == reading.stray)
        elif 4 * len(values) <= len(codes):  # a question is longer than its answers
            signs += 1 + (len(first) > 2 * np.median(values.astype(str).str.len()))
    return signs >= 4


def refuse_footnote(source: Source) -> None:
    """Refuse a last line that holds a phrase of its own as a level, and nothing else."""
    width, length = min(len(source.columns), _MOST_COLUMNS), len(source.index)
    for row in range(length - 1, max(length - 4, 3), -1) if width > 1 else ():
        if not all(pd.isna(source.array(j)[row]) is True for j in range(1, width)):
            return
        codes, phrase = source.distinct(0).codes, source.array(0)[row]
        worded = isinstance(phrase, str) and re.search(r"^[*©]|:|\S+ \S+ \S", phrase)
        if worded and count(codes == codes[row]) == 1:
            raise InputError(
                f"The table ends with a line that seems to be a footnote: {quote(phrase)}. Read "
                "the file with skipfooter= and the number of such lines, or drop those rows."
            )
