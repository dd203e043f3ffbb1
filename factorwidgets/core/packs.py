"""A few variables with few levels, joined into one byte for a pass over the rows.

Sums for each state of a pack are then spread over its levels, which divides the work by the pack's
size, and by its square for the Burt table.
"""

from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints

MOST_STATES = 256
_FROM_ROWS = 4_000


class PackedCodes:
    """The states of all packs are numbered together. ``spare`` leaves room for a new level."""

    def __init__(self, sizes: Ints, joined: bool, spare: bool) -> None:
        radices = sizes + spare
        firsts = _firsts(radices.tolist()) if joined else np.arange(len(sizes))
        self.n_states = np.multiply.reduceat(radices, firsts)
        self.offsets = (np.cumsum(self.n_states) - self.n_states).astype(np.int32)
        self._level_bounds = np.append(0, np.cumsum(sizes))[np.append(firsts, len(sizes))]

        # A pack's state has one digit for each of its variables, the first being the lowest.
        lengths = np.diff(firsts, append=len(sizes))
        depths = np.arange(lengths.max())[:, None]
        real = depths < lengths
        self._members = np.where(real, firsts + depths, firsts)
        self._places = real * np.cumprod(radices[self._members] * real + ~real, axis=0)
        self._places //= radices[self._members]

        pack = np.repeat(np.arange(len(firsts)), self.n_states)
        own = np.arange(len(pack)) - self.offsets[pack]
        variables, places = self._members[:, pack], self._places[:, pack]
        digits = own // np.maximum(places, 1) % radices[variables]
        held = ((places > 0) & (digits < sizes[variables])).T
        levels = ((np.cumsum(sizes) - sizes)[variables] + digits).T[held]
        pointers = np.append(0, np.cumsum(held.sum(axis=1)))
        shape = len(pack), int(sizes.sum())
        self.levels_of = sparse.csr_array((np.ones(len(levels)), levels, pointers), shape=shape)

    def __len__(self) -> int:
        return len(self.n_states)

    def of(self, codes: Ints) -> Ints:
        """One line of states for each pack, each counted from 0."""
        if len(self._members) == 1:
            return codes
        states = codes[self._members[0]]
        for members, places in zip(self._members[1:], self._places[1:], strict=True):
            digits = codes[members]
            digits *= (places % MOST_STATES).astype(codes.dtype)[:, None]
            states += digits
        return states

    def indicators(self, codes: Ints) -> Any:
        """A sparse matrix of rows by states."""
        states = np.add(self.of(codes).T, self.offsets, dtype=np.int32, order="C")
        pointers = np.arange(0, states.size + 1, len(self), dtype=np.int32)
        shape = (len(states), self.levels_of.shape[0])
        return sparse.csr_array((np.ones(states.size), states.ravel(), pointers), shape=shape)

    def levels(self, pack: int) -> slice:
        return slice(*self._level_bounds[pack : pack + 2])

    def spread(self, table: Floats, a: int, b: int) -> Floats:
        """From the table of two packs' states to that of their levels, if none is ``spare``."""
        for pack in (a, b):
            spread = self._spreads[pack]
            table = table.T if spread is None else table.T @ spread
        return table

    @cached_property
    def _spreads(self) -> list[Floats | None]:
        """None for a single variable, whose states are its levels."""
        ends = self.offsets + self.n_states
        joined = (self._places > 0).sum(axis=0) > 1
        return [
            self.levels_of[start:end, self.levels(pack)].toarray() if joined[pack] else None
            for pack, (start, end) in enumerate(zip(self.offsets, ends, strict=True))
        ]


def packs_for(sizes: Ints, n_rows: int, spare: bool) -> PackedCodes:
    """A refit needs the same packs several times, and a short table is quicker without any."""
    return _shared_packs(tuple(sizes.tolist()), n_rows >= _FROM_ROWS, spare)


@lru_cache(maxsize=16)
def _shared_packs(sizes: tuple[int, ...], joined: bool, spare: bool) -> PackedCodes:
    return PackedCodes(np.array(sizes), joined, spare)


def _firsts(radices: list[int]) -> Ints:
    """The first variable of each pack."""
    firsts, states = [], MOST_STATES + 1
    for variable, radix in enumerate(radices):
        states *= radix
        if states > MOST_STATES:
            firsts.append(variable)
            states = radix
    return np.array(firsts)
