"""Row results of a Dask frame: each partition's own, by the usual code, computed on demand."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from ..errors import Frozen
from .groups import ByGroup


class LazyRows(Frozen):
    """``rows`` of a Dask frame. Each result is a Dask frame or series: call ``.compute()``.

    ``by_partition(result)`` applies a function to the analysis of each partition. Whatever is no
    result table is the sample's, which the charts draw.
    """

    def __init__(self, by_partition: Callable[[Callable[[Any], Any]], Any], sample: Any) -> None:
        self._by_partition, self._sample = by_partition, sample

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in dir(self._sample):
            return object.__getattribute__(self if name.startswith("_") else self._sample, name)
        return self._by_partition(lambda one: getattr(one.rows, name))

    def __dir__(self) -> list[str]:
        return dir(self._sample)

    def quality(self, axes: Any = (1, 2)) -> Any:
        """See ``Rows.quality``."""
        return self._by_partition(lambda one: one.rows.quality(axes))

    @property
    def partial_within_inertia(self) -> Mapping[Hashable, Any]:
        """See ``PartialRows.partial_within_inertia``."""

        def of(name: Hashable) -> Any:
            return self._by_partition(lambda one: one.rows.partial_within_inertia[name])

        return ByGroup(list(self._sample.partial_within_inertia), of)

    def __len__(self) -> int:
        return len(self._sample)
