"""The tabs under the maps. Only the open one is computed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Ints, Mask
from ..charts import render
from ..charts.context import ChartContext
from ..charts.panel import text
from ..charts.view import LAYERS
from ..errors import plural, unknown
from .code import python_code
from .conclusions import clusters_tab, stability_tab
from .editor import group_editor
from .panels import DENDROGRAM, Slots, panel_nodes
from .scene import Download, Node, SceneBuilder
from .settings import setting
from .state import State
from .tables import NO_NOTES, csv_download, results_table, table_node

Places = dict[str, Slots]
Content = Callable[[SceneBuilder, State, ChartContext], list[Node | None]]
_LONGEST_CODE = 20_000
_PICTURE_TABS = "Biplot", "Columns", "Categories", "Partial points", "Partial axes"  # may be absent


def tab_nodes(
    scene: SceneBuilder, state: State, context: ChartContext, places: Places
) -> list[Node | None]:
    """The row of tabs, and the open one's content."""

    def pictures(name: str) -> Content:
        def content(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
            scaling = _scaling(scene, state) if name == "Biplot" else None
            return [
                scaling,
                scene.box("pictures", "row", panel_nodes(scene, state, context, places[name])),
            ]

        return content

    tabs = {name: pictures(name) for name in places if name not in ("main", "lower")}
    tabs |= {
        "Axis description": _axis_description,
        "Tables": _tables,
        "Selection": _selection,
        "Clusters": clusters_tab,
        "Stability": stability_tab,
        "Groups": group_editor,
        "Display": _display,
        "Notes": _notes,
        "Code": _code,
        "Export": lambda scene, state, context: _export(scene, state, context, places),
    }
    if state.view.tab not in (None, *tabs, *_PICTURE_TABS):
        raise unknown("choice of tab called", state.view.tab, tabs)
    if not context.solution.in_memory:
        del tabs["Clusters"], tabs["Stability"]
    counts = {"Notes": len(state.analysis.notes)}
    counts["Selection"] = 0 if state.selected is None else int(state.selected.sum())
    buttons = [
        scene.control(
            "tab",
            f"tab:{name}",
            f"{name} ({counts[name]:,})" if counts.get(name) else name,
            name == state.view.tab,
            partial(_open_tab, name),
        )
        for name in tabs
    ]
    drawer = None
    if (name := state.view.tab) in tabs:
        drawer = scene.box(f"drawer:{name}", "drawer", tabs[str(name)](scene, state, context))
    return [scene.box("tabs", "tabs", buttons), drawer]


def _open_tab(name: str, state: State, on: bool) -> State:
    """A click on the open tab closes it, unless another has been opened since."""
    return state.viewed(tab=name if on or state.view.tab != name else None)


def _scaling(scene: SceneBuilder, state: State) -> Node:
    join = setting(scene, state, "check", "join", "join ordered levels")
    return scene.box("biplot", "bar", [setting(scene, state, "select", "scaling", "scaling"), join])


def _axis_description(
    scene: SceneBuilder, state: State, context: ChartContext
) -> list[Node | None]:
    sides = []
    for axis in context.shown:
        found = state.analysis.describe(axis + 1).filled
        nodes = [scene.text("axis", context.analysis.axis_title(axis + 1), "heading")]
        nodes += [table_node(scene, state, f"dim{axis}:{n}", t, n, size=6) for n, t in found]
        nodes += [] if found else [scene.text("none", "Nothing is linked with it at the 5% level.")]
        sides.append(scene.box(f"dim{axis}", "side", nodes))
    hint = "Tests at the 5% level. Active variables built the axes, so theirs are only descriptive."
    return [scene.box("axes", "row", sides), scene.text("hint", hint, "hint")]


def _tables(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
    name, among = _chosen_table(state)
    options = list(state.analysis.tables().items())
    tools = [scene.select("table", "table", options, name, lambda s, one: s.browsing(table=one))]
    linked: dict[str, Any] = {}
    if name == "rows":
        only = state.ui.get("only", False)
        tools.append(
            scene.control(
                "check", "only", "selected rows only", only, lambda s, v: s.browsing(only=v)
            )
        )
        linked = {"marked": state.selected, "click": _toggle_row, "among": among}
    tools.append(scene.button("csv", "Download CSV", _download_table))
    table = results_table(state.analysis, name, context.shown)
    return [
        scene.box("tools", "bar", tools),
        table_node(scene, state, f"table:{name}", table, **linked),
    ]


def _chosen_table(state: State) -> tuple[str, Ints | None]:
    """Its name, and the lines wanted if not all are."""
    names = list(state.analysis.tables())
    name = chosen if (chosen := state.ui.get("table", "")) in names else names[0]
    if name != "rows" or not state.ui.get("only"):
        return name, None
    return name, np.flatnonzero([] if state.selected is None else state.selected)


def _download_table(state: State) -> Download:
    name, among = _chosen_table(state)
    table = results_table(state.analysis, name)
    return csv_download(name, table if among is None else table.iloc[among])


def _toggle_row(state: State, row: int) -> State:
    count = len(state.analysis.rows)
    rows = np.zeros(count, dtype=bool) if state.selected is None else state.selected.copy()
    rows[row] = ~rows[row]
    return state.selecting(rows)


def _movable(state: State) -> tuple[Mask, Mask]:
    """The rows that Make supplementary would move, and those that Restore would."""
    prepared = state.analysis.solution.prepared
    out = prepared.chosen_supplementary
    selected = np.zeros_like(out) if state.selected is None else state.selected
    return selected & prepared.rows.active, out & selected if (out & selected).any() else out


def _move_rows(state: State, back: bool) -> State:
    rows, out = (
        _movable(state)[back],
        state.analysis.solution.prepared.chosen_supplementary,
    )
    if not rows.any():
        return state
    return state.refitted(supplementary_rows=out & ~rows if back else out | rows)


def _selection(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
    selected, roles = state.selected, context.prepared.rows
    leaving, returning = (int(rows.sum()) for rows in _movable(state))
    tools = [
        scene.button(
            "set aside",
            "Make supplementary",
            partial(_move_rows, back=False),
            disabled=not leaving,
        ),
        scene.button(
            "restore",
            f"Restore {plural(returning, 'row')}" if returning else "Restore rows",
            partial(_move_rows, back=True),
            disabled=not returning,
        ),
        scene.button(
            "clear", "Clear selection", lambda s: s.selecting(None), disabled=selected is None
        ),
    ]
    nodes: list[Node | None] = [scene.box("tools", "bar", tools)]
    if selected is None:
        hint = "Drag over the rows, or click a row or a category. Hold Shift to add."
        return [*nodes, scene.text("hint", hint, "hint")]
    names = context.source.row_names[np.flatnonzero(selected)[:12]]
    more = f" and {selected.sum() - 12:,} more" if selected.sum() > 12 else ""
    nodes.append(scene.text("names", ", ".join(map(text, names)) + more))
    usable = selected & ~roles.aside & (roles.weights(selected) > 0)
    if not context.solution.in_memory:
        return [*nodes, scene.text("sample", "These are rows of the sample only.", "hint")]
    if not usable.any() or not (roles.active & ~selected).any():
        return nodes
    found = state.analysis.describe_rows(selected).filled
    heading = "What sets them apart" if found else "Nothing sets them apart at the 5% level."
    nodes.append(scene.text("heading", heading, "heading"))
    return nodes + [table_node(scene, state, f"apart:{n}", t, n, size=8) for n, t in found]


def _display(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
    def control(kind: str, name: str, label: str, **more: Any) -> Node:
        return setting(scene, state, kind, name, label, **more)

    def layer(name: str) -> Node:
        def show(state: State, on: bool) -> State:
            hidden = {*state.view.hide, name} - ({name} if on else set())
            return state.viewed(hide=[one for one in LAYERS if one in hidden])

        return scene.control("check", f"show:{name}", name, name not in state.view.hide, show)

    tops = [(None, "all"), *((count, str(count)) for count in (5, 10, 20, 50, 100))]
    levels = [(level, f"{level:.0%}") for level in (0.5, 0.8, 0.9, 0.95, 0.99)]
    share = {"min": 0, "max": 1, "step": 0.05}
    present = [name for name in LAYERS[:3] if len(getattr(state.analysis, name))] + [*LAYERS[3:]]
    lines = {
        "Show": [layer(name) for name in present],
        "Rows": [
            control("range", "min_row_cos2", "rows’ cos² at least", **share),
            control("select", "top_rows", "top contributing rows", options=tops),
        ],
        "Columns": [
            control("range", "min_column_cos2", "columns’ cos² at least", **share),
            control("select", "top_columns", "top contributing columns", options=tops),
        ],
        "Points": [
            control("select", "size", "size by"),
            control("select", "ellipses", "ellipses"),
            control("select", "level", "level", options=levels),
        ],
        "Labels": [
            control("input", "find", "find", hint="a name", live=True),
            control("range", "label_size", "label size", min=8, max=18, step=1),
        ],
    }
    declared = state.analysis.options.declared.items()
    if own := [_option(scene, state, name, one.choices) for name, one in declared if one.choices]:
        lines["Method"] = own
    if context.of_counts:
        lines["Biplot"] = _scaling(scene, state)["children"][:1]
    return [
        scene.box(name, "bar", [scene.text("name", name, "term"), *nodes])
        for name, nodes in lines.items()
    ]


def _option(scene: SceneBuilder, state: State, name: str, choices: tuple[Any, ...]) -> Node:
    """A control for one of the method's own options."""
    key, value = f"option:{name}", state.options[name]

    def refit(state: State, value: Any) -> State:
        return state.refitted(**{name: value})

    if isinstance(value, bool):
        return scene.control("check", key, name, value, refit)
    return scene.select(key, name, [(one, text(one)) for one in choices], value, refit)


def _notes(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
    notes = state.analysis.notes or [NO_NOTES]
    return [scene.text(f"note{at}", note) for at, note in enumerate(notes)]


def _code(scene: SceneBuilder, state: State, context: ChartContext) -> list[Node | None]:
    code = python_code(state)
    if len(code) > _LONGEST_CODE:
        words = f"The code has {len(code):,} characters. Download it, or call explorer.code()."
        shown = scene.text("long", words, "hint")
    else:
        shown = scene.text("code", code, "code")
    save = scene.button(
        "py",
        "Download",
        lambda now: Download("analysis.py", "text/x-python", python_code(now).encode()),
    )
    hint = scene.text("hint", "Run it where the table is named data.", "hint")
    return [shown, scene.box("tools", "bar", [save, hint])]


def _export(
    scene: SceneBuilder, state: State, context: ChartContext, places: Places
) -> list[Node | None]:
    slots = {name: slot for place in places.values() for name, slot in place.items()}
    if state.view.cluster_axes is not None:  # once clusters have been shown
        slots |= DENDROGRAM

    def chosen(state: State) -> str:
        return name if (name := state.ui.get("export", "")) in slots else next(iter(slots))

    def retitle(state: State, title: str) -> State:
        name = chosen(state)
        others = {panel: words for panel, words in state.view.titles.items() if panel != name}
        return state.viewed(titles=others | ({name: title} if title else {}))

    def save(kind: str, mime: str) -> Any:
        def picture(state: State) -> Download:
            name, now = chosen(state), ChartContext(state.analysis, state.view, state.selected)
            chart, slot = slots[name]
            spec = render.specification([chart.draw(now, scene.size(slot))])
            return Download(f"{name}.{kind}", mime, render.picture(spec, kind, scale=3))

        return scene.button(kind, kind.upper(), picture)

    name = chosen(state)
    options = [(one, one.replace("_", " ").replace("scree", "eigenvalues")) for one in slots]
    nodes = [
        scene.select("export", "panel", options, name, lambda s, one: s.browsing(export=one)),
        scene.control(
            "input", "caption", "title", state.view.titles.get(name, ""), retitle, hint="as shown"
        ),
        save("svg", "image/svg+xml"),
        save("png", "image/png"),
    ]
    about = "One HTML file that opens offline: this view, with working switches, tables and code."
    report = [scene.button("report", "Download report", None), scene.text("about", about, "hint")]
    return [scene.box("picture", "bar", nodes), scene.box("report", "bar", report)]
