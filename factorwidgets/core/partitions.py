"""The cross-products of a Dask frame: those of its partitions, by the usual code, merged."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Mask, ratio
from ..errors import InputError, Note, plural, quote
from ..tables.census import Census
from ..tables.margins import labelled_rows, total_rows
from ..tables.rows import RowRoles, gap_notes, heavy_note, read_weights
from ..tables.sampled import reduce_partitions
from ..tables.source import Source
from ..tables.study import Study
from ..tables.table import Cells
from .blocks import ROUNDING
from .covariance import covariance_matrix
from .eigen import Spectrum, singular
from .products import Part, Products, TallProducts
from .space import Space

Fill = Callable[[Study], Cells]


@dataclass(frozen=True, eq=False)
class Sums:
    """What some rows contribute. Means and covariances are of those rows alone."""

    weight: float
    squared_weight: float  # for Kish's effective size
    known: Floats  # for each number, the weight of the rows that have it
    means: Floats
    covariance: Floats
    census: Census


@dataclass(frozen=True, eq=False)
class SomeRows(RowRoles):
    """A sample's rows, or a partition's, with their masses in the whole table."""

    whole: Sums

    @property
    def masses(self) -> Floats:
        return self.weights(self.active) / self.whole.weight

    def sample_size(self, rows: Mask) -> float:
        share = self.weights(rows).sum() / self.weights(self.active).sum()
        return float(share * self.whole.weight**2 / self.whole.squared_weight)

    @property
    def equally_weighted(self) -> bool:
        return self.sampling is None and self.whole.squared_weight == self.whole.weight

    def tally(self) -> tuple[int, int]:
        return self.whole.census.active, self.whole.census.supplementary


class SummedProducts(TallProducts):
    """The covariances of the whole table, on a space that holds only its sample."""

    def __init__(self, study: Study, sums: Sums, fill: Fill | None) -> None:
        space = Space(study, np.zeros(0, dtype=bool), fill(study) if fill else None)
        space.recentre(sums.means, sums.census.active)
        variances = sums.covariance.diagonal()[space.numbers]
        space.number_block.constant = variances <= (ROUNDING * sums.means[space.numbers]) ** 2
        Products.__init__(self, space)
        self.matrix, self.sums, self.fill = sums.covariance, sums, fill

    @property
    def _pass_cost(self) -> float:
        return np.inf

    def _solve_precisely(self, part: Part, k: int, rank: int) -> Spectrum:
        """From a root of the correlations, which keeps columns of very different sizes exact."""
        deviations = np.sqrt(self.variances[part.columns])
        covariance = self.matrix[part.columns][:, part.columns]
        values, vectors = np.linalg.eigh(covariance / deviations / deviations[:, None])
        kept = values > 1e-13 * values[-1]
        root = (vectors[:, kept] * np.sqrt(values[kept])).T * deviations * np.sqrt(part.metric)
        return singular([root], k, rank, noise=1e-12)


def summed(
    study: Study, earlier: Study | None, products: Any, fill: Fill | None
) -> tuple[Study, SummedProducts]:
    """Read the partitions, unless the earlier study's sums hold for this one.

    ``fill`` completes a study's cells, if gaps are imputed.
    """
    options, table = study.options, study.table
    if not sums_hold(study, earlier, products):
        partitions, light = study.source.partitions, without_graph(study)
        sums = reduce_partitions(partitions, _measure, _merge, light, fill, None)
        # A number that is still missing counts as the mean, which is only known now.
        if (sums.known < sums.weight * (1 - 1e-12)).any():
            sums = reduce_partitions(partitions, _measure, _merge, light, fill, sums.means)
        sums.census.refuse_weightless_levels(study, sums.means[len(table.numeric) :])
        whole = replace(study, rows=_in_whole(study.rows, sums))
        products = SummedProducts(whole, sums, fill)
    sums = products.sums
    notes = [note for note in study.notes if note not in study.rows.notes]
    if unusable := sums.census.unusable:
        which = "missing values" if options.missing == "drop" else "no active value"
        notes.append(Note(f"Set aside {plural(unusable, 'row')} with {which}."))
    notes += gap_notes(table, sums.census.gaps, study.imputed, options)
    if sums.census.heavily_imputed:
        notes.append(heavy_note(sums.census.heavily_imputed))
    return replace(study, rows=_in_whole(study.rows, sums), notes=notes), products


def sums_hold(study: Study, earlier: Study | None, products: Any) -> bool:
    """Whether the earlier study's rows, and its imputed values, are surely this one's."""
    return (
        earlier is not None
        and products.sums.census.holds_for(study, earlier)
        and study.imputation_settings == earlier.imputation_settings
    )


def partition_study(study: Study, part: pd.DataFrame, whole: Sums | None = None) -> Study:
    """The study of one partition, encoded like the sample."""
    source, options = Source(part), study.options
    cells, gaps = study.table.encode(source, np.ones_like(study.active), quietly=True)
    for line in np.flatnonzero(cells.codes.max(axis=1, initial=0) >= study.table.sizes):
        name = quote(study.source.columns[study.table.categorical[line]])
        raise InputError(f"Column {name} has a new level: the Dask frame's data have changed.")
    table = study.table.holding(cells)
    table.margin_rows = np.zeros(len(part), dtype=bool)
    if table.sums is not None:
        table.margin_rows = total_rows(labelled_rows(source), cells.numbers, table.sums)
    gaps = {position: gap for position, gap in gaps.items() if study.active[position]}
    aside = np.logical_or(*study.unusable(source, gaps)) | table.margin_rows
    frequency = read_weights(source, options.freq_weights, "freq_weights", ~aside)
    sampling = read_weights(source, options.weights, "weights", ~aside)
    rows = RowRoles(np.zeros_like(aside), aside, frequency, sampling, None, [])
    rows = replace(rows, supplementary=(rows.weights(~aside) == 0) & ~aside)
    rows = rows if whole is None else _in_whole(rows, whole)
    return replace(study, source=source, table=table, rows=rows)


def _in_whole(rows: RowRoles, sums: Sums) -> SomeRows:
    return SomeRows(rows.supplementary, rows.aside, rows.frequency, rows.sampling, None, [], sums)


def without_graph(study: Study) -> Study:
    """What the workers need: the Dask frame itself must not travel to them."""
    table = study.table.holding(study.table.cells)
    table.source = source = copy.copy(study.source)
    source.partitions = None
    return replace(study, source=source, table=table)


def _measure(
    part: pd.DataFrame, _: int, study: Study, fill: Fill | None, means: Floats | None
) -> Sums:
    width, numbers = len(study.table.variable), len(study.table.numeric)
    centre: Floats = np.zeros(width)
    covariance: Floats = np.zeros((width, width))
    if not len(part):
        return Sums(0, 0, np.zeros(numbers), centre, covariance, Census())
    own = partition_study(study, part)
    rows, cells = own.rows, fill(own) if fill else own.table.cells
    weights = rows.weights(rows.active)
    if means is not None:
        filled = np.where(np.isnan(cells.numbers), means[:numbers, None], cells.numbers)
        cells = replace(cells, numbers=filled)
    known = np.full(numbers, weights.sum())
    known[cells.gappy] = ~np.isnan(cells.numbers[cells.gappy]) @ weights
    squared = (weights * rows.unit_weights).sum()
    if weights.any():
        space = Space(own, np.zeros(0, dtype=bool), cells)
        centre, covariance = space.means, covariance_matrix(space)
    return Sums(weights.sum(), float(squared), known, centre, covariance, Census.of(own))


def _merge(parts: list[Sums]) -> Sums:
    """The covariance within the parts, plus that between their means."""
    weights, means = np.array([one.weight for one in parts]), np.array([one.means for one in parts])
    known = np.array([one.known for one in parts])
    by_column = np.repeat(weights[:, None], means.shape[1], axis=1).astype(float)
    by_column[:, : known.shape[1]] = known
    origin = means[by_column.argmax(axis=0), np.arange(means.shape[1])]
    centre = origin + ratio((by_column * (means - origin)).sum(0), by_column.sum(0), undefined=0)
    shares = ratio(weights, weights.sum(), undefined=0)
    covariance = (means - centre).T * shares @ (means - centre)
    for share, one in zip(shares, parts, strict=True):
        covariance += share * one.covariance
    return Sums(
        weights.sum(),
        sum(one.squared_weight for one in parts),
        known.sum(axis=0),
        centre,
        covariance,
        sum((one.census for one in parts), Census()),
    )
