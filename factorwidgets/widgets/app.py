"""A widget that shows a page: it takes the browser's events, and sends back the next scene."""

import contextlib
import hashlib
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, ClassVar

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from .. import progress
from ..charts import render
from ..errors import InputError
from ..pages import assets
from ..pages.page import Download, Page

_UNDO_STEPS = 50
# With a kernel the widget hides the picture. Without one, the picture hides the widget's error.
_FALLBACK_STYLE = """<style class="fw-fallback">
.jp-OutputArea-child:has(.fw-fallback),
.jp-OutputArea-child:has(.fw-explorer[data-revision]) + :has(.fw-fallback) + *,
.jp-OutputArea-child:has(+ * .fw-fallback):not(:has(.fw-explorer)) { display: none !important; }
</style>"""


class Library(anywidget.AnyWidget):
    """The scripts, sent once for each kernel and shared by all its widgets."""

    _esm = "export default {};"
    _current: ClassVar["Library | None"] = None
    content = traitlets.Bytes().tag(sync=True)
    digest = traitlets.Unicode().tag(sync=True)

    @classmethod
    def shared(cls) -> "Library":
        if cls._current is None or cls._current.comm is None:
            content = assets.library()
            cls._current = cls(content=content, digest=hashlib.sha256(content).hexdigest()[:16])
        return cls._current


class Live(traitlets.TraitType[Any, Any]):
    """A trait that mirrors the widget's state: setting it does what the gesture does."""

    allow_none = True

    def get(self, obj: Any, cls: Any = None) -> Any:
        """A copy of a list, so that ``+=`` is seen as a change."""
        value = obj._live.get(self.name)
        return value.copy() if isinstance(value, list) else value

    def set(self, obj: Any, value: Any) -> None:
        if not _same(value, obj._live.get(self.name)):
            obj._act(lambda state: obj._assigned(state, self.name, value))


class App(anywidget.AnyWidget):
    """The state is immutable, and only replaced once its scene has been drawn without error.

    A state has ``differs``, ``remembered`` and ``restored``, which serve undo.
    """

    _esm = assets.static("loader.js")
    _library = anywidget.WidgetTrait().tag(sync=True)
    _scene = traitlets.Dict().tag(sync=True)

    def __init__(self, state: Any) -> None:
        self._lock = threading.RLock()  # the kernel may run a click beside a cell
        self._state, self._first = state, state.remembered()
        self._past: deque[Any] = deque(maxlen=_UNDO_STEPS)
        self._handlers: dict[str, Any] = {}
        self._width, self._version = 900, 1
        self._pictures: list[DisplayHandle] = []
        self._pictured = 0
        self._live: dict[str, Any] = {}
        scene = self._drawn(state, can_undo=False)
        super().__init__(_library=Library.shared(), _scene=self._stamped(scene))
        self._publish(None)
        self.on_msg(self._receive)

    @property
    def _on_screen(self) -> Any:
        if self._state is None:
            raise InputError("This widget is closed. Make another with explore().")
        return self._state

    def _draw(self, page: Page[Any], state: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _settle(self, old: Any, new: Any) -> Any:
        """Do the work that the edits from ``old`` to ``new`` call for."""
        raise NotImplementedError

    def _traits_of(self, state: Any, old: Any) -> dict[str, Any]:
        """The values of the ``Live`` traits, or of those that may differ from ``old``."""
        raise NotImplementedError

    def _assigned(self, state: Any, name: str, value: Any) -> Any:
        """The state after a ``Live`` trait is set."""
        raise NotImplementedError

    def _drawn(self, state: Any, can_undo: bool) -> dict[str, Any]:
        page: Page[Any] = Page(self._width, can_undo)
        scene = self._draw(page, state)
        self._handlers |= page.handlers
        self._panels = page.panels
        return scene

    def _stamped(self, scene: dict[str, Any], answers: str = "", error: str = "") -> dict[str, Any]:
        stamp = {"version": self._version, "width": self._width, "answers": answers, "error": error}
        return scene | stamp

    def _act(self, edit: Callable[[Any], Any], answers: str = "") -> None:
        """Move to the next state. On failure keep this one, show why, and raise."""
        with self._lock:
            old, past = self._on_screen, self._past.copy()
            try:
                self._undone = False
                edited = edit(old)
                new = self._settle(old, edited)
                if not self._undone and new.differs(old):
                    self._past.append(old.remembered())
                scene = self._drawn(new, bool(self._past))
            except (Exception, KeyboardInterrupt) as error:
                self._past = past
                self._version += 1
                self._scene = self._stamped(self._scene, answers, _explained(error))
                raise
            self._state = new
            self._version += edited is not old
            self._scene = self._stamped(scene, answers)
            self._publish(old)

    def _publish(self, old: Any) -> None:
        """Update every trait before any observer is told."""
        values = self._traits_of(self._state, old)
        before, self._live = self._live, self._live | values
        for name, value in values.items():
            if old is not None and not _same(value, before[name]):
                change = {"name": name, "old": before[name], "new": getattr(self, name)}
                self.notify_change(traitlets.Bunch(change, owner=self, type="change"))

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if "idle" in message:
            self._refresh_pictures()
            return
        # The widget shows every error. Those that are not the user's also go to the kernel's log.
        token = progress.listener.set(lambda done: self.send({"progress": done}))
        try:
            with contextlib.suppress(InputError, KeyboardInterrupt):
                self._act(lambda state: self._after(state, message["events"]), message["id"])
        finally:
            progress.listener.reset(token)

    def _after(self, state: Any, events: list[tuple[str, Any]]) -> Any:
        for key, value in events:
            if key == "width":
                self._width = int(value)
            elif key == "reset":
                state = state.restored(self._first)
            elif key == "undo":
                state = state.restored(self._past.pop()) if self._past else state
                self._undone = True
            elif isinstance(result := self._handlers[key](state, value), Download):
                self.send({"download": result.name, "mime": result.mime}, [result.content])
            else:
                state = result
        return state

    def _picture(self) -> dict[str, Any]:
        """The main panels, for readers without a kernel."""
        self._pictured = self._version
        if not self._panels:
            return {"obj": {"text/plain": repr(self)}, "raw": True}
        bundle, metadata = render.png_bundle(render.specification(self._panels[:2]), repr(self))
        return {"obj": bundle, "metadata": metadata, "raw": True}

    def _refresh_pictures(self) -> None:
        with self._lock:
            if self._pictures and self._pictured != self._version:
                picture = self._picture()
                for handle in self._pictures:
                    handle.update(**picture)

    def _ipython_display_(self) -> None:
        """The widget, then a picture for a notebook that is reopened or converted."""
        with self._lock:
            self._library = Library.shared()
            bundle, _ = self._repr_mimebundle_() or ({}, {})
            display({**bundle, "text/plain": repr(self)}, raw=True)
            display({"text/html": _FALLBACK_STYLE, "text/plain": ""}, raw=True)
            picture = self._picture()
            self._pictures.append(display(picture.pop("obj"), display_id=True, **picture))

    def __repr__(self) -> str:
        return "Closed widget" if self._state is None else str(self._state.analysis._headline())

    def close(self) -> None:
        """Remove the widget and let go of its data."""
        super().close()
        if getattr(self, "_state", None) is not None:
            self._state = self._first = None
            self._handlers, self._panels, self._live, self._scene = {}, [], {}, {}
            self._past.clear()


def _same(a: Any, b: Any) -> bool:
    """Never for arrays and the like, whose equality is not a yes or a no."""
    simple = isinstance(a, list | tuple | str | int) and type(a) is type(b)
    return a is b or (simple and a == b)


def _explained(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
