"""Where the declared charts go, and what gestures on them do."""

from collections.abc import Hashable, Mapping
from typing import Any

from ..arrays import Mask
from ..charts import catalogue
from ..charts.context import ChartContext
from ..charts.panel import Panel
from ..results.declare import Chart, FactorResult
from .scene import Node, SceneBuilder, Slot, map_height
from .state import State

DENDROGRAM = {catalogue.DENDROGRAM.name: (catalogue.DENDROGRAM, Slot(1, 280))}
Slots = dict[str, tuple[Chart, Slot]]


def arrangement(analysis: FactorResult, width: int) -> dict[str, Slots]:
    """The panels of the ``main`` row, the ``lower`` row, and each tab that has any."""
    places: dict[str, list[Chart]] = {"main": [], "lower": []}
    for chart in analysis.charts():
        no_room = chart.place == "main" and len(places["main"]) == 2
        if place := chart.name.capitalize() if no_room else chart.place:
            places.setdefault(place, []).append(chart)

    def slot(chart: Chart, place: str) -> Slot:
        alone, tall = len(places[place]) == 1, map_height(width)
        if place == "lower":
            span = min(0.37, 300 / width) if "x" in chart.arguments else 0.34
            return Slot(0.45, 170) if alone else Slot(span, 225)
        return Slot(1, tall + 110) if alone else Slot(chart.span, tall + chart.taller)

    return {at: {one.name: (one, slot(one, at)) for one in places[at]} for at in places}


def panel_nodes(scene: SceneBuilder, slots: Slots) -> list[Node]:
    context, ids = scene.context, scene.state.group_ids
    panels = [(chart.drawn(context, scene.size(slot)), slot) for chart, slot in slots.values()]
    return [scene.panel(one, slot, **gestures(one, context, ids)) for one, slot in panels]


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
    analysis = state.analysis
    if not value["id"] or analysis.n_components == 1 == len(analysis.solution.eigenvalues):
        return state
    return state.viewed(**{"x" if value["add"] else "y": int(value["id"].removeprefix("dim"))})
