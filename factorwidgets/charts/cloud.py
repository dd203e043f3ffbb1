"""The rows of a map: one mark for each place, or a density image under the outermost."""

import base64
import struct
import zlib
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask
from . import palette
from .drawing import Drawing
from .panel import INK, MUTED, Colours, Marks, Window, marks, text
from .points import points

MOST_MARKS = 4_500  # with the columns and categories, under Altair's limit of 5,000
_OVER_DENSITY = 300
_GOLDEN = 0.6180339887498949


class Cloud:
    """All the rows' places on a map, with the axes stretched by ``stretch``."""

    def __init__(self, drawing: Drawing, stretch: Floats | None = None) -> None:
        self.drawing = drawing
        self.stretch = np.ones(len(drawing.shown)) if stretch is None else stretch
        scores = drawing.axes.scores(drawing.shown)
        if stretch is not None:
            scores = [one * factor for one, factor in zip(scores, stretch, strict=True)]
        self.x = scores[0]
        if drawing.flat:  # a strip plot: spread evenly, the same way each time
            heights = (
                np.arange(len(self.x)) * _GOLDEN % 1 - 0.5
                if drawing.strip is None
                else drawing.strip
            )
            self.y: Floats = heights * 0.6 * np.ptp(self.x)
        else:
            self.y = scores[1]
        self.placed = ~drawing.fit.unplaced

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The least and greatest x, and y."""
        placed = slice(None) if self.placed.all() else self.placed
        x, y = self.x[placed], self.y[placed]
        return np.array([x.min(), x.max()]), np.array([y.min(), y.max()])

    @cached_property
    def visible(self) -> Mask:
        """The rows that the filters let through."""
        drawing, view = self.drawing, self.drawing.view
        visible = self.placed & ("rows" not in view.hide)
        if "supplementary" in view.hide:
            visible &= drawing.study.rows.active
        if view.min_row_cos2:
            visible &= drawing.row_measure("cos2") >= view.min_row_cos2
        if view.top_rows:
            contributions = np.nan_to_num(drawing.row_measure("contrib"), nan=-1)
            top = np.zeros_like(visible)
            top[_largest(np.where(visible, contributions, -2), view.top_rows)] = True
            visible &= top
        return visible

    def inside(self, left: float, right: float, bottom: float, top: float) -> Mask:
        """The rows in a rectangle, drawn one by one or not."""
        return Window(left, right, bottom, top, 1).holds(self.x, self.y) & self.visible

    def at(self, row: int) -> Mask:
        """The rows that share a row's mark."""
        return (self._places(slice(None)) == self._places(np.array([row]))) & self.visible

    def draw(
        self, window: Window, colours: Colours, caption: list[str]
    ) -> tuple[Marks, Ints, Marks]:
        """The marks, the row that each stands for, and the density image if one is needed."""
        drawing, image = self.drawing, {}
        wanted = self.visible
        if wanted.sum() > MOST_MARKS and drawing.view.zoom:
            wanted = wanted & window.holds(self.x, self.y)
        candidates = np.flatnonzero(wanted)
        merged = self._merged(candidates)
        if merged is None:
            image = self._density(slice(None) if wanted.all() else candidates, window)
            rows = self._outermost(wanted)
            merged = self._merged(rows)
            assert merged is not None
            caption.append(f"density of {len(candidates):,} rows, with the outermost as points")
        elif len(merged[0]) < len(candidates):
            caption.append("larger points hold several rows")
        rows, counts = merged
        return self._marks(rows, counts, colours, window, bool(image)), rows, image

    def _places(self, rows: Ints | slice) -> Ints:
        """One number for rows that coincide, to 1 part in 16 million, and look the same."""
        places = self.drawing.study.rows.supplementary[rows].astype(np.int64)
        for values, (low, high) in zip((self.x, self.y), self.bounds, strict=True):
            places <<= 25
            places += ((values[rows] - low) * (2**24 / ((high - low) or 1)) + 0.25).astype(np.int64)
        if classes := self.drawing.classes:
            places = places << 10 | classes.codes[rows]
        return places

    def _merged(self, rows: Ints) -> tuple[Ints, Ints] | None:
        """The first row at each place and the number there; None if there are too many places."""
        sample = rows[:: max(len(rows) // (3 * MOST_MARKS), 1)]
        if len(sample) < len(rows) and len(pd.unique(self._places(sample))) > MOST_MARKS:
            return None
        places = self._places(rows)
        if self.drawing.selected is not None:
            places = places << 1 | self.drawing.selected[rows]
        codes, distinct = pd.factorize(places)
        if len(distinct) > MOST_MARKS:
            return None
        first = np.empty(len(distinct), dtype=np.intp)
        first[codes[::-1]] = rows[::-1]
        return first, np.bincount(codes)

    def _outermost(self, wanted: Mask) -> Ints:
        """The rows farthest out, and some of those that are selected, found or supplementary."""
        drawing = self.drawing
        reach = drawing.row_squares if wanted.all() else np.where(wanted, drawing.row_squares, -1)
        rows = [_largest(reach, _OVER_DENSITY)]
        for special in (drawing.selected, drawing.study.rows.supplementary, self._found):
            if special is not None and len(some := np.flatnonzero(special & wanted)):
                rows.append(some[:: len(some) // 1_200 + 1])
        return np.unique(np.concatenate(rows))

    @cached_property
    def _found(self) -> Mask | None:
        if not (words := self.drawing.view.find):
            return None
        names = self.drawing.source.row_names.to_flat_index().astype(str)
        return np.asarray(names.str.contains(words, case=False, regex=False, na=False), dtype=bool)

    def _marks(
        self, rows: Ints, counts: Ints, colours: Colours, window: Window, over_image: bool
    ) -> Marks:
        drawing, view, classes = self.drawing, self.drawing.view, self.drawing.classes
        names = [text(name) for name in drawing.source.row_names[rows].tolist()]
        for line in np.flatnonzero(counts > 1):
            names[line] += f" (+{counts[line] - 1:,})"
        keys: object = colours.key("rows", palette.NEUTRAL, listed=False)
        if classes:
            colours.title = classes.title
            pairs = zip(classes.labels, classes.colours, strict=True)
            keys = np.array([colours.key(*pair) for pair in pairs], dtype=object)[
                classes.codes[rows]
            ]
        x, y = self.x[rows], self.y[rows]
        in_view = int(window.holds(x, y).sum())
        size = 10.0 if over_image else float(np.clip(900 / np.sqrt(in_view + 1), 12, 45))
        amounts = counts.astype(float)
        if view.size:
            amounts *= np.nan_to_num(drawing.row_measure(view.size, rows))
        if view.size or counts.max(initial=0) > 1:
            largest = 320 if view.size else min(size * counts.max(), 320)
            sizes = np.maximum(largest * amounts / (amounts.max(initial=0) or 1), 9)
        else:
            sizes = np.full(len(rows), size)

        selected = np.zeros(len(rows), bool) if drawing.selected is None else drawing.selected[rows]
        contributions = drawing.row_measure("contrib", rows)
        reach = np.nan_to_num(contributions) if drawing.method == "CA" else x**2 + y**2
        # Row numbers say nothing, so they are only written when there are few in view.
        numbered = drawing.source.row_names.dtype.kind in "iu"
        labelled = not over_image and in_view <= (40 if numbered else 400)
        priority = labelled * (0.01 + reach / (reach.max(initial=0) or 1))
        priority += 4 * selected * (labelled or selected.sum() <= 20)
        return points(
            id=[f"r{row}" for row in rows.tolist()],
            name=names,
            x=x,
            y=y,
            key=keys,
            label_key=INK if drawing.method == "CA" else MUTED,
            size=sizes,
            hollow=drawing.study.rows.supplementary[rows],
            faded=~selected & (drawing.selected is not None),
            selected=selected,
            cos2=drawing.row_measure("cos2", rows),
            contrib=contributions,
            priority=priority,
        )

    def _density(self, rows: Ints | slice, window: Window) -> Marks:
        """An image in cells of 2.5 pixels: opaque where rows are many, in their mean colour."""
        step = window.scale / 2.5
        width = int((window.right - window.left) * step) + 1
        height = int((window.top - window.bottom) * step) + 1
        cells = ((window.top - self.y[rows]) * step).astype(np.intp).clip(0, height - 1)
        cells *= width
        cells += ((self.x[rows] - window.left) * step).astype(np.intp).clip(0, width - 1)
        classes, selected = self.drawing.classes, self.drawing.selected
        shades = palette.rgb(classes.colours if classes else [palette.NEUTRAL])
        keys = cells * len(shades) + classes.codes[rows] if classes else cells
        by_class = np.bincount(keys, minlength=width * height * len(shades)).reshape(
            -1, len(shades)
        )
        counts = by_class.sum(axis=1)
        pixels = np.empty((width * height, 4))
        pixels[:, :3] = by_class @ shades / np.maximum(counts, 1)[:, None]
        pixels[:, 3] = (counts > 0) * (20 + 215 * np.log1p(counts) / np.log1p(counts.max()))
        if selected is not None:
            pixels[np.bincount(cells[selected[rows]], minlength=len(counts)) == 0, 3] *= 0.35
        return marks(
            x=window.left,
            x2=window.left + width / step,
            y=window.top - height / step,
            y2=window.top,
            url=_png_url(pixels.astype(np.uint8).reshape(height, 4 * width)),
        )


def _largest(values: Floats, count: int) -> Ints:
    if count >= len(values):
        return np.arange(len(values))
    if len(values) > 200 * count:  # a threshold from a sample spares partitioning them all
        above = np.flatnonzero(values >= np.partition(values[::50], -count)[-count])
        return above[np.argpartition(values[above], -count)[-count:]]
    return np.argpartition(values, -count)[-count:]


def _png_url(lines: "np.typing.NDArray[np.uint8]") -> str:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", lines.shape[1] // 4, len(lines), 8, 6, 0, 0, 0)
    pixels = zlib.compress(np.pad(lines, ((0, 0), (1, 0))).tobytes(), 1)
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")
    return "data:image/png;base64," + base64.b64encode(png).decode()
