"""The state and the frame that the multiway pages share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..charts import palette
from ..charts.view import View
from ..errors import p_text
from ..multiway.loglinear import LogLinear
from .scene import Node, SceneBuilder


@dataclass(frozen=True, eq=False)
class ModelState:
    """``options`` are the analysis's; ``shown`` is what its widget adds."""

    analysis: Any
    options: Mapping[str, Any]
    shown: Mapping[str, Any]
    view: View = field(default_factory=View)
    ui: Mapping[str, Any] = field(default_factory=dict)
    message: str = ""

    def refitted(self, **options: Any) -> Self:
        return replace(self, options={**self.options, **options})

    def showing(self, **settings: Any) -> Self:
        return replace(self, shown={**self.shown, **settings})

    def viewed(self, **settings: Any) -> Self:
        return replace(self, view=self.view.updated(**settings))

    def browsing(self, **ui: Any) -> Self:
        return replace(self, ui={**self.ui, **ui})

    def differs(self, other: "ModelState") -> bool:
        return self.options is not other.options or (self.shown, self.view) != (
            other.shown,
            other.view,
        )

    def remembered(self) -> Self:
        return replace(self, analysis=None)

    def restored(self, past: "ModelState") -> Self:
        return replace(self, options=past.options, shown=past.shown, view=past.view)


def apply_edits(old: ModelState, new: ModelState) -> ModelState:
    if new.options is old.options:
        return new
    analysis = old.analysis._refit(new.options)
    message = _what_changed(old.analysis, analysis) if isinstance(analysis, LogLinear) else ""
    return replace(new, analysis=analysis, options=analysis._options, message=message, view=View())


def frame(
    scene: SceneBuilder[ModelState], state: ModelState, tools: list[Node], *body: Node | None
) -> Any:
    """A multiway page: the title, a bar of controls, the body, then the notes."""
    title = scene.text("title", state.analysis._headline(), "title")
    return scene.build(
        scene.box("header", "bar", [title, scene.box("history", "tools", scene.history())]),
        scene.box("tools", "bar", tools),
        scene.text("alert", "", "alert"),
        *body,
        *(scene.text(f"note{at}", note, "hint") for at, note in enumerate(state.analysis.notes)),
    )


def switch(
    scene: SceneBuilder[ModelState], key: str, label: str, on: bool, order: int, handle: Any
) -> Node:
    colour = palette.group_colour(order)
    return scene.control(
        "switch", key, label, on, handle, detail="", colour=colour, refusal="", last=""
    )


def _what_changed(old: LogLinear, new: LogLinear) -> str:
    if old._seen.names != new._seen.names or not (
        old._terms < new._terms or new._terms < old._terms
    ):
        return ""
    test = new.compare(old)
    verb = "falls" if old._terms < new._terms else "rises"
    change = f"With the terms just {'added' if verb == 'falls' else 'removed'}, G² {verb} by"
    change += f" {test.g2:,.2f} on {test.df:,} df"
    if not (test.df and new._tally.counted):
        return f"{change}, which cannot be tested."
    verdict = "they matter" if test.p_value < 0.05 else "nothing shows that they matter"
    return f"{change} ({p_text(test.p_value)}): {verdict}."
