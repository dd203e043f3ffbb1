"""The results that MFA adds: groups, partial points and partial axes."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import iadd
from typing import TypeVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, ratio
from ..core.axes import Axes
from ..core.covariance import Covariance, WeightedColumns
from ..core.solution import Solution
from ..errors import InputError, listing, quote, unknown
from .points import Categories, Elements, Points, Rows, by_axis, series, table

T = TypeVar("T")


class UnknownGroup(InputError, KeyError):
    """A ``KeyError`` too, so that ``in`` and ``get`` work on results by group."""

    __str__ = InputError.__str__


class ByGroup(Mapping[Hashable, T]):
    """One result for each group, computed on access."""

    def __init__(self, names: Sequence[Hashable], make: Callable[[Hashable], T]) -> None:
        self._names, self._make = names, make

    def __getitem__(self, name: Hashable) -> T:
        if name not in self._names:
            raise UnknownGroup(str(unknown("such result for the group", name, self._names)))
        return self._make(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<one for each of the groups {listing(self._names)}>"


class Balance:
    """The groups' own parts, and their weights in the common analysis."""

    def __init__(
        self,
        covariance: Covariance,
        names: list[Hashable],
        parts: dict[Hashable, WeightedColumns],
        supplementary: Sequence[Hashable],
    ) -> None:
        self.covariance, self.names, self.supplementary = covariance, names, supplementary
        self.parts = parts  # only those of the groups that vary
        self.active = [name for name in parts if name not in supplementary]

    def part(self, name: Hashable) -> WeightedColumns:
        """That group, divided by its first eigenvalue."""
        part = self.parts[name]
        if not len(values := self.covariance.decompose([part], 0).values):
            raise InputError(f"Group {quote(name)} does not vary on these rows.")
        return part.times(1 / values[0])

    @cached_property
    def lg(self) -> Floats:
        lg = np.zeros((len(self.names), len(self.names)))
        varying = [line for line, name in enumerate(self.names) if name in self.parts]
        lg[np.ix_(varying, varying)] = self.covariance.lg([self.part(name) for name in self.parts])
        return lg


class GroupResults(Points):
    """Results for the groups of an MFA."""

    def __init__(self, solution: Solution, balance: Balance) -> None:
        super().__init__(solution, pd.Index(balance.names, tupleize_cols=False))
        self.balance = balance

    @table
    def coord(self) -> Floats:
        """The group's inertia along each axis: 1 if that is its own first axis."""
        coord = np.zeros((len(self), self._axes.n_axes))
        for line, name in enumerate(self.balance.names):
            if name in self.balance.parts:
                part = self.balance.part(name)
                coord[line] = part.weight * part.weights @ self._axes.covariances[part.columns] ** 2
        return coord / self._axes.eigenvalues

    @table
    def contrib(self) -> Floats:
        """The percentage of each axis's inertia; NaN if supplementary."""
        return self._if_active(100 * self.array("coord") / self._axes.eigenvalues)

    @series
    def dist(self) -> Floats:
        """The root of the group's Lg with itself."""
        return np.sqrt(self.balance.lg.diagonal())

    @table
    def correlation(self) -> Floats:
        """The correlation of the rows with their partial points; NaN if supplementary."""
        correlation = np.full((len(self), self._axes.n_axes), np.nan)
        n_groups, values = len(self.balance.active), self._axes.eigenvalues
        for name, (variance, _) in self._moments.items():
            line = self.balance.names.index(name)
            covariance = n_groups * self.array("coord")[line]
            spread = np.sqrt(np.where(variance > 1e-24 * values, variance, 0) * values)
            correlation[line] = np.minimum(ratio(covariance, spread), 1)
        return correlation

    @series
    def supplementary(self) -> Mask:
        """Whether the group is only projected."""
        return np.array([name in self.balance.supplementary for name in self.balance.names])

    def partial_coefficients(self, name: Hashable) -> Floats:
        """The loadings that give a group's partial points."""
        return len(self.balance.active) * self._axes.restricted(self.balance.parts[name].columns)

    @cached_property
    def _moments(self) -> dict[Hashable, tuple[Floats, Floats]]:
        """For each active group, its partial points' variance and their means by category."""
        moments = {}
        for name in self.balance.active:
            coefficients = self.partial_coefficients(name)
            covariances = self._axes.covariance.covariances(coefficients)
            variance = np.maximum((coefficients * covariances).sum(axis=0), 0)
            moments[name] = variance, self._solution.category_means(coefficients, covariances)
        return moments

    @cached_property
    def within(self) -> Floats:
        """The inertia of the partial points around their rows, on each axis."""
        total = np.sum([variance for variance, _ in self._moments.values()], axis=0)
        within = total - len(self._moments) * self._axes.eigenvalues
        return np.where(within > 1e-12 * total, within, 0)


class _SeenByGroups(Elements):
    """Elements that have one partial point for each active group."""

    _groups: GroupResults

    def partial(self, name: Hashable) -> Floats:
        raise NotImplementedError

    def _spread(self, name: Hashable) -> Floats:
        spread, masses = self.partial(name) - self.array("coord"), self.array("mass")
        spread *= spread
        spread *= np.where(masses > 0, masses, np.nan)[:, None]
        spread *= ratio(100, self._groups.within)
        return spread

    @table
    def within_inertia(self) -> Floats:
        """The percentage of each axis's within-row inertia: large where the groups disagree."""
        return reduce(iadd, map(self._spread, self._groups.balance.active))

    @property
    def partial_within_inertia(self) -> Mapping[Hashable, pd.DataFrame]:
        """``within_inertia``, split by active group."""
        names = self._groups.balance.active
        return ByGroup(names, lambda name: by_axis(self._spread(name), self.labels))


class PartialRows(Rows, _SeenByGroups):
    """Results for the rows of an MFA."""

    def __init__(self, solution: Solution, groups: GroupResults) -> None:
        super().__init__(solution)
        self._groups = groups

    def partial(self, name: Hashable) -> Floats:
        scores = self._axes.centred.scores(self._groups.partial_coefficients(name))
        scores[:, self._solution.unplaced] = np.nan
        return scores.T


def disagreement(rows: Rows, groups: GroupResults, axes: list[int]) -> Floats:
    """Each row's percentage of the partial points' spread, over those axes together."""
    within = groups.within[axes]
    return ratio(np.nan_to_num(rows.array("within_inertia")[:, axes]) @ within, within.sum(), 0)


class PartialCategories(Categories, _SeenByGroups):
    """Results for the categories of an MFA."""

    def __init__(self, solution: Solution, groups: GroupResults) -> None:
        super().__init__(solution)
        self._groups = groups

    def partial(self, name: Hashable) -> Floats:
        return self._groups._moments[name][1]


class PartialAxes(Elements):
    """The first axes of each group's own analysis, indexed by (group, axis)."""

    def __init__(self, solution: Solution, balance: Balance) -> None:
        labels, correlations, weights = [], [], []
        for name, part in balance.parts.items():
            own = Axes(balance.covariance, [part], solution.prepared.options.n_components)
            covariances = own.coefficients.T @ solution.axes.covariances
            correlations.append(
                covariances / np.sqrt(np.outer(own.eigenvalues, solution.axes.eigenvalues))
            )
            weights.append(own.eigenvalues / own.eigenvalues[0] * (name in balance.active))
            labels += [(name, f"dim{axis + 1}") for axis in range(own.n_axes)]
        super().__init__(solution, pd.MultiIndex.from_tuples(labels, names=["group", "axis"]))
        self._correlations, self._weights = np.vstack(correlations), np.concatenate(weights)

    @table
    def cor(self) -> Floats:
        """The correlation with each common axis."""
        return np.clip(self._correlations, -1, 1)

    @table
    def contrib(self) -> Floats:
        """The percentage of each common axis, among these axes; NaN if supplementary."""
        inertias = self._correlations**2 * self._weights[:, None]
        return self._if_active(100 * ratio(inertias, inertias.sum(axis=0)))

    @series
    def supplementary(self) -> Mask:
        """Whether the group is only projected."""
        return self._weights == 0
