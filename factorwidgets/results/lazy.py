"""Row results of a Dask frame: each partition's own, by the usual code, computed on demand."""

import copy
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from ..core.partitions import SomeRows, prepared_partition, without_graph
from ..errors import Frozen
from .groups import ByGroup

if TYPE_CHECKING:
    from ..analysis.factor import Analysis


def by_partition(analysis: "Analysis", result: Callable[[Any], Any]) -> Any:
    """A Dask frame or series of ``result(analysis)``, for a result with one line for each row."""
    light = _detached(analysis)
    partitions = analysis.solution.prepared.source.partitions
    return partitions.map_partitions(partial(_run, light, result), meta=result(light).iloc[:0])


def projected(analysis: "Analysis", new_rows: Any) -> Any:
    """``project`` for a Dask frame of new rows."""
    light = _detached(analysis)
    meta = pd.DataFrame(
        columns=light.columns.coord.columns, index=new_rows._meta.index, dtype=float
    )
    return new_rows.map_partitions(partial(_project, light, meta), meta=meta)


def _lazy(name: str) -> Any:
    def result(rows: "LazyRows") -> Any:
        return by_partition(rows._analysis, lambda one: getattr(one.rows, name))

    return property(result)


class LazyRows(Frozen):
    """``rows`` of a Dask frame. Each result is a Dask frame or series: call ``.compute()``."""

    coord, contrib, cos2, dist = map(_lazy, ("coord", "contrib", "cos2", "dist"))
    mass, inertia, supplementary = map(_lazy, ("mass", "inertia", "supplementary"))
    imputed, within_inertia = map(_lazy, ("imputed", "within_inertia"))

    def __init__(self, analysis: "Analysis", sample: Any) -> None:
        self._analysis, self._sample = analysis, sample
        self.array, self.labels = sample.array, sample.labels  # charts draw the sample

    def quality(self, axes: Any = (1, 2)) -> Any:
        return by_partition(self._analysis, lambda one: one.rows.quality(axes))

    @property
    def partial_within_inertia(self) -> Mapping[Hashable, Any]:
        def of(name: Hashable) -> Any:
            return by_partition(self._analysis, lambda one: one.rows.partial_within_inertia[name])

        return ByGroup(list(self._sample.partial_within_inertia), of)

    def __len__(self) -> int:
        return len(self._sample)


def _run(analysis: "Analysis", result: Callable[[Any], Any], part: pd.DataFrame) -> Any:
    if not len(part):
        return result(analysis).iloc[:0]
    solution = analysis.solution
    prepared = prepared_partition(
        solution.prepared, part, cast(SomeRows, solution.prepared.rows).whole
    )
    completed = analysis._imputer.fill(prepared) if analysis._imputer else prepared.table.cells
    return result(_with_fit(analysis, solution.for_rows(prepared, completed)))


def _project(analysis: "Analysis", empty: pd.DataFrame, part: pd.DataFrame) -> pd.DataFrame:
    return analysis.project(part) if len(part) else empty


def _detached(analysis: "Analysis") -> "Analysis":
    solution = analysis.solution
    return _with_fit(
        analysis, solution.for_rows(without_graph(solution.prepared), solution.axes.centred.cells)
    )


def _with_fit(analysis: "Analysis", solution: Any) -> "Analysis":
    """A copy that has none of the results kept so far."""
    other = copy.copy(analysis)
    for name in [
        name for name in vars(other) if hasattr(getattr(type(other), name, 0), "attrname")
    ]:
        delattr(other, name)
    other.solution = solution
    return other
