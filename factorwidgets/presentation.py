"""The thin layer that hands charts, the explorer and the report to every analysis.

It imports them on first use: Altair and ipywidgets take longer to load than a fit takes to run.
"""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from .analysis.factor import Analysis
    from .charts.plots import ClusterPlots, Plots
    from .charts.render import Chart
    from .widgets.explorer import Explorer
    from .widgets.multiway import ModelWidget


class Displayed:
    """A result that a notebook shows as a widget."""

    def explore(self, **view: Any) -> Any:
        raise NotImplementedError

    def _shown(self) -> Any:
        widget = self.__dict__.get("_widget")
        if widget is None or widget.comm is None:
            widget = self.__dict__["_widget"] = self.explore()
        return widget

    def _ipython_display_(self) -> None:
        from IPython.core.getipython import get_ipython

        if hasattr(get_ipython(), "kernel"):
            self._shown()._ipython_display_()
        else:
            print(repr(self))

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: value for name, value in vars(self).items() if name not in ("_widget", "plot")
        }


class Presentation(Displayed):
    @cached_property
    def plot(self) -> "Plots":
        """Altair charts of this analysis."""
        from .charts.plots import Plots

        return Plots(cast("Analysis", self))

    def explore(self, **view: Any) -> "Explorer":
        """A new explorer. The keywords set its first view, as in ``explore(x=2, color="sex")``."""
        from .widgets.explorer import Explorer

        return Explorer(cast("Analysis", self), **view)

    @property
    def explorer(self) -> "Explorer":
        """The explorer that displaying this analysis shows."""
        return self._shown()

    def report(self, path: str | PathLike[str], title: str | None = None, **view: Any) -> Path:
        """Write one HTML file that opens offline. The keywords are those of ``explore``.

        For what is on screen after some clicks, use ``explorer.report``.
        """
        from .explorer.state import opening_state
        from .reports.html import write_report

        return write_report(opening_state(cast("Analysis", self), view), path, title)


class ClusterPresentation:
    @property
    def plot(self) -> "ClusterPlots":
        """``dendrogram()``, and ``rows()`` coloured by cluster."""
        from .charts.plots import ClusterPlots

        return ClusterPlots(self)


class BootstrapPresentation:
    @property
    def plot(self) -> "Plots":
        """The analysis's maps, with confidence regions."""
        from .charts.plots import Plots

        return Plots(vars(self)["_analysis"], bootstrap=self)


class AxesTestPresentation:
    def plot(self, **view: Any) -> "Chart":
        """The eigenvalues, with the threshold of chance on each."""
        from .charts.plots import Plots

        return Plots(vars(self)["_analysis"], axes_test=self).scree(**view)


class ModelPresentation(Displayed):
    def explore(self, **settings: Any) -> "ModelWidget":
        """A new widget. The keywords set its traits."""
        from .widgets.multiway import WIDGETS

        return WIDGETS[type(self).__name__](self, **settings)

    @property
    def explorer(self) -> "ModelWidget":
        """The widget that displaying this analysis shows."""
        return self._shown()

    def plot(self, width: int = 560, height: int = 420, **settings: Any) -> "Chart":
        """The widget's main chart, with the same keywords as ``explore``."""
        from .widgets.multiway import WIDGETS

        return WIDGETS[type(self).__name__].chart(self, (width, height), settings)


class AnovaPresentation:
    def plot(self, width: int = 380, height: int = 260) -> "Chart":
        """The interaction plot: parallel lines mean no interaction."""
        from .charts.multiway import interaction_plot
        from .charts.render import chart

        found = vars(self)
        return chart(interaction_plot(found["means"], f"mean {found['response']}", (width, height)))

    def _repr_mimebundle_(self, **_: Any) -> Any:
        from .charts.panel import text
        from .charts.render import png_bundle

        return png_bundle(self.plot().properties(title=text(self)).to_dict(), repr(self))
