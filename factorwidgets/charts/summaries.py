"""The panels that are not maps: eigenvalues, contributions, the RV matrix and CA's cells."""

import numpy as np

from ..arrays import Floats, Ints, dense
from ..methods.ca import CA
from . import palette
from .context import ChartContext
from .panel import Colours, Marks, Panel, Size, distinct_texts, marks, shortened, text


def scree(context: ChartContext, size: Size) -> Panel:
    """Percentages of inertia, with the axes on screen picked out."""
    analysis, colours = context.analysis, Colours()
    most = max(size[0] // 22, max(context.shown) + 1)
    percent = 100 * analysis._spectrum[:most] / analysis.total_inertia
    numbers = range(1, len(percent) + 1)
    tips = [context.axis_name(k - 1) for k in numbers]
    on, off = (colours.key(one, one, listed=False) for one in (palette.ABOVE, palette.GREY))
    bars = marks(
        id=[f"dim{k}" for k in numbers],
        name=[str(k) for k in numbers],
        value=percent,
        text=[f"{p:.0f}" if p >= 9.5 else f"{p:.1f}" for p in percent],
        key=[on if k - 1 in context.shown else off for k in numbers],
        tip=tips,
    )
    ticks: Marks = {}
    caption = []
    if test := context.axes_test:
        chance, key = test.table.iloc[:most], colours.key("chance", palette.BELOW)
        ticks = marks(
            name=bars["name"][: len(chance)], value=chance["threshold"].to_numpy(), key=key
        )
        bars["text"][:] = ""
        for axis, p_value in enumerate(chance["p_value"]):
            bars["tip"][axis] += f": p = {p_value:.3f}"
        caption.append(test._verdict)
    if len(analysis._spectrum) > most:
        caption.append(f"the first {most} of {len(analysis._spectrum):,}")
    title = context.view.titles.get("scree", "Eigenvalues")
    data, names = {"bars": bars, "ticks": ticks}, ("Dim", "% of inertia")
    return Panel("scree", "bars", title, size, data, colours, *names, caption, limits=_room(data))


def contributions(context: ChartContext, size: Size, of: str, axis: int, top: int) -> Panel:
    """The largest contributions to one axis, counted from 0, against an even share."""
    elements, colours = getattr(context.analysis, of), Colours()
    values = elements.array("contrib")[:, axis]
    active = np.flatnonzero(np.isfinite(values))
    lines = active[np.argsort(-values[active], kind="stable")[:top]]
    names = distinct_texts((context.source.row_names if of == "rows" else elements.labels)[lines])
    bars = marks(
        id=names,
        name=names,
        value=values[lines],
        text=[f"{value:.1f}" for value in values[lines]],
        key=colours.key("contribution", palette.ABOVE, listed=False),
        tip=[f"{name}: {value:.1f}%" for name, value in zip(names, values[lines], strict=True)],
    )
    even = values[active].mean() if len(active) else 0
    ticks = marks(name=names, value=even, key=colours.key("even share", palette.BELOW))
    title = f"Contributions of the {of} to dim {axis + 1}"
    data = {"bars": bars, "ticks": ticks}
    return Panel(
        "contributions", "bars", title, size, data, colours, "", "%", limits=_room(data), slant=-45
    )


def rv(context: ChartContext, size: Size) -> Panel:
    assert context.mfa is not None
    table = context.mfa.rv
    lines = np.unique([*range(min(len(table) - 1, 40)), len(table) - 1])
    names, values = distinct_texts(table.index[lines]), table.to_numpy()[np.ix_(lines, lines)]
    panel = matrix("rv", size, names, names, np.nan_to_num(values), "RV = {:.2f}", "{:.2f}", 1)
    panel.title = context.view.titles.get("rv", "Agreement between groups (RV)")
    if len(lines) < len(table):
        panel.caption.append(f"the first 40 of {len(table) - 1:,} groups")
    return panel


def cells(context: ChartContext, size: Size) -> Panel:
    """Each cell's share of χ², for the rows and columns with most inertia, in dim 1's order."""
    ca, axes = context.analysis, context.axes
    assert isinstance(ca, CA)
    counts = axes.centred.counts
    inertias = np.nan_to_num(ca.rows.array("inertia"), nan=-1)
    rows = _leading(inertias, axes.scores([0])[0], max((size[1] - 90) // 13, 4))
    inertias = np.where(ca._active_columns, (axes.weights * axes.covariance.variances)[counts], -1)
    columns = _leading(inertias, -axes.covariances[counts, 0], max((size[0] - 100) // 16, 4))
    observed = dense(axes.centred.cells.counts[columns][:, rows]).T
    expected = ca._total * np.outer(axes.centred.masses[rows], axes.weights[counts][columns])
    shares = 100 * (observed - expected) * np.abs(observed - expected) / expected / ca._pearson
    down = distinct_texts(context.source.row_names[rows])
    across = distinct_texts(context.source.columns[context.prepared.table.counted[columns]])
    panel = matrix(
        "cells", size, down, across, shares, "{:.1f}% of χ²", "{:.0f}", abs(shares).max()
    )
    panel.title = context.view.titles.get("cells", "Cells’ contributions to χ² (%)")
    panel.colours.legend = ["more than expected", "fewer than expected"]
    freedom = ca._freedom
    if (len(rows) - 1, len(columns) - 1) != freedom:
        shown = (
            f"{len(rows)} of {freedom[0] + 1:,} rows, {len(columns)} of {freedom[1] + 1:,} columns"
        )
        panel.caption.append(f"{shown}: {np.abs(shares).sum():.0f}% of χ²")
    return panel


def matrix(
    name: str,
    size: Size,
    rows: list[str],
    columns: list[str],
    values: Floats,
    tip: str,
    short: str,
    largest: float,
) -> Panel:
    """Tiles coloured by sign and shaded by size; ``tip`` and ``short`` format the size."""
    colours = Colours()
    above = colours.key("more than expected", palette.ABOVE, listed=False)
    below = colours.key("fewer than expected", palette.BELOW, listed=False)
    pairs = [(row, column) for row in rows for column in columns]
    down, across = (distinct_texts(shortened(n, 22) for n in names) for names in (rows, columns))
    sizes = np.abs(values).ravel()
    roomy = size[0] - 110 > 7 * len(short.format(largest)) * len(columns)
    written = [short.format(value) if roomy else "" for value in sizes]
    tiles = marks(
        row=[row for row in down for _ in across],
        column=across * len(down),
        value=values.ravel(),
        shade=0.03 + 0.72 * sizes / (largest or 1),
        text=["" if word == "0" else word for word in written],
        key=[above if value >= 0 else below for value in values.ravel()],
        tip=[
            f"{text(pair)}: {tip.format(value)}" for pair, value in zip(pairs, sizes, strict=True)
        ],
    )
    return Panel(name, "matrix", "", size, {"tiles": tiles}, colours)


def _room(data: dict[str, Marks]) -> tuple[float, float, float, float]:
    """Limits that leave room for the figure above the tallest bar."""
    return 0, 1, 0, 1.1 * max(table["value"].max(initial=1e-9) for table in data.values() if table)


def _leading(importance: Floats, order: Floats, most: int) -> Ints:
    lines = np.argsort(-importance, kind="stable")[:most]
    lines = lines[importance[lines] >= 0]
    return lines[np.argsort(-order[lines], kind="stable")]
