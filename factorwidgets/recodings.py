"""How a user asks for a column to be recoded. ``tables/recode.py`` does it."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from numbers import Integral, Real
from typing import Any

from .errors import InputError, listing, plain, quote


def _listed(values: Any) -> tuple[Any, ...]:
    single = isinstance(values, str | bytes) or not isinstance(values, Iterable)
    return tuple(map(plain, [values] if single else values))


@dataclass(frozen=True, init=False)
class Bin:
    """Cut a column of numbers into ordered classes.

    Parameters
    ----------
    cuts : int, or list of numbers
        A number asks for so many quantile classes, closed on the right as by ``pd.qcut``. A list
        gives the inner cut points, in increasing order; each class is then closed on the left.
    labels : list, optional
        One for each class. By default they give its limits.

    Examples
    --------
    >>> recode = {"age": fw.Bin([30, 65]), "income": fw.Bin(3)}
    >>> mca = fw.MCA(fw.datasets.election()[["age", "income", "vote"]], recode=recode)
    >>> list(mca.categories.coord.loc["age"].index)
    ['under 30', '30 to under 65', '65 or more']
    """

    cuts: int | tuple[float, ...]
    labels: tuple[Hashable, ...] | None

    def __init__(self, cuts: int | Iterable[float], labels: Iterable[Hashable] | None = None):
        points = _listed(cuts) if isinstance(cuts, Iterable) else plain(cuts)
        vars(self).update(cuts=points, labels=None if labels is None else _listed(labels))

    def fault(self) -> str:
        """What is wrong with it, whatever the column holds; empty if nothing is.

        Examples
        --------
        >>> fw.Bin([30, 25]).fault()
        'the cut points must increase, and 25 follows 30'
        """
        cuts, labels = self.cuts, self.labels
        if not isinstance(cuts, tuple):
            if isinstance(cuts, bool) or not isinstance(cuts, Integral) or cuts < 2:
                return f"give 2 classes or more, or a list of cut points, not {quote(cuts)}"
        elif odd := [one for one in cuts if not (isinstance(one, Real) and isfinite(one))]:
            return f"give the inner cut points alone, as finite numbers, not {quote(odd[0])}"
        elif not cuts:
            return "the list of cut points is empty"
        elif back := [pair for pair in pairwise(cuts) if pair[1] <= pair[0]]:
            return f"the cut points must increase, and {back[0][1]} follows {back[0][0]}"
        classes = len(cuts) + 1 if isinstance(cuts, tuple) else cuts
        if labels is not None and not len(labels) == len(set(map(str, labels))) == classes:
            return f"its {classes} classes need {classes} different labels, not {listing(labels)}"
        return ""


@dataclass(frozen=True, init=False)
class Merge:
    """Join some levels of a categorical variable.

    Parameters
    ----------
    levels : dict, optional
        Each new level, and those that it replaces. ``"(missing)"`` stands for the gaps.
    rare : float, optional
        Levels that then hold less than this share of the answers are joined too.
    into : default "other"
        The level that the rare ones make. In ``project``, levels never seen go there.

    Examples
    --------
    >>> recode = {"island": fw.Merge({"north": ["Dream", "Torgersen"]})}
    >>> mca = fw.MCA(fw.datasets.penguins()[["species", "island"]], recode=recode)
    >>> list(mca.categories.coord.loc["island"].index)
    ['Biscoe', 'north']
    """

    levels: dict[Hashable, tuple[Hashable, ...]]
    rare: float | None
    into: Hashable

    def __init__(
        self,
        levels: Mapping[Hashable, Any] | None = None,
        rare: float | None = None,
        into: Hashable = "other",
    ) -> None:
        if not isinstance(levels := {} if levels is None else levels, Mapping):
            raise InputError("Merge takes a dict, as in {'manual': ['farm', 'factory']}, or rare=.")
        joined = {plain(new): _listed(old) for new, old in levels.items()}
        vars(self).update(levels=joined, rare=plain(rare), into=plain(into))

    def fault(self) -> str:
        """What is wrong with it, whatever the column holds; empty if nothing is.

        Examples
        --------
        >>> fw.Merge(rare=5).fault()
        'rare is a share between 0 and 1, such as 0.05, not 5'
        """
        rare: Any = self.rare
        if rare is not None and not (isinstance(rare, Real) and 0 < float(rare) < 1):
            return f"rare is a share between 0 and 1, such as 0.05, not {quote(rare)}"
        old = [level for some in self.levels.values() for level in some]
        if twice := [level for level in old if old.count(level) > 1]:
            return f"the level {quote(twice[0])} is merged twice"
        return "" if old or rare else "name the levels to merge, or give rare="


def checked_recodings(recode: Any, _: str) -> dict[Hashable, Bin | Merge]:
    if not isinstance(recode := {} if recode is None else recode, Mapping):
        raise InputError("recode maps columns to their recodings, as in {'age': fw.Bin(4)}.")
    for name, how in recode.items():
        known = isinstance(how, Bin | Merge)
        if (
            fault := how.fault()
            if known
            else f"give fw.Bin(...) or fw.Merge(...), not {quote(how)}"
        ):
            raise InputError(f"Column {quote(name)} cannot be recoded: {fault}.")
    return dict(recode)
