"""The page of ``Interaction``: its maps with and without the interaction."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ..charts import multiway
from ..charts.panel import text
from ..errors import InputError
from ..multiway.interaction import MODELS, Interaction
from .multiway import ModelState, frame, switch
from .panels import view_gestures
from .scene import Node, SceneBuilder, Slot, map_height
from .tables import table_node

_MOST_LEVELS = 30


def interaction_scene(scene: SceneBuilder[ModelState], state: ModelState) -> Any:
    found: Interaction = state.analysis
    names, on = found._seen.names, state.shown["interaction"]

    def chooser(place: int, label: str) -> Node:
        def choose(state: ModelState, name: Any) -> ModelState:
            now = [*state.options["rows"], state.options["columns"]]
            now = [now[place] if other == name else other for other in now]
            now[place] = name
            return state.refitted(rows=now[:2], columns=now[2])

        return scene.select(f"variable:{place}", label, options, names[place], choose)

    options = [(name, text(name)) for name in _candidates(found)]
    models = [(model, model) for model in MODELS]
    tools = [
        switch(scene, "interaction", "interaction", on, 0, lambda s, on: s.showing(interaction=on)),
        *(chooser(*pair) for pair in enumerate(("rows", "crossed with", "columns"))),
        scene.select(
            "model", "model", models, state.options["model"], lambda s, m: s.refitted(model=m)
        ),
    ]
    slot, panels = Slot(0.5, map_height(scene.width)), []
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
            empty = scene.text("none", f"{title}: there is no association to draw.", "hint")
            panels.append(scene.box(name, "side", [empty]))
            continue
        panel = multiway.joined_map(name, title, ca, state.view, scene.size(slot))
        panels.append(scene.panel(panel, slot, **view_gestures(name)))
    negative = found.negative_cells.to_frame()
    return frame(
        scene,
        state,
        tools,
        scene.box("main", "row", panels),
        scene.text("inertia", found._details()[0], "status"),
        table_node(scene, state, "negative", negative, size=6) if len(negative) else None,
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
    correlations = ca.solution.axes.correlations_with(found.with_interaction.solution.axes)
    return ca._refit({"flip": np.flatnonzero(correlations.diagonal() < 0) + 1})
