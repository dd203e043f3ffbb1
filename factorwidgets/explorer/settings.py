"""Controls for the settings of the view."""

from typing import Any

from ..charts.view import CHOICES
from .scene import Node, SceneBuilder
from .state import State


def setting(
    scene: SceneBuilder, state: State, kind: str, name: str, label: str, **more: Any
) -> Node:
    """A control for one setting of the view."""
    value = getattr(state.view, name)

    def handle(state: State, value: Any) -> State:
        return state.viewed(**{name: value})

    if kind == "select":
        options = more.pop("options", None) or [(one, one or "none") for one in CHOICES[name]]
        if value not in dict(options):
            options = [*options, (value, str(value))]
        return scene.select(name, label, options, value, handle, **more)
    return scene.control(kind, name, label, value, handle, **more)
