"""The state of a widget, and the page that an analysis declares for it."""

import copy
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from ..arrays import Mask
from ..charts.view import View
from ..errors import InputError, unknown
from ..results.declare import Result, refitted
from .scene import SceneBuilder


@dataclass(frozen=True, eq=False)
class State:
    """Handlers edit all but ``analysis``; ``apply_edits`` then makes that follow ``options``."""

    analysis: Any  # None in the undo history, which should not keep results alive
    options: Mapping[str, Any]
    shown: Mapping[str, Any]  # the page's own settings
    group_ids: Mapping[Hashable, str]  # a group keeps its id when it is renamed or moves up
    view: View = field(default_factory=View)
    selected: Mask | None = None
    ui: Mapping[str, Any] = field(default_factory=dict)  # paging, searches: outside undo and code
    message: str = ""
    realign: bool = False  # whether the next refit may turn an axis round

    def group_name(self, group_id: str) -> Hashable:
        """The present name of a group that was clicked in this scene or an earlier one."""
        for name, one in self.group_ids.items():
            if one == group_id:
                return name
        raise InputError("That group has been removed. Undo brings it back.")

    def refitted(self, **options: Any) -> Self:
        realign = self.realign or self.moves_axes(options)
        return replace(self, options={**self.options, **options}, realign=realign)

    def moves_axes(self, changes: Mapping[str, Any]) -> bool:
        """Whether those options change more than the number of axes and their signs."""
        return any(self.analysis.options.declared[name].redo != "signs" for name in changes)

    def showing(self, **settings: Any) -> Self:
        return replace(self, shown={**self.shown, **settings})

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
        same = self.options is other.options and self.selected is other.selected
        return not same or (self.shown, replace(self.view, tab=other.view.tab)) != (
            other.shown,
            other.view,
        )

    def remembered(self) -> Self:
        return replace(self, analysis=None, message="")

    def restored(self, past: "State") -> "State":
        view = replace(past.view, tab=self.view.tab)
        return replace(past, analysis=self.analysis, view=view, ui=self.ui, message=self.message)


@dataclass(frozen=True)
class Page:
    """What a widget shows of an analysis.

    Its traits are some of the analysis's ``options``, and its own settings, whose first values are
    ``shown``. ``change`` words how a refit differs from the analysis before it.
    """

    scene: Callable[[SceneBuilder, State], dict[str, Any]]
    options: tuple[str, ...] = ()
    shown: Mapping[str, Any] = field(default_factory=dict)
    change: Callable[[Any, Any], str] = lambda old, new: ""

    def opening(self, analysis: Result, settings: Mapping[str, Any]) -> State:
        """The first state. The settings of the view come last, since a refit can reset them."""
        ids = {name: str(at) for at, name in enumerate(analysis.options.get("groups", ()))}
        first = state = State(analysis, dict(analysis.options), self.shown, ids)
        view = {name: value for name, value in settings.items() if self.is_of_view(name)}
        for name in (name for name in settings if name not in view):
            state = self.assigned(state, name, settings[name])
        state = self.apply_edits(first, state)
        return self.apply_edits(state, state.viewed(**view))

    def is_of_view(self, name: str) -> bool:
        return name in ("zoom", "moved")

    def assigned(self, state: State, name: str, value: Any) -> State:
        """The state with one of the widget's traits set."""
        if name in self.options:
            return state.refitted(**{name: value})
        if name not in self.shown:
            raise unknown("setting", name, [*self.options, *self.shown])
        return state.showing(**{name: value})

    def traits(self, state: State, old: State | None) -> dict[str, Any]:
        """The values of the widget's traits; at least those that differ from ``old``'s."""
        return {name: copy.deepcopy(state.options[name]) for name in self.options} | {**state.shown}

    def settings(self, state: State) -> dict[str, Any]:
        """The keywords of ``explore`` that give this view."""
        own = {name: value for name, value in state.shown.items() if value != self.shown[name]}
        return own | state.view.given()

    def apply_edits(self, old: State, new: State) -> State:
        """Make ``new.analysis`` the analysis that its options and its view ask for."""
        changes = {name: one for name, one in new.options.items() if one is not old.options[name]}
        new = self.follow(old, new, changes)
        options = new.options if new.analysis is old.analysis else dict(new.analysis.options)
        return replace(new, options=options, realign=False)

    def follow(self, old: State, new: State, changes: Mapping[str, Any]) -> State:
        """Refit with the options that have changed, if any have."""
        if not changes:
            return new
        analysis = refitted(old.analysis, **changes)
        message = self.change(old.analysis, analysis)
        return replace(new, analysis=analysis, message=message, view=View())
