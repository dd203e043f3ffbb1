"""The results that MFA adds: groups, partial points and partial axes."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property, reduce
from operator import iadd
from typing import TypeVar

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, ratio
from ..core.axes import Axes
from ..core.elements import Categories, Elements, Points, Rows, by_axis, series, table
from ..core.fit import Fit
from ..core.products import Part, Products
from ..errors import InputError, listing, quote, unknown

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
        products: Products,
        names: list[Hashable],
        parts: dict[Hashable, Part],
        supplementary: Sequence[Hashable],
    ) -> None:
        self.products, self.names, self.supplementary = products, names, supplementary
        self.parts = parts  # only those of the groups that vary
        self.active = [name for name in parts if name not in supplementary]

    def part(self, name: Hashable) -> Part:
        """That group, divided by its first eigenvalue."""
        part = self.parts[name]
        if not len(values := self.products.decompose([part], 0).values):
            raise InputError(f"Group {quote(name)} does not vary on these rows.")
        return part.times(1 / values[0])

    @cached_property
    def lg(self) -> Floats:
        lg = np.zeros((len(self.names), len(self.names)))
        varying = [line for line, name in enumerate(self.names) if name in self.parts]
        lg[np.ix_(varying, varying)] = self.products.lg([self.part(name) for name in self.parts])
        return lg


class GroupResults(Points):
    """Results for the groups of an MFA."""

    def __init__(self, fit: Fit, balance: Balance) -> None:
        super().__init__(fit, pd.Index(balance.names, tupleize_cols=False))
        self._balance = balance

    @table
    def coord(self) -> Floats:
        """The group's inertia along each axis: 1 if that is its own first axis."""
        coord = np.zeros((len(self), self._axes.k))
        for line, name in enumerate(self._balance.names):
            if name in self._balance.parts:
                part = self._balance.part(name)
                coord[line] = part.weight * part.metric @ self._axes.covariances[part.columns] ** 2
        return coord / self._axes.values

    @table
    def contrib(self) -> Floats:
        """The percentage of each axis's inertia; NaN if supplementary."""
        return self._if_active(100 * self._array("coord") / self._axes.values)

    @series
    def dist(self) -> Floats:
        """The root of the group's Lg with itself."""
        return np.sqrt(self._balance.lg.diagonal())

    @table
    def correlation(self) -> Floats:
        """The correlation of the rows with their partial points; NaN if supplementary."""
        correlation = np.full((len(self), self._axes.k), np.nan)
        n_groups, values = len(self._balance.active), self._axes.values
        for name, (variance, _) in self._moments.items():
            line = self._balance.names.index(name)
            covariance = n_groups * self._array("coord")[line]
            spread = np.sqrt(np.where(variance > 1e-24 * values, variance, 0) * values)
            correlation[line] = np.minimum(ratio(covariance, spread), 1)
        return correlation

    @series
    def supplementary(self) -> Mask:
        """Whether the group is only projected."""
        return np.array([name in self._balance.supplementary for name in self._balance.names])

    def _loadings(self, name: Hashable) -> Floats:
        """The loadings that give a group's partial points."""
        return len(self._balance.active) * self._axes.restricted(self._balance.parts[name].columns)

    @cached_property
    def _moments(self) -> dict[Hashable, tuple[Floats, Floats]]:
        """For each active group, its partial points' variance and their means by category."""
        moments = {}
        for name in self._balance.active:
            loadings = self._loadings(name)
            covariances = self._axes.products.covariances(loadings)
            variance = np.maximum((loadings * covariances).sum(axis=0), 0)
            moments[name] = variance, self._fit.category_means(loadings, covariances)
        return moments

    @cached_property
    def _within(self) -> Floats:
        """The inertia of the partial points around their rows, on each axis."""
        total = np.sum([variance for variance, _ in self._moments.values()], axis=0)
        within = total - len(self._moments) * self._axes.values
        return np.where(within > 1e-12 * total, within, 0)


class _SeenByGroups(Elements):
    """Elements that have one partial point for each active group."""

    _groups: GroupResults

    def _partial(self, name: Hashable) -> Floats:
        raise NotImplementedError

    def _spread(self, name: Hashable) -> Floats:
        spread, masses = self._partial(name) - self._array("coord"), self._array("mass")
        spread *= spread
        spread *= np.where(masses > 0, masses, np.nan)[:, None]
        spread *= ratio(100, self._groups._within)
        return spread

    @table
    def within_inertia(self) -> Floats:
        """The percentage of each axis's within-row inertia: large where the groups disagree."""
        return reduce(iadd, map(self._spread, self._groups._balance.active))

    @property
    def partial_within_inertia(self) -> Mapping[Hashable, pd.DataFrame]:
        """``within_inertia``, split by active group."""
        names = self._groups._balance.active
        return ByGroup(names, lambda name: by_axis(self._spread(name), self._index))


class PartialRows(Rows, _SeenByGroups):
    """Results for the rows of an MFA."""

    def __init__(self, fit: Fit, groups: GroupResults) -> None:
        super().__init__(fit)
        self._groups = groups

    def _partial(self, name: Hashable) -> Floats:
        scores = self._axes.space.scores(self._groups._loadings(name))
        scores[:, self._fit.unplaced] = np.nan
        return scores.T


def disagreement(rows: Rows, groups: GroupResults, axes: list[int]) -> Floats:
    """Each row's percentage of the partial points' spread, over those axes together."""
    within = groups._within[axes]
    return ratio(np.nan_to_num(rows._array("within_inertia")[:, axes]) @ within, within.sum(), 0)


class PartialCategories(Categories, _SeenByGroups):
    """Results for the categories of an MFA."""

    def __init__(self, fit: Fit, groups: GroupResults) -> None:
        super().__init__(fit)
        self._groups = groups

    def _partial(self, name: Hashable) -> Floats:
        return self._groups._moments[name][1]


class PartialAxes(Elements):
    """The first axes of each group's own analysis, indexed by (group, axis)."""

    def __init__(self, fit: Fit, balance: Balance) -> None:
        labels, correlations, weights = [], [], []
        for name, part in balance.parts.items():
            own = Axes(balance.products, [part], fit.study.options.n_components)
            covariances = own.loadings.T @ fit.axes.covariances
            correlations.append(covariances / np.sqrt(np.outer(own.values, fit.axes.values)))
            weights.append(own.values / own.values[0] * (name in balance.active))
            labels += [(name, f"dim{axis + 1}") for axis in range(own.k)]
        super().__init__(fit, pd.MultiIndex.from_tuples(labels, names=["group", "axis"]))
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
