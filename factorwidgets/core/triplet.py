"""The textbook's triplet: a centred table, its rows' masses and its columns' weights."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, ratio
from ..errors import InputError, listing, quote
from ..tables.prepared import PreparedTable
from .covariance import Covariance, WeightedColumns

GroupWeight = Callable[[Covariance, WeightedColumns], float]


class Balance:
    """Every group that varies, active or not, and the weight that it gets among the others."""

    def __init__(self, triplet: "Triplet", weight: GroupWeight) -> None:
        prepared, covariance = triplet.prepared, triplet.covariance
        self.covariance, self._weight = covariance, weight
        self.names = list(prepared.options.groups)
        self.supplementary = prepared.options.supplementary
        owner = prepared.schema.group_of[prepared.table.variable]
        self.own: dict[Hashable, WeightedColumns] = {}  # as in the group's own analysis
        for number, name in enumerate(self.names):
            columns = np.flatnonzero(owner == number)
            group = WeightedColumns.where(columns, triplet.usual_weights)
            if covariance.variances[group.columns].any():
                only_levels = columns[0] >= covariance.centred.levels.start
                self.own[name] = group.times(1 / triplet.n_variables(columns) if only_levels else 1)
        self.active = [name for name in self.own if name not in self.supplementary]

    def weighted(self, name: Hashable) -> WeightedColumns:
        """That group, as it enters the common analysis."""
        if not np.isfinite(weight := self._weight(self.covariance, self.own[name])):
            raise InputError(f"Group {quote(name)} does not vary on these rows.")
        return self.own[name].times(weight)

    @cached_property
    def lg(self) -> Floats:
        """Between every two groups, of shape (n_groups, n_groups)."""
        lg = np.zeros((len(self.names), len(self.names)))
        varying = [at for at, name in enumerate(self.names) if name in self.own]
        lg[np.ix_(varying, varying)] = self.covariance.lg(list(map(self.weighted, self.own)))
        return lg


def by_first_eigenvalue(covariance: Covariance, group: WeightedColumns) -> float:
    """MFA's weight, under which no group brings more than 1 to an axis."""
    return 1 / next(iter(covariance.decompose([group], 0).values), np.nan)


@dataclass(frozen=True, eq=False)
class Triplet:
    """All that a method decides before the axes are found.

    ``covariance`` stands for the centred table under its masses. ``groups`` are the active columns
    with their weights: a single entry, unless the groups are ``balanced``.
    """

    prepared: PreparedTable
    covariance: Covariance
    scaled: Mask  # over the columns: the numbers that are divided by their deviation
    usual_weights: Floats  # of every column, supplementary ones too
    groups: Mapping[Hashable, WeightedColumns]
    balance: Balance | None = None
    level_mass: float | None = None  # if set, levels are columns of this mass times their share
    squared: bool = False  # whether the analysis is reported as that of the Burt table

    def reweighted(self, factors: Floats | float) -> "Triplet":
        """With each column's weight multiplied by a positive number: one for all, or one each."""
        if isinstance(factors, float):
            return replace(self, groups={n: one.times(factors) for n, one in self.groups.items()})
        groups = {
            n: replace(g, weights=g.weights * factors[g.columns]) for n, g in self.groups.items()
        }
        return replace(self, groups=groups, usual_weights=self.usual_weights * factors)

    def balanced(self, weight: GroupWeight) -> "Triplet":
        """With the user's groups, each multiplied by its weight."""
        balance = Balance(self, weight)
        groups = {name: balance.weighted(name) for name in balance.active}
        return replace(self, groups=groups, balance=balance)

    def n_variables(self, columns: Ints) -> int:
        """How many variables that vary those columns belong to; at least 1."""
        varying = (self.covariance.variances > 0) & ~self.covariance.centred.nonresponse
        return max(len(np.unique(self.prepared.table.variable[columns[varying[columns]]])), 1)

    def varying(self) -> "Triplet":
        """Without the groups that do not vary. A table that has none left is refused."""
        variances, prepared = self.covariance.variances, self.prepared
        if groups := {n: one for n, one in self.groups.items() if variances[one.columns].any()}:
            return replace(self, groups=groups)
        names = listing(prepared.source.columns[prepared.active])
        if not prepared.active[prepared.table.counted].any():
            raise InputError(f"The table has no inertia: the active columns ({names}) do not vary.")
        message = f"The table has no inertia: all rows have the same profile over {names}."
        if prepared.active.sum() == 1:
            message += " For counts in long form, use CA.from_records with freq_weights=."
        raise InputError(message)


def usual_weights(scaled: Mask, levels: Mask, variances: Floats, means: Floats) -> Floats:
    """One over the variance of a scaled number or over the share of a level, and otherwise 1."""
    return ratio(1, np.where(scaled, variances, np.where(levels, means, 1)), undefined=0)


def usual_triplet(prepared: PreparedTable, covariance: Covariance, scaled: Mask) -> Triplet:
    """All the active columns together. A column of counts weighs its margin."""
    centred, variances, variable = covariance.centred, covariance.variances, prepared.table.variable
    if not np.isfinite(variances).all():
        names = prepared.source.columns[variable[~np.isfinite(variances)]]
        raise InputError(f"The values of {listing(names)} are too large to square. Rescale them.")
    levels = np.arange(centred.width) >= centred.levels.start
    weights = usual_weights(scaled, levels, variances, centred.means) * (variances > 0)
    if counts := centred.count_block:
        total = counts.table_means[counts.tables] if centred.row_totals is None else 1
        weights[centred.counts] = ratio(counts.means, total, undefined=0)
    weights[prepared.excluded | centred.nonresponse] = 0
    active = WeightedColumns.where(np.flatnonzero(prepared.active[variable]), weights)
    return Triplet(prepared, covariance, scaled, weights, {None: active})


def numbers_of(prepared: PreparedTable) -> Mask:
    """Which of the centred table's columns are numbers."""
    return np.arange(len(prepared.table.variable)) < len(prepared.table.numeric)
