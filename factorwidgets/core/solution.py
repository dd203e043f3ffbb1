"""A study and its axes, with what a method decided between the two."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, ratio
from ..errors import InputError, Note, listing
from ..tables.encoded import Cells
from ..tables.prepared import PreparedTable
from .axes import Axes
from .covariance import Covariance, WeightedColumns
from .observed import Links, effective_sizes, observed_links


@dataclass(frozen=True, eq=False)
class Triplet:
    """A method's whole contribution: how much each column counts."""

    parts: Sequence[WeightedColumns]
    scaled: Mask  # over the space's columns: the numbers that are divided by their deviation
    level_mass: float = 1.0
    dilated: bool = False  # whether categories lie at their mean over the root of the eigenvalue


def usual_weights(prepared: PreparedTable, covariance: Covariance, scaled: Mask) -> Floats:
    """The usual weight of each column: 1 / variance, a count's margin, 1 / a level's share."""
    centred, variances = covariance.centred, covariance.variances
    if not np.isfinite(variances).all():
        names = prepared.source.columns[prepared.table.variable[~np.isfinite(variances)]]
        raise InputError(f"The values of {listing(names)} are too large to square. Rescale them.")
    metric = np.where(scaled, ratio(1, variances, undefined=0), variances > 0)
    metric[centred.levels] = ratio(variances > 0, centred.means, undefined=0)[centred.levels]
    if counts := centred.count_block:
        total = counts.table_means[counts.tables] if centred.row_totals is None else 1
        metric[centred.counts] = ratio(counts.means, total, undefined=0)
    metric[prepared.excluded | centred.nonresponse] = 0
    return metric


def numbers_of(prepared: PreparedTable) -> Mask:
    """Which of the space's columns are numbers."""
    return np.arange(len(prepared.table.variable)) < len(prepared.table.numeric)


def active_part(prepared: PreparedTable, covariance: Covariance, scaled: Mask) -> WeightedColumns:
    """All the active columns, with their usual weights."""
    columns = np.flatnonzero(prepared.active[prepared.table.variable])
    return WeightedColumns.where(columns, usual_weights(prepared, covariance, scaled))


def count_variables(prepared: PreparedTable, covariance: Covariance, columns: Ints) -> int:
    """How many variables with more than one level those columns belong to; at least 1."""
    varying = (covariance.variances > 0) & ~covariance.centred.nonresponse
    return max(len(np.unique(prepared.table.variable[columns[varying[columns]]])), 1)


class Solution:
    """Everything that results are computed from."""

    def __init__(self, prepared: PreparedTable, covariance: Covariance, triplet: Triplet) -> None:
        self.prepared, self.triplet = prepared, triplet
        self.dilated, self.level_mass = triplet.dilated, triplet.level_mass
        centred, variances, variable = (
            covariance.centred,
            covariance.variances,
            prepared.table.variable,
        )
        parts = [part for part in triplet.parts if variances[part.columns].any()]
        if not parts:
            raise InputError(_no_inertia(prepared))
        self.axes = Axes(covariance, parts, prepared.options.n_components, prepared.options.flip)

        self.active_columns = prepared.active[variable] & ~prepared.excluded & ~centred.nonresponse
        self.active_columns[centred.levels] &= centred.means[centred.levels] > 0
        self.notes: list[Note] = []
        varying = np.zeros(len(prepared.active), dtype=bool)
        varying[variable[(variances > 0) & ~centred.nonresponse]] = True
        self._void_counts = centred.means[centred.counts] == 0
        if self._void_counts.any():
            names = listing(prepared.source.columns[prepared.table.counted[self._void_counts]])
            self.notes.append(Note(f"Columns with no counts set aside: {names}."))
        varying[prepared.table.counted] = True
        if len(constant := np.unique(variable[~varying[variable]])):
            names = listing(prepared.source.columns[constant])
            self.notes.append(Note(f"Constant columns have no effect: {names}.", warns=False))

    def for_rows(self, prepared: PreparedTable, completed: Cells) -> "Solution":
        """The same axes, for another part of the table's rows."""
        solution = copy.copy(self)
        vars(solution).pop("unplaced", None)
        solution.prepared, solution.axes = (
            prepared,
            self.axes.for_rows(completed, prepared.rows.masses),
        )
        return solution

    @cached_property
    def scales(self) -> Floats:
        """What each column is multiplied by once centred; NaN for a column with no counts."""
        deviations = np.sqrt(self.axes.covariance.variances)
        scales = np.where(self.triplet.scaled, ratio(1, deviations, undefined=0), 1.0)
        scales[self.axes.centred.counts][self._void_counts] = np.nan
        return scales

    @cached_property
    def unplaced(self) -> Mask:
        """The rows that have no coordinates."""
        rows = self.prepared.rows
        return rows.aside if rows.row_totals is None else rows.aside | (rows.row_totals == 0)

    @cached_property
    def sample_size(self) -> float:
        return self.prepared.rows.sample_size(self.prepared.rows.active)

    @cached_property
    def effective_sizes(self) -> Floats:
        """For each axis, the number of observations that its tests rest on."""
        return effective_sizes(self.prepared, self.axes)

    @cached_property
    def nonresponse(self) -> Mask:
        """Over all levels: the ``(missing)`` ones, but for those that count as an answer."""
        everyone = np.full(len(self.prepared.active), self.prepared.options.missing != "mean")
        answers = self.active_columns[self.axes.centred.levels]
        return self.prepared.table.missing_levels(everyone) & ~answers

    @cached_property
    def observed(self) -> Links | None:
        """The links of the variables that have gaps, on their observed values."""
        return self._observed(np.ones_like(self.prepared.active))

    @cached_property
    def observed_supplementary(self) -> Links | None:
        """Those that replace a filled column's on the maps. FactoMineR's rule replaces none."""
        return (
            None
            if self.prepared.options.missing == "mean"
            else self._observed(~self.prepared.active)
        )

    def _observed(self, among: Mask) -> Links | None:
        table = self.prepared.table
        levels = table.variable[self.axes.centred.levels][self.nonresponse]
        positions = np.concatenate([table.numeric[table.cells.has_missing], levels])
        if not len(positions := positions[among[positions]]):
            return None
        return observed_links(self.prepared, self.axes, positions, self.nonresponse)

    def links(self, found: Links | None) -> Links:
        """Every column's links with the axes: those found, or else the completed table's."""
        axes, levels = self.axes, self.axes.centred.levels
        means, between = np.full_like(axes.covariances, np.nan), axes.correlations**2
        means[levels] = axes.level_means(axes.covariances)
        between[levels] = means[levels] * axes.covariances[levels] / axes.eigenvalues
        deviations = np.sqrt(axes.covariance.variances)[:, None].repeat(axes.n_axes, axis=1)
        sizes = np.full_like(means, np.nan)
        columns = np.arange(axes.centred.width)
        links = Links(columns, axes.correlations.copy(), between, means, deviations, sizes)
        if found:
            for every, some in zip(links[1:], found[1:], strict=True):
                every[found.columns] = some
        between[levels] = np.where(self.nonresponse[:, None], 0, np.nan_to_num(between[levels]))
        return links

    @cached_property
    def shown_links(self) -> Links:
        return self.links(self.observed_supplementary)

    @cached_property
    def held_levels(self) -> Ints:
        """The levels that an active or supplementary row holds."""
        centred = self.axes.centred
        held = centred.means[centred.levels] > 0
        for level in np.flatnonzero(~held).tolist():
            held[level] = (self.rows_of_level(level) & self.prepared.rows.supplementary).any()
        return np.flatnonzero(held)

    @cached_property
    def unweighted_levels(self) -> dict[int, Ints]:
        """For each of ``held_levels`` that only supplementary rows hold, those rows."""
        centred = self.axes.centred
        lines = np.flatnonzero(centred.means[centred.levels][self.held_levels] == 0)
        holders = {
            int(line): np.flatnonzero(self.rows_of_level(self.held_levels[line]) & ~self.unplaced)
            for line in lines
        }
        return {line: rows for line, rows in holders.items() if len(rows)}

    def rows_of_level(self, level: int) -> Mask:
        table = self.prepared.table
        line = np.searchsorted(table.starts, level, "right") - 1
        return table.cells.codes[line] == int(level - table.starts[line])

    def category_means(self, coefficients: Floats, covariances: Floats) -> Floats:
        """The mean of some scores over each of ``held_levels``."""
        means = self.axes.level_means(covariances)[self.held_levels]
        for line, rows in self.unweighted_levels.items():
            means[line] = self.axes.centred.take(rows).scores(coefficients).mean(axis=1)
        return means


def _no_inertia(prepared: PreparedTable) -> str:
    names = listing(prepared.source.columns[prepared.active])
    if not prepared.active[prepared.table.counted].any():
        return f"The table has no inertia: the active columns ({names}) do not vary."
    message = f"The table has no inertia: all rows have the same profile over {names}."
    if prepared.active.sum() == 1:
        message += " For counts in long form, use CA.from_records with freq_weights=."
    return message
