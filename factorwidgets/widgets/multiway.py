"""The widgets of the multiway analyses."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar

import traitlets

from ..charts.render import Chart, chart
from ..errors import InputError, unknown
from ..explorer import multiway
from ..explorer.code import Code, Writer
from ..explorer.interaction import interaction_scene
from ..explorer.loglinear import loglinear_scene
from ..explorer.midova import midova_scene
from ..explorer.multiway import ModelState
from ..explorer.scene import SceneBuilder
from .widget import StateTrait, Widget


class ModelWidget(Widget):
    """``analysis`` is what is on screen. The other traits refit, or change what is shown."""

    _scene_of: ClassVar[Callable[[SceneBuilder[Any], ModelState], Any]]
    _first_shown: ClassVar[dict[str, Any]] = {}
    _option_traits: ClassVar[tuple[str, ...]] = ()
    analysis = StateTrait()

    def __init__(self, analysis: Any, **settings: Any) -> None:
        super().__init__(self._opening(analysis, settings))

    @classmethod
    def _opening(cls, analysis: Any, settings: dict[str, Any]) -> ModelState:
        first = state = ModelState(analysis, analysis._options, cls._first_shown)
        view = {name: settings.pop(name) for name in ("zoom", "moved") if name in settings}
        for name, value in settings.items():
            state = cls._assigned(state, name, value)
        return multiway.apply_edits(first, state).viewed(**view)

    @classmethod
    def chart(cls, analysis: Any, size: tuple[int, int], settings: dict[str, Any]) -> Chart:
        """The first panel of the page, without a widget."""
        builder: SceneBuilder[Any] = SceneBuilder(900, plot_size=size)
        cls._scene_of(builder, cls._opening(analysis, settings))
        if not builder.panels:
            raise InputError("There is nothing to draw with these settings.")
        return chart(builder.panels[0])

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

    def _draw(self, builder: SceneBuilder[Any], state: ModelState) -> dict[str, Any]:
        return type(self)._scene_of(builder, state)

    def _apply_edits(self, old: ModelState, new: ModelState) -> ModelState:
        return multiway.apply_edits(old, new)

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
    rows, columns, model, interaction = StateTrait(), StateTrait(), StateTrait(), StateTrait()


class LogLinearWidget(ModelWidget):
    _scene_of = loglinear_scene
    _option_traits = ("margins",)
    margins = StateTrait()


class MidovaWidget(ModelWidget):
    _scene_of = midova_scene
    _first_shown: ClassVar[dict[str, Any]] = {
        "show": "interactions",
        **dict.fromkeys(["level", "variable", "grade", "itemset"]),
    }
    show, level, variable, grade, itemset = (
        StateTrait(),
        StateTrait(),
        StateTrait(),
        StateTrait(),
        StateTrait(),
    )


WIDGETS = {"Interaction": InteractionWidget, "LogLinear": LogLinearWidget, "Midova": MidovaWidget}
