"""State, undo and events, for every analysis. It knows no host: a widget or a test drives it."""

from collections import deque
from typing import Any

from ..charts.panel import Panel
from ..errors import InputError
from ..results.declare import Result
from .events import Edit, Event, Scenes
from .page import Page
from .scene import Download, Handler, SceneBuilder
from .state import State

_UNDO_STEPS = 50


class Controller:
    """The state is immutable, and only replaced once its scene has been built without error.

    ``scene`` is what the browser must draw. ``version`` rises with each change and each failure.
    """

    def __init__(self, analysis: Result, **view: Any) -> None:
        self.page: Page = analysis.page
        self.state = self.page.opening(analysis, view)
        self._first = self.state.remembered()
        self._past: deque[State] = deque(maxlen=_UNDO_STEPS)
        self._scenes, self._width, self.version = Scenes(), 900, 1
        self.panels: list[Panel] = []
        self.downloads: list[Download] = []  # for the host to take away
        self.scene: dict[str, Any] = {}
        self._show(self._built(self.state))

    def handle(self, events: list[Event], answers: str = "", **more: Handler) -> None:
        """Take the browser's events. The next scene ``answers`` their batch."""
        own: dict[str, Handler] = {"width": self._resize, "undo": self._undo, "reset": self._reset}
        self._act(self._scenes.steps(events, own | more), answers)

    def assign(self, name: str, value: Any) -> None:
        """Set one of the page's traits, as its gesture would."""
        self._act([[lambda state: self.page.assigned(state, name, value)]])

    def _built(self, state: State) -> tuple[SceneBuilder, dict[str, Any]]:
        builder = SceneBuilder(state, self._width, can_undo=bool(self._past))
        return builder, self.page.scene(builder)

    def _show(self, built: Any, answers: str = "", error: str = "") -> None:
        """Adopt a scene, or else stamp the last one anew. Events will name it by its number."""
        if built:
            self._scenes.add(built[0])
            self.panels, self.scene = built[0].panels, built[1] | {"number": self._scenes.latest}
        stamp = {"version": self.version, "width": self._width, "answers": answers, "error": error}
        self.scene = self.scene | stamp

    def _act(self, steps: list[list[Edit]], answers: str = "") -> None:
        """Take each step from the state that the last one left, then show the result.

        A step that fails changes nothing. The first failure is shown, and raised.
        """
        built, failures = None, []
        for edits in steps:
            past, edited = self._past.copy(), self.state
            try:
                for edit in edits:
                    edited = self._edited(edited, edit)
                new = self.page.apply_edits(self.state, edited)
                built = self._built(new)
            except (Exception, KeyboardInterrupt) as error:
                self._past = past
                self.version += 1
                failures.append(error)
                if isinstance(error, KeyboardInterrupt):
                    break
            else:
                self.version += edited is not self.state
                self.state = new
        self._show(built, answers, _explained(failures[0]) if failures else "")
        if failures:
            raise failures[0]

    def _edited(self, state: State, edit: Edit) -> State:
        """Each edit is one step of the history, however many arrive together."""
        self._undone = False
        result = edit(state)
        if isinstance(result, Download):
            self.downloads.append(result)
            return state
        if not self._undone and result.differs(state):
            self._past.append(state.remembered())
        return result

    def _resize(self, state: State, width: float) -> State:
        self._width = int(width)
        return state

    def _undo(self, state: State, _: None) -> State:
        self._undone = True
        return state.restored(self._past.pop()) if self._past else state

    def _reset(self, state: State, _: None) -> State:
        return state.restored(self._first)


def _explained(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
