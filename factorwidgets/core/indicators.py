"""The block of categorical variables: centred indicators, without the indicator matrix."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, Mask, Selector, chunks, sum_by

_PACK_STATES = 256
_PACK_FROM_ROWS = 4_000


class IndicatorBlock:
    """``c[k] = y[k] - p[k]`` for the indicator ``y[k]`` of each level, of proportion ``p[k]``.

    A level that no active row holds tells nothing, so its variable counts as average.

    Passes over the rows work on *packs*: a few variables with few levels, joined into one byte.
    Sums for each state of a pack are then spread over its levels, which divides the work by the
    pack's size, and by its square for the Burt table.
    """

    def __init__(
        self, codes: Ints, sizes: Ints, masses: Floats | None, means: Floats | None = None
    ):
        self.codes, self.sizes = codes, sizes
        self.width, self.n_rows = int(sizes.sum()), codes.shape[1]
        self.owner = np.repeat(np.arange(len(sizes)), sizes)
        self.starts = np.cumsum(sizes) - sizes
        self._code = (np.arange(self.width) - self.starts[self.owner]).astype(codes.dtype)
        self._pack(spare=int(masses is None))
        if means is None:
            held = [self._crossed(pack, None, masses) for pack in range(len(self._packs))]
            means = self._levels_of.T @ np.concatenate(held).ravel()
        self.means: Floats = means

    def centred(self, columns: Selector, rows: slice) -> Floats:
        held = self.codes[:, rows][self.owner[columns]] == self._code[columns, None]
        return held - self.means[columns, None]

    def scores(self, loadings: Floats) -> Floats:
        average = sum_by(self.owner, self.means[:, None] * loadings, len(self.sizes))
        return self._look_up(loadings - average[self.owner])

    def back(self, vectors: Floats) -> Floats:
        return self.against(lambda rows: vectors[:, rows], len(vectors))

    def against(self, vectors: Callable[[slice], Floats], count: int) -> Floats:
        """``back``, for vectors that are made a few rows at a time."""
        sums, totals = np.zeros((self._levels_of.shape[0], count)), np.zeros(count)
        for rows in chunks(self.n_rows, 4 * len(self._packs) + 2 * count, at_least=len(sums)):
            some = vectors(rows)
            sums += self._states(rows).T @ some.T
            totals += some.sum(axis=1)
        return self._levels_of.T @ sums - np.outer(self.means, totals)

    def norms(self, metric: Floats) -> Floats:
        absent = np.bincount(self.owner, metric * self.means**2)
        by_level = absent[self.owner] + metric * (1 - 2 * self.means)
        return np.maximum(self._look_up(by_level[:, None])[0], 0)

    def variances(self, masses: Floats) -> Floats:
        return np.where(self.varies, self.means * (1 - self.means), 0.0)

    @cached_property
    def varies(self) -> Mask:
        """The levels that some, but not all, active rows hold."""
        held = self.means > 0
        return held & (np.bincount(self.owner, held) > 1)[self.owner]

    def counts_faster(self) -> bool:
        """Whether ``covariance`` beats multiplying indicators, by rough costs in nanoseconds."""
        pairs = len(self._packs) * (len(self._packs) + 1) / 2
        by_counting = pairs * (2 * self.n_rows + 50_000) + 10 * self._levels_of.shape[0] ** 2
        return by_counting < self.n_rows * self.width * (2 + self.width / 60)

    def covariance(self, masses: Floats) -> Floats:
        """The centred Burt table, from the joint counts of each pair of packs."""
        equal = bool((masses == masses[0]).all())
        joint = np.empty((self.width, self.width))
        ends = np.cumsum(self._n_states)
        spreads: list[Any] = [
            self._levels_of[end - n : end, levels]
            for end, n, levels in zip(ends, self._n_states, self._pack_levels, strict=True)
        ]
        spreads = [one.toarray() if one.shape[0] <= _PACK_STATES else one for one in spreads]
        for a, rows in enumerate(self._pack_levels):
            for b, columns in enumerate(self._pack_levels[: a + 1]):
                table = self._crossed(a, b, None if equal else masses)
                joint[rows, columns] = spreads[a].T @ table @ spreads[b]
                joint[columns, rows] = joint[rows, columns].T
        if equal:
            joint *= masses[0]
        joint -= np.outer(self.means, self.means)
        return joint

    def _crossed(self, a: int, b: int | None, weights: Floats | None) -> Floats:
        """The table of one pack's states by another's; without the other, a single column."""
        n_a, n_b = self._n_states[a], 1 if b is None else self._n_states[b]
        table = np.zeros(n_a * n_b)
        for rows in chunks(self.n_rows, 4, at_least=4 * len(table)):
            cells = self._packs[a, rows]
            if b is not None:
                cells = cells.astype(np.min_scalar_type(len(table))) * n_b + self._packs[b, rows]
            table += np.bincount(cells, None if weights is None else weights[rows], len(table))
        return table.reshape(n_a, n_b)

    def _pack(self, spare: int) -> None:
        """Join variables. ``spare`` adds a state to each, for levels that are new."""
        radices = (self.sizes + spare).tolist()
        if self.n_rows < _PACK_FROM_ROWS:
            self._packs, self._n_states = self.codes, radices
            self._pack_levels = [
                slice(a, a + n) for a, n in zip(self.starts, self.sizes, strict=True)
            ]
            levels = np.arange(self.width)
            states = levels + spare * self.owner
        else:
            members: list[list[int]] = []
            self._n_states = []
            for variable, radix in enumerate(radices):
                if members and self._n_states[-1] * radix <= _PACK_STATES:
                    members[-1].append(variable)
                    self._n_states[-1] *= radix
                else:
                    members.append([variable])
                    self._n_states.append(radix)
            self._packs = np.empty((len(members), self.n_rows), self.codes.dtype)
            self._pack_levels = []
            found, offset = [], 0
            for pack, variables in zip(self._packs, members, strict=True):
                pack[:] = self.codes[variables[0]]
                for variable in variables[1:]:
                    pack *= pack.dtype.type(radices[variable] % _PACK_STATES)
                    pack += self.codes[variable]
                digits = np.indices([radices[v] for v in variables]).reshape(len(variables), -1)
                place, state = np.nonzero(digits < self.sizes[variables, None])
                found.append((offset + state, self.starts[variables][place] + digits[place, state]))
                offset += digits.shape[1]
                last = variables[-1]
                end = self.starts[last] + self.sizes[last]
                self._pack_levels.append(slice(self.starts[variables[0]], end))
            states, levels = np.hstack(found)
        shape = (sum(self._n_states), self.width)
        self._levels_of = sparse.csr_array((np.ones(len(states)), (states, levels)), shape=shape)
        self._offsets = (np.cumsum(self._n_states) - self._n_states).astype(np.int32)

    def _look_up(self, by_level: Floats) -> Floats:
        """For each row, the sum of the lines of its levels."""
        by_state = self._levels_of @ (by_level * (self.means > 0)[:, None])
        sums = np.empty((by_level.shape[1], self.n_rows))
        for rows in chunks(self.n_rows, 16 * len(sums), at_least=256):
            total = np.zeros((rows.stop - rows.start, len(sums)))
            for pack, offset in zip(self._packs[:, rows], self._offsets.tolist(), strict=True):
                total += by_state[offset:].take(pack, axis=0, mode="clip")  # clip: no checks
            sums[:, rows] = total.T
        return sums

    def _states(self, rows: slice) -> Any:
        """The indicators of the packs' states, for those rows."""
        states = np.add(self._packs[:, rows].T, self._offsets, dtype=np.int32, order="C")
        pointers = np.arange(0, states.size + 1, len(self._packs), dtype=np.int32)
        shape = (len(states), self._levels_of.shape[0])
        return sparse.csr_array((np.ones(states.size), states.ravel(), pointers), shape=shape)
