"""A study and its axes, with what a method decided between the two."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, ratio
from ..errors import InputError, Note, listing
from ..tables.study import Study
from ..tables.table import Cells
from .axes import Axes
from .observed import Links, effective_sizes, observed_links
from .products import Part, Products


@dataclass(frozen=True, eq=False)
class Weighting:
    """A method's whole contribution: how much each column counts."""

    parts: Sequence[Part]
    scaled: Mask  # over the space's columns: the numbers that are divided by their deviation
    level_mass: float = 1.0
    dilated: bool = False  # whether categories lie at their mean over the root of the eigenvalue


def unit_metric(study: Study, products: Products, scaled: Mask) -> Floats:
    """The usual weight of each column: 1 / variance, a count's margin, 1 / a level's share."""
    space, variances = products.space, products.variances
    if not np.isfinite(variances).all():
        names = study.source.columns[study.table.variable[~np.isfinite(variances)]]
        raise InputError(f"The values of {listing(names)} are too large to square. Rescale them.")
    metric = np.where(scaled, ratio(1, variances, undefined=0), variances > 0)
    metric[space.levels] = ratio(variances > 0, space.means, undefined=0)[space.levels]
    if counts := space.count_block:
        total = counts.table_means[counts.tables] if space.exposure is None else 1
        metric[space.counts] = ratio(counts.means, total, undefined=0)
    metric[study.excluded | space.nonresponse] = 0
    return metric


def numbers_of(study: Study) -> Mask:
    """Which of the space's columns are numbers."""
    return np.arange(len(study.table.variable)) < len(study.table.numeric)


def active_part(study: Study, products: Products, scaled: Mask) -> Part:
    """All the active columns, with their usual weights."""
    columns = np.flatnonzero(study.active[study.table.variable])
    return Part.where(columns, unit_metric(study, products, scaled))


def count_variables(study: Study, products: Products, columns: Ints) -> int:
    """How many variables with more than one level those columns belong to; at least 1."""
    varying = (products.variances > 0) & ~products.space.nonresponse
    return max(len(np.unique(study.table.variable[columns[varying[columns]]])), 1)


class Fit:
    """Everything that results are computed from."""

    def __init__(self, study: Study, products: Products, weighting: Weighting) -> None:
        self.study, self.weighting = study, weighting
        self.dilated, self.level_mass = weighting.dilated, weighting.level_mass
        space, variances, variable = products.space, products.variances, study.table.variable
        parts = [part for part in weighting.parts if variances[part.columns].any()]
        if not parts:
            raise InputError(_no_inertia(study))
        self.axes = Axes(products, parts, study.options.n_components, study.options.flip)

        self.active_columns = study.active[variable] & ~study.excluded & ~space.nonresponse
        self.active_columns[space.levels] &= space.means[space.levels] > 0
        self.notes: list[Note] = []
        varying = np.zeros(len(study.active), dtype=bool)
        varying[variable[(variances > 0) & ~space.nonresponse]] = True
        self._void_counts = space.means[space.counts] == 0
        if self._void_counts.any():
            names = listing(study.source.columns[study.table.counted[self._void_counts]])
            self.notes.append(Note(f"Columns with no counts set aside: {names}."))
        varying[study.table.counted] = True
        if len(constant := np.unique(variable[~varying[variable]])):
            names = listing(study.source.columns[constant])
            self.notes.append(Note(f"Constant columns have no effect: {names}.", warns=False))

    def over(self, study: Study, completed: Cells) -> "Fit":
        """The same axes, for another part of the table's rows."""
        fit = copy.copy(self)
        vars(fit).pop("unplaced", None)
        fit.study, fit.axes = study, self.axes.over(completed, study.rows.masses)
        return fit

    @cached_property
    def scales(self) -> Floats:
        """What each column is multiplied by once centred; NaN for a column with no counts."""
        deviations = np.sqrt(self.axes.products.variances)
        scales = np.where(self.weighting.scaled, ratio(1, deviations, undefined=0), 1.0)
        scales[self.axes.space.counts][self._void_counts] = np.nan
        return scales

    @cached_property
    def unplaced(self) -> Mask:
        """The rows that have no coordinates."""
        rows = self.study.rows
        return rows.aside if rows.exposure is None else rows.aside | (rows.exposure == 0)

    @cached_property
    def sample_size(self) -> float:
        return self.study.rows.sample_size(self.study.rows.active)

    @cached_property
    def effective_sizes(self) -> Floats:
        """For each axis, the number of observations that its tests rest on."""
        return effective_sizes(self.study, self.axes)

    @cached_property
    def nonresponse(self) -> Mask:
        """Over all levels: the ``(missing)`` ones, but for those that count as an answer."""
        everyone = np.full(len(self.study.active), self.study.options.missing != "mean")
        answers = self.active_columns[self.axes.space.levels]
        return self.study.table.missing_levels(everyone) & ~answers

    @cached_property
    def observed(self) -> Links | None:
        """The links of the variables that have gaps, on their observed values."""
        return self._observed(np.ones_like(self.study.active))

    @cached_property
    def observed_supplementary(self) -> Links | None:
        """Those that replace a filled column's on the maps. FactoMineR's rule replaces none."""
        return None if self.study.options.missing == "mean" else self._observed(~self.study.active)

    def _observed(self, among: Mask) -> Links | None:
        table = self.study.table
        levels = table.variable[self.axes.space.levels][self.nonresponse]
        positions = np.concatenate([table.numeric[table.cells.gappy], levels])
        if not len(positions := positions[among[positions]]):
            return None
        return observed_links(self.study, self.axes, positions, self.nonresponse)

    def links(self, found: Links | None) -> Links:
        """Every column's links with the axes: those found, or else the completed table's."""
        axes, levels = self.axes, self.axes.space.levels
        means, between = np.full_like(axes.covariances, np.nan), axes.correlations**2
        means[levels] = axes.level_means(axes.covariances)
        between[levels] = means[levels] * axes.covariances[levels] / axes.values
        deviations = np.sqrt(axes.products.variances)[:, None].repeat(axes.k, axis=1)
        sizes = np.full_like(means, np.nan)
        columns = np.arange(axes.space.width)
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
        space = self.axes.space
        held = space.means[space.levels] > 0
        for level in np.flatnonzero(~held).tolist():
            held[level] = (self.rows_of_level(level) & self.study.rows.supplementary).any()
        return np.flatnonzero(held)

    @cached_property
    def unweighted_levels(self) -> dict[int, Ints]:
        """For each of ``held_levels`` that only supplementary rows hold, those rows."""
        space = self.axes.space
        lines = np.flatnonzero(space.means[space.levels][self.held_levels] == 0)
        holders = {
            int(line): np.flatnonzero(self.rows_of_level(self.held_levels[line]) & ~self.unplaced)
            for line in lines
        }
        return {line: rows for line, rows in holders.items() if len(rows)}

    def rows_of_level(self, level: int) -> Mask:
        table = self.study.table
        line = np.searchsorted(table.starts, level, "right") - 1
        return table.cells.codes[line] == int(level - table.starts[line])

    def category_means(self, loadings: Floats, covariances: Floats) -> Floats:
        """The mean of some scores over each of ``held_levels``."""
        means = self.axes.level_means(covariances)[self.held_levels]
        for line, rows in self.unweighted_levels.items():
            means[line] = self.axes.space.take(rows).scores(loadings).mean(axis=1)
        return means


def _no_inertia(study: Study) -> str:
    names = listing(study.source.columns[study.active])
    if not study.active[study.table.counted].any():
        return f"The table has no inertia: the active columns ({names}) do not vary."
    message = f"The table has no inertia: all rows have the same profile over {names}."
    if study.active.sum() == 1:
        message += " For counts in long form, use CA.from_records with freq_weights=."
    return message
