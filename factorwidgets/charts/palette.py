"""Colours that colour-blind readers can tell apart, on light and dark backgrounds."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..tables.levels import MISSING, Levels
from .panel import distinct_texts

# After Okabe and Ito, then Paul Tol; the lightest and darkest of theirs are left out.
GROUPS = ["#2a88cf", "#d55e00", "#009e73", "#c06aa0", "#c98a00", "#4aa8dd", "#8f8f2f", "#8a6fd1"]
LEVELS = ["#e0566b", "#4f86c6", "#c9a227", "#2e9447", "#aa4499", "#3db5c9", "#a06a42", "#8a6fd1"]
LEVELS += ["#ee8866", "#99aa33", "#77aadd", "#dd99bb"]
RAMP = ["#5b4a9e", "#3e6fa8", "#2a9199", "#35ac7a", "#8cc044", "#dcc022"]
NEUTRAL = "#7b8da3"
GREY = "#a0a0a0"
BELOW, ABOVE = "#d55e00", "#2a88cf"


class Classes(NamedTuple):
    """Rows sorted into a few coloured classes."""

    title: str
    codes: Ints
    labels: list[str]
    colours: list[str]
    of_level: Ints | None = None  # for a categorical variable, the class of each level


def group_colour(number: int) -> str:
    return GROUPS[number % len(GROUPS)]


def of_levels(title: str, levels: Levels) -> Classes:
    """One class for each level; past a dozen, the rarest are gathered."""
    labels = distinct_texts(levels.labels)
    kept = np.arange(len(labels) - levels.has_gaps)
    if len(kept) > len(LEVELS):
        counts = np.bincount(levels.codes, minlength=len(labels))[kept]
        kept = np.sort(np.argsort(-counts, kind="stable")[: len(LEVELS) - 1])
    colours = _ramp(len(kept)) if levels.ordered and len(kept) > 3 else LEVELS[: len(kept)]
    of_level = np.full(len(labels), len(kept), dtype=np.uint8)
    of_level[kept] = np.arange(len(kept))
    names = [labels[level] for level in kept]
    if others := len(labels) - len(kept):
        names.append(MISSING if others == 1 and levels.has_gaps else f"({others:,} others)")
    return Classes(title, of_level[levels.codes], names, [*colours, GREY][: len(names)], of_level)


def cluster_colour(code: int) -> str:
    return LEVELS[code % len(LEVELS)]


def of_clusters(codes: Ints, count: int) -> Classes:
    names = [str(code + 1) for code in range(count)]
    return Classes("cluster", np.maximum(codes, 0), names, list(map(cluster_colour, range(count))))


def of_numbers(title: str, values: Floats) -> Classes:
    """Up to six classes of about equal size, with round limits."""
    known = np.isfinite(values)
    sample = values[known][:: max(len(values) // 20_000, 1)]
    limits = np.empty(0)
    if len(sample) and np.ptp(sample) > 0:
        limits = np.quantile(sample, np.arange(1, 6) / 6)
        spread = np.ptp(limits) or np.ptp(sample)
        limits = np.unique(limits.round(1 - int(np.floor(np.log10(spread)))))
        limits = limits[limits > sample.min()] if limits[-1] > sample.min() else sample.max()[None]
    words = [f"{limit:,.10g}" for limit in limits]
    labels = [f"{low} to {high}" for low, high in pairwise(words)]
    labels = [f"under {words[0]}", *labels, f"{words[-1]} or more"] if words else ["all"]
    codes = np.where(known, np.searchsorted(limits, values, "right"), len(labels))
    colours = _ramp(len(labels))
    if not known.all():
        labels, colours = [*labels, MISSING], [*colours, GREY]
    return Classes(title, codes.astype(np.uint8), labels, colours)


def rgb(colours: list[str]) -> Floats:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], dtype=float)


def _ramp(count: int) -> list[str]:
    stops, places = rgb(RAMP), np.linspace(0, len(RAMP) - 1, count)
    channels = [np.interp(places, np.arange(len(RAMP)), channel) for channel in stops.T]
    return ["#" + bytes(colour.tolist()).hex() for colour in np.transpose(channels).astype(int)]
