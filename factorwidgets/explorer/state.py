"""The explorer's state, and the step from one state to the next: refit, align, explain."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..analysis.factor import Analysis
from ..arrays import Floats, Mask
from ..charts.context import with_axes
from ..charts.panel import text
from ..charts.view import View
from ..errors import InputError, plural
from ..options import row_choice
from ..tables.rows import choose_rows

_COMPARED_ROWS = 5_000
_KEEP_ORIENTATION = {"flip", "n_components"}


@dataclass(frozen=True, eq=False)
class State:
    """Handlers only edit ``options``, ``view`` and ``selected``; ``apply_edits`` does the rest."""

    analysis: Any  # an Analysis; None in the undo history, which should not keep results alive
    options: Mapping[str, Any]
    view: View
    first_axes: int  # the axes kept at the start, which clusters go on using
    group_ids: Mapping[
        Hashable, str
    ]  # by name; a group keeps its id when it is renamed or moves up
    selected: Mask | None = None
    ui: Mapping[str, Any] = field(default_factory=dict)  # paging, searches: outside undo and code
    message: str = ""
    realign: bool = False

    @classmethod
    def of(cls, analysis: Analysis, view: View) -> Self:
        options = analysis.solution.prepared.options
        ids = {name: str(number) for number, name in enumerate(options.groups)}
        return cls(analysis, dict(vars(options)), view, options.n_components, ids)

    def group_name(self, group_id: str) -> Hashable:
        """The present name of a group that was clicked in this scene or an earlier one."""
        for name, one in self.group_ids.items():
            if one == group_id:
                return name
        raise InputError("That group has been removed. Undo brings it back.")

    def refitted(self, **options: Any) -> Self:
        realign = self.realign or bool(options.keys() - _KEEP_ORIENTATION)
        return replace(self, options={**self.options, **options}, realign=realign)

    def viewed(self, **settings: Any) -> Self:
        """Other axes make another map, without the zoom, dragged labels and message."""
        view = self.view.updated(**settings)
        if (view.x, view.y) == (self.view.x, self.view.y):
            return replace(self, view=view)
        afresh: dict[str, Any] = {name: {} for name in ("zoom", "moved") if name not in settings}
        return replace(self, view=replace(view, **afresh), message="")

    def selecting(self, rows: Mask | None) -> Self:
        return replace(self, selected=rows if rows is not None and rows.any() else None)

    def browsing(self, **ui: Any) -> Self:
        return replace(self, ui={**self.ui, **ui})

    def differs(self, other: "State") -> bool:
        """Whether undo should stop between the two."""
        return (
            self.options is not other.options
            or self.selected is not other.selected
            or replace(self.view, tab=None) != replace(other.view, tab=None)
        )

    def remembered(self) -> Self:
        return replace(self, analysis=None, message="")

    def restored(self, past: "State") -> Self:
        view = replace(past.view, tab=self.view.tab)
        kept = {
            name: getattr(past, name) for name in ("options", "group_ids", "selected", "realign")
        }
        return replace(self, view=view, **kept)


def opening_state(analysis: Analysis, settings: Mapping[str, Any]) -> State:
    """The rows take the colours of a supplementary variable with few levels, unless told."""
    first = state = State.of(analysis, View())
    view = dict(settings)
    for name in ("supplementary", "supplementary_rows", "selection"):
        if name in view:
            state = assigned(state, name, view.pop(name))
    state = apply_edits(first, state)
    state = apply_edits(state, state.viewed(**view))
    prepared = state.analysis.solution.prepared
    table = prepared.table
    fitting = ~prepared.active[table.categorical] & (table.sizes > 1) & (table.sizes <= 8)
    if "color" in view or not fitting.any():
        return state
    return state.viewed(color=prepared.source.columns[table.categorical[fitting][0]])


def assigned(state: State, name: str, value: Any) -> State:
    """The state with one of the explorer's traits set."""
    if name == "selection":
        return state.selecting(
            choose_rows(state.analysis.solution.prepared.source, row_choice(value))
        )
    if name.startswith("supplementary"):
        return state.refitted(**{name: value})
    return state.viewed(**{name: value})


def apply_edits(old: State, new: State) -> State:
    """Make ``new.analysis`` the analysis that its options and axes ask for."""
    analysis, view, message = old.analysis, new.view, new.message
    changes = {name: value for name, value in new.options.items() if value is not old.options[name]}
    if changes:
        flip = () if new.realign else new.options["flip"]
        analysis = analysis._refit({**changes, "flip": flip})
        if (view.x, view.y) == (old.view.x, old.view.y) and max(
            view.x, view.y
        ) > analysis.n_components:
            view = replace(view, x=1, y=2)
        if changes.keys() - _KEEP_ORIENTATION:
            correlations = analysis.solution.axes.correlations_with(
                old.analysis.solution.axes, _COMPARED_ROWS
            )
            if new.realign and len(mirrored := np.flatnonzero(correlations.diagonal() < -1e-9)):
                analysis = analysis._refit({"flip": (mirrored + 1).tolist()})
            message = _what_changed(old.analysis, analysis, np.abs(correlations), view)
            view = replace(view, zoom={}) if new.realign else view
    analysis = with_axes(analysis, view.x, view.y)
    if view.cluster_axes is None and (
        view.color in ("cluster", "(cluster)") or view.tab == "Clusters"
    ):
        view = replace(view, cluster_axes=new.first_axes)
    options = new.options
    if analysis is not old.analysis:
        options = dict(vars(analysis.solution.prepared.options))
    return replace(
        new, analysis=analysis, options=options, view=view, message=message, realign=False
    )


def _what_changed(old: Analysis, new: Analysis, strengths: Floats, view: View) -> str:
    """``Without liking: dim 1 is the same axis (r = 0.98); dim 2 is new.``"""
    before, after = old.solution.prepared, new.solution.prepared

    def names(these: Any, those: Any) -> str:
        found = [text(name) for name in these if name not in those]
        return ", ".join(found[:3]) + (f" and {len(found) - 3:,} more" if len(found) > 3 else "")

    was, now = before.options.supplementary, after.options.supplementary
    causes = []
    if before.options.groups is after.options.groups:
        causes += [f"without {gone}"] if (gone := names(now, was)) else []
        causes += [f"with {back}"] if (back := names(was, now)) else []
    else:
        causes.append("with the groups as edited")
    if before.options.missing != after.options.missing:
        causes.append(f"with missing={after.options.missing!r}")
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
