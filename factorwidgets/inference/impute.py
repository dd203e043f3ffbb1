"""Regularised iterative imputation (Josse and Husson), for every kind of column.

The gaps are a fixed point: analyse the completed table, rebuild it from its first axes with their
singular values shrunk towards the noise, and write the result into the gaps. A missing answer is
rebuilt as fuzzy indicators. Each round solves every row's gaps exactly for the current axes, which
has the same fixed point as overwriting them once, and reaches it in far fewer rounds.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask, chunks, count, ratio, require_memory
from ..core.eigen import eigen
from ..core.space import Space
from ..errors import InputError, Note, plural, quote
from ..tables.study import Study
from ..tables.table import Cells, Table


def _anywhere(gaps: dict[int, Mask], n_rows: int) -> Mask:
    """The rows that have a gap; or all, if so many do that picking them out would cost more."""
    incomplete = np.logical_or.reduce([np.zeros(n_rows, dtype=bool), *gaps.values()])
    return incomplete | (count(incomplete) > 0.8 * n_rows)


class _Gaps:
    """The rows that have gaps in active variables, on some columns of a space."""

    def __init__(
        self,
        table: Table,
        space: Space,
        gaps: dict[int, Mask],
        columns: Ints,
        rows: Ints | None = None,
    ) -> None:
        if rows is None:
            rows = np.flatnonzero(_anywhere(gaps, space.n_rows))
        require_memory(6 * len(columns) * len(rows), "This imputation", "Use missing='mean'.")
        holes = np.zeros((len(columns), len(rows)), dtype=bool)
        for line, position in enumerate(table.variable[columns].tolist()):
            if position in gaps:
                holes[line] = gaps[position][rows]
        self.rows, self.mask, self.cells = rows, holes.astype(float), np.flatnonzero(holes)
        self.lines = np.arange(len(columns)).repeat(holes.sum(axis=1))
        self.places = self.cells - self.lines * len(rows)
        some = space if len(rows) == space.n_rows else space.take(rows)
        self.known = np.ascontiguousarray(some.centred(columns))
        self.known.ravel()[self.cells] = 0


@dataclass(frozen=True, eq=False)
class Imputer:
    """The axes that the gaps are rebuilt from. Values are those of ``space``, so centred once."""

    space: Space
    table: Table
    active: Mask
    columns: Ints
    means: Floats
    roots: Floats  # of each column's weight
    vectors: Floats
    shrinkage: Floats
    notes: tuple[Note, ...] = ()

    def predicted(self, gaps: _Gaps) -> Floats:
        """What each row's known values imply for its gaps.

        Its scores t satisfy ``t = V.T @ z``, where ``z`` is itself rebuilt from t in the gaps: a
        small linear system for each row.
        """
        k, loadings = len(self.shrinkage), self.vectors.T * self.roots
        squares = self.vectors.T[:, None] * (self.vectors * self.shrinkage).T
        absent = np.vstack([*squares, loadings * self.means]) @ gaps.mask
        systems = np.eye(k)[..., None] - absent[: k * k].reshape(k, k, absent.shape[1])
        scores = loadings @ gaps.known + absent[k * k :] - (loadings @ self.means)[:, None]
        for pivot in range(k):  # all rows at once; the systems need no pivoting
            for line in range(k):
                if line != pivot:
                    factor = systems[line, pivot] / systems[pivot, pivot]
                    systems[line] -= factor * systems[pivot]
                    scores[line] -= factor * scores[pivot]
        back = ratio(self.vectors * self.shrinkage, self.roots[:, None], undefined=0)
        filled = self.means.take(gaps.lines)
        for weights, line in zip(back.T, scores / systems.diagonal().T, strict=True):
            filled += weights.take(gaps.lines) * line.take(gaps.places)
        return filled

    def complete(self, cells: Cells, exposure: Floats | None, holes: Mapping[int, Mask]) -> Cells:
        """Those cells, with the gaps of the active variables filled."""
        space = self.space.over(cells, exposure)
        gaps = _Gaps(self.table, space, dict(holes), self.columns)
        column, row = self.columns[gaps.lines], gaps.rows[gaps.places]
        values = self.predicted(gaps) + space.means[column]

        numeric, numbers, fuzzy = column < space.numbers.stop, cells.numbers, None
        if numeric.any():
            numbers = numbers.copy()
            numbers[column[numeric], row[numeric]] = values[numeric]
        imputed = self.table.imputed_levels(self.active)
        if imputed.any() or not numeric.all():
            levels = np.arange(space.levels.start, space.width)
            require_memory(
                2 * len(levels) * space.n_rows, "Imputing answers", "Use missing='mean'."
            )
            fuzzy = (space.centred(levels) + space.means[levels, None]).round()
            fuzzy[imputed] = 0
            fuzzy[column[~numeric] - space.levels.start, row[~numeric]] = values[~numeric]
        return replace(cells, numbers=numbers, fuzzy=fuzzy)


def impute(
    study: Study, space: Space, scaled: Mask, blocks: Ints | None, levels_only: bool
) -> Imputer:
    """Find the fixed point.

    ``blocks`` numbers the columns that are together divided by their first eigenvalue, as an
    MFA's groups are. With ``levels_only`` the noise is estimated as in MCA.
    """
    table, options = study.table, study.options
    usable = study.active[table.variable]
    usable[space.levels] &= ~table.imputed_levels(study.active) & (space.means[space.levels] > 0)
    columns = np.flatnonzero(usable)
    if not len(columns):
        raise InputError("There is nothing to impute from: the active rows have no values.")
    holes = dict(study.gaps)
    incomplete = _anywhere(holes, space.n_rows)
    moments = _Moments(space, columns, np.flatnonzero(incomplete & (space.masses > 0)))
    gaps = _Gaps(table, space, holes, columns, moments.rows)
    values = gaps.known.copy(order="C")
    moments.update(values)
    filled = ratio(moments.means, 1 - gaps.mask @ moments.masses, undefined=0)[gaps.lines]

    weigh = _Weigher(study, space, columns, scaled, blocks)
    rank = weigh.rank
    n, change = study.rows.sample_size(study.rows.active), np.inf
    for _ in range(options.impute_max_iter):
        values.ravel()[gaps.cells] = filled
        moments.update(values)
        lost = (space.means[columns] + moments.means < 1e-9) & (columns >= space.levels.start)
        if lost.any():
            name, level = table.categories[int(columns[lost.argmax()]) - space.levels.start]
            raise InputError(
                f"Imputing {quote(name)} leaves no share to its level {quote(level)}: there are "
                "too few answers to go by. Lower impute_components, or use missing='mean'."
            )
        metric = weigh(moments)
        k = max(min(options.impute_components, rank - 1, space.n_active - 2, int(n) - 2), 0)
        spectrum, vectors = moments.leading(np.arange(len(columns)), metric, k + 1)
        k = min(k, len(spectrum))
        rest = max(metric @ moments.variances - spectrum[:k].sum(), 0) / max(rank - k, 1)
        if not levels_only and k:
            rest *= n * rank / (min(rank, n - 1) * (n - 1 - k))
        noise = min(rest, spectrum[k]) if k < len(spectrum) else 0
        shrinkage = np.minimum(1 - noise / spectrum[:k], 1 - 1e-9)
        axes = (moments.means, np.sqrt(metric), vectors[:, :k], shrinkage)
        imputer = Imputer(space, table, study.active, columns, *axes)
        before, filled = filled, imputer.predicted(gaps)
        per_deviation = ratio(1, np.sqrt(moments.variances), undefined=0).take(gaps.lines)
        change = (np.abs(filled - before) * per_deviation).max(initial=0)
        if change <= options.impute_tol:
            break
    notes = [Note(f"The imputation used {k} ax{'i' if k == 1 else 'e'}s.", warns=False)]
    if change > options.impute_tol:
        notes.append(
            Note(
                f"The imputation did not converge in {plural(options.impute_max_iter, 'round')}: "
                f"values still moved by {change:.1g} standard deviations. Raise impute_max_iter, "
                "or lower impute_components."
            )
        )
    return replace(imputer, notes=tuple(notes))


class _Moments:
    """Means and covariances as the gaps change. The complete rows of a tall table are read once."""

    def __init__(self, space: Space, columns: Ints, incomplete: Ints) -> None:
        self.tall = len(columns) <= space.n_active
        self.rows = incomplete if self.tall else np.flatnonzero(space.masses)
        self.masses = space.masses[self.rows]
        self._even = self.masses[0] if len(self.rows) and not np.ptp(self.masses) else 0
        self._sums = np.zeros(len(columns))
        if self.tall:
            require_memory(6 * len(columns) ** 2, "This imputation", "Use missing='mean'.")
            self._squares = np.zeros((len(columns), len(columns)))
            fixed = np.delete(np.arange(space.n_rows), incomplete)
            for some in chunks(len(fixed), len(columns), at_least=2048):
                centred, masses = (
                    space.take(fixed[some]).centred(columns),
                    space.masses[fixed[some]],
                )
                self._sums += centred @ masses
                self._squares += centred * masses @ centred.T

    def update(self, values: Floats) -> None:
        self.means = self._sums + values @ self.masses
        if self.tall:
            weighted = values if self._even else values * np.sqrt(self.masses)
            squares = weighted @ weighted.T * (self._even or 1)
            self._matrix = self._squares + squares - np.outer(self.means, self.means)
            self.variances = np.maximum(self._matrix.diagonal(), 0)
        else:
            self._matrix = (values - self.means[:, None]) * np.sqrt(self.masses)
            self.variances = np.einsum("ji,ji->j", self._matrix, self._matrix)

    def leading(self, lines: Ints, metric: Floats, k: int) -> tuple[Floats, Floats]:
        """The first eigenvalues of some of the columns, and ``k`` eigenvectors."""
        root = np.sqrt(metric[lines])
        if self.tall:
            return eigen(self._matrix[lines][:, lines] * root * root[:, None], k, len(lines))[:2]
        scaled = self._matrix[lines] * root[:, None]
        if len(lines) <= scaled.shape[1]:
            return eigen(scaled @ scaled.T, k, len(lines))[:2]
        values, rows, _ = eigen(scaled.T @ scaled, k, len(lines))
        return values, scaled @ rows / np.sqrt(values[: rows.shape[1]])


class _Weigher:
    """The columns' weights for the table as it is now completed."""

    def __init__(
        self, study: Study, space: Space, columns: Ints, scaled: Mask, blocks: Ints | None
    ) -> None:
        self._scaled, self._centres = scaled[columns], space.means[columns]
        self._levels = columns >= space.levels.start
        self._counts = ~self._levels & (columns >= space.counts.start)
        self._used = ~study.excluded[columns]
        numbers = columns < space.numbers.stop
        self._used[numbers] &= ~space.number_block.constant[columns[numbers]]
        family = space.family[columns]
        _, own_family, sizes = np.unique(family, return_inverse=True, return_counts=True)
        self._used &= ~self._levels | (sizes[own_family] > 1)  # a single level only has rounding
        # One less than their number for each variable's levels, and each table's counts.
        self.rank = count(self._used) - len(np.setdiff1d(family[~numbers], family[~self._used]))
        self._blocks = []
        if blocks is not None:
            own = blocks[columns]
            self._blocks = [np.flatnonzero(own == block) for block in np.unique(own)]

    def __call__(self, moments: _Moments) -> Floats:
        metric = np.where(self._scaled, ratio(1, moments.variances, undefined=0), 1.0)
        shares = self._centres + moments.means
        metric[self._levels] = 1 / shares[self._levels]
        metric[self._counts] = self._centres[self._counts]
        metric *= self._used
        for lines in self._blocks:
            inertia = metric[lines] @ moments.variances[lines]
            if inertia > 1e-24 and len(lines) > 1:
                inertia = moments.leading(lines, metric, 0)[0][0]
            metric[lines] *= 1 / inertia if inertia > 1e-24 else 0
        return metric
