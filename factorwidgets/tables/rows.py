"""Decide which rows count, and how much."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, Mask, count, is_uniform, ratio, uniform
from ..errors import InputError, Note, listing, plural, quote, unknown
from ..options import Options
from .encoded import EncodedTable
from .gaps import count_gaps, set_aside, unusable_rows
from .source import Source


@dataclass(frozen=True, eq=False)
class RowRoles:
    """Each row's part in an analysis. A row is active, supplementary or set aside."""

    supplementary: Mask
    aside: Mask
    frequency: Floats | None  # how many identical rows each stands for
    sampling: Floats | None
    row_totals: Floats | None  # each row's total of active counts, if there are active counts
    notes: list[Note]

    @cached_property
    def active(self) -> Mask:
        if not (count(self.supplementary) or count(self.aside)):
            return uniform(True, len(self.aside))
        return ~(self.supplementary | self.aside)

    def weights(self, rows: Mask) -> Floats:
        """The user's weights on those rows, and 0 elsewhere."""
        weights = rows.astype(float)
        for factor in (self.frequency, self.sampling):
            if factor is not None:
                weights *= factor
        return weights

    @cached_property
    def masses(self) -> Floats:
        factors = (self.frequency, self.sampling, self.row_totals)
        if all(factor is None for factor in factors) and is_uniform(self.active):
            return uniform(1 / len(self.active), len(self.active))
        weights = self.weights(self.active)
        if self.row_totals is not None:
            weights *= self.row_totals
        weights /= weights.sum()
        return weights

    def sample_size(self, rows: Mask) -> float:
        """How many observations those rows are worth in a test (Kish's, for sampling weights)."""
        if self.frequency is None and self.sampling is None:
            return float(count(rows))
        weights = self.weights(rows)
        return float(weights.sum() ** 2 / (weights @ self.unit_weights))

    def effective_size(self) -> float:
        """Kish's size of the active rows under their masses, which counts make unequal too."""
        if self.row_totals is None:
            return self.sample_size(self.active)
        return float(1 / (self.masses @ self.masses))

    @cached_property
    def repeats(self) -> Floats:
        """How many observations each row holds. A frequency that is not whole cannot count them:
        it is the sampling weight of a single one."""
        if self.frequency is None:
            return uniform(1.0, len(self.aside))
        whole = np.abs(self.frequency - np.rint(self.frequency)) <= 1e-9 * self.frequency
        return np.where(whole, self.frequency, 1)

    @cached_property
    def unit_weights(self) -> Floats:
        """The user's weight of each of a row's observations."""
        return ratio(self.weights(uniform(True, len(self.aside))), self.repeats, undefined=0)

    @property
    def equally_weighted(self) -> bool:
        """Whether every observation is known to have the same mass."""
        whole = self.frequency is None or np.array_equal(self.repeats, self.frequency)
        return whole and self.sampling is None and self.row_totals is None

    def take(self, rows: Ints) -> "RowRoles":
        amounts = (self.frequency, self.sampling, self.row_totals)
        frequency, sampling, row_totals = (None if one is None else one[rows] for one in amounts)
        return RowRoles(
            self.supplementary[rows], self.aside[rows], frequency, sampling, row_totals, []
        )

    @property
    def total(self) -> float:
        """Of the active counts."""
        assert self.row_totals is not None
        return float(self.row_totals[self.active].sum())

    def tally(self) -> tuple[int, int]:
        """How many rows are active, and how many supplementary."""
        return count(self.active), count(self.supplementary)

    def checked(self) -> "RowRoles":
        if (left := count(self.active)) < 2:
            reasons = "".join(f" {note.text}" for note in self.notes)
            raise InputError(f"An analysis needs at least 2 active rows, and has {left}.{reasons}")
        return self

    def weighs_like(self, other: "RowRoles") -> bool:
        """Whether products computed for the other's rows hold for these."""
        totals: Any = self.row_totals, other.row_totals  # None equals only None
        return np.array_equal(*totals) and np.array_equal(self.masses, other.masses)


def assign_rows(table: EncodedTable, options: Options, active: Mask) -> RowRoles:
    """Apply the options on rows, weights and gaps. ``active`` marks the source's columns.

    Only active columns decide anything, so that a supplementary one never moves the axes.
    """
    gaps = table.gaps(table.cells, active)
    empty, incomplete = unusable_rows(table.source, gaps, count(active), options)
    apart = any(map(count, (empty, incomplete, table.total_rows)))
    if apart or options.weighted or len(options.supplementary_rows) or len(table.counted):
        roles = _unequal_roles(table, options, active, empty, incomplete)
    else:
        none = uniform(False, len(empty))
        roles = RowRoles(none, none, None, None, None, [])
    counts = count_gaps(table, options, active, roles.checked().aside)
    roles.notes.extend(counts.notes(table, options, active, roles.aside))
    return roles


def _unequal_roles(
    table: EncodedTable, options: Options, active: Mask, empty: Mask, incomplete: Mask
) -> RowRoles:
    source = table.source
    supplementary = choose_rows(source, options.supplementary_rows) | source.nonresponse[0]
    counting = active[table.counted].any()
    aside, notes = set_aside(table, active, supplementary, empty, incomplete)
    aside |= table.total_rows
    frequency, sampling = both_weights(source, options, ~aside)
    for weights in (frequency, sampling):
        if weights is not None and counting:
            raise InputError(
                "Weights cannot be combined with active counts, whose row totals are the weights. "
                "Remove weights= or freq_weights=, or make the counts supplementary."
            )
        if weights is not None and (zero := (weights == 0) & ~aside & ~supplementary).any():
            rows = source.row_listing(zero)
            notes.append(Note(f"Rows of weight 0 are supplementary: {rows}.", warns=False))
            supplementary |= zero

    if frequency is not None and frequency.sum() < 0.999 * count(frequency):
        notes.append(
            Note(
                f"freq_weights sum to {frequency.sum():.3g}, less than one for each row, so they "
                "cannot be numbers of observations. For relative weights, use weights=."
            )
        )
    row_totals = _row_totals(table, active, supplementary, aside, notes) if counting else None
    return RowRoles(supplementary & ~aside, aside, frequency, sampling, row_totals, notes)


def choose_rows(source: Source, choice: Any) -> Mask:
    """The rows meant by labels or a mask, as ``row_choice`` gives them."""
    if not isinstance(choice, tuple):
        return _aligned(source, choice, "The mask of rows").to_numpy(bool, True, na_value=False)
    chosen = np.zeros(len(source.index), dtype=bool)
    if not choice:
        return chosen
    if not all(isinstance(label, Hashable) for label in choice):
        raise InputError(f"Expected a flat list of row labels, not {quote(list(choice))}.")
    labels = pd.Index(list(choice), tupleize_cols=False).unique()
    for names in (source.index, source.row_names):
        rows, absent = names.to_flat_index().get_indexer_non_unique(labels)
        chosen[rows[rows >= 0]] = True
        if not len(labels := labels[absent]):
            return chosen
    for names in source.name_columns():
        if labels[0] in names:
            raise InputError(
                f"There is no row labelled {quote(labels[0])}, which is a value of column "
                f"{quote(names.name)}. To name the rows by it, pass row_labels={quote(names.name)}."
            )
    raise unknown("row labelled", labels[0], source.row_names)


def as_choice(source: Source, rows: Mask) -> list[Any] | Mask:
    """Labels where they name exactly those rows, else the mask. True and False read as a mask."""
    labels = source.index[rows].tolist()
    named = not any(isinstance(label, bool) for label in labels)
    return labels if named and np.array_equal(choose_rows(source, tuple(labels)), rows) else rows


def both_weights(source: Source, options: Options, needed: Mask) -> list[Floats | None]:
    """The ``freq_weights`` and the ``weights``."""
    return [read_weights(source, options[one], one, needed) for one in ("freq_weights", "weights")]


def read_weights(source: Source, given: Any, option: str, needed: Mask | None) -> Floats | None:
    """Weights from a column, a Series or an array; 0 outside ``needed``, or else where unusable."""
    if given is None:
        return None
    if isinstance(given, pd.Series | np.ndarray):
        holder = Source(_aligned(source, given, option).to_frame(option))
        name, weights = option, holder.numbers(np.array([0]))[0]
    else:
        name, weights = f"Column {quote(given)}", source.numbers(source.positions([given]))[0]
    needed = np.isfinite(weights) & (weights >= 0) if needed is None else needed
    weights = np.where(needed, weights, 0.0)
    for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1]:
        value = "no value" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise InputError(
            f"{name} has {value} in row {source.row_name(row)}. A weight must be a finite number, "
            "0 or more."
        )
    return weights


def _aligned(source: Source, values: Any, what: str) -> "pd.Series[Any]":
    index = source.index
    if not isinstance(values, pd.Series):
        if values.shape != (len(index),):
            size = " × ".join(f"{length:,}" for length in values.shape)
            raise InputError(f"{what} has {size} values for {len(index):,} rows.")
        return pd.Series(values, index=index)
    if values.index.equals(index):
        return values
    if not values.index.is_unique:
        raise InputError(f"{what} repeats row labels, so it must have exactly the table's index.")
    if (absent := ~index.isin(values.index)).any():
        raise InputError(f"{what} has no value for the rows {listing(index[absent])}.")
    return values.reindex(index)


def _row_totals(
    table: EncodedTable, active: Mask, supplementary: Mask, aside: Mask, notes: list[Note]
) -> Floats:
    """Each row's active total. Rows without any are moved to ``supplementary`` or ``aside``."""
    source, counts = table.source, table.cells.counts
    live = active[table.counted] & (counts @ (~(supplementary | aside)).astype(float) > 0)
    tables = np.unique(table.count_table[live])
    by_table = ((table.count_table == tables[:, None]) & live).astype(float) @ counts
    row_totals = by_table.sum(axis=0)
    none = (row_totals == 0) & ~aside
    if none.any() and table.only_counts(active):
        zero = none & (np.ones(len(live)) @ counts == 0)
        if zero.any():
            rows = plural(zero.sum(), "row")
            notes.append(Note(f"Set aside {rows} with no counts: {source.row_listing(zero)}."))
        aside |= zero
        none &= ~zero
    if none.any():
        rows = source.row_listing(none)
        notes.append(Note(f"Rows with no active counts have no mass and no position: {rows}."))
    supplementary |= none
    if (partly := (by_table == 0).any(axis=0) & (row_totals > 0) & ~aside).any():
        rows = source.row_listing(partly)
        notes.append(Note(f"Rows empty in one count group are average in it: {rows}.", False))
    return row_totals
