"""Place labels by importance so that none overlap, at any zoom.

Each label gets a fixed offset in pixels, and the scale from which it is clear of every more
important label. A chart shows the labels whose scale it has reached, so zooming needs no new
layout, in the explorer or in a report.
"""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from ..arrays import Floats
from .panel import Marks, Window, length, marks, shortened, subset

FONT = "Arial, Helvetica, Liberation Sans, sans-serif"
_LONGEST = 33
_MOST = 160
_NEVER = 1e30
_CROWDED = 7  # the cost of a place that hides two named points, or several rows
_INKED = 0.24  # the share of a map that its labels may cover
# Widths in that font, in ems, rounded up to a few classes.
_WIDTHS = dict.fromkeys("ijl'|", 0.23) | dict.fromkeys(" ftI.,:;!/[]·", 0.28)
_WIDTHS |= dict.fromkeys("r()-", 0.34) | dict.fromkeys("cksvxyzJ", 0.5)
_WIDTHS |= dict.fromkeys("wCDHNRU", 0.73) | dict.fromkeys("GOQ", 0.78)
_WIDTHS |= dict.fromkeys("mM%", 0.89) | dict.fromkeys("W@…—", 1.0)
_SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)], float)
_DIRECTIONS = _SIDES / np.hypot(*_SIDES.T)[:, None]
_RINGS = np.array([0.0, 11.0, 24.0])  # the outer ones are joined to their point by a line


@lru_cache(maxsize=20_000)
def measured(label: str) -> tuple[str, float]:
    """The label, shortened in the middle if it is long, and its width in ems."""
    label = shortened(label, _LONGEST)
    return label, sum(_WIDTHS.get(letter) or _width(letter) for letter in label)


def _width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.25 if unicodedata.category(letter) == "So" else 1.0
    return 0.56 if letter.isascii() and not letter.isupper() else 0.68


def place(points: Marks, window: Window, size: float, moved: Mapping[str, Any]) -> Marks:
    """Labels for the points that have a ``priority``, the highest first."""
    shown = window.holds(points["x"], points["y"])
    dragged = np.array([name in moved for name in points["id"]]) if moved else False
    priority = np.where(dragged, np.inf, points["priority"])
    wanted = np.flatnonzero(shown & (priority > 0))
    order = np.lexsort((-points["depth"][wanted], -priority[wanted].round(9)))
    chosen = subset(points, wanted[order[:_MOST]])
    if not (n := length(chosen)):
        return {}
    texts, ems = zip(*map(measured, chosen["label"]), strict=True)
    half = np.empty((n, 2))
    half[:, 0] = np.array(ems) * size * (1 + 0.09 * chosen["bold"]) / 2 + 1.5
    half[:, 1] = size / 2 + 1
    at = np.column_stack([chosen["x"], chosen["y"]])
    gaps = np.sqrt(chosen["size"])[:, None] / 2 + _RINGS
    offsets = gaps[:, :, None, None] * _DIRECTIONS + (half[:, None] * _SIDES)[:, None]
    offsets = offsets.reshape(n, -1, 2)
    costs = _costs(chosen, at, offsets, half, subset(points, shown), window)
    for line, name in enumerate(chosen["id"]):
        if name in moved:
            offsets[line], costs[line] = np.multiply(moved[name], (1, -1)), 0

    soonest = np.where(costs >= _CROWDED, 1.5 * window.scale, 0)
    soonest[chosen["priority"] >= 3] = 0  # asked for: selected, highlighted or found
    room = _INKED * (window.right - window.left) * (window.top - window.bottom)
    offset, reveal = _greedy(at, offsets, half, costs, soonest, window.scale, room)
    end = np.sign(offset) * np.maximum(np.abs(offset) - half, 0)
    return marks(
        id=chosen["id"],
        x=chosen["x"],
        y=chosen["y"],
        text=list(texts),
        dx=offset[:, 0],
        dy=-offset[:, 1],
        lead_x=end[:, 0],
        lead_y=-end[:, 1],
        leader=np.hypot(*end.T) > gaps[:, 0] + 4,
        half_width=half[:, 0],
        font_size=size,
        reveal=reveal,
        key=chosen["label_key"],
        bold=chosen["bold"],
        faded=chosen["faded"],
    )


def _costs(
    chosen: Marks, at: Floats, offsets: Floats, half: Floats, others: Marks, window: Window
) -> Floats:
    """How unwelcome each place is: far, pointing inwards, over other points, or off the map."""
    centres = at[:, None] * window.scale + offsets
    outwards = (at / np.maximum(np.hypot(*at.T), 1e-300)[:, None]) @ _DIRECTIONS.T
    pull = np.where(chosen["shape"] == "triangle-up", 0.9, 0.2)[:, None]
    costs = np.tile(0.02 * np.arange(8) - pull * outwards, len(_RINGS)) + np.repeat(_RINGS / 9, 8)

    low = np.array([window.left, window.bottom]) * window.scale
    high = np.array([window.right, window.top]) * window.scale
    corners = centres - half[:, None] - low, centres + half[:, None] - low
    off_map = ((corners[0] < 0) | (corners[1] > high - low)).any(axis=2)
    costs += 1.5 * _covered(others, low, high, corners, window.scale)
    costs[off_map] = np.inf
    costs[chosen["leads"] == 0, 8:] = np.inf
    return costs


def _covered(
    points: Marks, low: Floats, high: Floats, corners: tuple[Floats, Floats], scale: float
) -> Floats:
    """The weight of the points under each box, from running sums on a grid of 2 pixels."""
    shape = ((high - low) / 2).astype(int) + 2
    cells = ((np.column_stack([points["x"], points["y"]]) * scale - low) / 2).astype(int) + 1
    n = length(points)  # the more rows there are, the less it matters to hide one
    weights = np.where(points["leads"] > 0, 2.0, 1.0 if n < 200 else min(0.15, 60 / n))
    grid = np.bincount(cells[:, 0] * shape[1] + cells[:, 1], weights, shape.prod())
    sums = grid.reshape(shape).cumsum(axis=0).cumsum(axis=1)
    a, b = (np.clip((corner / 2).astype(int) + k, 0, shape - 1) for k, corner in enumerate(corners))
    (ax, ay), (bx, by) = np.moveaxis(a, 2, 0), np.moveaxis(b, 2, 0)
    return sums[bx, by] - sums[ax, by] - sums[bx, ay] + sums[ax, ay]


def _greedy(
    at: Floats,
    offsets: Floats,
    half: Floats,
    costs: Floats,
    soonest: Floats,
    scale: float,
    room: float,
) -> tuple[Floats, Floats]:
    """Give each label in turn the place that can be shown soonest, and of those the cheapest.

    At scale t, two boxes overlap on an axis while ``|t * apart + shift| < reach``: an interval of
    t. A label is revealed past the end of every interval that it shares with an earlier one,
    and once the labels before it fit in ``room``, the area (in map units) that they may cover.
    """
    n = len(at)
    apart = (at[:, None] - at).transpose(0, 2, 1)
    inverse = 1 / np.where(np.abs(apart) < 1e-15, 1e-15, apart)
    widths = (half[:, None] + half).transpose(0, 2, 1) * np.abs(inverse)
    placed, reveal = np.zeros((2, n)), np.zeros(n)
    inked = 0.0
    for i in range(n):
        allowed = np.flatnonzero(costs[i] < np.inf)
        if not len(allowed):
            reveal[i] = _NEVER
            continue
        middle = (placed[:, :i] - offsets[i, allowed, :, None]) * inverse[i, :, :i]
        starts, ends = middle - widths[i, :, :i], middle + widths[i, :, :i]
        end = np.minimum(ends[:, 0], ends[:, 1])
        start = np.maximum(np.maximum(starts[:, 0], starts[:, 1]), reveal[:i])
        clear = (end * (end > start)).max(axis=1, initial=0)
        clear = np.maximum(clear, soonest[i, allowed])
        best = np.lexsort((costs[i, allowed], np.maximum(clear, scale)))[0]
        inked += 4 * half[i, 0] * half[i, 1] * (clear[best] <= scale)
        placed[:, i], reveal[i] = offsets[i, allowed[best]], max(clear[best], (inked / room) ** 0.5)
    return placed.T, np.minimum(reveal, _NEVER)
