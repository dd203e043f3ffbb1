"""The explorer's page: header, switches, panels, and the open tab."""

from functools import partial
from typing import Any

import numpy as np

from ..charts.context import COMPUTED
from ..charts.panel import text
from ..errors import plural
from .panels import arrangement, panel_nodes
from .scene import Node, SceneBuilder
from .state import State
from .tabs import tab_nodes
from .toggles import shows_influence, toggle_bar

_INFLUENCE = "Δ beside a switch: how much each of these axes changes without that group (1 − |r|)."
_MOST_AXES = 50
_MOST_COLOUR_COLUMNS = 300


def explorer_scene(scene: SceneBuilder) -> dict[str, Any]:
    places = arrangement(scene.state.analysis, scene.width)
    title = scene.text("title", scene.state.analysis.headline, "title")
    side = scene.box("side", "side", _commentary(scene))
    return scene.build(
        scene.box("header", "bar", [title, scene.box("tools", "tools", _tools(scene))]),
        toggle_bar(scene, _missing_rule(scene)),
        scene.text("alert", "", "alert"),
        scene.box("main", "row", panel_nodes(scene, places["main"])),
        scene.box("lower", "row", [*panel_nodes(scene, places["lower"]), side]),
        *([] if scene.offline else tab_nodes(scene, places)),
    )


def _tools(scene: SceneBuilder) -> list[Node]:
    context = scene.context
    view, axes = scene.state.view, context.axes
    count = len(axes.spectrum) + (0 if axes.complete else 5)
    numbers = sorted({*range(1, min(count, _MOST_AXES) + 1), *(axis + 1 for axis in context.shown)})
    if scene.offline:
        numbers = numbers[: axes.n_axes]
    options = [(number, context.analysis.axis_title(number, brief=True)) for number in numbers]
    nodes = [scene.select("x", "x", options, view.x, "viewed")]
    if not context.flat:
        nodes.append(scene.select("y", "y", options, view.y, "viewed"))
    if not scene.offline:
        for name, sign in (("x", "⇄"), ("y", "⇅"))[: len(context.shown)]:
            title = f"Mirror the {name} axis"
            nodes.append(scene.button(f"mirror:{name}", sign, partial(_mirror, name), title=title))
        nodes.append(_colour(scene))
    return nodes + scene.history()


def _mirror(name: str, state: State) -> State:
    flip = sorted(set(state.options["flip"]) ^ {getattr(state.view, name)})
    return state.refitted(flip=tuple(flip)).viewed(zoom={}, moved={})


def _colour(scene: SceneBuilder) -> Node:
    """Of very many columns: those that are not active numbers first, then the ``find`` matches."""
    context = scene.context
    source = context.source
    positions = np.flatnonzero(~source.is_empty)
    if len(positions) > _MOST_COLOUR_COLUMNS:
        rank = 1 * (context.prepared.active & source.is_number)[positions]
        if words := scene.state.view.find.casefold():
            rank -= 2 * np.array([words in text(n).casefold() for n in source.columns[positions]])
        positions = positions[np.argsort(rank, kind="stable")[:_MOST_COLOUR_COLUMNS]]
    if context.colour_column is not None:
        positions = np.union1d(positions, [context.colour_column])
    options: list[tuple[Any, str]] = [(None, "nothing")]
    options += [(name, text(name)) for name in source.columns[np.sort(positions)].tolist()]
    options += [(context.computed_name(name), words) for name, words in COMPUTED.items()]
    chosen = context.computed_name(context.computed) if context.computed else context.view.color
    return scene.select("color", "colour", options, chosen, "viewed")


def _missing_rule(scene: SceneBuilder) -> Node | None:
    context = scene.context
    has_missing = context.prepared.table.has_gaps
    if scene.offline or not has_missing or context.of_counts or context.prepared.imposed:
        return None
    rules = {"impute": "impute", "mean": "mean, or own level", "drop": "drop the row"}
    rules |= {"exclude": "give no weight"} if len(context.prepared.table.categorical) else {}
    rules.setdefault(chosen := scene.state.options["missing"], chosen)
    return scene.select("missing", "gaps", list(rules.items()), chosen, "refitted")


def _commentary(scene: SceneBuilder) -> list[Node]:
    state, context = scene.state, scene.context
    analysis = state.analysis
    noun = "group" if context.balance else "column"
    hint = f"Switch a {noun} off to see what it does to the map. Drag over rows to select them; "
    hint += "hold Ctrl or ⌘ and scroll to zoom."
    hint += " The text below describes the first view." if scene.offline else ""
    lines = {"change": (state.message, "status") if state.message else (hint, "hint")}
    found = analysis.findings([axis + 1 for axis in context.shown], "explorer")
    lines |= {heading: (words, "plain") for heading, words in found.items()}
    if shows_influence(context):
        lines["influence"] = _INFLUENCE, "hint"
    if state.selected is not None:
        lines["selected"] = (f"{plural(int(state.selected.sum()), 'row')} selected.", "plain")
    return [scene.text(key, *line) for key, line in lines.items()]
