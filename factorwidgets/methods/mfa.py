"""Multiple factor analysis."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..analysis.factor import Analysis
from ..arrays import Floats, Mask, ratio
from ..core.covariance import Covariance, WeightedColumns
from ..core.solution import Triplet, count_variables, numbers_of, usual_weights
from ..errors import InputError, Note, listing, unknown
from ..inference.impute import ImputationRule
from ..inference.rv import RVTest, rv_test
from ..options import CommonOptions, Group, Groups
from ..results.groups import (
    Balance,
    ByGroup,
    GroupResults,
    PartialAxes,
    PartialCategories,
    PartialRows,
)
from ..results.lazy import by_partition
from ..results.points import by_axis, dimensions
from ..tables.prepared import PreparedTable
from ..tables.reading import grouped, to_source
from ..tables.schema import ColumnRules, Kind
from .ca import CountAnalysis
from .famd import FAMD
from .mca import MCA
from .pca import PCA


class MFA(Analysis):
    """Multiple factor analysis of several groups of columns on the same rows.

    Each group is divided by the first eigenvalue of its own analysis, so that none can make the
    first axis alone, and the groups are then analysed together (Escofier and Pagès).

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table. Without ``groups``: a frame with two-level columns, or a
        dict of frames, which are aligned on their index.
    groups : dict
        Each group's name, and its columns or a ``Group``. Other columns are not analysed.
    exclude : list of (variable, level)
        Levels that do not build the axes, while their rows do.
    {common}

    Examples
    --------
    >>> import factorwidgets as fw
    >>> mfa = fw.MFA(fw.datasets.states(), fw.datasets.groups("states"), supplementary=["region"])
    >>> list(mfa.refit(supplementary=["crime", "region"]).partial_rows)
    ['hardship', 'population']
    """

    _rules = ColumnRules("MFA", active=(Kind.NUMERIC, Kind.COUNTS, Kind.CATEGORICAL), by_group=True)
    _own_options = ("exclude",)

    def __init__(
        self,
        data: Any,
        groups: Groups | None = None,
        *,
        exclude: Iterable[tuple[Hashable, Hashable]] = (),
        **options: Unpack[CommonOptions],
    ) -> None:
        table, implied = grouped(data)
        if groups is None and not implied:
            raise InputError(
                "MFA needs groups: pass groups={'name': [columns], ...}, a frame with two-level "
                "columns, or a dict of frames."
            )
        groups = implied if groups is None else groups
        self._start(to_source(table), {"groups": groups, "exclude": exclude, **options})

    def _weigh(self, prepared: PreparedTable, covariance: Covariance) -> Triplet:
        groups, centred = prepared.options.groups, covariance.centred
        owner = prepared.schema.group_of[prepared.table.variable]
        scaled = self._scaled(prepared)
        metric = usual_weights(prepared, covariance, scaled)
        parts = {}
        for number, name in enumerate(groups):
            columns = np.flatnonzero(owner == number)
            part = WeightedColumns.where(columns, metric)
            if covariance.variances[part.columns].any():
                only_levels = columns[0] >= centred.levels.start
                share = 1 / count_variables(prepared, covariance, columns) if only_levels else 1
                parts[name] = part.times(share)
        self.balance = Balance(covariance, list(groups), parts, prepared.options.supplementary)
        return Triplet([self.balance.part(name) for name in self.balance.active], scaled)

    def _scaled(self, prepared: PreparedTable) -> Mask:
        scales = np.array([group.scale for group in prepared.options.groups.values()])
        return numbers_of(prepared) & scales[prepared.schema.group_of[prepared.table.variable]]

    def _imputation_rule(self, prepared: PreparedTable) -> ImputationRule:
        groups = prepared.schema.group_of[prepared.table.variable]
        return ImputationRule(self._scaled(prepared), blocks=groups)

    @property
    def _notes(self) -> list[Note]:
        flat = [name for name in self.balance.names if name not in self.balance.parts]
        note = Note(f"Groups that do not vary have no effect: {listing(flat)}.", warns=False)
        return super()._notes + ([note] if flat else [])

    @cached_property
    def rows(self) -> PartialRows:
        """Results for the rows, and how far the groups disagree on each."""
        return self._lazily(PartialRows(self.solution, self.groups))

    @cached_property
    def categories(self) -> PartialCategories:
        """Results for the categories, and how far the groups disagree on each."""
        return PartialCategories(self.solution, self.groups)

    @cached_property
    def groups(self) -> GroupResults:
        """Results for the groups."""
        return GroupResults(self.solution, self.balance)

    @property
    def partial_rows(self) -> Mapping[Hashable, pd.DataFrame]:
        """For each active group, the rows as it alone sees them. They average to ``rows``."""

        def of(name: Hashable) -> pd.DataFrame:
            if self._in_memory:
                return by_axis(self.rows.partial(name), self.rows.labels)
            return by_partition(self, lambda one: one.partial_rows[name])

        return ByGroup(self.balance.active, of)

    @property
    def partial_categories(self) -> Mapping[Hashable, pd.DataFrame]:
        """For each active group, the categories as it alone sees them."""
        levels = self.categories
        return ByGroup(
            self.balance.active, lambda g: by_axis(levels.partial(g).copy(), levels.labels)
        )

    @cached_property
    def partial_axes(self) -> PartialAxes:
        """The axes of each group's own analysis, set against the common ones."""
        return PartialAxes(self.solution, self.balance)

    @property
    def inertia_ratio(self) -> "pd.Series[float]":
        """Between-row inertia over that of all partial points: 1 if the groups agree."""
        between = len(self.balance.active) * self.solution.axes.eigenvalues
        shares = between / (between + self.groups.within)
        return pd.Series(shares, index=dimensions(len(shares)), name="inertia_ratio")

    @property
    def lg(self) -> pd.DataFrame:
        """How much structure two groups share. A group's own value counts its dimensions."""
        return self._square(self._lg)

    @property
    def rv(self) -> pd.DataFrame:
        """``lg`` rescaled to lie between 0 and 1."""
        lengths = np.sqrt(self._lg.diagonal())
        return self._square(np.minimum(ratio(self._lg, np.outer(lengths, lengths)), 1))

    @property
    def _lg(self) -> Floats:
        whole = ~self.groups.array("supplementary") / self.solution.axes.eigenvalues[0]
        sums = np.vstack([np.eye(len(whole)), whole])
        return sums @ self.balance.lg @ sums.T

    def _square(self, values: Floats) -> pd.DataFrame:
        names = pd.Index([*self.balance.names, "MFA"], tupleize_cols=False)
        return pd.DataFrame(values, index=names, columns=names)

    def rv_test(self, a: Hashable, b: Hashable) -> RVTest:
        """Whether two groups agree more than they would with their rows shuffled."""
        for name in (a, b):
            if name not in list(self.balance.parts):
                raise unknown("group that varies called", name, self.balance.parts)
        parts = self.balance.parts[a], self.balance.parts[b]
        return rv_test(self._all_rows("rv_test"), *parts)

    def influence(self) -> pd.DataFrame:
        """How much each axis changes when a group is left out.

        It is ``1 - |r|``, for the best correlation ``r`` with an axis of the analysis without the
        group: 0 if the axis survives, near 1 if it disappears. A supplementary group has 0, and
        the only active one NaN.
        """
        return by_axis(self._influence.copy(), self.groups.labels)

    @cached_property
    def _influence(self) -> Floats:
        axes, balance = self.solution.axes, self.balance
        changes = np.zeros((len(balance.names), axes.n_axes))
        for name in balance.active:
            line = balance.names.index(name)
            if len(balance.active) == 1:
                changes[line] = np.nan
                continue
            options = {
                "supplementary": (*self.supplementary, name),
                "n_components": axes.n_axes + 2,
            }
            correlations = self._refit(options).solution.axes.correlations_with(axes)
            changes[line] = np.maximum(1 - np.abs(correlations).max(axis=0), 0)
        return changes

    @property
    def separate(self) -> Mapping[Hashable, Analysis]:
        """Each group's own analysis, with the rows weighted as they are here."""
        return ByGroup(list(self.balance.parts), self._separate)

    @cached_property
    def _separates(self) -> dict[Hashable, Analysis]:
        return {}

    def _separate(self, name: Hashable) -> Analysis:
        if name in self._separates:
            return self._separates[name]
        prepared = self._all_rows("separate").prepared
        source, kinds = prepared.source, prepared.schema.kinds
        positions = np.intersect1d(prepared.schema.groups[name], prepared.table.variable)
        numeric = source.columns[positions[kinds[positions] != Kind.CATEGORICAL]].tolist()
        categorical = source.columns[positions[kinds[positions] == Kind.CATEGORICAL]].tolist()
        options: dict[str, Any] = {"n_components": prepared.options.n_components}
        options |= {"numeric": numeric, "categorical": categorical}
        exclude = [pair for pair in prepared.options.exclude if pair[0] in categorical]
        scale = prepared.options.groups[name].scale
        method: type[Analysis] = FAMD
        if kinds[positions[0]] == Kind.COUNTS:
            method = CountAnalysis
            options |= {"numeric": [], "groups": {name: Group(numeric, "counts")}}
        elif not categorical:
            method, options["scale"] = PCA, scale
        elif not numeric:
            method, options["exclude"] = MCA, exclude
        elif exclude or not scale:
            method = MixedAnalysis
            options |= {"exclude": exclude, "scale": scale}
        filled = (
            prepared.table.part_of(self.solution.axes.centred.cells, positions)
            if self._imputer
            else None
        )
        analysis = method._made(source.only(positions), options, rows=prepared.rows, filled=filled)
        analysis._parent = self, name
        return self._separates.setdefault(name, analysis)

    def _toggle_counts(self) -> tuple[int, int, str]:
        supplementary = int(self.groups.array("supplementary").sum())
        return len(self.groups) - supplementary, supplementary, "group"


class MixedAnalysis(FAMD):
    """The analysis of a mixed group whose numbers are only centred, or with levels excluded."""

    _own_options = ("scale", "exclude")
