"""Multiple correspondence analysis."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd

from ..analysis.factor import Analysis
from ..arrays import Floats, ratio
from ..core.covariance import Covariance
from ..core.solution import Triplet, active_part, count_variables
from ..errors import InputError
from ..inference.impute import ImputationRule
from ..options import CommonOptions, Groups
from ..results.points import by_axis, dimensions
from ..tables.prepared import PreparedTable
from ..tables.reading import to_source
from ..tables.schema import ColumnRules, Kind


class MCA(Analysis):
    """Multiple correspondence analysis of categorical variables.

    It is the CA of their indicator table. Whole numbers with at most 12 distinct values are read
    as levels; other numbers are supplementary.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table.
    groups : dict, optional
        Columns to toggle and colour together. They do not change the result.
    exclude : list of (variable, level)
        Levels that do not build the axes, while their rows do (specific MCA).
    burt : bool, default False
        Report the analysis of the Burt table: eigenvalues are squared, and each category lies at
        the mean of its rows.
    {common}

    Examples
    --------
    >>> import factorwidgets as fw
    >>> survey = fw.datasets.election()
    >>> mca = fw.MCA(survey[["party", "self_placement", "vote", "education"]])
    >>> mca.categories.coord.loc["vote"].shape
    (2, 5)
    """

    _rules = ColumnRules("MCA", active=(Kind.CATEGORICAL,), numbers=Kind.CATEGORICAL)
    _own_options = ("exclude", "burt")

    def __init__(
        self,
        data: Any,
        *,
        exclude: Iterable[tuple[Hashable, Hashable]] = (),
        burt: bool = False,
        groups: Groups | None = None,
        **options: Unpack[CommonOptions],
    ) -> None:
        self._start(
            to_source(data), {"exclude": exclude, "burt": burt, "groups": groups, **options}
        )

    def _weigh(self, prepared: PreparedTable, covariance: Covariance) -> Triplet:
        scaled = self._scaled(prepared)
        columns = np.flatnonzero(prepared.active[prepared.table.variable])
        self._share = 1 / count_variables(prepared, covariance, columns)
        part = active_part(prepared, covariance, scaled).times(self._share)
        return Triplet([part], scaled, self._share, dilated=not prepared.options.burt)

    def _imputation_rule(self, prepared: PreparedTable) -> ImputationRule:
        return ImputationRule(self._scaled(prepared), levels_only=True)

    def _as_reported(self, values: Floats) -> Floats:
        return values**2 if self.solution.prepared.options.burt else values

    @property
    def total_inertia(self) -> float:
        """The sum of all eigenvalues."""
        return (
            self._burt_inertia
            if self.solution.prepared.options.burt
            else self.solution.axes.inertia
        )

    @cached_property
    def _burt_inertia(self) -> float:
        return float(self.solution.axes.covariance.lg(self.solution.axes.parts)[0, 0])

    @property
    def adjusted_eigenvalues(self) -> pd.DataFrame:
        """The eigenvalues above 1/Q, for Q variables, as ``(Q / (Q - 1))² (λ - 1/Q)²``.

        Benzécri's percentage is of their sum. Greenacre's is of the mean inertia of the tables
        that cross two different variables, and is the more cautious.
        """
        values, between = self._adjusted
        table = {"eigenvalue": values, "benzecri_percent": 100 * ratio(values, values.sum())}
        table["greenacre_percent"] = 100 * ratio(values, between)
        return pd.DataFrame(table, index=dimensions(len(values)))

    @property
    def adjusted_category_coord(self) -> pd.DataFrame:
        """The categories' coordinates, rescaled to the adjusted eigenvalues."""
        axes = self.solution.axes
        k = min(axes.n_axes, len(self._adjusted[0]))
        stretch = np.sqrt(self._adjusted[0][:k]) / axes.eigenvalues[:k]
        return by_axis(self.categories.means[:, :k] * stretch, self.categories.labels)

    @cached_property
    def _adjusted(self) -> tuple[Floats, float]:
        axes, share = self.solution.axes, self._share
        if share == 1:
            raise InputError("Adjusted eigenvalues need at least two active variables.")
        values = axes.spectrum if axes.complete else axes.all_values
        # The Burt table's diagonal blocks: (K - Q) / Q² in all, unless levels are excluded or
        # answers imputed. Fractions have no formula, so their blocks are computed.
        columns, metric = axes.active.columns, axes.active.weights / share
        owner = self.solution.prepared.table.variable[columns]
        imputed = np.unique(self.solution.prepared.table.variable[axes.centred.nonresponse])
        crisp = ~np.isin(owner, imputed)
        shares = axes.centred.means[columns[crisp]]
        own = (1 - 2 * shares).sum() + (np.bincount(owner[crisp], shares) ** 2).sum()
        floor = share  # the most that one variable gives an axis; fractions beyond 0 to 1 raise it
        for position in np.intersect1d(imputed, owner).tolist():
            levels = owner == position
            roots = np.sqrt(metric[levels])
            block = np.linalg.eigvalsh(
                axes.covariance.among(columns[levels]) * np.outer(roots, roots)
            )
            own, floor = own + block @ block, max(floor, block[-1] * share)
        between = ((values**2).sum() - own * share**2) / (1 - share)
        above = values[values > floor * (1 + 1e-9)]
        return ((above - floor) / (1 - share)) ** 2, float(between)
