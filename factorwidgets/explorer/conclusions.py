"""The tabs that go from a map to a conclusion: clusters, and how far to trust the axes."""

from ..charts.context import ChartContext
from ..charts.panel import text
from ..inference.cluster import MOST_SUGGESTED
from .panels import DENDROGRAM, panel_nodes
from .scene import Nodes, SceneBuilder
from .state import State
from .tables import table_node
from .toggles import shows_influence


def clusters_tab(scene: SceneBuilder) -> Nodes:
    context = scene.context
    clustering = context.clustering
    k, tree = clustering.n_clusters, clustering.tree
    coloured = context.computed == "cluster"

    def described(state: State, count: int) -> int:
        return int(min(state.ui.get("cluster", 1), count))

    def select(state: State) -> State:
        now = ChartContext(state.analysis, state.view).clustering
        return state.selecting(now.codes == described(state, now.n_clusters) - 1)

    def recut(state: State, count: int) -> State:
        return state.viewed(clusters=count, color=context.computed_name("cluster"))

    def colour(state: State, on: bool) -> State:
        return recut(state, state.view.clusters or k) if on else state.viewed(color=None)

    number = described(scene.state, k)
    most = max(min(MOST_SUGGESTED + 2, tree.n_leaves), k)
    tools = [
        scene.control("range", "clusters", "clusters", k, recut, min=2, max=most, step=1),
        scene.control("check", "coloured", "colour the map", coloured, colour),
        scene.text("suggested", f"{clustering.suggested} suggested. {clustering!r}", "hint"),
    ]
    names = context.source.row_names[clustering.typical[number - 1]]
    options = [(one, str(one)) for one in range(1, k + 1)]
    about = [
        scene.select("cluster", "describe cluster", options, number, "browsing"),
        scene.button("members", "Select its rows", select),
        scene.text("paragons", f"Most typical: {', '.join(map(text, names))}"),
    ]
    found = clustering.describe(number).filled
    return [
        scene.box("tools", "bar", tools),
        scene.box("tree", "row", panel_nodes(scene, DENDROGRAM)),
        scene.box("about", "bar", about),
        *(table_node(scene, f"cluster:{name}", table, name, size=6) for name, table in found),
    ]


def stability_tab(scene: SceneBuilder) -> Nodes:
    context = scene.context
    tools = [scene.setting("check", "regions", "confidence regions")]
    tools.append(scene.setting("check", "test_axes", "test the axes"))
    if context.balance:
        tools.append(scene.setting("check", "influence", "influence of each group"))
        tools[-1]["value"] = shows_influence(context)
    tables = {}
    if context.bootstrap:
        tables["bootstrap"] = context.bootstrap.axes
    if context.axes_test:
        tables["permutations"] = context.axes_test.table
    if shows_influence(context):
        tables["influence"] = context.grouped.influence()
    hint = "Regions and the test each draw 200 random tables, after every refit."
    return [
        scene.box("tools", "bar", [*tools, scene.text("hint", hint, "hint")]),
        *(
            table_node(scene, f"stability:{name}", table, name, size=6)
            for name, table in tables.items()
        ),
    ]
