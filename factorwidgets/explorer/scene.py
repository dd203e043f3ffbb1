"""A page: a tree of nodes for the browser to draw, and a handler for each node that can be used.

js/src/scene.ts has the type of each node. The browser answers with events: a key, a value, and the
scene that was on screen. A handler takes its target from that scene, and all else from the state
that it is given, which earlier events may have changed. A key stands for one target in every scene.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from ..charts.context import ChartContext
from ..charts.panel import Marks, Panel, Size, length
from ..charts.view import CHOICES
from .state import State

Node = dict[str, Any]
Nodes = list[Node | None]
Choices = Sequence[tuple[Any, str]]  # values, and their words
Handler = Callable[[Any, Any], Any]
# A handler, or the name of the state's method that takes the end of the control's key as a keyword.
Change = Handler | Literal["viewed", "browsing", "refitted", "showing"]

GAP = 10
MAP_PADDING = {"left": 42, "right": 4, "top": 4, "bottom": 32}
NARROW = 560  # below this width, panels go one under the other


class Download(NamedTuple):
    """A handler's answer when it makes a file rather than a new state."""

    name: str
    mime: str
    content: bytes


def map_height(width: int) -> int:
    """The height of maps that stand side by side on a page of that width."""
    return min(max(int(0.47 * width), 340), 470)


class Slot(NamedTuple):
    """A panel's share of the page's width, and its height in pixels."""

    span: float
    height: int


class SceneBuilder:
    """Builds one scene. Handlers take the state and the event's value, and return a new state."""

    plot_size: Size | None = None  # if set, that of every panel

    def __init__(
        self, state: State, width: int, can_undo: bool = False, offline: bool = False
    ) -> None:
        self.state, self.width, self.can_undo, self.offline = state, width, can_undo, offline
        self.handlers: dict[str, Handler] = {}
        self.switches: set[str] = set()
        self.panels: list[Panel] = []
        self._buffer = bytearray()

    @cached_property
    def context(self) -> ChartContext:
        """Of a factor analysis."""
        return ChartContext(self.state.analysis, self.state.view, self.state.selected)

    def build(self, *nodes: Node | None) -> dict[str, Any]:
        return {"root": self.box("root", "stack", nodes), "buffer": bytes(self._buffer)}

    def on(self, key: str, handle: Handler) -> None:
        assert key not in self.handlers, f"two controls have the key {key!r}"
        self.handlers[key] = handle

    def box(self, key: str, style: str, children: Iterable[Node | None]) -> Node:
        kept = [child for child in children if child is not None]
        return {"type": "box", "key": key, "style": style, "children": kept}

    def text(self, key: str, words: str, style: str = "plain") -> Node:
        return {"type": "text", "key": key, "text": words, "style": style}

    def control(
        self, kind: str, key: str, label: str, value: Any, handle: Change, **more: Any
    ) -> Node:
        """``handle(state, value)`` gives the next state."""
        self.on(key, _handler(handle, key))
        if kind == "switch":
            self.switches.add(key)
        return {"type": kind, "key": key, "label": label, "value": value, **more}

    def select(self, key: str, label: str, options: Choices, value: Any, handle: Change) -> Node:
        """The browser only sees the options' words and positions."""
        values, words = [one for one, _ in options], [one for _, one in options]
        chosen = next((at for at, one in enumerate(values) if one is value or one == value), -1)
        edit = _handler(handle, key)
        return self.control(
            "select", key, label, chosen, lambda s, at: edit(s, values[at]), options=words
        )

    def setting(self, kind: str, name: str, label: str, options: Choices = (), **more: Any) -> Node:
        """A control for one setting of the view."""
        value = getattr(self.state.view, name)
        if kind != "select":
            return self.control(kind, name, label, value, "viewed", **more)
        options = options or [(one, one or "none") for one in CHOICES[name]]
        extra = [(value, str(value))] * (value not in dict(options))
        return self.select(name, label, [*options, *extra], value, "viewed")

    def search(self, name: str, label: str, **more: Any) -> Node:
        """A box that filters a list as one types."""
        words = self.state.ui.get(name, "")
        return self.control("input", name, label, words, "browsing", live=True, **more)

    def button(
        self, key: str, label: str, handle: Callable[[Any], Any] | None, **more: Any
    ) -> Node:
        """Without a handler, the widget itself answers the key."""
        if handle is not None:
            self.on(key, lambda state, _: handle(state))
        return {"type": "button", "key": key, "label": label, **more}

    def history(self) -> list[Node]:
        undo = self.button("undo", "Undo", None, disabled=not self.can_undo)
        return [] if self.offline else [undo, self.button("reset", "Reset", None)]

    def size(self, slot: Slot) -> tuple[int, int]:
        """The size of the plot area of a map in that slot."""
        if self.plot_size:
            return self.plot_size
        span = 1 if self.width < NARROW else slot.span
        pad = MAP_PADDING
        width = (self.width + GAP) * span - GAP - pad["left"] - pad["right"]
        return max(int(width), 60), slot.height - pad["top"] - pad["bottom"]

    def panel(self, panel: Panel, slot: Slot, **gestures: Handler) -> Node:
        """``gestures`` handle ``pick``, ``brush``, ``zoom`` and ``move``."""
        self.panels.append(panel)
        key = f"panel:{panel.name}"
        self.handlers |= {f"{key}:{name}": handle for name, handle in gestures.items()}
        colours = panel.colours
        return {
            "type": "panel",
            "key": key,
            "name": panel.name,
            "spec": panel.spec,
            "title": panel.title,
            "caption": panel.caption,
            "span": slot.span,
            "height": slot.height,
            "padding": MAP_PADDING,
            "values": panel.values(),
            "legend": colours.legend,
            "legendTitle": colours.title,
            "frame": panel.frame and [float(number) for number in panel.frame],
            "zoom": panel.zoom and [float(number) for number in panel.zoom],
            "gestures": list(gestures),
            "data": {name: self._encoded(table) for name, table in panel.data.items()},
        }

    def _encoded(self, table: Marks) -> Mapping[str, Any]:
        """Numbers go into the scene's one buffer; a constant column is sent as one value."""
        columns: dict[str, Any] = {}
        for name, column in table.items() if length(table) else ():
            if column.dtype == object:
                words = column.tolist()
                columns[name] = words[0] if words.count(words[0]) == len(words) else words
            elif np.isfinite(column[0]) and (column == column[0]).all():
                columns[name] = float(column[0])
            else:
                size = 8 if name in ("x", "y") and not self.offline else 4
                columns[name] = {"start": len(self._buffer), "bytes": size}
                self._buffer += column.astype(f"<f{size}").tobytes()
        return {"length": length(table), "columns": columns}


def _handler(change: Change, key: str) -> Handler:
    name = key.rpartition(":")[2]
    return change if callable(change) else lambda s, value: getattr(s, change)(**{name: value})
