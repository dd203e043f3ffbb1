"""Correspondence analysis."""

from bisect import bisect
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
import pandas as pd

from ..analysis.factor import Analysis
from ..arrays import Floats, Mask, dense, ratio, require_memory
from ..errors import p_text
from ..inference.counts import Observed, observed_counts, restricted
from ..inference.independence import Independence, independence, weighted_independence
from ..options import CommonOptions, Groups, Names, Options, as_tuple
from ..results.points import dimensions
from ..tables.prepared import PreparedTable
from ..tables.reading import check_header, to_source
from ..tables.records import Records, cross_tabulate
from ..tables.schema import ColumnRules, Kind

_RECORD_OPTIONS = ("freq_weights", "weights", "missing", "keep_empty_rows")


class ChiSquare(NamedTuple):
    """Pearson's test of independence, without continuity correction.

    ``p_value`` allows for thin counts and for weights. It is NaN if the table holds no counts.
    """

    statistic: float
    df: int
    p_value: float


class CountAnalysis(Analysis):
    """The analysis of one count group of an MFA, under that MFA's row masses."""

    _rules = ColumnRules("CA", active=(Kind.COUNTS,), numbers=Kind.COUNTS)

    def _count_reference(self, prepared: PreparedTable) -> Mask:
        return prepared.active[prepared.table.counted]


class CA(CountAnalysis):
    """Correspondence analysis of a contingency table.

    It decomposes χ² / n, the departure of the table from independence. Rows and columns both get
    principal coordinates. ``CA.from_records`` counts the table from one row for each observation.

    Parameters
    ----------
    table
        Counts, as a pandas, Polars or Arrow table or a SciPy sparse matrix.
    groups : dict, optional
        Columns to toggle and colour together. They do not change the result.
    base : number, or one for each row or column, optional
        The observations behind a table of shares. Tests need it; the map does not depend on it.
    {common}

    Examples
    --------
    >>> import factorwidgets as fw
    >>> ca = fw.CA.from_records(fw.datasets.election(), rows="party", columns="self_placement")
    >>> ca.chi2.df
    36
    """

    _own_options = ("base",)
    _records: Records | None = None

    def __init__(
        self,
        table: Any,
        *,
        groups: Groups | None = None,
        base: Any = None,
        **options: Unpack[CommonOptions],
    ) -> None:
        source = to_source(table, keep_sparse=True, in_memory=True)
        self._start(source, {"groups": groups, "base": base, **options})

    @classmethod
    def from_records(
        cls,
        data: Any,
        rows: Names,
        columns: Names,
        *,
        groups: Groups | None = None,
        base: Any = None,
        **options: Unpack[CommonOptions],
    ) -> Self:
        """The CA of the table that crosses ``rows`` with ``columns``.

        Several variables in ``rows`` or ``columns`` are crossed with each other. The weights,
        ``missing`` and ``keep_empty_rows`` apply to the records; the other options, to the table.
        """
        source = to_source(data, in_memory=True)
        check_header(source)
        records = Records(source.keep(), as_tuple(rows), as_tuple(columns), Options())
        analysis = cls._tabulated(records, {"groups": groups, "base": base, **options})
        analysis._warn(since=None)
        return analysis

    @classmethod
    def _tabulated(cls, records: Records, options: Mapping[str, Any]) -> Self:
        own = {name: value for name, value in options.items() if name in _RECORD_OPTIONS}
        records = records._replace(options=records.options.updated(own, ()))
        table, notes = cross_tabulate(records)
        analysis = cls._made(table, {k: v for k, v in options.items() if k not in own}, notes)
        analysis._records = records
        return analysis

    def _run(self, prepared: PreparedTable, earlier: Analysis | None = None) -> None:
        if prepared.options.base is not None:
            observed_counts(prepared)  # refuses a wrong base now, not at the first test
        super()._run(prepared, earlier)

    def _refit(self, changes: Mapping[str, Any]) -> Self:
        if self._records is not None and any(name in changes for name in _RECORD_OPTIONS):
            kept = self.solution.prepared.options.given()
            return self._tabulated(self._records, {**kept, "flip": (), **changes})
        analysis = super()._refit(changes)
        analysis._records = self._records
        return analysis

    @property
    def singular_values(self) -> "pd.Series[float]":
        """The roots of the eigenvalues: the correlations between row and column scores."""
        roots = np.sqrt(self._spectrum)
        return pd.Series(roots, index=dimensions(len(roots)), name="singular_value")

    @property
    def chi2(self) -> ChiSquare:
        """The test of independence between the active rows and columns."""
        df = int(np.prod(self._freedom))
        if self._test is None:
            return ChiSquare(self._pearson, df, np.nan)
        return ChiSquare(self._test.statistic, df, self._test.p_value)

    @cached_property
    def _counts(self) -> Observed:
        return observed_counts(self.solution.prepared)

    @cached_property
    def _test(self) -> Independence | None:
        counts, _, rounding, tally = self._counts
        if counts is None:
            return None
        rows, columns = self.solution.prepared.rows.active, self._active_columns
        if tally is None:
            return independence(counts, (columns, rows), rounding)
        places = self.solution.prepared.table.counted[columns]
        return weighted_independence(restricted(tally, np.flatnonzero(rows), places))

    @property
    def _pearson(self) -> float:
        """χ² of the table as it was given, whatever its cells count."""
        return self._total * self.total_inertia

    @property
    def cramers_v(self) -> float:
        """``sqrt(φ² / min(I - 1, J - 1))``, where ``φ² = χ² / n``."""
        return float(np.sqrt(self.total_inertia / min(self._freedom)))

    @property
    def tschuprow_t(self) -> float:
        """``sqrt(φ² / sqrt((I - 1)(J - 1)))``."""
        return float(np.sqrt(self.total_inertia / np.sqrt(np.prod(self._freedom))))

    @property
    def contingency_coefficient(self) -> float:
        """Pearson's ``sqrt(φ² / (1 + φ²))``."""
        return float(np.sqrt(self.total_inertia / (1 + self.total_inertia)))

    @property
    def expected(self) -> pd.DataFrame:
        """The counts under independence; NaN outside the active table."""
        return self._cells(self._expected())

    @property
    def residuals(self) -> pd.DataFrame:
        """Pearson's ``(observed - expected) / sqrt(expected)``; NaN outside the active table."""
        expected = self._expected()
        return self._cells((self._observed() - expected) / np.sqrt(expected))

    @property
    def cell_contrib(self) -> pd.DataFrame:
        """Each cell's percentage of χ², and so of the inertia."""
        return self.residuals**2 * (100 / self._pearson)

    @property
    def row_profiles(self) -> pd.DataFrame:
        """Each row over its total in the active columns; NaN in the other columns."""
        observed = np.where(self._active_columns, self._observed(), np.nan)
        return self._cells(ratio(observed, np.nansum(observed, axis=1)[:, None]))

    @property
    def column_profiles(self) -> pd.DataFrame:
        """Each column over its total in the active rows; NaN in the other rows."""
        observed = np.where(self.solution.prepared.rows.active[:, None], self._observed(), np.nan)
        return self._cells(ratio(observed, np.nansum(observed, axis=0)))

    @cached_property
    def _total(self) -> float:
        rows = self.solution.prepared.rows
        assert rows.row_totals is not None
        return float(rows.row_totals[rows.active].sum())

    @property
    def _active_columns(self) -> Mask:
        return self.solution.axes.weights[self.solution.axes.centred.counts] > 0

    @property
    def _freedom(self) -> tuple[int, int]:
        return int(self.solution.axes.centred.n_active) - 1, int(self._active_columns.sum()) - 1

    def _observed(self) -> Floats:
        self._require_dense()
        observed = dense(self.solution.prepared.table.cells.counts).T
        return np.where(self.solution.prepared.rows.aside[:, None], np.nan, observed)

    def _expected(self) -> Floats:
        self._require_dense()
        axes = self.solution.axes
        expected = np.outer(self._total * axes.centred.masses, axes.weights[axes.centred.counts])
        return np.where(expected > 0, expected, np.nan)

    def _require_dense(self) -> None:
        n_columns, n_rows = self.solution.prepared.table.cells.counts.shape
        job = f"A dense table of {n_rows:,} × {n_columns:,} cells"
        require_memory(4 * n_rows * n_columns, job, "Use rows.contrib and columns.contrib.")

    def _cells(self, values: Floats) -> pd.DataFrame:
        prepared = self.solution.prepared
        names = prepared.source.columns[prepared.table.counted]
        return pd.DataFrame(values, index=prepared.source.index.view(), columns=names, copy=False)

    def _strength(self) -> str:
        """The association in words. Chance alone makes φ large in a thin table, so it is net."""
        test, phi = self._test, np.sqrt(self.total_inertia)
        sizes = f"φ = {phi:.2f}", f"Cramér’s V = {self.cramers_v:.2f}"
        if test is None:
            reason = self._counts.reason.removesuffix(".")
            return f"{', '.join(sizes)}; the association cannot be tested. {reason}"
        net = np.sqrt(max(test.excess, 0) / test.n)
        verdict = _in_words(net) if test.p_value < 0.05 else "not significant"
        aside = "" if _in_words(net) == _in_words(phi) else f" ({net:.2f} net of chance)"
        return (
            f"The association is {verdict}: {sizes[0]}{aside}, {sizes[1]}; χ² = "
            f"{test.statistic:,.1f} on {self.chi2.df:,} df, {p_text(test.p_value)} {test.how}"
        ).strip()

    def _details(self) -> list[str]:
        return [self._strength(), *super()._details()]


def _in_words(phi: float) -> str:
    """By Cohen's limits."""
    return ("very weak", "weak", "moderate", "strong")[bisect((0.1, 0.3, 0.5), phi)]
