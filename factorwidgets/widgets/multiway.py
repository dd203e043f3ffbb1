"""The widgets of the multiway analyses."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar

import traitlets

from ..charts.render import Chart, chart
from ..errors import InputError, unknown
from ..pages import multiway
from ..pages.code import Code, Writer
from ..pages.interaction import interaction_scene
from ..pages.loglinear import loglinear_scene
from ..pages.midova import midova_scene
from ..pages.multiway import ModelState
from ..pages.page import Page
from .app import App, Live


class ModelWidget(App):
    """``analysis`` is what is on screen. The other traits refit, or change what is shown."""

    _scene_of: ClassVar[Callable[[Page[Any], ModelState], Any]]
    _first_shown: ClassVar[dict[str, Any]] = {}
    _option_traits: ClassVar[tuple[str, ...]] = ()
    analysis = Live()

    def __init__(self, analysis: Any, **settings: Any) -> None:
        super().__init__(self._opening(analysis, settings))

    @classmethod
    def _opening(cls, analysis: Any, settings: dict[str, Any]) -> ModelState:
        first = state = ModelState(analysis, analysis._options, cls._first_shown)
        view = {name: settings.pop(name) for name in ("zoom", "moved") if name in settings}
        for name, value in settings.items():
            state = cls._assigned(state, name, value)
        return multiway.settle(first, state).viewed(**view)

    @classmethod
    def chart(cls, analysis: Any, size: tuple[int, int], settings: dict[str, Any]) -> Chart:
        """The first panel of the page, without a widget."""
        page: Page[Any] = Page(900, plot_size=size)
        cls._scene_of(page, cls._opening(analysis, settings))
        if not page.panels:
            raise InputError("There is nothing to draw with these settings.")
        return chart(page.panels[0])

    def code(self, data: str = "data") -> str:
        """Python that binds ``analysis`` to what is on screen and displays the same view."""
        writer, state = Writer(), self._on_screen
        shown = {
            name: value for name, value in state.shown.items() if value != self._first_shown[name]
        }
        made = writer.model(state.analysis, Code(data))
        return writer.program(
            [f"analysis = {made}", writer.call("analysis.explore", [], shown | state.view.given())]
        )

    def _draw(self, page: Page[Any], state: ModelState) -> dict[str, Any]:
        return type(self)._scene_of(page, state)

    def _settle(self, old: ModelState, new: ModelState) -> ModelState:
        return multiway.settle(old, new)

    @classmethod
    def _assigned(cls, state: ModelState, name: str, value: Any) -> ModelState:
        if name == "analysis":
            raise traitlets.TraitError("analysis is read-only. Set another trait, or call refit.")
        if name in cls._option_traits:
            return state.refitted(**{name: value})
        if name not in cls._first_shown:
            raise unknown("setting", name, [*cls._option_traits, *cls._first_shown])
        return state.showing(**{name: value})

    def _traits_of(self, state: ModelState, old: Any) -> dict[str, Any]:
        options = {name: copy.deepcopy(state.options[name]) for name in self._option_traits}
        return {"analysis": state.analysis, **options, **state.shown}


class InteractionWidget(ModelWidget):
    _scene_of = interaction_scene
    _first_shown: ClassVar[dict[str, Any]] = {"interaction": True}
    _option_traits = ("rows", "columns", "model")
    rows, columns, model, interaction = Live(), Live(), Live(), Live()


class LogLinearWidget(ModelWidget):
    _scene_of = loglinear_scene
    _option_traits = ("margins",)
    margins = Live()


class MidovaWidget(ModelWidget):
    _scene_of = midova_scene
    _first_shown: ClassVar[dict[str, Any]] = {
        "show": "interactions",
        **dict.fromkeys(["level", "variable", "grade", "itemset"]),
    }
    show, level, variable, grade, itemset = Live(), Live(), Live(), Live(), Live()


WIDGETS = {"Interaction": InteractionWidget, "LogLinear": LogLinearWidget, "Midova": MidovaWidget}
