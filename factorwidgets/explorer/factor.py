"""The page of a factor analysis: how it opens, and how its axes follow a refit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats
from ..charts.panel import text
from ..charts.view import View
from ..errors import plural
from ..options import row_choice
from ..results.declare import FactorResult, refitted, showing
from ..tables.row_options import as_choice, choose_rows
from .layout import explorer_scene
from .page import Page
from .state import State

_COMPARED_ROWS = 5_000


class FactorPage(Page):
    """Its traits are the supplementary elements, the selection, the axes and the colour."""

    def __init__(self) -> None:
        super().__init__(explorer_scene, ("supplementary", "supplementary_rows"))

    def opening(self, analysis: Any, settings: Mapping[str, Any]) -> State:
        """The rows take the colours of a supplementary variable with few levels, unless told."""
        state = super().opening(analysis, settings)
        prepared = state.analysis.solution.prepared
        table = prepared.table
        fitting = ~prepared.active[table.categorical] & (table.sizes > 1) & (table.sizes <= 8)
        if "color" in settings or not fitting.any():
            return state
        return state.viewed(color=prepared.source.columns[table.categorical[fitting][0]])

    def is_of_view(self, name: str) -> bool:
        return name not in (*self.options, "selection")

    def assigned(self, state: State, name: str, value: Any) -> State:
        if name == "selection":
            return state.selecting(choose_rows(state.analysis.solution.source, row_choice(value)))
        return (state.viewed if self.is_of_view(name) else state.refitted)(**{name: value})

    def traits(self, state: State, old: State | None) -> dict[str, Any]:
        prepared, name = state.analysis.solution.prepared, "supplementary_rows"
        values = {name: getattr(state.view, name) for name in ("x", "y", "color")}
        values["supplementary"], labels = state.analysis.supplementary, prepared.source.index
        if old is None or old.options[name] is not state.options[name]:
            values[name] = labels[prepared.chosen_supplementary].tolist()
        if old is None or old.selected is not state.selected:
            values["selection"] = [] if state.selected is None else labels[state.selected].tolist()
        return values

    def settings(self, state: State) -> dict[str, Any]:
        settings = {**state.view.given(), "color": state.view.color}
        if state.selected is not None:
            settings["selection"] = as_choice(state.analysis.solution.source, state.selected)
        return settings

    def follow(self, old: State, new: State, changes: Mapping[str, Any]) -> State:
        """The axes keep their direction, a message says how they changed, and enough are kept."""
        analysis, view, message = old.analysis, new.view, new.message
        if changes:
            flip = () if new.realign else new.options["flip"]
            analysis = refitted(analysis, **{**changes, "flip": flip})
            axes = view.x, view.y
            if axes == (old.view.x, old.view.y) and max(axes) > analysis.n_components:
                view = replace(view, x=1, y=2)
        if old.moves_axes(changes):
            before = old.analysis.solution.axes
            alike = analysis.solution.axes.correlations_with(before, _COMPARED_ROWS)
            if new.realign and len(mirrored := np.flatnonzero(alike.diagonal() < -1e-9)):
                analysis = refitted(analysis, flip=(mirrored + 1).tolist())
            message = _what_changed(old.analysis, analysis, np.abs(alike), view)
            view = replace(view, zoom={}) if new.realign else view
        # Clusters go on using the axes kept at the start, whichever are looked at since.
        first = new.ui.get("first axes", old.options["n_components"])
        clustered = view.color in ("cluster", "(cluster)") or view.tab == "Clusters"
        if view.cluster_axes is None and clustered:
            view = replace(view, cluster_axes=first)
        new = replace(new, analysis=showing(analysis, view.x, view.y), view=view, message=message)
        return new.browsing(**{"first axes": first})


def _what_changed(old: FactorResult, new: FactorResult, strengths: Floats, view: View) -> str:
    """``Without liking: dim 1 is the same axis (r = 0.98); dim 2 is new.``"""
    before, after = old.solution.prepared, new.solution.prepared

    def names(these: Any, those: Any) -> str:
        found = [text(name) for name in these if name not in those]
        return ", ".join(found[:3]) + (f" and {len(found) - 3:,} more" if len(found) > 3 else "")

    was, now = old.options.supplementary, new.options.supplementary
    causes = []
    if old.options.groups is new.options.groups:
        causes += [f"without {gone}"] if (gone := names(now, was)) else []
        causes += [f"with {back}"] if (back := names(was, now)) else []
    else:
        causes.append("with the groups as edited")
    if old.options.missing != new.options.missing:
        causes.append(f"with missing={new.options.missing!r}")
    if moved := int(after.rows.active.sum() - before.rows.active.sum()):
        causes.append(
            "with " + plural(abs(moved), f"{'more' if moved > 0 else 'fewer'} active row")
        )
    cause = ", ".join(causes) or "after the refit"

    effects = []
    for axis in (view.x, view.y) if new.n_components > 1 else (1,):
        if axis > len(strengths):
            continue
        best = int(strengths[axis - 1].argmax())
        r = strengths[axis - 1, best]
        former = "the same axis" if best == axis - 1 else f"the former dim {best + 1}"
        if r < 0.7:
            effects.append(f"dim {axis} is new")
        else:
            close = former if r >= 0.9 else f"close to the former dim {best + 1}"
            effects.append(f"dim {axis} is {close} (r = {r:.2f})")
    return f"{cause[0].upper()}{cause[1:]}: {'; '.join(effects)}."
