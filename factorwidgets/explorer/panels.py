"""Which panels each method shows, where, and what gestures on them do."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from ..arrays import Mask
from ..charts import maps, summaries
from ..charts.context import ChartContext
from ..charts.dendrogram import dendrogram
from ..charts.panel import Panel
from .scene import Node, SceneBuilder, Slot, map_height
from .state import State

DRAW: dict[str, Callable[[ChartContext, tuple[int, int]], Panel]] = {
    "rows": maps.rows,
    "columns": maps.columns,
    "categories": maps.categories,
    "variables": maps.variables,
    "groups": maps.groups,
    "biplot": maps.biplot,
    "partial_rows": maps.partial_rows,
    "partial_categories": maps.partial_categories,
    "partial_axes": maps.partial_axes,
    "scree": summaries.scree,
    "rv": summaries.rv,
    "cells": summaries.cells,
    "dendrogram": dendrogram,
}
DENDROGRAM = Slot(1, 280)


def arrangement(context: ChartContext, width: int) -> dict[str, dict[str, Slot]]:
    """The panels of the ``main`` row, the ``lower`` row, and each tab that has any."""
    analysis = context.analysis
    tall = map_height(width)
    half, whole = Slot(0.5, tall), Slot(1, tall + 110)
    has_columns, has_categories = len(analysis.columns) > 0, len(analysis.categories) > 0
    if context.method == "CA":
        cells = hasattr(analysis, "chi2")
        main = {"biplot": Slot(0.56, tall + 70), "cells": Slot(0.44, tall + 70)}
        return {"main": main if cells else {"biplot": whole}, "lower": {"scree": Slot(0.45, 170)}}

    second = "columns" if has_columns and context.method != "MCA" else "categories"
    places = {"main": {"rows": half, second: half}, "lower": {"scree": Slot(0.45, 170)}}
    if context.method != "PCA":
        links = "groups" if context.mfa else "variables"
        places["lower"] = {links: Slot(min(0.37, 300 / width), 225), "scree": Slot(0.34, 225)}
    places["Biplot"] = {"biplot": whole}
    if has_columns and has_categories and context.method != "PCA":
        other = "categories" if second == "columns" else "columns"
        places[other.capitalize()] = {other: whole}
    if context.mfa:
        partial = {"partial_rows": half, "partial_categories": half}
        places["Partial points"] = partial if has_categories else {"partial_rows": whole}
        places["Partial axes"] = {"partial_axes": half, "rv": half}
    return places


def panel_nodes(
    scene: SceneBuilder[State], state: State, context: ChartContext, slots: dict[str, Slot]
) -> list[Node]:
    panels = [(DRAW[name](context, scene.size(slot)), slot) for name, slot in slots.items()]
    return [
        scene.panel(panel, slot, **gestures(panel, context, state.group_ids))
        for panel, slot in panels
    ]


def gestures(
    panel: Panel, context: ChartContext, group_ids: Mapping[Hashable, str]
) -> dict[str, Any]:
    if panel.name == "scree":
        return {"pick": _pick_axis}
    if panel.spec != "map":
        return {}

    def pick(state: State, value: dict[str, Any]) -> State:
        """A row or a category selects its rows; anything else lights up its group."""
        kind, number = value["id"][:1], value["id"][1:]
        if kind == "r":
            return _chosen(state, panel.cloud.at(int(number)), value["add"])
        if kind == "k":
            rows = context.solution.rows_of_level(int(number)) & ~context.solution.unplaced
            return _chosen(state, rows, value["add"])
        if not kind:
            return state.selecting(None).viewed(highlight=None)
        owner = value["owner"]
        if owner.startswith("g"):  # a mark names its group by position, which an edit can change
            name = state.group_name(group_ids[context.group_names[int(owner[1:])]])
            owner = f"g{list(state.options['groups']).index(name)}"
        return state.viewed(highlight=None if owner == state.view.highlight else owner)

    def brush(state: State, value: dict[str, Any]) -> State:
        rows = panel.cloud.inside(*value["box"])
        adding = value["add"] and state.selected is not None
        return state.selecting(rows | state.selected if adding else rows)

    found = {"pick": pick, **view_gestures(panel.name)}
    return found if panel.cloud is None else {**found, "brush": brush}


def view_gestures(name: str) -> dict[str, Any]:
    """Zooming and dragging labels, for any state that has a view."""

    def zoom(state: Any, value: list[float] | None) -> Any:
        others = {panel: zoom for panel, zoom in state.view.zoom.items() if panel != name}
        return state.viewed(zoom=others | ({name: tuple(value)} if value else {}))

    def move(state: Any, value: dict[str, Any]) -> Any:
        offsets = {**state.view.moved.get(name, {}), value["id"]: tuple(value["offset"])}
        return state.viewed(moved={**state.view.moved, name: offsets})

    return {"zoom": zoom, "move": move}


def _chosen(state: State, rows: Mask, add: bool) -> State:
    if add and state.selected is not None:
        rows = state.selected & ~rows if state.selected[rows].all() else state.selected | rows
    return state.selecting(rows)


def _pick_axis(state: State, value: dict[str, Any]) -> State:
    if not value["id"] or state.analysis.n_components == 1 == len(state.analysis._spectrum):
        return state
    return state.viewed(**{"x" if value["add"] else "y": int(value["id"].removeprefix("dim"))})
