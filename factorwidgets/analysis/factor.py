"""What all analyses share."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask
from ..core.centred import CentredTable
from ..core.covariance import Covariance, covariance_for
from ..core.partitions import summed, sums_hold
from ..core.solution import Solution, Triplet, active_part, numbers_of
from ..errors import Frozen, InputError, Note, listing, plural, warn_of
from ..inference.bootstrap import Bootstrap
from ..inference.cluster import Clustering, Tree
from ..inference.describe import AxisDescription, RowsDescription, describe_axis, describe_rows
from ..inference.dominance import dominance_notes
from ..inference.impute import ImputationRule, impute
from ..inference.imputer import Imputer
from ..inference.learning import learning_rows
from ..inference.permutation import AxesTest, permutation_test
from ..options import Options, row_choice, whole_number
from ..presentation import Presentation
from ..results import rebuild
from ..results.lazy import LazyRows, projected
from ..results.points import Categories, Columns, Rows, Variables, axis_index, by_axis, dimensions
from ..tables.encoded import Cells
from ..tables.prepared import PreparedTable, prepare
from ..tables.reading import grouped, to_source
from ..tables.rows import RowRoles, choose_rows
from ..tables.sampled import is_dask, needs_memory
from ..tables.schema import ColumnRules
from ..tables.source import Source

T = TypeVar("T")
COMMON_PARAMETERS = """n_components : int, default 5
        The number of axes kept; fewer if the rank is lower.
    supplementary : list
        Groups (outside MFA, also columns) that are projected but do not build the axes.
    supplementary_rows : list or boolean mask
        The same for rows, by index label.
    row_labels : column name, optional
        The column that names the rows on maps and in reports, in place of the index.
    categorical, numeric : list
        Columns whose inferred type is overridden.
    freq_weights : column name or Series
        How many identical rows each row stands for.
    weights : column name or Series
        Sampling weights: the same map, with tests on Kish's effective sample size.
    missing : {"impute", "mean", "drop", "raise"}, default "impute"
        What to do about gaps. With "mean", a missing answer is the active level "(missing)".
    impute_components : int, optional
        The number of axes that gaps are imputed from; by default, those above the noise.
    impute_tol, impute_max_iter : default 1e-6, 1000
        When the imputation stops: at a change of so many standard deviations, or so many rounds.
    keep_empty_rows : bool, default False
        Whether rows with no active value are analysed.
    flip : list of int
        Axes to mirror, numbered from 1."""


class Analysis(Presentation, Frozen):
    """A fitted factor analysis. It never changes: ``refit`` makes another."""

    _rules: ClassVar[ColumnRules]
    _own_options: ClassVar[tuple[str, ...]] = ()
    solution: Solution
    _first_notes: Sequence[Note] = ()
    _imputer: Imputer | None = None
    _imputation_axes: int | None = None  # a resample keeps those of its table
    _filled: Cells | None = None
    # The MFA and group, or the Interaction and attribute, that this analysis came from.
    _parent: tuple[Any, Hashable] | None = None

    def __init_subclass__(cls) -> None:
        cls.__doc__ = (cls.__doc__ or "").replace("{common}", COMMON_PARAMETERS)

    def _start(self, source: Source, options: Mapping[str, Any]) -> None:
        self._run(prepare(source, Options().updated(options, self._own_options), self._rules))
        self._warn(since=None)

    @classmethod
    def _made(
        cls,
        source: Source,
        options: Mapping[str, Any],
        notes: Sequence[Note] = (),
        rows: RowRoles | None = None,
        filled: Cells | None = None,
    ) -> Self:
        """Fit without warning. ``notes`` say how the source was made; ``rows`` and
        ``filled`` impose the masses and the imputed values of a larger table."""
        analysis = cls.__new__(cls)
        analysis._first_notes, analysis._filled = notes, filled
        checked = Options().updated(options, cls._own_options)
        analysis._run(prepare(source, checked, cls._rules, imposed=rows))
        return analysis

    def _run(self, prepared: PreparedTable, earlier: "Analysis | None" = None) -> None:
        reference = self._count_reference(prepared)
        covariance: Covariance
        if prepared.source.partitions is not None:
            before: tuple[PreparedTable | None, Any] = (
                (earlier.solution.prepared, earlier.solution.axes.covariance)
                if earlier
                else (None, None)
            )
            if earlier is not None and sums_hold(prepared, *before):
                self._imputer = earlier._imputer
            elif prepared.imputes:
                self._imputer = self._learn(prepared)
            prepared, covariance = summed(
                prepared, *before, self._imputer.fill if self._imputer else None
            )
        elif earlier is not None and earlier._serves(prepared, reference):
            covariance, self._imputer = earlier.solution.axes.covariance, earlier._imputer
        else:
            self._imputer = self._learn(prepared) if prepared.imputes else None
            filled = self._imputer.fill(prepared) if self._imputer else self._filled
            covariance = covariance_for(CentredTable(prepared, reference, filled))
        self.solution = Solution(prepared, covariance, self._weigh(prepared, covariance))

    def _learn(self, prepared: PreparedTable) -> Imputer:
        """The model that fills the study's gaps."""
        some, notes = learning_rows(prepared)
        centred = CentredTable(some, self._count_reference(prepared))
        imputer = impute(some, centred, self._imputation_rule(prepared), self._imputation_axes)
        return replace(imputer, notes=(*imputer.notes, *notes))

    def _serves(self, prepared: PreparedTable, count_reference: Mask) -> bool:
        """Whether this analysis's products hold for that study."""
        own = self.solution.prepared
        return (
            prepared.table is own.table
            and (prepared.rows is own.rows or prepared.rows.weighs_like(own.rows))
            and np.array_equal(count_reference, self.solution.axes.centred.count_reference)
            and prepared.imputation_settings == own.imputation_settings
        )

    def _to_resample(self, what: str) -> Solution:
        if self._rules.computed or self._filled is not None:
            raise InputError(f"{what} needs observed data, and this table comes from a model.")
        return self._all_rows(what)

    def _resampled(self, prepared: PreparedTable) -> Self:
        """The same method on other rows or values."""
        analysis = type(self).__new__(type(self))
        analysis._imputation_axes = self._imputer.n_axes if self._imputer else None
        analysis._run(prepared)
        return analysis

    def _weigh(self, prepared: PreparedTable, covariance: Covariance) -> Triplet:
        """Say how much each column counts. By default each variable counts for itself."""
        scaled = self._scaled(prepared)
        return Triplet([active_part(prepared, covariance, scaled)], scaled)

    def _scaled(self, prepared: PreparedTable) -> Mask:
        return numbers_of(prepared) & prepared.options.scale

    def _imputation_rule(self, prepared: PreparedTable) -> ImputationRule:
        return ImputationRule(self._scaled(prepared))

    def _count_reference(self, prepared: PreparedTable) -> Mask:
        """The count columns that make up the totals which their table is centred on."""
        return np.ones(len(prepared.table.counted), dtype=bool)

    @property
    def _notes(self) -> list[Note]:
        imputation = self._imputer.notes if self._imputer else ()
        return [
            *self._first_notes,
            *self.solution.prepared.notes,
            *imputation,
            *self.solution.notes,
        ]

    def _warn(self, since: "Analysis | None") -> None:
        warn_of(self._notes, since._notes if since else ())

    def refit(self, **options: Any) -> Self:
        """A new analysis with those options replaced, reusing every cached product.

        An option is replaced as a whole, never merged, and ``flip`` is reset unless given.
        """
        analysis = self._refit(options)
        analysis._warn(since=self)
        return analysis

    def _refit(self, changes: Mapping[str, Any]) -> Self:
        prepared = self.solution.prepared
        options = prepared.options.updated({"flip": (), **changes}, self._own_options)
        analysis = type(self).__new__(type(self))
        analysis._first_notes, analysis._parent = self._first_notes, self._parent
        analysis._filled = (
            self._filled if options.categorical is prepared.options.categorical else None
        )
        analysis._run(
            prepare(prepared.source, options, self._rules, prepared, prepared.imposed), self
        )
        return analysis

    @property
    def n_components(self) -> int:
        """The number of axes kept."""
        return self.solution.axes.n_axes

    @property
    def flip(self) -> list[int]:
        """The mirrored axes, numbered from 1."""
        return list(self.solution.prepared.options.flip)

    @property
    def supplementary(self) -> list[Any]:
        """The groups or columns that were named as supplementary."""
        return list(self.solution.prepared.options.supplementary)

    @property
    def eigenvalues(self) -> pd.DataFrame:
        """Every non-null eigenvalue, with its percentage of the whole inertia."""
        percent = 100 * self._spectrum / self.total_inertia
        table = {"eigenvalue": self._spectrum, "percent": percent}
        table["cumulative_percent"] = np.cumsum(percent)
        return pd.DataFrame(table, index=dimensions(len(percent)))

    @property
    def _spectrum(self) -> Floats:
        return self._as_reported(self.solution.axes.spectrum)

    @property
    def _kept_values(self) -> Floats:
        """The start of ``_spectrum``, which can cost much less."""
        return self._as_reported(self.solution.axes.eigenvalues)

    def _as_reported(self, values: Floats) -> Floats:
        return values

    @property
    def total_inertia(self) -> float:
        """The sum of all eigenvalues."""
        return self.solution.axes.inertia

    @cached_property
    def rows(self) -> Rows:
        """Results for the rows."""
        return self._lazily(Rows(self.solution))

    def _lazily(self, rows: Any) -> Any:
        return rows if self._in_memory else LazyRows(self, rows)

    @property
    def _in_memory(self) -> bool:
        return self.solution.prepared.source.partitions is None

    def _all_rows(self, what: str) -> Solution:
        """The fit, for a job that needs every row."""
        if not self._in_memory:
            raise needs_memory(what)
        return self.solution

    @cached_property
    def columns(self) -> Columns:
        """Results for the columns of numbers and of counts."""
        return Columns(self.solution)

    @cached_property
    def categories(self) -> Categories:
        """Results for the levels of categorical variables."""
        return Categories(self.solution)

    @cached_property
    def variables(self) -> Variables:
        """Each variable's link with the axes: r² or η²."""
        return Variables(self.solution)

    @property
    def notes(self) -> list[str]:
        """What was done to the input, and what to beware of."""
        return [note.text for note in self._notes] + self._dominance

    @cached_property
    def _dominance(self) -> list[str]:
        return dominance_notes(self.solution, can_exclude="exclude" in self._own_options)

    @property
    def completed(self) -> pd.DataFrame:
        """The table with the gaps of its analysed columns filled."""
        return rebuild.completed(self._all_rows("completed"))

    @property
    def completed_indicators(self) -> pd.DataFrame:
        """The categorical variables as one indicator for each level."""
        return rebuild.indicators(self._all_rows("completed_indicators"))

    def describe(self, axis: int = 1, alpha: float = 0.05) -> AxisDescription:
        """The variables and categories linked with an axis, at level ``alpha`` (1 keeps all)."""
        at = axis_index(axis, self.n_components)
        parts = (self.columns, self.categories, self.variables)
        return describe_axis(self.solution, *parts, at, alpha)

    def describe_rows(self, labels: Any, alpha: float = 0.05) -> RowsDescription:
        """What sets those rows (index labels or a boolean mask) apart from the others."""
        prepared = self._all_rows("describe_rows").prepared
        chosen = choose_rows(prepared.source, row_choice(labels))
        among = prepared.rows.active | (chosen & prepared.rows.supplementary)
        return describe_rows(self.solution, chosen, among, alpha)

    def project(self, new_rows: Any) -> pd.DataFrame:
        """The coordinates of new rows, which need the active columns, in any order."""
        if is_dask(new_rows):
            return projected(self, new_rows)
        if isinstance(new_rows, pd.Series):
            new_rows = new_rows.to_frame().T.infer_objects()
        if isinstance(new_rows, Mapping):
            new_rows = grouped(new_rows, keyed=self.solution.prepared.source.columns.nlevels == 2)[
                0
            ]
        prepared, axes = self.solution.prepared, self.solution.axes
        new = to_source(new_rows, keep_sparse=bool(len(prepared.table.counted)))
        width = len(prepared.source.columns)
        if not hasattr(new_rows, "columns") and len(new.columns) > width:
            raise InputError(
                f"The matrix has {len(new.columns):,} columns, and the analysed table had "
                f"{width:,}. Without names they are matched by position, so give the same ones."
            )
        imputed = prepared.imputed
        cells, gaps = prepared.table.encode(new, prepared.active, imputed=bool(imputed.any()))
        empty, incomplete = prepared.unusable(new, gaps)
        unplaced, row_totals = empty | incomplete, None
        if prepared.rows.row_totals is not None:
            live = prepared.active[prepared.table.counted] & (
                axes.centred.means[axes.centred.counts] > 0
            )
            row_totals = live.astype(float) @ cells.counts
            unplaced |= row_totals == 0
        gaps = {position: gap for position, gap in gaps.items() if imputed[position]}
        if gaps or self._imputer:
            cells = self._model_for_gaps().complete(cells, row_totals, gaps)
        coord = axes.centred.for_rows(cells, row_totals).scores(axes.coefficients)
        coord[:, unplaced] = np.nan
        return by_axis(coord.T, new.index)

    def _model_for_gaps(self) -> Imputer:
        """For new rows, which can have gaps where the analysed ones had none."""
        return self._imputer or self._once("imputer", lambda: self._learn(self.solution.prepared))

    def reconstruct(self, n_axes: int | None = None) -> pd.DataFrame:
        """The active columns rebuilt from the first axes (by default those kept).

        Numbers and counts are in their original units; a categorical variable takes the level
        whose rebuilt indicator is largest. With all axes, this is the table itself.
        """
        n_axes = self.n_components if n_axes is None else whole_number(n_axes, "n_axes", least=0)
        return rebuild.reconstruct(self._all_rows("reconstruct"), n_axes)

    def cluster(
        self, n_clusters: int | None = None, n_axes: int | None = None, consolidate: bool = True
    ) -> Clustering:
        """Cut Ward's tree of the rows on the first axes (by default those kept).

        Without ``n_clusters`` a number is suggested. ``consolidate`` refines the cut by k-means.
        """
        if n_clusters is not None:
            whole_number(n_clusters, "n_clusters", least=2)
        tree = self._tree(n_axes)
        key = (tree, n_clusters, consolidate)
        return self._once(key, lambda: Clustering(self, tree, n_clusters, consolidate))

    def _tree(self, n_axes: int | None) -> Tree:
        used = self.n_components if n_axes is None else whole_number(n_axes, "n_axes")
        return self._once(("tree", used), lambda: Tree(self._all_rows("cluster"), used))

    def bootstrap(self, n: int = 200, seed: int = 0) -> Bootstrap:
        """Confidence regions, from ``n`` analyses of resampled rows (for counts, of cells)."""
        return self._once(("bootstrap", n, seed), lambda: Bootstrap(self, n, seed))

    def test_axes(self, n: int = 200, seed: int = 0, alpha: float = 0.05) -> AxesTest:
        """How many axes beat chance, each against ``n`` tables that only have those before it."""
        return self._once(("axes", n, seed, alpha), lambda: permutation_test(self, n, seed, alpha))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep the last few costly results, which the explorer asks for at every gesture."""
        kept = vars(self).setdefault("_kept", {})
        kept[key] = kept.pop(key) if key in kept else make()
        if len(kept) > 12:
            del kept[next(iter(kept))]
        return kept[key]

    def summary(self) -> str:
        """A short text: the table's size, the first eigenvalues and the notes."""
        lines = [self._headline(), *self._details(), ""]
        lines += [self.eigenvalues.head(self.n_components).head(8).round(3).to_string()]
        return "\n".join(lines + [f"Note: {note}" for note in self.notes])

    def _headline(self) -> str:
        rows, extra = self.solution.prepared.rows.tally()
        size = plural(rows, "row") + f" (+{extra:,} supplementary)" * bool(extra)
        if not self._in_memory:
            size += f" (maps draw a sample of {len(self.rows):,})"
        active, supplementary, noun = self._toggle_counts()
        what = plural(active, f"active {noun}")
        if supplementary:
            what += f", {supplementary:,} supplementary"
        return f"{self._rules.method} · {size} · {what}"

    def _toggle_counts(self) -> tuple[int, int, str]:
        return (
            int(self.solution.prepared.active.sum()),
            int(self.variables.supplementary.sum()),
            "column",
        )

    def _details(self) -> list[str]:
        return [f"Supplementary: {listing(self.supplementary)}"] if self.supplementary else []

    def __repr__(self) -> str:
        return self.summary()
