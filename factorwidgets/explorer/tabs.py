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
from .scene import Download, Node, Nodes, SceneBuilder
from .state import State
from .tables import NO_NOTES, csv_download, results_table, table_node

Places = dict[str, Slots]
Content = Callable[[SceneBuilder], Nodes]
_LONGEST_CODE = 20_000
_PICTURE_TABS = "Biplot", "Columns", "Categories", "Partial points", "Partial axes"  # may be absent


def tab_nodes(scene: SceneBuilder, places: Places) -> Nodes:
    """The row of tabs, and the open one's content."""
    state = scene.state

    own = [name for name in places if name not in ("main", "lower")]
    tabs: dict[str, Content] = {name: partial(_pictures, places[name]) for name in own}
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
        "Export": partial(_export, places=places),
    }
    if state.view.tab not in (None, *tabs, *_PICTURE_TABS):
        raise unknown("choice of tab called", state.view.tab, tabs)
    if not scene.context.solution.in_memory:
        del tabs["Clusters"], tabs["Stability"]
    counts = {"Notes": len(state.analysis.notes)}
    counts["Selection"] = 0 if state.selected is None else int(state.selected.sum())
    buttons = []
    for name in tabs:
        label = f"{name} ({counts[name]:,})" if counts.get(name) else name
        is_open, handle = name == state.view.tab, partial(_open_tab, name)
        buttons.append(scene.control("tab", f"tab:{name}", label, is_open, handle))
    tab = state.view.tab
    drawer = scene.box(f"drawer:{tab}", "drawer", tabs[tab](scene)) if tab in tabs else None
    return [scene.box("tabs", "tabs", buttons), drawer]


def _open_tab(name: str, state: State, on: bool) -> State:
    """A click on the open tab closes it, unless another has been opened since."""
    return state.viewed(tab=name if on or state.view.tab != name else None)


def _pictures(slots: Slots, scene: SceneBuilder) -> Nodes:
    row = scene.box("pictures", "row", panel_nodes(scene, slots))
    if "biplot" not in slots:
        return [row]
    join = scene.setting("check", "join", "join ordered levels")
    return [scene.box("biplot", "bar", [scene.setting("select", "scaling", "scaling"), join]), row]


def _axis_description(scene: SceneBuilder) -> Nodes:
    sides = []
    for axis in scene.context.shown:
        found = scene.state.analysis.describe(axis + 1).filled
        found = [(n, t.drop(columns="estimate", errors="ignore")) for n, t in found]
        nodes = [scene.text("axis", scene.context.analysis.axis_title(axis + 1), "heading")]
        nodes += [table_node(scene, f"dim{axis}:{n}", t, n, size=6) for n, t in found]
        nodes += [] if found else [scene.text("none", "Nothing is linked with it at the 5% level.")]
        sides.append(scene.box(f"dim{axis}", "side", nodes))
    hint = "Tests at the 5% level. Active variables built the axes, so theirs are only descriptive."
    return [scene.box("axes", "row", sides), scene.text("hint", hint, "hint")]


def _tables(scene: SceneBuilder) -> Nodes:
    state = scene.state
    name, among = _chosen_table(state)
    options = list(state.analysis.tables().items())
    tools = [scene.select("table", "table", options, name, "browsing")]
    linked: dict[str, Any] = {}
    if name == "rows":
        only = state.ui.get("only", False)
        tools.append(scene.control("check", "only", "selected rows only", only, "browsing"))
        linked = {"marked": state.selected, "click": _toggle_row, "among": among}
    tools.append(scene.button("csv", "Download CSV", _download_table))
    table = results_table(state.analysis, name, scene.context.shown)
    return [scene.box("tools", "bar", tools), table_node(scene, f"table:{name}", table, **linked)]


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


def _set_aside(state: State) -> State:
    rows, out = _movable(state)[0], state.analysis.solution.prepared.chosen_supplementary
    return state.refitted(supplementary_rows=out | rows) if rows.any() else state


def _restore(state: State) -> State:
    rows, out = _movable(state)[1], state.analysis.solution.prepared.chosen_supplementary
    return state.refitted(supplementary_rows=out & ~rows) if rows.any() else state


def _selection(scene: SceneBuilder) -> Nodes:
    state, context = scene.state, scene.context
    selected, roles = state.selected, context.prepared.rows
    leaving, returning = (int(rows.sum()) for rows in _movable(state))
    some = selected is not None
    restore = f"Restore {plural(returning, 'row')}" if returning else "Restore rows"
    tools = [
        scene.button("set aside", "Make supplementary", _set_aside, disabled=not leaving),
        scene.button("restore", restore, _restore, disabled=not returning),
        scene.button("clear", "Clear selection", lambda s: s.selecting(None), disabled=not some),
    ]
    nodes: Nodes = [scene.box("tools", "bar", tools)]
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
    return nodes + [table_node(scene, f"apart:{n}", t, n, size=8) for n, t in found]


def _display(scene: SceneBuilder) -> Nodes:
    state = scene.state

    control = scene.setting

    def layer(name: str) -> Node:
        def show(state: State, on: bool) -> State:
            hidden = {*state.view.hide, name} - ({name} if on else set())
            return state.viewed(hide=[one for one in LAYERS if one in hidden])

        return scene.control("check", f"show:{name}", name, name not in state.view.hide, show)

    tops = [(None, "all"), *((count, str(count)) for count in (5, 10, 20, 50, 100))]
    levels = [(level, f"{level:.0%}") for level in (0.5, 0.8, 0.9, 0.95, 0.99)]
    share: dict[str, Any] = {"min": 0, "max": 1, "step": 0.05}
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
    if scene.context.prepared.excluded.any():
        lines["Show"].append(control("check", "excluded", "excluded levels"))
    declared = state.analysis.options.declared.items()
    if own := [_option(scene, name, one.choices) for name, one in declared if one.choices]:
        lines["Method"] = own
    if scene.context.of_counts:
        lines["Biplot"] = [control("select", "scaling", "scaling")]
    return [
        scene.box(name, "bar", [scene.text("name", name, "term"), *nodes])
        for name, nodes in lines.items()
    ]


def _option(scene: SceneBuilder, name: str, choices: tuple[Any, ...]) -> Node:
    """A control for one of the method's own options."""
    if isinstance(value := scene.state.options[name], bool):
        return scene.control("check", f"option:{name}", name, value, "refitted")
    options = [(one, "none" if one is None else text(one)) for one in choices]
    return scene.select(f"option:{name}", name, options, value, "refitted")


def _notes(scene: SceneBuilder) -> Nodes:
    notes = scene.state.analysis.notes or [NO_NOTES]
    return [scene.text(f"note{at}", note) for at, note in enumerate(notes)]


def _download_code(state: State) -> Download:
    return Download("analysis.py", "text/x-python", python_code(state).encode())


def _code(scene: SceneBuilder) -> Nodes:
    code = python_code(scene.state)
    if len(code) > _LONGEST_CODE:
        words = f"The code has {len(code):,} characters. Download it, or call explorer.code()."
        shown = scene.text("long", words, "hint")
    else:
        shown = scene.text("code", code, "code")
    save = scene.button("py", "Download", _download_code)
    hint = scene.text("hint", "Run it where the table is named data.", "hint")
    return [shown, scene.box("tools", "bar", [save, hint])]


def _export(scene: SceneBuilder, places: Places) -> Nodes:
    state = scene.state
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
            spec = render.specification([chart.drawn(now, scene.size(slot))])
            return Download(f"{name}.{kind}", mime, render.picture(spec, kind, scale=3))

        return scene.button(kind, kind.upper(), picture)

    name = chosen(state)
    options = [(one, one.replace("_", " ").replace("scree", "eigenvalues")) for one in slots]
    title = state.view.titles.get(name, "")
    nodes = [scene.select("export", "panel", options, name, "browsing")]
    nodes.append(scene.control("input", "caption", "title", title, retitle, hint="as shown"))
    nodes += [save("svg", "image/svg+xml"), save("png", "image/png")]
    about = "One HTML file that opens offline: this view, with working switches, tables and code."
    report = [scene.button("report", "Download report", None), scene.text("about", about, "hint")]
    return [scene.box("picture", "bar", nodes), scene.box("report", "bar", report)]
