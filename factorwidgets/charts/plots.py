"""``analysis.plot``: each result as an Altair chart."""

from collections.abc import Callable
from typing import Any

from ..analysis.factor import Analysis
from ..errors import InputError, unknown
from ..methods.ca import CA
from ..methods.mfa import MFA
from ..options import row_choice, whole_number
from ..results.points import axis_index
from ..tables.rows import choose_rows
from . import maps, summaries
from .context import ChartContext, with_axes
from .dendrogram import dendrogram
from .panel import Panel, Size
from .render import Chart, chart
from .view import View


class Plots:
    """Charts to restyle, layer and save.

    Maps take ``x=1, y=2, color=`` and any other setting of the explorer's view. All charts take
    ``width``, ``height`` and ``title``. Give a map its size here: it keeps its equal scales, and
    its labels apart, at that size.
    """

    def __init__(self, analysis: Analysis, **given: Any) -> None:
        self._analysis, self._given = analysis, given

    def scree(self, **view: Any) -> Chart:
        """The percentage of inertia on each axis."""
        return self._chart(summaries.scree, view, (420, 220))

    def rows(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """The rows and, outside MCA, each category at the mean of its rows."""
        return self._map(maps.rows, x, y, color, view)

    def columns(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """Numbers in the correlation circle, or counts at their coordinates."""
        self._require("columns")
        return self._map(maps.columns, x, y, color, view, (440, 420))

    def categories(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """The levels of the categorical variables."""
        self._require("categories")
        return self._map(maps.categories, x, y, color, view)

    def variables(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """Each variable's r² or η² with the axes."""
        return self._map(maps.variables, x, y, color, view, (400, 400))

    def biplot(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """Rows, columns and categories together.

        ``scaling`` is ``"symmetric"``, ``"row-principal"``, ``"column-principal"`` or
        ``"contribution"``.
        """
        return self._map(maps.biplot, x, y, color, view)

    def contributions(
        self, axis: int = 1, of: str = "variables", top: int = 20, **view: Any
    ) -> Chart:
        """The largest contributions ``of`` rows, columns, categories, variables or groups."""
        kinds = ["rows", "columns", "categories", "variables"]
        if of not in (kinds := kinds + ["groups"] * isinstance(self._analysis, MFA)):
            raise unknown("kind of element", of, kinds)
        self._require(of)
        at, top = axis_index(axis, self._analysis.n_components), whole_number(top, "top")
        return self._chart(
            lambda d, size: summaries.contributions(d, size, of, at, top), view, (480, 220)
        )

    def groups(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """MFA: each group's inertia along the axes."""
        self._only(MFA, "groups")
        return self._map(maps.groups, x, y, color, view, (360, 360))

    def partial_rows(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """MFA: the rows in ``selection`` as each group sees them; by default the most disputed."""
        self._only(MFA, "partial_rows")
        return self._map(maps.partial_rows, x, y, color, view)

    def partial_categories(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """MFA: the categories as each group sees them."""
        self._only(MFA, "partial_categories")
        self._require("categories")
        return self._map(maps.partial_categories, x, y, color, view)

    def partial_axes(self, x: int = 1, y: int = 2, color: Any = None, **view: Any) -> Chart:
        """MFA: the correlations of each group's own axes with the common ones."""
        self._only(MFA, "partial_axes")
        return self._map(maps.partial_axes, x, y, color, view, (440, 420))

    def rv(self, **view: Any) -> Chart:
        """MFA: the RV coefficients between groups."""
        self._only(MFA, "rv")
        return self._chart(summaries.rv, view, (400, 320))

    def cells(self, **view: Any) -> Chart:
        """CA: each cell's contribution to χ², and whether it is above or below independence."""
        self._only(CA, "cells")
        return self._chart(summaries.cells, view, (520, 420))

    def _only(self, method: type, name: str) -> None:
        if not isinstance(self._analysis, method):
            raise InputError(f"plot.{name} is a chart of {method.__name__} only.")

    def _require(self, elements: str) -> None:
        if not len(getattr(self._analysis, elements)):
            what = "columns of numbers or counts" if elements == "columns" else elements
            raise InputError(f"This analysis has no {what} to draw.")

    def _map(
        self,
        draw: Any,
        x: int,
        y: int,
        color: Any,
        view: dict[str, Any],
        size: Size = (560, 440),
    ) -> Chart:
        axes = {
            name: axis
            for name, axis in (("x", x), ("y", y))
            if axis != getattr(View, name) or x == y == 1
        }
        return self._chart(draw, {**axes, "color": color, **view}, size)

    def _chart(
        self, draw: Callable[[ChartContext, Size], Panel], settings: dict[str, Any], size: Size
    ) -> Chart:
        width = whole_number(settings.pop("width", size[0]), "width", least=50)
        height = whole_number(settings.pop("height", size[1]), "height", least=50)
        title, selection = settings.pop("title", None), settings.pop("selection", ())
        view = View().updated(**settings)
        analysis = with_axes(self._analysis, view.x, view.y)
        if "bootstrap" in self._given:
            axis_index(max(view.x, view.y), max(self._analysis.n_components, 2))
        chosen = choose_rows(analysis.solution.prepared.source, row_choice(selection))
        context = ChartContext(analysis, view, chosen if chosen.any() else None, **self._given)
        _ = context.colour_column  # refuses an unknown column, even on a map without rows
        panel = draw(context, (width, height))
        panel.title = panel.title if title is None else str(title)
        return chart(panel)


class ClusterPlots:
    """Charts of a clustering. They take the same keywords as the analysis's own."""

    def __init__(self, clustering: Any) -> None:
        self._plots = Plots(clustering._analysis, clustering=clustering)

    def dendrogram(self, **view: Any) -> Chart:
        """The tree, or its top if it is large, with the cut."""
        return self._plots._chart(dendrogram, view, (620, 320))

    def rows(self, x: int = 1, y: int = 2, **view: Any) -> Chart:
        """The rows, coloured by cluster."""
        return self._plots.rows(x, y, "(cluster)", **view)
