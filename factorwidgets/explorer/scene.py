"""A page: a tree of nodes for the browser to draw, and a handler for each node that can be used.

js/src/scene.ts has the type of each node. The browser answers with events: a key, a value, and the
scene that was on screen. A handler takes its target from that scene, and all else from the state
that it is given, which earlier events may have changed. A key stands for one target in every scene.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..charts.panel import Marks, Panel, length

Node = dict[str, Any]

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

    def __init__(
        self,
        width: int,
        can_undo: bool = False,
        offline: bool = False,
        plot_size: tuple[int, int] | None = None,
    ) -> None:
        self._plot_size = plot_size
        self.width, self.can_undo, self.offline = width, can_undo, offline
        self.handlers: dict[str, Callable[[Any, Any], Any]] = {}
        self.switches: set[str] = set()
        self.panels: list[Panel] = []
        self._buffer = bytearray()

    def build(self, *nodes: Node | None) -> dict[str, Any]:
        return {"root": self.box("root", "stack", nodes), "buffer": bytes(self._buffer)}

    def on(self, key: str, handle: Callable[[Any, Any], Any]) -> None:
        assert key not in self.handlers, f"two controls have the key {key!r}"
        self.handlers[key] = handle

    def box(self, key: str, style: str, children: Iterable[Node | None]) -> Node:
        kept = [child for child in children if child is not None]
        return {"type": "box", "key": key, "style": style, "children": kept}

    def text(self, key: str, words: str, style: str = "plain") -> Node:
        return {"type": "text", "key": key, "text": words, "style": style}

    def control(
        self,
        kind: str,
        key: str,
        label: str,
        value: Any,
        handle: Callable[[Any, Any], Any],
        **more: Any,
    ) -> Node:
        """A ``switch``, ``check``, ``range``, ``input`` or ``tab``."""
        self.on(key, handle)
        if kind == "switch":
            self.switches.add(key)
        return {"type": kind, "key": key, "label": label, "value": value, **more}

    def select(
        self,
        key: str,
        label: str,
        options: Sequence[tuple[Any, str]],
        value: Any,
        handle: Callable[[Any, Any], Any],
        **more: Any,
    ) -> Node:
        """``options`` pairs values, of any type, with their texts."""
        values = [option for option, _ in options]
        chosen = next((at for at, one in enumerate(values) if one is value or one == value), -1)
        more["options"] = [words for _, words in options]
        return self.control(
            "select", key, label, chosen, lambda s, at: handle(s, values[at]), **more
        )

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
        if self._plot_size:
            return self._plot_size
        span = 1 if self.width < NARROW else slot.span
        pad = MAP_PADDING
        width = (self.width + GAP) * span - GAP - pad["left"] - pad["right"]
        return max(int(width), 60), slot.height - pad["top"] - pad["bottom"]

    def panel(self, panel: Panel, slot: Slot, **gestures: Callable[[Any, Any], Any]) -> Node:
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
