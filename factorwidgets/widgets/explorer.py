"""The explorer of an analysis."""

from os import PathLike
from pathlib import Path
from typing import Any

import traitlets

from ..analysis.factor import Analysis
from ..explorer.code import python_code
from ..explorer.layout import explorer_scene
from ..explorer.scene import Download, SceneBuilder
from ..explorer.state import State, apply_edits, assigned, opening_state
from ..reports.html import report_html, write_report
from .widget import StateTrait, Widget


class Explorer(Widget):
    """An analysis as a widget. Setting a trait does what the click does, with or without a browser.

    Attributes
    ----------
    supplementary : list
        The groups or columns that are switched off.
    supplementary_rows, selection : list
        Index labels. Either can be set with a boolean mask.
    x, y : int
        The axes shown, numbered from 1.
    color
        A column's name, ``"cos2"``, ``"contrib"`` or None.
    analysis : Analysis
        What is on screen; read-only.
    """

    supplementary = StateTrait()
    supplementary_rows = StateTrait()
    selection = StateTrait()
    x = StateTrait()
    y = StateTrait()
    color = StateTrait()
    analysis = StateTrait()

    def __init__(self, analysis: Analysis, **view: Any) -> None:
        super().__init__(opening_state(analysis, view))

    def code(self, data: str = "data") -> str:
        """Python that binds ``analysis`` to what is on screen and displays the same view.

        ``data`` is the name of the original table where the code will run.
        """
        return python_code(self._on_screen, data)

    def report(self, path: str | PathLike[str], title: str | None = None) -> Path:
        """Write what is on screen as one HTML file that opens offline."""
        return write_report(self._on_screen, path, title)

    def _draw(self, builder: SceneBuilder[Any], state: State) -> dict[str, Any]:
        builder.on(
            "report", lambda now, _: Download("report.html", "text/html", report_html(now).encode())
        )
        return explorer_scene(builder, state)

    def _apply_edits(self, old: State, new: State) -> State:
        return apply_edits(old, new)

    def _assigned(self, state: State, name: str, value: Any) -> State:
        if name == "analysis":
            raise traitlets.TraitError("analysis is read-only. Set supplementary, or call refit.")
        return assigned(state, name, value)

    def _traits_of(self, state: State, old: State | None) -> dict[str, Any]:
        prepared = state.analysis.solution.prepared
        values = {name: getattr(state.view, name) for name in ("x", "y", "color")}
        values |= {"analysis": state.analysis, "supplementary": state.analysis.supplementary}
        if (
            old is None
            or old.options["supplementary_rows"] is not state.options["supplementary_rows"]
        ):
            values["supplementary_rows"] = prepared.source.index[
                prepared.chosen_supplementary
            ].tolist()
        if old is None or old.selected is not state.selected:
            rows = state.selected
            values["selection"] = [] if rows is None else prepared.source.index[rows].tolist()
        return values
