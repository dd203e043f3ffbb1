"""The top of Ward's tree."""

import numpy as np

from . import palette
from .drawing import Drawing
from .panel import INK, MUTED, Colours, Panel, marks, stacked, text
from .points import words


def dendrogram(drawing: Drawing, size: tuple[int, int]) -> Panel:
    """As many tips as the width has room for; a tip that holds several rows says how many."""
    clustering, colours = drawing.clustering, Colours()
    tree, k = clustering._tree, clustering.n_clusters
    (pairs, gains), n = tree.merges, tree.n_leaves
    n_tips = min(n, max(size[0] // 12, k))
    rows, example = np.zeros((2, 2 * n - 1), dtype=np.intp)
    rows[:n], example[tree.leaf] = np.bincount(tree.leaf), tree.rows
    cluster = np.concatenate([clustering._of_leaf, np.full(n - 1, -1)])
    for step, (a, b) in enumerate(pairs.tolist()):
        rows[n + step] = rows[a] + rows[b]
        cluster[n + step] = cluster[a] if step < n - k else -1

    keys = [colours.key(str(code + 1), palette.cluster_colour(code)) for code in range(k)] + [INK]
    colours.title = "cluster"
    tips: list[int] = []
    lines: list[tuple[float, float, float, float, str]] = []

    def lowest(node: int) -> int:
        return cluster[node] if cluster[node] >= 0 else min(map(lowest, pairs[node - n]))

    def lay_out(node: int) -> tuple[float, float]:
        if node < 2 * n - n_tips:
            tips.append(node)
            return len(tips) - 0.5, 0
        children, height = sorted(pairs[node - n], key=lowest), gains[node - n]
        ends = [lay_out(child) for child in children]
        lines.extend(
            (x, y, x, height, keys[cluster[c]]) for (x, y), c in zip(ends, children, strict=True)
        )
        lines.append((ends[0][0], height, ends[1][0], height, keys[cluster[node]]))
        return (ends[0][0] + ends[1][0]) / 2, height

    top = lay_out(2 * n - 2)[1]
    cut = (gains[n - k] + (gains[n - k - 1] if n > k else 0)) / 2
    x, y, x2, y2, key = map(list, zip(*lines, strict=True))
    links = [
        marks(x=x, y=y, x2=x2, y2=y2, key=key),
        marks(x=0, y=cut, x2=n_tips, y2=cut, key=MUTED),
    ]
    names = drawing.source.row_names
    labels = words(
        x=np.arange(n_tips) + 0.5,
        y=0,
        text=[
            text(names[example[tip]]) if rows[tip] == 1 else f"{rows[tip]:,} rows" for tip in tips
        ],
        key=[keys[cluster[tip]] for tip in tips],
        angle=270,
        align="right",
        dx=-4,
        limit=85,
    )
    caption = [] if tree.exact else [f"on {n} groups of rows made by k-means"]
    title = drawing.view.titles.get("dendrogram", "Ward’s tree")
    data = {"links": stacked(links), "words": labels}
    limits = (0, n_tips, 0, 1.03 * top)
    return Panel(
        "dendrogram",
        "sketch",
        title,
        size,
        data,
        colours,
        "",
        "inertia gain",
        caption,
        limits=limits,
    )
