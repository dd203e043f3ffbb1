"""Test a log-linear model against larger ones, on tables that may be thin or weighted."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from ..arrays import Floats, Ints, chunks, ratio, sums_at
from ..tables.tally import Tally
from .hierarchy import Term, cell_in, chained, overlaps, proportional_fit, summed_to
from .simulation import simulated_p

_MOST_SHUFFLED = 20_000  # observations, or ten for each cell if that is more
_CYCLES = 12


def follows_chi_square(fitted: Floats, margins: Sequence[Term], df: int) -> bool:
    """Whether G² does, against the model with those margins, if the fitted model is true.

    A count of mean m adds about 1 / 6m too much to G² (Williams). Over the margins' cells, that
    must stay small beside the standard deviation of χ², however many cells there are.
    """
    means = (summed_to(fitted, margin, fitted.ndim) for margin in margins)
    excess = sum(ratio(1 / 6, mean, undefined=0).sum() for mean in means)
    return bool(excess <= 0.18 * np.sqrt(2 * df))


class _Tables(NamedTuple):
    """Tables stacked along the last axis, with their sums of squared weights and their fits."""

    table: Floats
    squares: Floats
    fitted: Floats


class Null:
    """Tables simulated under a model, to which the observed one is compared.

    For a decomposable model the observations are shuffled so as to keep its margins, which is the
    exact conditional test. Otherwise, tables are drawn from the fit and fitted again.
    """

    def __init__(self, tally: Tally, margins: Sequence[Term], fitted: Floats) -> None:
        self._tally, self._fitted = tally.effective(), fitted / tally.unit
        self._table = self._tally.table()
        self._squares = self._tally.table(2) if tally.weighted else self._table
        self._chain = chained(margins)
        self._margins = self._chain or list(margins)

    def p_values(self, alternatives: Sequence[Sequence[Term]]) -> Floats:
        """One for each alternative, which is given by the margins that it adds."""

        n, size, weighted = self._tally.frequency.sum(), self._table.size, self._tally.weighted
        # A shuffle parts the weights from all margins but one, so with them it is for thin tables.
        shuffles = self._chain and n <= max(10 * size, 0 if weighted else _MOST_SHUFFLED)
        measure = self._deviance if shuffles and not weighted else self._departure

        def statistics(tables: _Tables) -> Floats:
            return np.array([sum(measure(term, *tables) for term in one) for one in alternatives])

        own = _Tables(self._table[..., None], self._squares[..., None], self._fitted[..., None])
        observed = statistics(own)[:, 0]
        if shuffles:
            cost = size + int(n) * len(self._margins)
            return simulated_p(observed, lambda rng, k: statistics(self._shuffled(rng, k)), cost)
        cost = size * (2 if self._chain else _CYCLES)
        observed = self._as_if_drawn(observed, own, statistics)
        return simulated_p(observed, lambda rng, k: statistics(self._drawn(rng, k, own)), cost)

    def _as_if_drawn(
        self, observed: Floats, own: _Tables, statistics: Callable[[_Tables], Floats]
    ) -> Floats:
        """The observed statistics, moved to the scale of tables drawn from the fit.

        Those keep the observed table's empty margins and add their own, so they have fewer degrees
        of freedom. The variance falls in proportion. The mean moves too, and drawing again from
        their fits shows by how much (a double bootstrap).
        """
        rng, size, found = np.random.default_rng(1), self._table.size, list[Floats]()
        for piece in chunks(int(np.clip(100_000 // size, 30, 200)), _CYCLES * size):
            first = self._drawn(rng, count := piece.stop - piece.start, own)
            freedom = self._freedom(first.fitted)
            if not found and (freedom == self._freedom(own.fitted)).all():
                return observed
            second = statistics(self._drawn(rng, count, first))
            found.append(np.vstack([freedom, statistics(first), second]))
        means = np.hstack(found).mean(axis=1)
        loss = max(self._freedom(own.fitted)[0] / max(means[0], 0.5), 1)
        once, twice = means[1:].reshape(2, -1)
        # In simulations of many small strata, the true fall was up to twice the extrapolated one.
        fall = 2 * loss * np.maximum(once - twice, 0)
        return once + (observed - once - fall) / np.sqrt(loss)

    def _freedom(self, fitted: Floats) -> Floats:
        """Of stacked fits: the cells above 0, less the parameters of the margins above 0."""
        k = self._table.ndim
        terms = [(tuple(range(k)), -1), *overlaps(self._margins).items()]
        live = (times * (summed_to(fitted, t, k) > 0).sum(tuple(range(k))) for t, times in terms)
        return -np.sum(list(live), axis=0)

    def _deviance(self, term: Term, table: Floats, _: Floats, fitted: Floats) -> Floats:
        """G² on a margin of stacked tables. Only shuffles give its law, which follows the fit."""
        table, fitted = (summed_to(one, term, self._table.ndim) for one in (table, fitted))
        return 2 * special.rel_entr(table, fitted).reshape(-1, table.shape[-1]).sum(axis=0)

    def _departure(self, term: Term, table: Floats, squares: Floats, fitted: Floats) -> Floats:
        """Pearson's statistic on a margin of stacked tables, less what lone observations add.

        What is left comes from pairs in one cell (Zelterman, Farrington). Its law depends little
        on the fitted values, and one observation in an unlikely cell does not swamp it.
        """
        k, n_tables = self._table.ndim, table.shape[-1]

        def total(top: Floats, bottom: Floats) -> Floats:
            return ratio(top, bottom, undefined=0).reshape(-1, n_tables).sum(axis=0)

        table, fitted = summed_to(table, term, k), summed_to(fitted, term, k)
        squares = summed_to(squares, term, k) if self._tally.weighted else table
        found = total((table - fitted) ** 2 - squares, fitted)
        fixed = overlaps(tuple(v for v in margin if v in term) for margin in self._margins)
        for part, times in fixed.items():
            found += times * total(summed_to(squares, part, k), summed_to(table, part, k))
        if self._tally.weighted:
            effects = ratio(total(squares**2, table**2), total(table, table), undefined=1)
            found /= np.sqrt(effects)
        return found

    @cached_property
    def _observations(self) -> tuple[Ints, Floats]:
        times = self._tally.frequency.astype(np.intp)
        cells, weights = self._tally.cells.repeat(times), self._tally.weight.repeat(times)
        order = np.lexsort((weights, cells))  # so that the order of the rows changes nothing
        return cells[order], weights[order]

    def _shuffled(self, rng: np.random.Generator, count: int) -> _Tables:
        """Each margin's new variables are dealt again among observations alike in its old ones."""
        (own, weights), shape = self._observations, self._table.shape
        dealt, lines = set(self._margins[0]), np.arange(count)[:, None]
        cells = np.tile(cell_in(dealt, own, shape), (count, 1))
        for margin in self._margins[1:]:
            old, new = dealt & set(margin), set(margin) - dealt
            pack = cell_in(new, own, shape)[np.argsort(cell_in(old, own, shape), kind="stable")]
            order = np.argsort(cell_in(old, cells, shape) + rng.random(cells.shape), axis=1)
            cells[lines, order] += pack
            dealt |= new
        keys, size = (cells * count + lines).ravel(), self._table.size * count

        def sums(values: Floats) -> Floats:
            return sums_at(keys, np.tile(values, count), size).reshape(*shape, count)

        table = sums(weights)
        if not self._tally.weighted:
            return _Tables(table, table, self._fitted[..., None])
        return _Tables(table, sums(weights**2), self._refitted(table, np.ones(shape)))

    def _drawn(self, rng: np.random.Generator, count: int, like: _Tables) -> _Tables:
        """Poisson counts with each cell's design effect, which is shrunk to 1 where few tell it."""
        effects = ((self._squares + 1) / (self._table + 1))[..., None]
        table = effects * rng.poisson(like.fitted / effects, (*self._table.shape, count))
        return _Tables(table, effects * table, self._refitted(table, self._fitted))

    def _refitted(self, tables: Floats, start: Floats) -> Floats:
        cycles = 1 if self._chain else _CYCLES
        return proportional_fit(tables, self._margins, start, cycles, 0.01)[0]
