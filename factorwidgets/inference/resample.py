"""Random studies: resampled, for the bootstrap; shuffled, for the test of the axes."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ..arrays import Floats, Ints, is_sparse
from ..errors import InputError
from ..tables.options import whole_number
from ..tables.rows import RowRoles
from ..tables.study import Study

_MOST_EXPANDED = 5_000_000


def generator(study: Study, n: int, seed: int) -> np.random.Generator:
    """Refuse proportions in place of counts: they say nothing of how much was observed."""
    roles = study.rows
    for amounts, what in ((roles.exposure, "counts"), (roles.frequency, "freq_weights")):
        if amounts is not None and amounts[roles.active].mean() < 0.999:
            raise InputError(
                f"The {what} sum to {amounts[roles.active].sum():.3g}, less than one for each row. "
                "Resampling needs numbers of observations, not proportions."
            )
    whole_number(n, "n", least=10)
    return np.random.default_rng(whole_number(seed, "seed", least=0))


def resampled(study: Study, rng: np.random.Generator) -> Study:
    """Rows drawn with replacement; or, if only counts are active, a multinomial draw of cells."""
    roles = study.rows
    if study.table.only_counts(study.active):
        cells = sparse.coo_array(study.table.cells.counts)
        lines, rows = cells.coords
        # Each table is drawn apart, and so are its supplementary rows and columns.
        active = study.active[study.table.counted]
        strata = 4 * study.table.count_table[lines] + 2 * active[lines] + roles.active[rows]
        drawn = np.zeros(len(lines))
        for stratum in np.unique(strata):
            drawn[strata == stratum] = _multinomial(cells.data[strata == stratum], rng)
        counts = sparse.csr_array((drawn, (lines, rows)), shape=cells.shape)
        return _with_counts(
            study, counts if is_sparse(study.table.cells.counts) else counts.toarray()
        )
    given = roles.active if roles.frequency is None else roles.active * roles.frequency
    times = _multinomial(given.astype(float), rng)
    absent = roles.supplementary | (roles.active & (times == 0))
    return replace(study, rows=replace(roles, frequency=times, supplementary=absent))


def expanded(study: Study) -> Study:
    """The active rows alone, each as many times as its frequency weight."""
    roles = study.rows
    rows = np.flatnonzero(roles.active)
    if roles.frequency is not None:
        times = np.rint(roles.frequency[rows])
        if not np.allclose(times, roles.frequency[rows]) or times.sum() > _MOST_EXPANDED:
            raise InputError(
                "To be shuffled, rows are repeated by their freq_weights, which must be whole and "
                f"sum to at most {_MOST_EXPANDED:,}. For sampling weights, use weights=."
            )
        rows = rows.repeat(times.astype(int))
    none = np.zeros(len(rows), dtype=bool)
    sampling, exposure = (None if x is None else x[rows] for x in (roles.sampling, roles.exposure))
    table = study.table.holding(study.table.cells.take(rows))
    return replace(study, table=table, rows=RowRoles(none, none, None, sampling, exposure, []))


def shuffled(study: Study, rng: np.random.Generator) -> Study:
    """Each variable in an order of its own; counts as if rows and columns were independent."""
    table, cells = study.table, study.table.cells
    numbers, codes = rng.permuted(cells.numbers, axis=1), rng.permuted(cells.codes, axis=1)
    study = replace(study, table=table.holding(replace(cells, numbers=numbers, codes=codes)))
    if study.rows.exposure is None:
        return study
    blocks = 2 * table.count_table + study.active[table.counted]
    lines: list[Ints] = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    drawn = [_independent(cells.counts[some], rng) for some in lines]
    counts: Any = sparse.vstack(drawn, "csr") if is_sparse(cells.counts) else np.vstack(drawn)
    return _with_counts(study, counts[np.argsort(np.concatenate(lines))].astype(float))


def _independent(counts: Any, rng: np.random.Generator) -> Any:
    """The same row totals, spread at random by the columns' shares."""
    totals, shares = np.rint(counts.sum(axis=0)).astype(np.int64), counts.sum(axis=1)
    if not shares.any():
        return counts
    if not is_sparse(counts):
        return rng.multinomial(totals, shares / shares.sum()).T
    rows = np.arange(len(totals)).repeat(totals)
    lines = rng.choice(len(shares), len(rows), p=shares / shares.sum())
    return sparse.csr_array((np.ones(len(rows)), (lines, rows)), shape=counts.shape)


def _multinomial(weights: Floats, rng: np.random.Generator) -> Floats:
    total = weights.sum()
    if total == 0:
        return weights
    return rng.multinomial(max(round(total), 1), weights / total).astype(float)


def _with_counts(study: Study, counts: Any) -> Study:
    table, roles = study.table, study.rows
    exposure = study.active[table.counted].astype(float) @ counts
    supplementary = roles.supplementary | (roles.active & (exposure == 0))
    roles = replace(roles, exposure=exposure, supplementary=supplementary).checked()
    return replace(study, table=table.holding(replace(table.cells, counts=counts)), rows=roles)
