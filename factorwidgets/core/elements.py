"""Result tables for rows, columns, categories and variables.

Each table is computed when first asked for and kept as an array. The pandas object is made anew
on every access, so editing one never changes the analysis.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, Generic, Self, TypeVar, overload

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask, count, ratio, sum_by
from ..errors import Frozen, InputError
from ..tables.options import as_tuple, whole_number
from ..tables.rows import imputed_shares
from .fit import Fit

Labelled = TypeVar("Labelled", pd.DataFrame, "pd.Series[Any]")


def dimensions(count: int) -> "pd.Index[str]":
    """``dim1``, ``dim2``..."""
    return pd.Index([f"dim{axis}" for axis in range(1, count + 1)])


def by_axis(values: Floats, index: "pd.Index[Any]") -> pd.DataFrame:
    """A table with one column for each axis, which takes over ``values``."""
    return pd.DataFrame(values, index.view(), dimensions(values.shape[1]), copy=False)


def axis_index(axis: Any, kept: int) -> int:
    """The position of an axis that the user numbered from 1."""
    if isinstance(axis, str) and axis.removeprefix("dim").isdecimal():
        axis = int(axis.removeprefix("dim"))
    if whole_number(axis, "An axis") > kept:
        raise InputError(
            f"Axis {axis} was asked for, and this analysis keeps {kept}. Raise n_components, if "
            "the table has more."
        )
    return int(axis) - 1


class Result(Generic[Labelled]):
    """Like a property, for a method that returns an array with one line for each element."""

    def __init__(self, compute: Callable[[Any], Any]) -> None:
        self.compute, self.name, self.__doc__ = compute, compute.__name__, compute.__doc__

    @overload
    def __get__(self, elements: None, owner: type) -> Self: ...
    @overload
    def __get__(self, elements: "Elements", owner: type) -> Labelled: ...
    def __get__(self, elements: "Elements | None", owner: type) -> Any:
        if elements is None:
            return self
        values = elements._array(self.name)
        if values.ndim == 2:
            return by_axis(values.copy("K"), elements._index)
        return pd.Series(values, index=elements._index.view(), name=self.name, copy=True)


table = Result[pd.DataFrame]
series = Result["pd.Series[Any]"]


class Elements(Frozen):
    """Results for one kind of element."""

    def __init__(self, fit: Fit, index: "pd.Index[Any]") -> None:
        self._fit, self._axes, self._index = fit, fit.axes, index
        self._arrays: dict[str, Any] = {}

    def _array(self, name: str) -> Any:
        if name not in self._arrays:
            self._arrays[name] = getattr(type(self), name).compute(self)
        return self._arrays[name]

    def _if_active(self, values: Floats) -> Floats:
        """Blank the supplementary lines of a new array."""
        values[self._array("supplementary")] = np.nan
        return values

    def __len__(self) -> int:
        return len(self._index)

    def __repr__(self) -> str:
        names = [name for name in dir(type(self)) if not name.startswith("_")]
        return f"<{type(self).__name__} ({len(self):,}): {', '.join(names)}>"


class Points(Elements):
    """Elements that have a place in the full space, of which the axes show a part."""

    @table
    def cos2(self) -> Floats:
        """The share of the squared distance that lies along each axis; NaN at the origin."""
        cos2 = self._array("coord") ** 2
        cos2 *= ratio(1, self._array("dist") ** 2)[:, None]
        return np.minimum(cos2, 1, out=cos2)

    def quality(self, axes: Iterable[int] | int = (1, 2)) -> "pd.Series[float]":
        """The sum of ``cos2`` over those axes, numbered from 1."""
        if self._axes.k == 1 and axes == (1, 2):
            axes = 1
        chosen = sorted({axis_index(axis, self._axes.k) for axis in as_tuple(axes)})
        quality = self._array("cos2")[:, chosen].sum(axis=1)
        return pd.Series(quality, index=self._index.view(), name="quality")


class Rows(Points):
    """Results for rows. A row that was set aside is NaN throughout."""

    def __init__(self, fit: Fit) -> None:
        super().__init__(fit, fit.study.source.index)

    @table
    def coord(self) -> Floats:
        """Principal coordinates: on each axis their variance is its eigenvalue."""
        scores, unplaced = self._axes.score_matrix, self._fit.unplaced
        return (np.where(unplaced, np.nan, scores) if count(unplaced) else scores).T

    @table
    def contrib(self) -> Floats:
        """The percentage of each axis's inertia; NaN unless active."""
        shares = self._array("coord") ** 2
        shares *= 100 / self._axes.values
        shares *= self._axes.space.masses[:, None]
        return self._if_active(shares)

    @series
    def dist(self) -> Floats:
        """The distance from the origin, in the full space."""
        return np.where(self._fit.unplaced, np.nan, np.sqrt(self._axes.norms))

    @series
    def mass(self) -> Floats:
        """The row's weight; those of the active rows sum to 1."""
        return np.where(self._fit.study.rows.aside, np.nan, self._axes.space.masses)

    @series
    def inertia(self) -> Floats:
        """Mass times squared distance; NaN unless active."""
        return self._if_active(self._array("mass") * self._axes.norms)

    @series
    def imputed(self) -> Floats:
        """The share of the active variables whose value is imputed. Maps mark it from a half."""
        study = self._fit.study
        shares = imputed_shares(study.table, study.imputed, study.active)
        return np.where(study.rows.aside, np.nan, shares)

    @series
    def supplementary(self) -> Mask:
        """Whether the row is only projected."""
        return self._fit.study.rows.supplementary


class _Contributors(Points):
    """Results for some of the space's columns."""

    def __init__(self, fit: Fit, columns: Ints, index: "pd.Index[Any]") -> None:
        super().__init__(fit, index)
        self._columns = columns

    @table
    def contrib(self) -> Floats:
        """The percentage of each axis's inertia; NaN if supplementary."""
        return self._if_active(self._axes.contributions[self._columns])

    @series
    def inertia(self) -> Floats:
        """The part of the total inertia that it brings; NaN if supplementary."""
        return self._if_active((self._axes.metric * self._axes.products.variances)[self._columns])

    @series
    def supplementary(self) -> Mask:
        """Whether it is only projected."""
        return ~self._fit.active_columns[self._columns]


class Columns(_Contributors):
    """Results for columns of numbers and of counts."""

    def __init__(self, fit: Fit) -> None:
        variable = fit.study.table.variable[: fit.axes.space.levels.start]
        columns = np.argsort(variable, kind="stable")
        super().__init__(fit, columns, fit.study.source.columns[variable[columns]])

    @table
    def coord(self) -> Floats:
        """Principal coordinates. For a scaled number, its correlation with each axis."""
        cor, dist = self._array("cor"), self._array("dist")[:, None]
        return np.where(dist == 0, 0, cor * dist)

    @table
    def cor(self) -> Floats:
        """The correlation with each axis; of a supplementary number, on its observed values."""
        return self._fit.shown_links.correlations[self._columns]

    @series
    def dist(self) -> Floats:
        """The distance from the origin: the standard deviation, as analysed."""
        fit, deviations = self._fit, self._fit.shown_links.deviations[:, 0]
        return np.where(fit.weighting.scaled, deviations > 0, deviations * fit.scales)[
            self._columns
        ]

    @series
    def mass(self) -> Floats:
        """The column's weight in the analysis; 0 if supplementary."""
        scales = np.nan_to_num(self._fit.scales[self._columns])
        return ratio(self._axes.metric[self._columns], scales**2, undefined=0)


class Categories(_Contributors):
    """Results for the levels of categorical variables, indexed by (variable, level)."""

    def __init__(self, fit: Fit) -> None:
        self._levels = fit.held_levels
        index = fit.study.table.categories[self._levels]
        super().__init__(fit, self._levels + fit.axes.space.levels.start, index)
        self._shares = fit.axes.space.means[self._columns]

    @table
    def coord(self) -> Floats:
        """The mean of the category's rows; in MCA, over the root of the eigenvalue."""
        return self._means / np.sqrt(self._axes.values) if self._fit.dilated else self._means

    @series
    def dist(self) -> Floats:
        """The distance from the origin, in the full space."""
        fit, shares = self._fit, self._shares
        if fit.dilated:
            return ratio(np.sqrt(self._axes.products.variances[self._columns]), shares)
        squares = self._axes.products.links(self._axes.active, self._columns)
        squares[self._axes.products.variances[self._columns] == 0] = 0
        norms = ratio(squares, shares**2)
        for line, rows in fit.unweighted_levels.items():
            centre = fit.axes.space.take(rows).centred(self._axes.active.columns).mean(axis=1)
            norms[line] = self._axes.active.metric @ centre**2
        return np.sqrt(self._axes.above_rounding(norms))

    @series
    def mass(self) -> Floats:
        """The share of the active rows in the category; in MCA, over the number of variables."""
        return self._shares * self._fit.level_mass

    @table
    def vtest(self) -> Floats:
        """How many standard errors the category's mean lies from the origin."""
        freedom = np.maximum(self._fit.effective_sizes - 1, 0)
        return self._axes.correlations[self._columns] * np.sqrt(freedom)

    @cached_property
    def _means(self) -> Floats:
        return self._fit.category_means(self._axes.loadings, self._axes.covariances)


class Variables(Elements):
    """Each source variable's link with the axes."""

    def __init__(self, fit: Fit) -> None:
        self._positions, self._owner = np.unique(fit.study.table.variable, return_inverse=True)
        super().__init__(fit, fit.study.source.columns[self._positions])

    @table
    def coord(self) -> Floats:
        """The squared correlation of a number, the correlation ratio η² of a categorical."""
        links = self._fit.shown_links.between
        return np.where(self._ranks[:, None] > 0, np.minimum(self._summed(links), 1), np.nan)

    @table
    def contrib(self) -> Floats:
        """The percentage of each axis's inertia; NaN if supplementary."""
        return self._if_active(self._summed(self._axes.contributions))

    @table
    def cos2(self) -> Floats:
        """``coord`` squared, over the variable's rank: 1, or its levels less one."""
        return ratio(self._array("coord") ** 2, self._ranks[:, None])

    @series
    def supplementary(self) -> Mask:
        """Whether the variable is only projected."""
        return ~self._fit.study.active[self._positions]

    @cached_property
    def _ranks(self) -> Floats:
        varying = self._axes.products.variances > 0
        varying[self._axes.space.levels] &= ~self._fit.nonresponse
        levels = np.bincount(self._owner, varying)
        return np.maximum(levels - np.isin(self._positions, self._fit.study.table.categorical), 0)

    def _summed(self, values: Floats) -> Floats:
        return sum_by(self._owner, values, len(self))
