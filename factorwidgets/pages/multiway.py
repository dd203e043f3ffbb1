"""The pages of ``Interaction`` and ``LogLinear``, and the state that multiway widgets share."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations, islice
from typing import Any, Self

import numpy as np

from ..charts import multiway, palette
from ..charts.panel import text
from ..charts.view import View
from ..errors import InputError, p_text
from ..multiway.interaction import MODELS, Interaction
from ..multiway.loglinear import LogLinear, Term
from .page import Node, Page, Slot, map_height
from .panels import view_gestures
from .tables import table_node

_MOST_LEVELS = 30
_MOST_TERMS = 60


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


def settle(old: ModelState, new: ModelState) -> ModelState:
    if new.options is old.options:
        return new
    analysis = old.analysis._refit(new.options)
    message = _what_changed(old.analysis, analysis) if isinstance(analysis, LogLinear) else ""
    return replace(new, analysis=analysis, options=analysis._options, message=message, view=View())


def frame(page: Page[ModelState], state: ModelState, tools: list[Node], *body: Node | None) -> Any:
    """A multiway page: the title, a bar of controls, the body, then the notes."""
    title = page.text("title", state.analysis._headline(), "title")
    return page.scene(
        page.box("header", "bar", [title, page.box("history", "tools", page.history())]),
        page.box("tools", "bar", tools),
        page.text("alert", "", "alert"),
        *body,
        *(page.text(f"note{at}", note, "hint") for at, note in enumerate(state.analysis.notes)),
    )


def switch(page: Page[ModelState], key: str, label: str, on: bool, order: int, handle: Any) -> Node:
    colour = palette.group_colour(order)
    return page.control(
        "switch", key, label, on, handle, detail="", colour=colour, refusal="", last=""
    )


def interaction_scene(page: Page[ModelState], state: ModelState) -> Any:
    found: Interaction = state.analysis
    names, on = found._seen.names, state.shown["interaction"]

    def chooser(place: int, label: str) -> Node:
        def choose(state: ModelState, name: Any) -> ModelState:
            now = [*state.options["rows"], state.options["columns"]]
            now = [now[place] if other == name else other for other in now]
            now[place] = name
            return state.refitted(rows=now[:2], columns=now[2])

        return page.select(f"variable:{place}", label, options, names[place], choose)

    options = [(name, text(name)) for name in _candidates(found)]
    models = [(model, model) for model in MODELS]
    tools = [
        switch(page, "interaction", "interaction", on, 0, lambda s, on: s.showing(interaction=on)),
        *(chooser(*pair) for pair in enumerate(("rows", "crossed with", "columns"))),
        page.select(
            "model", "model", models, state.options["model"], lambda s, m: s.refitted(model=m)
        ),
    ]
    slot, panels = Slot(0.5, map_height(page.width)), []
    main = "with_interaction" if on else "without_interaction"
    for name, which in (("map", main), ("alone", "interaction_only")):
        title = (
            which.replace("_", " ")
            .capitalize()
            .replace("Interaction only", "The interaction alone")
        )
        try:
            ca = _aligned(found, which)
        except InputError:
            empty = page.text("none", f"{title}: there is no association to draw.", "hint")
            panels.append(page.box(name, "side", [empty]))
            continue
        panel = multiway.joined_map(name, title, ca, state.view, page.size(slot))
        panels.append(page.panel(panel, slot, **view_gestures(name)))
    negative = found.negative_cells.to_frame()
    return frame(
        page,
        state,
        tools,
        page.box("main", "row", panels),
        page.text("inertia", found._details()[0], "status"),
        table_node(page, state, "negative", negative, size=6) if len(negative) else None,
    )


def _candidates(found: Interaction) -> list[Any]:
    """The columns that could be one of the three variables."""
    source, weights = found._source, found._options["freq_weights"]
    return [
        name
        for position, name in enumerate(source.columns.tolist())
        if name in found._seen.names
        or (
            position < 200
            and not (isinstance(weights, Hashable) and name == weights)
            and source.reading(position).content in ("levels", "number levels", "numbers")
            and 1 < source.tally(position)[0] <= _MOST_LEVELS
        )
    ]


def _aligned(found: Interaction, which: str) -> Any:
    """The CA without the interaction is turned the same way round as the one with it."""
    ca = getattr(found, which)
    if which != "without_interaction":
        return ca
    correlations = ca._fit.axes.correlations_with(found.with_interaction._fit.axes)
    return ca._refit({"flip": np.flatnonzero(correlations.diagonal() < 0) + 1})


def loglinear_scene(page: Page[ModelState], state: ModelState) -> Any:
    model: LogLinear = state.analysis
    names = model._seen.names

    def toggle(term: Term) -> Node:
        def handle(state: ModelState, on: bool) -> ModelState:
            """On brings in the terms that it holds; off takes out those that hold it."""
            wanted, margins = [names[k] for k in term], state.options["margins"]
            if on:
                return state.refitted(margins=[*margins, wanted])
            kept = [margin for margin in margins if not set(wanted) <= set(margin)]
            holders = [margin for margin in margins if margin not in kept]
            parts = [[name for name in one if name != out] for one in holders for out in wanted]
            return state.refitted(margins=kept + parts)

        label = " × ".join(text(names[k]) for k in term)
        return switch(page, f"term:{term}", label, term in model._terms, len(term) - 2, handle)

    every = (
        term for size in range(2, len(names) + 1) for term in combinations(range(len(names)), size)
    )
    slot = Slot(1, 440)
    mosaic = page.panel(multiway.mosaic(model, page.size(slot)), slot)
    return frame(
        page,
        state,
        [toggle(term) for term in islice(every, _MOST_TERMS)],
        page.box("main", "row", [mosaic]),
        page.text("fit", " ".join(model._details())),
        page.text("change", state.message, "status") if state.message else None,
    )


def _what_changed(old: LogLinear, new: LogLinear) -> str:
    if old._seen.names != new._seen.names or not (
        old._terms < new._terms or new._terms < old._terms
    ):
        return ""
    test = new.compare(old)
    verb = "falls" if old._terms < new._terms else "rises"
    verdict = "they matter" if test.p_value < 0.05 else "the table does not need them"
    change = f"G² {verb} by {test.g2:,.2f} on {test.df:,} df ({p_text(test.p_value)})"
    return f"With the terms just {'added' if verb == 'falls' else 'removed'}, {change}: {verdict}."
