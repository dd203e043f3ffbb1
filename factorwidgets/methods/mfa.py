"""Multiple factor analysis."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from ..analysis.base import Given
from ..analysis.factor import Analysis
from ..analysis.grouped import GroupedAnalysis
from ..core.triplet import Triplet, by_first_eigenvalue
from ..errors import quietly
from ..options import CommonOptions, Excluded, Group, Groups
from ..results.declare import Call
from ..results.groups import ByGroup
from ..tables.schema import Kind
from .ca import CountAnalysis
from .famd import FAMD
from .mca import MCA
from .pca import PCA


class MFA(GroupedAnalysis):
    """Multiple factor analysis of several groups of columns on the same rows.

    Each group is divided by the first eigenvalue of its own analysis, so that none can make the
    first axis alone, and the groups are then analysed together (Escofier and Pagès).

    Parameters
    ----------
    data : DataFrame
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

    _title = "MFA"

    def __init__(
        self,
        data: Any,
        groups: Groups = None,
        *,
        exclude: Excluded = (),
        **options: Unpack[CommonOptions],
    ) -> None:
        super().__init__(data, groups, exclude=exclude, **options)

    def _weigh(self, triplet: Triplet) -> Triplet:
        return triplet.balanced(by_first_eigenvalue)

    @property
    def separate(self) -> Mapping[Hashable, Analysis]:
        """Each group's own analysis, with the rows weighted as they are here."""
        return ByGroup(list(self.solution.balance.own), self._separate)

    @cached_property
    def _separates(self) -> dict[Hashable, Analysis]:
        return {}

    def _separate(self, name: Hashable) -> Analysis:
        if name in self._separates:
            return self._separates[name]
        prepared = self.solution.whole("separate").prepared
        source, kinds = prepared.source, prepared.schema.kinds
        positions = np.intersect1d(prepared.schema.groups[name], prepared.table.variable)
        numeric = source.columns[positions[kinds[positions] != Kind.CATEGORICAL]].tolist()
        categorical = source.columns[positions[kinds[positions] == Kind.CATEGORICAL]].tolist()
        options: dict[str, Any] = {"n_components": prepared.options.n_components}
        options |= {"numeric": numeric, "categorical": categorical}
        exclude = [pair for pair in prepared.options.exclude if pair[0] in categorical]
        scale = prepared.options.groups[name].scale is not False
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
        cells = self.solution.axes.centred.cells
        filled = prepared.table.part_of(cells, positions) if self._imputer else None
        origin = Call(self.origin(), ["separate", [name], "refit"])
        given = Given(source.only(positions), (), origin, prepared.rows, filled)
        with quietly():
            return self._separates.setdefault(name, method(given, **options))


class MixedAnalysis(FAMD):
    """The analysis of a mixed group whose numbers are only centred, or with levels excluded."""

    def __init__(
        self, data: Any, *, scale: bool = True, exclude: Excluded = (), **options: Any
    ) -> None:
        Analysis.__init__(self, data, scale=scale, exclude=exclude, **options)
