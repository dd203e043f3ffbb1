"""The explorer's page: header, switches, panels, and the open tab."""

from typing import Any

import numpy as np

from ..charts.drawing import COMPUTED, Drawing
from ..charts.panel import text
from ..errors import plural
from ..methods.ca import CA
from .page import Node, Page
from .panels import arrangement, panel_nodes
from .state import State
from .tabs import tab_nodes
from .toggles import shows_influence, toggle_bar

_MOST_AXES = 50
_MOST_COLOUR_COLUMNS = 300


def explorer_scene(page: Page[State], state: State) -> dict[str, Any]:
    drawing = Drawing(state.analysis, state.view, state.selected)
    places = arrangement(drawing, page.width)
    title = page.text("title", state.analysis._headline(), "title")
    side = page.box("side", "side", _commentary(page, state, drawing))
    return page.scene(
        page.box(
            "header", "bar", [title, page.box("tools", "tools", _tools(page, state, drawing))]
        ),
        toggle_bar(page, state, drawing, _missing_rule(page, state, drawing)),
        page.text("alert", "", "alert"),
        page.box("main", "row", panel_nodes(page, state, drawing, places["main"])),
        page.box("lower", "row", [*panel_nodes(page, state, drawing, places["lower"]), side]),
        *([] if page.offline else tab_nodes(page, state, drawing, places)),
    )


def _tools(page: Page[State], state: State, drawing: Drawing) -> list[Node]:
    view, axes = state.view, drawing.axes
    count = len(axes.spectrum) + (0 if axes.complete else 5)
    numbers = sorted({*range(1, min(count, _MOST_AXES) + 1), *(axis + 1 for axis in drawing.shown)})
    if page.offline:
        numbers = numbers[: axes.k]
    options = [(number, drawing.axis_name(number - 1, brief=True)) for number in numbers]
    nodes = [page.select("x", "x", options, view.x, lambda s, x: s.viewed(x=x))]
    if not drawing.flat:
        nodes.append(page.select("y", "y", options, view.y, lambda s, y: s.viewed(y=y)))
    if not page.offline:
        for name, sign in (("x", "⇄"), ("y", "⇅"))[: len(drawing.shown)]:
            nodes.append(
                page.button(f"mirror:{name}", sign, _mirror(name), title=f"Mirror the {name} axis")
            )
        nodes.append(_colour(page, state, drawing))
    return nodes + page.history()


def _mirror(name: str) -> Any:
    def mirror(state: State) -> State:
        flip = sorted(set(state.options["flip"]) ^ {getattr(state.view, name)})
        return state.refitted(flip=tuple(flip)).viewed(zoom={}, moved={})

    return mirror


def _colour(page: Page[State], state: State, drawing: Drawing) -> Node:
    """Of very many columns: those that are not active numbers first, then the ``find`` matches."""
    source = drawing.source
    positions = np.flatnonzero(~source.is_empty)
    if len(positions) > _MOST_COLOUR_COLUMNS:
        rank = 1 * (drawing.study.active & source.is_number)[positions]
        if words := state.view.find.casefold():
            rank -= 2 * np.array([words in text(n).casefold() for n in source.columns[positions]])
        positions = positions[np.argsort(rank, kind="stable")[:_MOST_COLOUR_COLUMNS]]
    if drawing.colour_column is not None:
        positions = np.union1d(positions, [drawing.colour_column])
    options: list[tuple[Any, str]] = [(None, "nothing")]
    options += [(name, text(name)) for name in source.columns[np.sort(positions)].tolist()]
    options += [(drawing.computed_name(name), words) for name, words in COMPUTED.items()]
    return page.select(
        "color",
        "colour",
        options,
        drawing.computed_name(drawing.computed) if drawing.computed else state.view.color,
        lambda s, name: s.viewed(color=name),
    )


def _missing_rule(page: Page[State], state: State, drawing: Drawing) -> Node | None:
    gappy = drawing.study.table.has_gaps
    if page.offline or not gappy or drawing.method == "CA" or drawing.study.imposed:
        return None
    rules = {"impute": "impute", "mean": "mean, or own level", "drop": "drop the row"}
    rules |= {"raise": "refuse"} if state.options["missing"] == "raise" else {}
    chosen = state.options["missing"]
    return page.select(
        "missing", "gaps", list(rules.items()), chosen, lambda s, rule: s.refitted(missing=rule)
    )


def _commentary(page: Page[State], state: State, drawing: Drawing) -> list[Node]:
    analysis = state.analysis
    noun = "group" if drawing.mfa else "column"
    hint = f"Switch a {noun} off to see what it does to the map. Drag over rows to select them; "
    hint += "hold Ctrl or ⌘ and scroll to zoom."
    hint += " The text below describes the first view." if page.offline else ""
    lines = {"change": (state.message, "status") if state.message else (hint, "hint")}
    share = 100 * analysis._spectrum[drawing.shown].sum() / analysis.total_inertia
    held = f"{'This axis holds' if drawing.flat else 'These axes hold'} {share:.1f}% of the inertia"
    if drawing.adjusted:
        values, between = drawing.adjusted
        shown = 100 * values[[axis for axis in drawing.shown if axis < len(values)]].sum()
        held += f"; adjusted, {shown / between:.1f}% (Greenacre) or "
        held += f"{shown / values.sum():.1f}% (Benzécri)"
    lines["share"] = (f"{held}.", "plain")
    if isinstance(analysis, CA):
        lines["strength"] = (f"{analysis._strength()}.", "plain")
    if drawing.mfa and shows_influence(drawing):
        lines["influence"] = (
            "Δ beside a switch: how much each of these axes changes without that group (1 − |r|).",
            "hint",
        )
    if state.selected is not None:
        lines["selected"] = (f"{plural(int(state.selected.sum()), 'row')} selected.", "plain")
    return [page.text(key, *line) for key, line in lines.items()]
