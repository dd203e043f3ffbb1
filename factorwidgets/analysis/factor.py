"""What a factor analysis gives its user."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd

from ..charts import catalogue
from ..charts.plots import Plots
from ..core.solution import Solution
from ..errors import InputError, listing, plural
from ..inference.bootstrap import Bootstrap
from ..inference.cluster import Clustering, Tree
from ..inference.describe import AxisDescription, RowsDescription, describe_axis, describe_rows
from ..inference.dominance import dominance_notes, rare_level_notes
from ..inference.evidence import Budget
from ..inference.permutation import QUICK, THOROUGH, AxesTest, permutation_test
from ..options import row_choice, whole_number
from ..results import rebuild
from ..results.declare import Chart, Finding, Rates, Table, declarations, keeping
from ..results.lazy import LazyRows
from ..results.points import Categories, Columns, Rows, Variables, axis_index, by_axis, dimensions
from ..tables.frames import grouped
from ..tables.new_rows import read_rows
from ..tables.reading import to_source
from ..tables.row_options import as_choice, choose_rows
from ..tables.sampled import is_dask
from . import reading
from .pipeline import Pipeline

T = TypeVar("T")
COMMON_PARAMETERS = """n_components : int, default 5
        The number of axes kept; fewer if the rank is lower.
    supplementary : list
        Groups (outside MFA, also columns) that are projected but do not build the axes.
    supplementary_rows : list or boolean mask
        The same for rows, by index label.
    row_labels : column name, optional
        The column that names the rows on maps and in reports, in place of the index.
    recode : dict, optional
        Columns to cut into classes or whose levels to join, as in ``{"age": fw.Bin(4)}``.
    categorical, numeric : list
        Columns whose inferred type is overridden. As a number, an ordered category scores 1 to k.
    freq_weights : column name or Series
        How many identical rows each row stands for.
    weights : column name or Series
        Sampling weights: the same map, with tests on an effective sample size.
    missing : {"impute", "mean", "exclude", "drop", "raise"}, default "impute"
        What to do about gaps. With "mean", a missing answer is the active level "(missing)";
        with "exclude", that level has no weight.
    impute_components : int, optional
        The number of axes that gaps are imputed from; by default, those above the noise.
    impute_tol : float, default 1e-6
        The imputation stops once no value moves by more than so many standard deviations.
    impute_max_iter : int, default 1000
        Or else after so many rounds, with a warning.
    keep_empty_rows : bool, default False
        Whether rows with no active value are analysed.
    flip : list of int
        Axes to mirror, numbered from 1."""


class Analysis(Pipeline):
    """The base of the factor analyses. It is fitted when made: ``refit`` makes another.

    A method names its own options in its constructor and passes them up. It sets ``_title``,
    ``_rules`` and ``_charts``, overrides the steps of ``Pipeline`` that make it differ, and marks
    its members with ``Table`` and ``Finding``. docs/architecture.md has a whole one.

    Parameters
    ----------
    data : DataFrame
        A pandas, Polars, Arrow or Dask table.
    groups : dict, optional
        Columns to toggle and colour together.
    {common}

    Examples
    --------
    >>> isinstance(fw.PCA(fw.datasets.states()), fw.Analysis)
    True
    """

    @property
    def _charts(self) -> Sequence[Chart]:
        return catalogue.MIXED

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ and cls.__doc__.replace("{common}", COMMON_PARAMETERS)

    @property
    def n_components(self) -> int:
        """The number of axes kept."""
        return self._solution.axes.n_axes

    @property
    def flip(self) -> list[int]:
        """The mirrored axes, numbered from 1."""
        return list(self._options.flip)

    @property
    def supplementary(self) -> list[Any]:
        """The groups or columns that were named as supplementary."""
        return list(self._options.supplementary)

    @property
    def total_inertia(self) -> float:
        """The sum of all eigenvalues."""
        return self._solution.inertia

    @property
    @Table("eigenvalues", rank=1)
    def eigenvalues(self) -> pd.DataFrame:
        """Every non-null eigenvalue, with its percentage of the whole inertia."""
        values = self._solution.eigenvalues
        percent = 100 * values / self.total_inertia
        table = {"eigenvalue": values, "percent": percent, "cumulative_percent": np.cumsum(percent)}
        return pd.DataFrame(table, index=dimensions(len(percent)))

    @property
    def rates(self) -> Rates:
        """The percentages that maps and sentences give."""
        return Rates(100 * self._solution.eigenvalues / self.total_inertia)

    @cached_property
    @Table("rows")
    def rows(self) -> Rows:
        """Results for the rows."""
        return self._lazily(Rows(self._solution))

    def _lazily(self, rows: Any) -> Any:
        return rows if self._solution.in_memory else LazyRows(self._by_partition, rows)

    @cached_property
    @Table("columns", optional=True)
    def columns(self) -> Columns:
        """Results for the columns of numbers and of counts."""
        return Columns(self._solution)

    @cached_property
    @Table("categories", optional=True)
    def categories(self) -> Categories:
        """Results for the levels of categorical variables."""
        return Categories(self._solution)

    @cached_property
    @Table("variables")
    def variables(self) -> Variables:
        """Each variable's link with the axes: r² or η²."""
        return Variables(self._solution)

    @property
    def notes(self) -> list[str]:
        """What was done to the input, and what to beware of."""
        return super().notes + self._cautions

    @cached_property
    def _cautions(self) -> list[str]:
        solution = self._solution
        has_levels = solution.active_columns[solution.axes.centred.levels].any()
        return (rare_level_notes(self.categories) if has_levels else []) + dominance_notes(solution)

    @property
    def completed(self) -> pd.DataFrame:
        """The table, recoded and transformed, with the gaps of its analysed columns filled."""
        return rebuild.completed(self._solution.whole("completed"))

    @property
    def completed_indicators(self) -> pd.DataFrame:
        """The categorical variables as one indicator for each level."""
        return rebuild.indicators(self._solution.whole("completed_indicators"))

    def describe(
        self, axis: int = 1, alpha: float = 0.05, adjust: str | None = None, top: int | None = None
    ) -> AxisDescription:
        """The variables and categories that are linked with an axis.

        Parameters
        ----------
        axis : int, default 1
            Numbered from 1.
        alpha : float, default 0.05
            The largest p-value listed; 1 keeps everything.
        adjust : {"bh", "holm"}, optional
            Adds ``p_adjusted``, by Benjamini-Hochberg or Holm over all the tests of each table.
            ``alpha`` then applies to it.
        top : int, optional
            The most lines in each table: the strongest, whichever their sign.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).describe(1).numeric.index[0]
        'single_parent'
        """
        return describe_axis(self, axis_index(axis, self.n_components), alpha, adjust, top)

    def describe_rows(self, labels: Any, alpha: float = 0.05) -> RowsDescription:
        """What sets some rows apart from the others.

        Parameters
        ----------
        labels : list or boolean mask
            The rows, by index label.
        alpha : float, default 0.05
            The largest p-value listed; 1 keeps everything.

        Examples
        --------
        >>> states = fw.datasets.states()
        >>> fw.PCA(states).describe_rows(states["region"] == "South").numeric.index[0]
        'murder'
        """
        roles = self._solution.whole("describe_rows").prepared.rows
        chosen = choose_rows(self._solution.source, row_choice(labels))
        among = roles.active | (chosen & roles.supplementary)
        return describe_rows(self._solution, chosen, among, alpha)

    def project(self, new_rows: Any) -> pd.DataFrame:
        """Place new rows on the axes. A row with no active value gets NaN.

        Parameters
        ----------
        new_rows : DataFrame, Series or matrix
            Must hold the active columns, in any order. A Dask frame gives a Dask frame.

        Examples
        --------
        >>> states = fw.datasets.states()
        >>> fw.PCA(states).project(states.head(2)).shape
        (2, 5)
        """
        prepared, axes = self._solution.prepared, self._solution.axes
        if is_dask(new_rows):
            empty = by_axis(np.empty((0, axes.n_axes)), new_rows._meta.index)
            light = self if self._solution.in_memory else self._on_rows(None)
            return new_rows.map_partitions(partial(_projected, light, empty), meta=empty)
        if isinstance(new_rows, pd.Series):
            new_rows = new_rows.to_frame().T.infer_objects()
        new_rows = self._as_table(new_rows)
        new = to_source(new_rows, keep_sparse=bool(len(prepared.table.counted)))
        width = len(prepared.source.columns)
        if not hasattr(new_rows, "columns") and len(new.columns) > width:
            raise InputError(
                f"The matrix has {len(new.columns):,} columns, and the analysed table had "
                f"{width:,}. Without names they are matched by position, so give the same ones."
            )
        imputed, totals = prepared.imputed, None
        cells, gaps, unplaced, _ = read_rows(prepared, new)
        if prepared.rows.row_totals is not None:
            live = self._solution.active_columns & (axes.centred.means > 0)
            totals = live[axes.centred.counts].astype(float) @ cells.counts
            unplaced |= totals == 0
        if (gaps := {j: gap for j, gap in gaps.items() if imputed[j]}) or self._imputer:
            # New rows can have gaps where the analysed ones had none.
            imputer = self._imputer or self._once("imputer", lambda: self._learn(prepared))
            cells = imputer.complete(cells, totals, gaps)
        coord = axes.centred.for_rows(cells, totals).scores(axes.coefficients)
        coord[:, unplaced] = np.nan
        return by_axis(coord.T, new.index)

    def _as_table(self, new_rows: Any) -> Any:
        if not isinstance(new_rows, Mapping):
            return new_rows
        return grouped(new_rows, keyed=self._solution.source.columns.nlevels == 2)[0]

    def reconstruct(self, n_axes: int | None = None) -> pd.DataFrame:
        """The active columns, rebuilt from the first axes. With all axes, this is the table.

        Numbers and counts are in their original units; a categorical variable takes the level
        whose rebuilt indicator is largest.

        Parameters
        ----------
        n_axes : int, optional
            By default, those kept. With 0, every row is the average one.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).reconstruct(2).shape
        (50, 7)
        """
        n_axes = self.n_components if n_axes is None else whole_number(n_axes, "n_axes", least=0)
        return rebuild.reconstruct(self._with_all_rows("reconstruct", n_axes), n_axes)

    def cluster(
        self, n_clusters: int | None = None, n_axes: int | None = None, consolidate: bool = True
    ) -> Clustering:
        """Cut Ward's tree of the rows, weighted by their masses.

        Parameters
        ----------
        n_clusters : int, optional
            By default, a number is suggested.
        n_axes : int, optional
            How many of the first axes give the distances; by default, those kept.
        consolidate : bool, default True
            Whether the cut is refined by k-means.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).cluster(3).labels.nunique()
        3
        """
        if n_clusters is not None:
            whole_number(n_clusters, "n_clusters", least=2)
        used = self.n_components if n_axes is None else whole_number(n_axes, "n_axes")
        tree = self._once(("tree", used), lambda: Tree(self._with_all_rows("cluster", used), used))
        make = partial(Clustering, self._solution, tree, n_clusters, consolidate, self._plots)
        return self._once((tree, n_clusters, consolidate), make)

    def bootstrap(self, n: int = 200, seed: int = 0) -> Bootstrap:
        """Confidence regions, from analyses of resampled rows or, for counts, of cells.

        Parameters
        ----------
        n : int, default 200
            The number of resamples.
        seed : int, default 0
            The same seed gives the same regions.

        Examples
        --------
        >>> list(fw.PCA(fw.datasets.states()).bootstrap(20).columns.regions())
        ['x', 'y', 'major', 'minor', 'angle']
        """
        self._of_data("bootstrap").whole("bootstrap")
        make = partial(Bootstrap, self, n, seed, self._resampled, self._tested, self._plots)
        return self._once(("bootstrap", n, seed), make)

    def test_axes(self, n: int = 200, seed: int = 0, alpha: float = 0.05) -> AxesTest:
        """How many axes beat chance, each against tables that only have those before it.

        Parameters
        ----------
        n : int, default 200
            The most random tables drawn for an axis.
        seed : int, default 0
            The same seed gives the same verdict.
        alpha : float, default 0.05
            The level of each test.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).test_axes().n_axes
        2
        """
        self._of_data("test_axes").whole("test_axes")
        return self._tested(n, seed, alpha, THOROUGH)

    def _tested(
        self, n: int = 200, seed: int = 0, alpha: float = 0.05, budget: Budget = QUICK
    ) -> AxesTest:
        """By default, on a smaller sample of a large table; of a Dask frame, on its sample."""
        self._of_data("The test")
        test = partial(permutation_test, self, n, seed, alpha, budget, self._plots)
        return self._once(("axes", n, seed, alpha, budget), test)

    def _with_all_rows(self, what: str, n_axes: int) -> Solution:
        self._solution.whole(what)
        return keeping(self, n_axes).solution

    def _of_data(self, what: str) -> Solution:
        if self._rules.computed or self._given.filled is not None:
            raise InputError(f"{what} needs observed data, and this table comes from a model.")
        return self._solution

    @cached_property
    def _kept(self) -> dict[Hashable, Any]:
        return {}

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep the last few costly results, which the explorer asks for at every gesture."""
        kept = self._kept
        kept[key] = kept.pop(key) if key in kept else make()
        if len(kept) > 12:
            del kept[next(iter(kept))]
        return kept[key]

    def tables(self) -> dict[str, str]:
        """The attributes that hold its result tables, with their titles. None is computed.

        Examples
        --------
        >>> list(fw.PCA(fw.datasets.states()).tables())
        ['rows', 'columns', 'categories', 'variables', 'eigenvalues']
        """
        found = declarations(self, Table).items()
        return {key: one.title for key, one in found if not one.optional or len(getattr(self, key))}

    def charts(self) -> list[Chart]:
        """The declarations of its charts, but for those that would be empty. ``plot`` draws them.

        Examples
        --------
        >>> [chart.name for chart in fw.PCA(fw.datasets.states()).charts()][:3]
        ['rows', 'columns', 'scree']
        """
        return [chart for chart in self._charts if len(getattr(self, chart.needs))]

    def findings(
        self, axes: Iterable[int] = (1, 2), where: Literal["explorer", "report"] = "report"
    ) -> dict[str, str]:
        """What the analysis shows, in plain paragraphs, by heading.

        Parameters
        ----------
        axes : list of int, default (1, 2)
            The axes to speak of, numbered from 1, beside those that beat chance.
        where : {"report", "explorer"}, default "report"
            The explorer's are few, and quick enough to follow every click.

        Examples
        --------
        >>> list(fw.PCA(fw.datasets.states()).findings())
        ['How many axes', 'Dim 1', 'Dim 2']
        """
        kept, found = self.n_components, dict[str, str]()
        shown = [0] if kept == 1 else [axis_index(axis, kept) for axis in axes]
        for name, one in declarations(self, Finding).items():
            if one.only_in in (None, where) and (words := getattr(self, name)(shown)):
                found |= {one.heading: words} if isinstance(words, str) else words
        return found

    @Finding("Inertia", rank=-2, only_in="explorer")
    def _inertia_held(self, shown: list[int]) -> str:
        share, of = self.rates.percent[shown].sum(), self.rates.inertia
        subject = "These axes hold" if shown[1:] else "This axis holds"
        return f"{subject} {share:.1f}% of the {of}{self._adjustment(shown, True)}."

    @Finding("The axes", only_in="report")
    def _reading(self, shown: list[int]) -> dict[str, str]:
        return reading.of_axes(self, shown, self._tested)

    def _adjustment(self, axes: list[int], in_full: bool) -> str:
        """What follows the percentage of those axes, for a method that has another one."""
        return ""

    def axis_title(self, axis: int, brief: bool = False) -> str:
        """An axis as the maps name it.

        Parameters
        ----------
        axis : int
            Numbered from 1.
        brief : bool, default False
            Whether to leave out the percentage's kind, and any second one.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).axis_title(1)
        'Dim 1 (56.4%)'
        """
        percent, kind = self.rates
        if axis > len(percent):
            return f"Dim {axis}"
        more = "" if brief else (kind and f", {kind}") + self._adjustment([axis - 1], False)
        return f"Dim {axis} ({percent[axis - 1]:.1f}%{more})"

    @cached_property  # completion would read a plain property's type, which lists no chart
    def plot(self) -> Plots:
        """Its Altair charts, one method for each."""
        return self._plots()

    def _plots(self, **given: Any) -> Plots:
        """With a ``bootstrap``'s regions, an ``axes_test``'s thresholds, or a ``clustering``."""
        if "clustering" not in given:
            return Plots(self, self.charts(), **given)
        charts = [catalogue.DENDROGRAM, *(one for one in self.charts() if one.name == "rows")]
        return Plots(self, charts, {"color": "(cluster)"}, **given)

    @property
    def page(self) -> Any:
        """What its widget shows."""
        from ..explorer.factor import FactorPage

        return FactorPage()

    def report(self, path: str | PathLike[str], title: str | None = None, **view: Any) -> Path:
        """Write one HTML file that opens offline. For what is on screen, use ``explorer.report``.

        Parameters
        ----------
        path : str or Path
            The file, which is only touched once the whole report has been made.
        title : str, optional
            By default, the headline.
        **view
            The settings of ``explore``.

        Examples
        --------
        >>> fw.PCA(fw.datasets.states()).report("states.html", color="murder").name
        'states.html'
        """
        from ..reports.html import write_report

        return write_report(self.page.opening(self, view), path, title)

    @property
    def headline(self) -> str:
        """The method and the size of its table, in one line."""
        rows, extra = self._solution.prepared.rows.tally()
        size = plural(rows, "row") + f" (+{extra:,} supplementary)" * bool(extra)
        if not self._solution.in_memory:
            size += f" (maps draw a sample of {len(self.rows):,})"
        by_group = self._solution.triplet.balance is not None
        off = getattr(self, "groups" if by_group else "variables").array("supplementary")
        what = plural(int((~off).sum()), f"active {'group' if by_group else 'column'}")
        return f"{self._title} · {size} · {what}" + f", {off.sum():,} supplementary" * bool(
            off.any()
        )

    @property
    def details(self) -> list[str]:
        """The lines of the summary between the headline and the notes."""
        named = [f"Supplementary: {listing(self.supplementary)}"] if self.supplementary else []
        return [*named, "", self.eigenvalues.head(min(self.n_components, 8)).round(3).to_string()]

    def _written(self, name: str, value: Any) -> Any:
        if self._declared[name].check is row_choice:
            return as_choice(source := self._solution.source, choose_rows(source, value))
        return super()._written(name, value)


Analysis.__doc__ = Analysis.__doc__ and Analysis.__doc__.replace("{common}", COMMON_PARAMETERS)


def _projected(analysis: Analysis, empty: pd.DataFrame, part: pd.DataFrame) -> pd.DataFrame:
    return analysis.project(part) if len(part) else empty
