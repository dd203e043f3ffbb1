"""MIDOVA's levelwise extraction, on arrays.

An itemset of k items is a prefix of k - 2 and a pair. For each pattern of the prefix, one matrix
product counts every pair at once; the 2^k cells, the bounds and the residue follow from those
counts. Sibling prefixes share the products of their common start.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, require_memory
from ..errors import InputError
from ..progress import tracked
from .loglinear import signs

_MOST_WORK = 1e9  # of a search with no last level, counted in cells of itemsets


@dataclass(frozen=True, eq=False)
class Level:
    """The itemsets of one size, in lexicographic order, with their supports and bounds."""

    items: Ints
    support: Ints
    lower: Ints
    upper: Ints

    def __len__(self) -> int:
        return len(self.support)

    @property
    def k(self) -> int:
        return self.items.shape[1]

    @property
    def residue(self) -> Ints:
        """``2^(k-1)`` times the smallest cell."""
        smallest = self.support - self.lower
        np.minimum(smallest, self.upper - self.support, out=smallest)
        smallest <<= self.k - 1
        return smallest

    @property
    def gain(self) -> Any:
        """``2^(k-1)`` times the support's distance from the middle of its interval."""
        doubled = self.support - self.lower
        doubled += self.support
        doubled -= self.upper
        return doubled / 2 if self.k == 1 else np.left_shift(doubled, self.k - 2, out=doubled)

    def __getitem__(self, lines: Any) -> "Level":
        return Level(self.items[lines], self.support[lines], self.lower[lines], self.upper[lines])


class _Split(NamedTuple):
    """The rows, by their pattern on a prefix, with the counts of the items from ``start`` on."""

    prefix: tuple[int, ...]
    start: int
    pattern: Ints
    totals: Floats
    pairs: Floats  # [pattern, item, item]


class Lattice:
    """All the extracted levels."""

    def __init__(
        self, held: Mask, weights: Floats, threshold: float, max_level: int | None
    ) -> None:
        """``held`` has one line for each row, and one column for each item."""
        self.n, self.width, self.threshold = int(weights.sum()), held.shape[1], threshold
        require_memory(2 * held.size + 4 * self.width**2, "Counting these items", "Use fewer.")
        exact = np.float32 if self.n < 2**24 else np.float64
        self._whole = np.int32 if self.n < 2**29 else np.int64
        counter = _Counter(held.astype(exact, order="C"), weights.astype(exact))
        support = counter.root.pairs[0].diagonal().astype(self._whole)
        items = np.arange(self.width, dtype=np.min_scalar_type(self.width))[:, None]
        self.levels = [Level(items, support, 0 * support, 0 * support + self.n)]
        self._endless, self._work = max_level is None, [float(held.size)]
        self._family_work = len(held) * max(3, self.width / 10)
        while len(self.levels) != max_level and len(level := self._next(counter)):
            self.levels.append(level)

    def _next(self, counter: "_Counter") -> Level:
        last, k = self.levels[-1], len(self.levels) + 1
        fertile = last.items[last.residue > self.threshold]
        changes = np.flatnonzero((fertile[1:, :-1] != fertile[:-1, :-1]).any(axis=1)) + 1
        starts, ends = np.append(0, changes), np.append(changes, len(fertile))
        most = int(((ends - starts) * (ends - starts - 1) // 2).sum())
        job = f"Level {k}, with up to {most:,} itemsets,"
        families = int((ends - starts > 1).sum())
        self._work.append(2**k * (most + 100 * families) + families * self._family_work)
        # While nearly every itemset is fertile, the level after this one grows about as fast.
        growth = self._work[-1] / self._work[-2] if k > 3 and len(fertile) > 0.99 * len(last) else 0
        if self._endless and sum(self._work) + self._work[-1] * growth / 2 > _MOST_WORK:
            raise InputError(
                f"{job} is too large for a search with no last level. Pass max_level={k - 1}, or "
                "more if you can wait; or raise threshold, or use fewer items."
            )
        require_memory(most * (k + 32) / 8, job, "Lower max_level, or raise threshold.")
        items = np.empty((most, k), dtype=fertile.dtype)
        numbers, filled = np.empty((3, most), dtype=self._whole), 0
        for run in tracked(np.flatnonzero(ends - starts > 1).tolist(), f"Level {k}"):
            family = fertile[starts[run] : ends[run]]
            split = counter.split(tuple(family[0, :-1].tolist()))
            for b, c, found in self._extensions(split, family[:, -1].astype(np.intp)):
                place = slice(filled, filled := filled + len(b))
                items[place, :-2], items[place, -2], items[place, -1] = family[0, :-1], b, c
                numbers[:, place] = found
        return Level(items[:filled], *numbers[:, :filled])

    def _extensions(self, split: _Split, last: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The pairs of ``last`` that extend the prefix, with their supports and bounds."""
        size, patterns = split.pairs.shape[1], len(split.totals)
        singles, pairs = split.pairs.diagonal(0, 1, 2), split.pairs.reshape(patterns, -1)
        first, second = _pairs(len(last))
        odd = signs(len(split.prefix)) < 0
        for at in range(0, len(first), step := max((1 << 18) // patterns, 1)):
            b, c = (last[side[at : at + step]] - split.start for side in (first, second))
            both = pairs.take(b * size + c, axis=1)
            only_b, only_c = singles.take(b, axis=1) - both, singles.take(c, axis=1) - both
            neither = split.totals[:, None] - both - only_b - only_c
            same, mixed = np.minimum(both, neither), np.minimum(only_b, only_c)
            same[odd], mixed[odd] = mixed[odd], same[odd]
            below, above = same.min(axis=0), mixed.min(axis=0)
            found = np.array([both[-1], both[-1] - below, both[-1] + above])
            # The residue never grows, so the subsets of a fertile itemset need no checking.
            doubtful = np.flatnonzero(2 * patterns * np.minimum(below, above) <= self.threshold)
            if len(doubtful) and split.prefix:
                cells = np.stack([one[:, doubtful] for one in (neither, only_c, only_b, both)], 1)
                kept = np.ones(len(b), dtype=bool)
                for item in range(len(split.prefix)):
                    margin = cells.reshape(2**item, 2, -1, len(doubtful)).sum(axis=1)
                    kept[doubtful] &= patterns * margin.min(axis=(0, 1)) > self.threshold
                b, c, found = b[kept], c[kept], found[:, kept]
            yield b + split.start, c + split.start, found

    def find(self, items: Ints) -> Ints:
        """The line of each itemset in its level; -1 if it was not extracted."""
        if items.shape[1] > len(self.levels):
            return np.full(len(items), -1)
        lines = items[:, 0].astype(np.intp)
        for k in range(2, items.shape[1] + 1):
            keys, wanted = self._keys(k), lines * self.width + items[:, k - 1]
            lines = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            lines[keys[lines] != wanted] = -1
        return lines

    def cells(self, level: Level) -> Ints:
        """The 2^k cells of extracted itemsets, as lines in binary order, from their subsets."""
        k = level.k
        supports = np.empty((2**k, len(level)), dtype=np.int64)
        supports[0], supports[-1] = self.n, level.support
        for subset in range(1, 2**k - 1):
            items = level.items[:, members(subset, k)]
            supports[subset] = self.levels[items.shape[1] - 1].support[self.find(items)]
        return cells_from(supports)

    def _keys(self, k: int) -> Ints:
        """Increasing: the line of an itemset's first k - 1 items, then its last item."""
        if k not in self._known_keys:
            items = self.levels[k - 1].items
            self._known_keys[k] = self.find(items[:, :-1]) * self.width + items[:, -1]
        return self._known_keys[k]

    @cached_property
    def _known_keys(self) -> dict[int, Ints]:
        return {}


def members(subset: int, k: int) -> list[int]:
    """The places of a pattern's ones; the first item is the most significant."""
    return [place for place in range(k) if subset >> (k - 1 - place) & 1]


def cells_from(supports: Ints) -> Ints:
    """Turn the supports of all subsets into cells, in place, by inclusion and exclusion."""
    for item in range(len(supports).bit_length() - 1):
        halves = supports.reshape(2**item, 2, -1)
        halves[:, 0] -= halves[:, 1]
    return supports


@lru_cache(maxsize=256)
def _pairs(count: int) -> tuple[Ints, Ints]:
    first, second = np.triu_indices(count, 1)
    return first.astype(np.int32), second.astype(np.int32)


class _Counter:
    """Splits for prefixes that come in lexicographic order."""

    def __init__(self, held: Floats, weights: Floats) -> None:
        self._held, self._weights = held, None if (weights == 1).all() else weights
        everyone = np.arange(len(held))
        total = weights.sum(keepdims=True, dtype=float).astype(held.dtype)
        self.root = _Split((), 0, 0 * everyone, total, self._product(everyone, 0)[None])
        self._path = [self.root]

    def split(self, prefix: tuple[int, ...]) -> _Split:
        while self._path[-1].prefix != prefix[: len(self._path) - 1]:
            self._path.pop()
        for item in prefix[len(self._path) - 1 :]:
            self._path.append(self._child(self._path[-1], item))
        return self._path[-1]

    def _child(self, parent: _Split, item: int) -> _Split:
        has, own = self._held[:, item] > 0, item - parent.start
        rows = np.flatnonzero(has)
        inherited = parent.pairs[:, own + 1 :, own + 1 :]
        pairs = np.empty((len(inherited), 2, *inherited.shape[1:]), dtype=inherited.dtype)
        patterns = parent.pattern[rows]
        for pattern in range(len(inherited)):
            pairs[pattern, 1] = self._product(rows[patterns == pattern], item + 1)
        pairs[:, 0] = inherited - pairs[:, 1]
        with_item = parent.pairs[:, own, own]
        totals = np.column_stack([parent.totals - with_item, with_item]).ravel()
        pairs = pairs.reshape(len(totals), *inherited.shape[1:])
        return _Split((*parent.prefix, item), item + 1, 2 * parent.pattern + has, totals, pairs)

    def _product(self, rows: Ints, start: int) -> Floats:
        block = self._held[rows, start:]
        return (block.T if self._weights is None else block.T * self._weights[rows]) @ block
