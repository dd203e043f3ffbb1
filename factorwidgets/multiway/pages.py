"""The frame and the switches that the multiway pages share."""

from typing import Any

from ..charts import palette
from ..explorer.scene import Node, SceneBuilder


def frame(scene: SceneBuilder, tools: list[Node], *body: Node | None) -> Any:
    """A multiway page: the title, a bar of controls, the body, then the notes."""
    analysis = scene.state.analysis
    title = scene.text("title", analysis.headline, "title")
    return scene.build(
        scene.box("header", "bar", [title, scene.box("history", "tools", scene.history())]),
        scene.box("tools", "bar", tools),
        scene.text("alert", "", "alert"),
        *body,
        *(scene.text(f"note{at}", note, "hint") for at, note in enumerate(analysis.notes)),
    )


def switch(scene: SceneBuilder, key: str, label: str, on: bool, order: int, handle: Any) -> Node:
    colour = palette.group_colour(order)
    return scene.control(
        "switch", key, label, on, handle, detail="", colour=colour, refusal="", last=""
    )
