"""The page of ``LogLinear``: a switch for each term, over a mosaic."""

from itertools import combinations, islice
from typing import Any

from ..charts import multiway
from ..charts.panel import text
from ..inference.hierarchy import Term
from ..multiway.loglinear import LogLinear
from .multiway import ModelState, frame, switch
from .scene import Node, SceneBuilder, Slot

_MOST_TERMS = 60


def loglinear_scene(scene: SceneBuilder[ModelState], state: ModelState) -> Any:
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
        return switch(scene, f"term:{term}", label, term in model._terms, len(term) - 2, handle)

    every = (
        term for size in range(2, len(names) + 1) for term in combinations(range(len(names)), size)
    )
    slot = Slot(1, 440)
    mosaic = scene.panel(multiway.mosaic(model, scene.size(slot)), slot)
    return frame(
        scene,
        state,
        [toggle(term) for term in islice(every, _MOST_TERMS)],
        scene.box("main", "row", [mosaic]),
        scene.text("fit", " ".join(model._details())),
        scene.text("change", state.message, "status") if state.message else None,
    )
