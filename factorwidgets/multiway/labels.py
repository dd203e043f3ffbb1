"""A table column of labels that are only made when they are looked at."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from ..arrays import Ints

_MADE_AT_ONCE = 50_000


def label_column(codes: Ints, spell: Callable[[list[int]], Any]) -> Any:
    """One label for each line of codes: plain objects if there are few."""
    labels = LazyLabels(codes, spell)
    return labels if len(codes) > _MADE_AT_ONCE else pd.Series(np.asarray(labels), dtype=object)


class LabelDtype(ExtensionDtype):
    name = "label"
    type = object

    @classmethod
    def construct_array_type(cls) -> Any:
        return LazyLabels


class LazyLabels(ExtensionArray):
    """Millions of itemsets take a few bytes each. ``.astype(object)`` spells them all out."""

    def __init__(self, codes: Ints, spell: Callable[[list[int]], Any]) -> None:
        self._codes, self._spell = codes, spell

    @classmethod
    def _from_sequence(cls, scalars: Any, *, dtype: Any = None, copy: bool = False) -> Any:
        raise TypeError("Convert the labels with .astype(object) first.")

    @classmethod
    def _concat_same_type(cls, to_concat: Sequence[Self]) -> Any:
        return pd.arrays.NumpyExtensionArray(np.concatenate([np.asarray(x) for x in to_concat]))

    @property
    def dtype(self) -> LabelDtype:
        return LabelDtype()

    @property
    def nbytes(self) -> int:
        return self._codes.nbytes

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, item: Any) -> Any:
        if isinstance(item, int | np.integer):
            return self._spell(self._codes[item].tolist())
        return LazyLabels(self._codes[pd.api.indexers.check_array_indexer(self, item)], self._spell)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.fromiter(map(self._spell, self._codes.tolist()), object, len(self))

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, str | tuple):
            return np.fromiter((label == other for label in np.asarray(self)), bool, len(self))
        return np.asarray(self) == np.asarray(other)

    def isna(self) -> Any:
        return np.zeros(len(self), dtype=bool)

    def take(self, indexer: Any, *, allow_fill: bool = False, fill_value: Any = None) -> Any:
        if allow_fill and (np.asarray(indexer) < 0).any():
            spelt = pd.arrays.NumpyExtensionArray(np.asarray(self))
            return spelt.take(indexer, allow_fill=True, fill_value=fill_value)
        return self[np.asarray(indexer)]

    def copy(self) -> Self:
        return type(self)(self._codes, self._spell)

    def _formatter(self, boxed: bool = False) -> Callable[[Any], str]:
        return str
