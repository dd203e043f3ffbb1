"""Clusters, the bootstrap and the test of the axes, with their charts."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..charts.catalogue import DENDROGRAM
from ..charts.plots import Plots
from ..inference import bootstrap, cluster, permutation

if TYPE_CHECKING:
    from ..charts.render import Picture


class Clustering(cluster.Clustering):
    __doc__ = cluster.Clustering.__doc__

    @cached_property
    def plot(self) -> Plots:
        """``dendrogram()``, and ``rows()`` coloured by cluster."""
        rows = [chart for chart in self._analysis.charts() if chart.name == "rows"]
        return Plots(self._analysis, [DENDROGRAM, *rows], {"color": "(cluster)"}, clustering=self)


class Bootstrap(bootstrap.Bootstrap):
    __doc__ = bootstrap.Bootstrap.__doc__

    @cached_property
    def plot(self) -> Plots:
        """The analysis's charts, with confidence regions on its maps."""
        return Plots(self._analysis, self._analysis.charts(), bootstrap=self)


class AxesTest(permutation.AxesTest):
    __doc__ = permutation.AxesTest.__doc__

    def plot(self, **view: Any) -> "Picture":
        """The eigenvalues, with the threshold of chance on each.

        Parameters
        ----------
        **view
            ``width``, ``height``, ``title``, or a setting of the explorer's view.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).test_axes().plot(width=300).width
        300
        """
        return Plots(self._analysis, self._analysis.charts(), axes_test=self).scree(**view)
