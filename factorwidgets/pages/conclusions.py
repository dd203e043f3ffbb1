"""The tabs that go from a map to a conclusion: clusters, and how far to trust the axes."""

from ..charts.drawing import Drawing
from ..charts.panel import text
from ..inference.cluster import MOST_SUGGESTED
from .page import Node, Page
from .panels import DENDROGRAM, panel_nodes
from .settings import setting
from .state import State
from .tables import table_node
from .toggles import shows_influence


def clusters_tab(page: Page[State], state: State, drawing: Drawing) -> list[Node | None]:
    clustering = drawing.clustering
    k, tree = clustering.n_clusters, clustering._tree
    coloured = drawing.computed == "cluster"

    def described(state: State, count: int) -> int:
        return int(min(state.ui.get("cluster", 1), count))

    def select(state: State) -> State:
        now = Drawing(state.analysis, state.view).clustering
        return state.selecting(now._codes == described(state, now.n_clusters) - 1)

    def recut(state: State, count: int) -> State:
        return state.viewed(clusters=count, color=drawing.computed_name("cluster"))

    def colour(state: State, on: bool) -> State:
        return recut(state, state.view.clusters or k) if on else state.viewed(color=None)

    number = described(state, k)
    most = max(min(MOST_SUGGESTED + 2, tree.n_leaves), k)
    tools = [
        page.control("range", "clusters", "clusters", k, recut, min=2, max=most, step=1),
        page.control("check", "coloured", "colour the map", coloured, colour),
        page.text("suggested", f"{clustering.suggested} suggested. {clustering!r}", "hint"),
    ]
    names = drawing.source.row_names[clustering._nearest(number)]
    options = [(one, str(one)) for one in range(1, k + 1)]
    about = [
        page.select(
            "cluster", "describe cluster", options, number, lambda s, n: s.browsing(cluster=n)
        ),
        page.button("members", "Select its rows", select),
        page.text("paragons", f"Most typical: {', '.join(map(text, names))}"),
    ]
    found = clustering.describe(number)._filled()
    return [
        page.box("tools", "bar", tools),
        page.box("tree", "row", panel_nodes(page, state, drawing, {"dendrogram": DENDROGRAM})),
        page.box("about", "bar", about),
        *(table_node(page, state, f"cluster:{name}", table, name, size=6) for name, table in found),
    ]


def stability_tab(page: Page[State], state: State, drawing: Drawing) -> list[Node | None]:
    tools = [
        setting(page, state, "check", "regions", "confidence regions"),
        setting(page, state, "check", "test_axes", "test the axes"),
    ]
    if drawing.mfa:
        tools.append(setting(page, state, "check", "influence", "influence of each group"))
        tools[-1]["value"] = shows_influence(drawing)
    tables = {}
    if drawing.bootstrap:
        tables["bootstrap"] = drawing.bootstrap.axes
    if drawing.axes_test:
        tables["permutations"] = drawing.axes_test.table
    if drawing.mfa and shows_influence(drawing):
        tables["influence"] = drawing.mfa.influence()
    hint = "Regions and the test each draw 200 random tables, after every refit."
    return [
        page.box("tools", "bar", [*tools, page.text("hint", hint, "hint")]),
        *(
            table_node(page, state, f"stability:{name}", table, name, size=6)
            for name, table in tables.items()
        ),
    ]
