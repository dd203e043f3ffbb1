"""Regularised iterative imputation (Josse and Husson), for every kind of column.

The gaps are a fixed point: analyse the completed table, rebuild it from its first axes with their
singular values shrunk towards the noise, and write the result into the gaps. A missing answer is
rebuilt as fuzzy indicators. Each round solves every row's gaps exactly for the current axes, which
has the same fixed point as overwriting them once, and reaches it in far fewer rounds.
"""

import contextlib
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, Selector, as_slice, chunks, count, ratio, require_memory
from ..core.centred import CentredTable
from ..core.eigen import eigen
from ..core.triplet import usual_weights
from ..errors import InputError, Note, plural, quote
from ..tables.prepared import PreparedTable
from . import signal
from .extrapolation import Extrapolation
from .imputer import Imputer, ShrunkAxes, variables_of


class ImputationRule(NamedTuple):
    """How a method weighs the columns of the table while it is being completed."""

    scaled: Mask  # the numbers that are divided by their deviation
    blocks: Ints | None = None  # numbers the columns that share a first eigenvalue, as in MFA
    levels_only: bool = False  # whether the noise is estimated as in MCA


class _LostLevel(InputError):
    """The imputed fractions of a level are negative enough to cancel the rows that hold it."""


def impute(
    prepared: PreparedTable, centred: CentredTable, rule: ImputationRule, n_axes: int | None = None
) -> Imputer:
    """Find the fixed point, on the axes that the options ask for.

    If they leave it open, it is on ``n_axes`` or on those that stand above the noise; and on fewer,
    down to none, should the table have too few answers to go by.
    """
    table, options = prepared.table, prepared.options
    nonresponse = table.missing_levels(prepared.imputed)
    usable = prepared.active[table.variable]
    usable[centred.levels] &= ~nonresponse & (centred.means[centred.levels] > 0)
    for line in np.flatnonzero(centred.cells.has_missing & centred.number_block.constant).tolist():
        usable[line] &= not np.isnan(centred.cells.numbers[line, centred.masses > 0]).all()
    columns = np.flatnonzero(usable)
    if not len(columns):
        raise InputError("There is nothing to impute from: the active rows have no values.")
    rounds = _Rounds(prepared, centred, columns, rule)
    if options.impute_components is not None:
        axes, change = rounds.settle(options.impute_components, chosen=False)
    else:
        for k in range(rounds.axes_above_noise() if n_axes is None else n_axes, -1, -1):
            with contextlib.suppress(_LostLevel):
                axes, change = rounds.settle(k, chosen=True)
                break
    k = len(axes.shrinkage)
    used = f"{k} ax{'i' if k == 1 else 'e'}s" if k else "no axis, so each gap is an average"
    notes = [Note(f"The imputation used {used}.", warns=False)]
    if change > options.impute_tol:
        notes.append(
            Note(
                f"The imputation did not converge in {plural(options.impute_max_iter, 'round')}: "
                f"values still moved by {change:.1g} standard deviations. Raise impute_max_iter, "
                "or lower impute_components."
            )
        )
    centring = centred.without_levels(nonresponse)
    return Imputer(
        centring, table.variable, table.categorical, nonresponse, columns, axes, tuple(notes)
    )


class _Rounds:
    """The rows that have gaps, as some centred ``columns``, and the rounds that fill them."""

    def __init__(
        self, prepared: PreparedTable, centred: CentredTable, columns: Ints, rule: ImputationRule
    ) -> None:
        self._prepared, self._centred, self._columns, self._rule = prepared, centred, columns, rule
        variables, self._starts = variables_of(prepared.table.variable[columns])
        gaps, holes = prepared.gaps_to_fill, np.zeros((len(variables), centred.n_rows), dtype=bool)
        for line, position in enumerate(variables.tolist()):
            if position in gaps:
                holes[line] = gaps[position]
        incomplete: Mask = np.logical_or.reduce(holes)
        incomplete |= count(incomplete) > 0.8 * centred.n_rows  # picking them out would cost more
        weighed = np.flatnonzero(incomplete & (centred.masses > 0))
        self._moments = _Moments(centred, columns, weighed)
        rows = self._moments.rows
        require_memory(6 * len(columns) * len(rows), "This imputation", "Use missing='mean'.")
        self._owner = np.arange(len(variables)).repeat(np.diff(self._starts, append=len(columns)))
        self._gaps = holes[:, rows].astype(float)
        self._cells = np.flatnonzero(holes[:, rows][self._owner])
        self._lines, self._places = np.divmod(self._cells, max(len(rows), 1))
        self._known = np.ascontiguousarray(centred.take(rows).dense(columns))
        self._known.ravel()[self._cells] = 0
        self._values = self._known.copy()
        self._moments.update(self._values)
        answered = 1 - (self._gaps @ self._moments.masses)[self._owner]
        self._averages = ratio(self._moments.means, answered, undefined=0)[self._lines]
        self._weigh = _Weigher(prepared, centred, columns, rule)
        self._size = prepared.rows.sample_size(prepared.rows.active)

    def axes_above_noise(self) -> int:
        """Judged between the columns of a tall table, and between the rows of a wide one."""
        moments, gaps, owner = self._filled_with(self._averages), self._gaps, self._owner
        if (rank := self._weigh.rank) < 2:
            return 0
        if moments.tall:
            overlaps = signal.overlap(gaps, moments.masses)[owner][:, owner]
        else:
            overlaps = signal.overlap(gaps.T, np.full(len(gaps), 1 / len(gaps)))
            owner = np.arange(len(overlaps))
        even = signal.pairwise(moments.products(self._weigh.evenly(moments)), overlaps)
        weighted = signal.pairwise(moments.products(self._weigh(moments)), overlaps)
        size = self._prepared.rows.effective_size() * overlaps.mean()
        by_horn = signal.above_chance(even, rank, size)
        return max(by_horn, signal.least_partial_correlation(weighted, owner))

    def settle(self, n_axes: int, chosen: bool) -> tuple[ShrunkAxes, float]:
        """The axes at the fixed point, and by how many deviations the last round moved a gap.

        Where the number of axes was ``chosen`` for the user, rounds are extrapolated to keep a
        click quick, and no level may lose over half of the share that its own rows give it.
        """
        options, shares = self._prepared.options, self._centred.means[self._columns]
        least = np.where(self._weigh.levels, shares / 2 if chosen else 1e-9, -np.inf) - shares
        filled = predicted = self._averages
        extrapolation, change = Extrapolation(depth=6 if chosen else 0), np.inf
        for _ in range(options.impute_max_iter):
            moments = self._filled_with(filled)
            if (moments.means < least).any() and filled is not predicted:
                extrapolation.forget()
                moments = self._filled_with(filled := predicted)
            if (lost := moments.means < least).any():
                raise self._lost(int(self._columns[lost.argmax()]))
            axes = self._axes(moments, n_axes)
            scores = axes.scores(axes.loadings.T @ self._known, self._gaps, self._starts)
            predicted = axes.means.take(self._lines)
            for weights, line in zip(axes.rebuilding.T, scores, strict=True):
                predicted += weights.take(self._lines) * line.take(self._places)
            per_deviation = ratio(1, np.sqrt(moments.variances), undefined=0) * (axes.roots > 0)
            step = (predicted - filled) * per_deviation.take(self._lines)
            if (change := np.abs(step).max(initial=0)) <= options.impute_tol:
                break
            filled = extrapolation.after(predicted, step)
        return axes, float(change)

    def _filled_with(self, filled: Floats) -> "_Moments":
        self._values.ravel()[self._cells] = filled
        self._moments.update(self._values)
        return self._moments

    def _axes(self, moments: "_Moments", n_axes: int) -> ShrunkAxes:
        metric, rank, n = self._weigh(moments), self._weigh.rank, self._size
        k = max(min(n_axes, rank - 1, self._centred.n_active - 2, int(n) - 2), 0)
        spectrum: Floats = np.empty(0)
        vectors: Floats = np.empty((len(metric), 0))
        if k:
            spectrum, vectors = moments.leading(slice(None), metric, k + 1)
        k = min(k, len(spectrum))
        rest = max(metric @ moments.variances - spectrum[:k].sum(), 0) / max(rank - k, 1)
        if not self._rule.levels_only and k:
            rest *= n * rank / (min(rank, n - 1) * (n - 1 - k))
        noise = min(rest, spectrum[k]) if k < len(spectrum) else 0
        shrinkage = np.minimum(1 - noise / spectrum[:k], 1 - 1e-9)
        return ShrunkAxes(moments.means, np.sqrt(metric), vectors[:, :k], shrinkage)

    def _lost(self, column: int) -> _LostLevel:
        name, level = self._prepared.table.categories[column - self._centred.levels.start]
        return _LostLevel(
            f"Imputing {quote(name)} leaves no share to its level {quote(level)}: there are too "
            "few answers to go by. Lower impute_components, or use missing='mean'."
        )


class _Moments:
    """Means and covariances as the gaps change. The complete rows of a tall table are read once.

    ``matrix`` holds the covariances or, of a wide table, the centred and weighted columns.
    """

    def __init__(self, centred: CentredTable, columns: Ints, incomplete: Ints) -> None:
        self.tall = len(columns) <= centred.n_active
        self.rows = incomplete if self.tall else np.flatnonzero(centred.masses)
        self.masses = centred.masses[self.rows]
        self._even = self.masses[0] if len(self.rows) and not np.ptp(self.masses) else 0
        self._sums = np.zeros(len(columns))
        if self.tall:
            require_memory(6 * len(columns) ** 2, "This imputation", "Use missing='mean'.")
            self._squares = np.zeros((len(columns), len(columns)))
            fixed = np.setdiff1d(np.flatnonzero(centred.masses), incomplete, assume_unique=True)
            for some in chunks(len(fixed), len(columns), at_least=2048):
                weighted = centred.take(fixed[some]).dense(columns)
                weighted *= (roots := np.sqrt(centred.masses[fixed[some]]))
                self._sums += weighted @ roots
                self._squares += weighted @ weighted.T

    def update(self, values: Floats) -> None:
        self.means = self._sums + values @ self.masses
        if self.tall:
            weighted = values if self._even else values * np.sqrt(self.masses)
            squares = weighted @ weighted.T * (self._even or 1)
            self.matrix = self._squares + squares - self.means[:, None] * self.means
            self.variances = np.maximum(self.matrix.diagonal(), 0)
        else:
            self.matrix = (values - self.means[:, None]) * np.sqrt(self.masses)
            self.variances = np.einsum("ji,ji->j", self.matrix, self.matrix)

    def products(self, metric: Floats) -> Floats:
        """Between the weighted columns of a tall table, or between the rows of a wide one."""
        scaled = self.matrix * np.sqrt(metric)[:, None]
        return scaled * np.sqrt(metric) if self.tall else scaled.T @ scaled

    def leading(self, lines: Selector, metric: Floats, k: int) -> tuple[Floats, Floats]:
        """The first eigenvalues of some of the columns, and ``k`` eigenvectors."""
        root = np.sqrt(metric[lines])
        if self.tall:
            return eigen(self.matrix[lines][:, lines], k, len(root), root=root)[:2]
        scaled = self.matrix[lines] * root[:, None]
        if len(root) <= scaled.shape[1]:
            return eigen(scaled @ scaled.T, k, len(root))[:2]
        values, rows, _ = eigen(scaled.T @ scaled, k, len(root))
        return values, scaled @ rows / np.sqrt(values[: rows.shape[1]])


class _Weigher:
    """The columns' weights for the table as it is now completed."""

    def __init__(
        self, prepared: PreparedTable, centred: CentredTable, columns: Ints, rule: ImputationRule
    ) -> None:
        self._scaled, self._centres = rule.scaled[columns], centred.means[columns]
        self.levels = columns >= centred.levels.start
        self._counts = ~self.levels & (columns >= centred.counts.start)
        self._used = ~prepared.excluded[columns]
        numbers = columns < centred.numbers.stop
        self._used[numbers] &= ~centred.number_block.constant[columns[numbers]]
        family = centred.family[columns]
        _, own_family, sizes = np.unique(family, return_inverse=True, return_counts=True)
        self._used &= ~self.levels | (sizes[own_family] > 1)  # a single level only has rounding
        # One less than their number for each variable's levels, and each table's counts.
        self.rank = count(self._used) - len(np.setdiff1d(family[~numbers], family[~self._used]))
        self._blocks = []
        if rule.blocks is not None:
            own = rule.blocks[columns]
            order = np.argsort(own, kind="stable")
            self._blocks = list(map(as_slice, np.split(order, variables_of(own[order])[1][1:])))

    def __call__(self, moments: _Moments) -> Floats:
        shares = self._centres + moments.means
        metric = usual_weights(self._scaled, self.levels, moments.variances, shares)
        metric[self._counts] = self._centres[self._counts]
        metric *= self._used
        for lines in self._blocks:
            inertias = metric[lines] * moments.variances[lines]
            inertia = inertias.sum()
            if inertia > 1e-24 and len(inertias) > 1:
                inertia = moments.leading(lines, metric, 0)[0][0]
            metric[lines] *= 1 / inertia if inertia > 1e-24 else 0
        return metric

    def evenly(self, moments: _Moments) -> Floats:
        """Weights under which independent variables have one eigenvalue, 1, in every direction."""
        shares = np.where(self.levels, self._centres + moments.means, 0)
        return self._used * ratio(1 - shares, moments.variances, undefined=0)
