"""The observations behind a table of counts, which tests need when they are weighted."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, chunks, is_uniform, sums_at, uniform
from ..errors import Note


@dataclass(frozen=True, eq=False)
class Tally:
    """Records, each standing for ``frequency`` observations of one ``weight`` in a table's cell."""

    cells: Ints  # positions in the flattened table
    shape: tuple[int, ...]
    frequency: Floats
    weight: Floats
    counted: bool = True  # False if nothing tells how many observations there were

    @cached_property
    def amounts(self) -> Floats:
        """What each record adds to its cell."""
        return self.frequency * self.weight

    @cached_property
    def weighted(self) -> bool:
        weights = self.weight[self.amounts > 0]
        return len(weights) > 0 and not is_uniform(weights)

    @cached_property
    def unit(self) -> float:
        """The amount that is worth one observation: the table over it sums to Kish's size."""
        total = self.amounts.sum()
        return float(self.amounts @ self.weight / total) if total else 1.0

    @property
    def size(self) -> float:
        """How many observations the table is worth."""
        return float(self.amounts.sum() / self.unit)

    def table(self, power: int = 1) -> Floats:
        """Each cell's sum of weights. With their squares, the estimate of that sum's variance."""
        sums = sums_at(self.cells, self.frequency * self.weight**power, math.prod(self.shape))
        return sums.reshape(self.shape)

    def effective(self) -> "Tally":
        """The records that count, with weights in units of one observation."""
        kept = self.amounts > 0
        weight = self.weight[kept] / self.unit if self.weighted else uniform(1.0, kept.sum())
        return replace(self, cells=self.cells[kept], frequency=self.frequency[kept], weight=weight)


def tally(
    cells: Ints, shape: tuple[int, ...], frequency: Floats | None, sampling: Floats | None
) -> tuple[Tally, list[Note]]:
    """Weigh records. Sampling weights are scaled to sum to Kish's effective size.

    Frequencies that are not whole cannot count observations. On records they are sampling weights;
    on one row for each cell, they hide how many observations there were.
    """
    ones = uniform(1.0, len(cells))
    times, weight, counted, notes = ones, ones, True, []
    if frequency is not None and are_whole(frequency):
        times = np.rint(frequency)
    elif frequency is not None:
        weight, counted = frequency, counts_observations(cells, frequency)
        if counted:
            text = "freq_weights are not whole numbers, so tests take them for sampling weights."
            notes.append(Note(text))
    if sampling is None:
        return Tally(cells, shape, times, weight, counted), notes
    found = Tally(cells, shape, times, weight * sampling, counted)
    return replace(found, weight=found.weight / found.unit), notes


def counts_observations(cells: Ints, frequency: Floats | None) -> bool:
    """False for one row in each cell, with frequencies that are not whole."""
    return frequency is None or are_whole(frequency) or not pd.Index(cells[frequency > 0]).is_unique


def are_whole(values: Floats) -> bool:
    """Up to the error of having been computed, as from shares and their total."""
    return all(
        np.array_equal(part, whole := np.rint(part)) or np.allclose(part, whole, 1e-9, 0)
        for part in (values[piece] for piece in chunks(len(values), 16 * values[:1].size))
    )
