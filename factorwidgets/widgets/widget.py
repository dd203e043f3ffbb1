"""A widget that shows a page: it takes the browser's events, and sends back the next scene."""

import base64
import contextlib
import hashlib
import threading
from collections import deque
from typing import Any, ClassVar
from uuid import uuid4

import anywidget
import traitlets
from IPython.display import DisplayHandle, display

from .. import progress
from ..charts import render
from ..errors import InputError
from ..explorer import assets
from ..explorer.events import Edit, Handler, Scenes
from ..explorer.scene import Download, SceneBuilder

_UNDO_STEPS = 50
# With a kernel the widget hides the picture, unless that is outdated and cannot be replaced.
# Without one, the picture hides the widget's error.
_FALLBACK_STYLE = """<style class="fw-fallback">
.jp-OutputArea-child:has(.fw-fallback),
.jp-OutputArea-child:has(.fw-explorer[data-revision]:not(.fw-outdated)) + :has(.fw-fallback) + *,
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


class StateTrait(traitlets.TraitType[Any, Any]):
    """A trait that mirrors the widget's state: setting it does what the gesture does."""

    allow_none = True

    def get(self, obj: Any, cls: Any = None) -> Any:
        """A copy of a list, so that ``+=`` is seen as a change."""
        value = obj._live.get(self.name)
        return value.copy() if isinstance(value, list) else value

    def set(self, obj: Any, value: Any) -> None:
        if not _same(value, obj._live.get(self.name)):
            obj._act([[lambda state: obj._assigned(state, self.name, value)]])


class Widget(anywidget.AnyWidget):
    """The state is immutable, and only replaced once its scene has been drawn without error.

    A state has ``differs``, ``remembered`` and ``restored``, which serve undo.
    """

    _esm = assets.static("loader.js")
    _library = anywidget.WidgetTrait().tag(sync=True)
    _scene = traitlets.Dict().tag(sync=True)
    _name = traitlets.Unicode().tag(sync=True)  # on its pictures, too

    def __init__(self, state: Any) -> None:
        self._lock = threading.RLock()  # the kernel may run a click beside a cell
        self._state, self._first = state, state.remembered()
        self._past: deque[Any] = deque(maxlen=_UNDO_STEPS)
        self._scenes = Scenes()
        self._width, self._version = 900, 1
        self._pictures: list[DisplayHandle] = []
        self._pictured: tuple[int, Any] = 0, None
        self._live: dict[str, Any] = {}
        scene = self._adopted(*self._drawn(state))
        super().__init__(_library=Library.shared(), _scene=self._stamped(scene), _name=uuid4().hex)
        self._publish(None)
        self.on_msg(self._receive)

    @property
    def _on_screen(self) -> Any:
        if self._state is None:
            raise InputError("This widget is closed. Make another with explore().")
        return self._state

    def _draw(self, builder: SceneBuilder[Any], state: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _apply_edits(self, old: Any, new: Any) -> Any:
        """Do the work that the edits from ``old`` to ``new`` call for."""
        raise NotImplementedError

    def _traits_of(self, state: Any, old: Any) -> dict[str, Any]:
        """The values of the ``StateTrait`` traits, or of those that may differ from ``old``."""
        raise NotImplementedError

    def _assigned(self, state: Any, name: str, value: Any) -> Any:
        """The state after a ``StateTrait`` trait is set."""
        raise NotImplementedError

    def _drawn(self, state: Any) -> tuple[SceneBuilder[Any], dict[str, Any]]:
        builder: SceneBuilder[Any] = SceneBuilder(self._width, can_undo=bool(self._past))
        return builder, self._draw(builder, state)

    def _adopted(self, builder: SceneBuilder[Any], scene: dict[str, Any]) -> dict[str, Any]:
        """The scene, with the number by which events will name it."""
        self._scenes.add(builder)
        self._panels = builder.panels
        return scene | {"number": self._scenes.latest}

    def _stamped(self, scene: dict[str, Any], answers: str = "", error: str = "") -> dict[str, Any]:
        stamp = {"version": self._version, "width": self._width, "answers": answers, "error": error}
        return scene | stamp

    def _act(self, steps: list[list[Edit]], answers: str = "") -> None:
        """Take each step from the state that the last one left, then show the result.

        A step that fails changes nothing. The first failure is shown, and raised.
        """
        with self._lock:
            old, drawn, failures = self._on_screen, None, []
            for edits in steps:
                past, edited = self._past.copy(), self._state
                try:
                    for edit in edits:
                        edited = self._edited(edited, edit)
                    new = self._apply_edits(self._state, edited)
                    drawn = self._drawn(new)
                except (Exception, KeyboardInterrupt) as error:
                    self._past = past
                    self._version += 1
                    failures.append(error)
                    if isinstance(error, KeyboardInterrupt):
                        break
                else:
                    self._version += edited is not self._state
                    self._state = new
            scene = self._adopted(*drawn) if drawn else self._scene
            self._scene = self._stamped(scene, answers, _explained(failures[0]) if failures else "")
            if drawn:
                self._publish(old)
            if failures:
                raise failures[0]

    def _edited(self, state: Any, edit: Edit) -> Any:
        """Each edit is one step of the history, however many arrive together."""
        self._undone = False
        result = edit(state)
        if isinstance(result, Download):
            self.send({"download": result.name, "mime": result.mime}, [result.content])
            return state
        if not self._undone and result.differs(state):
            self._past.append(state.remembered())
        return result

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
            self._refresh_pictures(message["saved"])
            return
        own: dict[str, Handler] = {"width": self._resize, "undo": self._undo, "reset": self._reset}
        # The widget shows every error. Those that are not the user's also go to the kernel's log.
        token = progress.listener.set(lambda done: self.send({"progress": done}))
        try:
            with self._lock, contextlib.suppress(InputError, KeyboardInterrupt):
                self._act(self._scenes.steps(message["events"], own), message["id"])
        finally:
            progress.listener.reset(token)

    def _resize(self, state: Any, width: float) -> Any:
        self._width = int(width)
        return state

    def _undo(self, state: Any, _: None) -> Any:
        self._undone = True
        return state.restored(self._past.pop()) if self._past else state

    def _reset(self, state: Any, _: None) -> Any:
        return state.restored(self._first)

    def _picture(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The main panels, for readers without a kernel: an output's data and metadata.

        The metadata let the browser find the output, and tell which view it shows.
        """
        data: dict[str, Any] = {"text/plain": repr(self)}
        metadata: dict[str, Any] = {}
        if self._panels:
            data, metadata = render.png_bundle(render.specification(self._panels[:2]), repr(self))
            data["image/png"] = base64.b64encode(data["image/png"]).decode()
        stamp = {"widget": self._name, "version": self._version}
        return data, metadata | {"factorwidgets": stamp}

    def _refresh_pictures(self, saved: int | None) -> None:
        """``saved`` is the version of the picture in the notebook, if the browser can read it."""
        with self._lock:
            if not self._pictures or self._state is None:
                return
            if self._pictured[0] != self._version:
                self._pictured = self._version, self._picture()
                data, metadata = self._pictured[1]
                for handle in self._pictures:
                    handle.update(data, metadata=metadata, raw=True)
            if saved != self._version:  # a reloaded page no longer knows the handles
                data, metadata = self._pictured[1]
                self.send({"picture": {"data": data, "metadata": metadata}})

    def _ipython_display_(self) -> None:
        """The widget, then a picture for a notebook that is reopened or converted."""
        with self._lock:
            self._library = Library.shared()
            bundle, _ = self._repr_mimebundle_() or ({}, {})
            display({**bundle, "text/plain": repr(self)}, raw=True)
            display({"text/html": _FALLBACK_STYLE, "text/plain": ""}, raw=True)
            data, metadata = picture = self._picture()
            if not self._pictures:  # or else the earlier ones are still to be refreshed
                self._pictured = self._version, picture
            self._pictures.append(display(data, metadata=metadata, raw=True, display_id=True))

    def __repr__(self) -> str:
        return "Closed widget" if self._state is None else str(self._state.analysis._headline())

    def close(self) -> None:
        """Remove the widget and let go of its data."""
        super().close()
        if getattr(self, "_state", None) is not None:
            self._state = self._first = None
            self._scenes, self._panels, self._live, self._scene = Scenes(), [], {}, {}
            self._past.clear()


def _same(a: Any, b: Any) -> bool:
    """Never for arrays and the like, whose equality is not a yes or a no."""
    simple = isinstance(a, list | tuple | str | int) and type(a) is type(b)
    return a is b or (simple and a == b)


def _explained(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
