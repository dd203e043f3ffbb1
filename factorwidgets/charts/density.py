"""Rows too many to draw one by one, as an image."""

import base64
import struct
import zlib

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Ints, Mask, ratio
from . import palette
from .panel import Marks, Window, marks


def density(
    x: Floats, y: Floats, codes: Ints | None, colours: list[str], lit: Mask | None, window: Window
) -> Marks:
    """An image in cells of 2.5 pixels, opaque where rows are many. ``codes`` index ``colours``.

    Each class counts by its share of its own rows, so that a rare one shows where it gathers.
    """
    step = window.scale / 2.5
    width = int((window.right - window.left) * step) + 1
    height = int((window.top - window.bottom) * step) + 1
    cells = ((window.top - y) * step).astype(np.intp).clip(0, height - 1)
    cells *= width
    cells += ((x - window.left) * step).astype(np.intp).clip(0, width - 1)
    keys = cells if codes is None else cells * len(colours) + codes
    counts = np.bincount(keys, minlength=width * height * len(colours)).reshape(-1, len(colours))
    filled = np.flatnonzero(counts.any(axis=1))
    counts = counts[filled]
    shares = ratio(counts, counts.sum(axis=0), undefined=0)
    logs = np.log1p(counts)
    pixels = np.zeros((width * height, 4))
    pixels[filled, :3] = shares @ palette.rgb(colours) / shares.sum(axis=1)[:, None]
    pixels[filled, 3] = 20 + 215 * ratio(logs, logs.max(axis=0), undefined=0).max(axis=1)
    if lit is not None:
        pixels[np.bincount(cells[lit], minlength=len(pixels)) == 0, 3] *= 0.35
    return marks(
        x=window.left,
        x2=window.left + width / step,
        y=window.top - height / step,
        y2=window.top,
        url=_png_url(pixels.round().astype(np.uint8).reshape(height, 4 * width)),
    )


def _png_url(lines: NDArray[np.uint8]) -> str:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", lines.shape[1] // 4, len(lines), 8, 6, 0, 0, 0)
    pixels = zlib.compress(np.pad(lines, ((0, 0), (1, 0))).tobytes(), 1)
    png = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")
    return "data:image/png;base64," + base64.b64encode(png).decode()
