"""Tests of a table whose independent units are its respondents, and not the ticks that it counts.

A respondent with ticks y, t in all, departs from the mean profile c by ``y - t c``. If all rows
have one profile, these departures have a mean of 0 in every row, however many choices its members
tick. A row's residuals are their sums, so the respondents show how much chance moves them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from ..arrays import Floats, Ints, Mask, count, ratio, sums_at
from ..tables.ticks import Answers
from .independence import Independence
from .simulation import skewed_tail


def tick_independence(answers: Answers, rows: Mask, columns: Ints) -> Independence:
    """Whether those rows share one profile over those columns, by Rao and Scott's second order.

    Pearson's statistic is a sum over pairs of respondents. Each paired with itself gives its mean
    by chance, and the other pairs give its variance.
    """
    people, inside = answers.respondents, rows[answers.respondents.cells]
    ticks = answers.ticks[np.flatnonzero(inside)][:, columns]
    row, times, weight = people.cells[inside], people.frequency[inside], people.weight[inside]
    amounts, given = times * weight, ticks @ np.ones(ticks.shape[1])
    totals = sums_at(row, amounts * given, len(rows))
    n, per_row = float(totals.sum()), ratio(1, totals, undefined=0)
    profile = amounts @ ticks / n
    per_column = ratio(1, profile, undefined=0)
    table = answers.table()[:, columns]
    statistic = max(float(per_row @ (table.power(2) @ per_column)) - n, 0)

    leverage = per_row - 1 / n
    own = leverage[row] * weight**2 * (ticks @ per_column - given**2)
    size = n**2 / (times @ (weight * given) ** 2)
    mean = float(times @ own * size / (size - 1))  # the profile was fitted to these respondents
    scaled = sparse.csr_array(ticks.multiply(np.sqrt(per_column)))
    within, overall = (
        _squared_products(scaled, np.sqrt(profile), amounts * weight, groups, len(rows))
        for groups in (row, np.zeros_like(row))
    )
    pairs = (leverage**2 - 1 / n**2) @ within + overall[0] / n**2 - times @ own**2
    deviation = np.sqrt(2 * max(pairs, 0))
    z, skew = ratio([statistic - mean, 2 * deviation], [deviation, mean], undefined=0)
    df, how = (count(totals) - 1) * (count(profile) - 1), "allowing for several ticks each"
    return Independence(statistic, df, float(skewed_tail(z, skew)), n, statistic - mean, how)


def _squared_products(
    lines: sparse.csr_array, unit: Floats, weights: Floats, groups: Ints, n_groups: int
) -> Floats:
    """For each group, the weighted sum of its lines' squared scalar products, over all pairs.

    The lines are taken less their part along ``unit``, which is never done to the sparse matrix.
    """
    sizes, width = np.diff(lines.indptr), len(unit)
    places, cells = pd.factorize(groups.repeat(sizes) * width + lines.indices)
    values = lines.data * weights.repeat(sizes)
    apart = sparse.csr_array((values, places, lines.indptr), (len(groups), len(cells)))
    moments = apart.T @ lines  # the groups' matrices of cross-products, one under the other
    by_cell = moments.power(2) @ np.ones(width) - 2 * (moments @ unit) ** 2
    along = sums_at(groups, weights * (lines @ unit) ** 2, n_groups)
    return sums_at(cells // width, by_cell, n_groups) + along**2


def deviates(answers: Answers, rows: Mask, columns: Mask, pooled: Mask | None = None) -> Floats:
    """Each cell's residual over its standard error, in shape (n_rows, n_columns).

    ``rows`` and ``columns`` mark the table that gives the margins, and other lines are compared
    with it. With ``pooled``, the result has one column, for the sum of those. With one tick each
    and equal weights, these are Haberman's adjusted residuals.
    """
    people, every = answers
    given = every @ (1.0 * columns)
    if pooled is not None:
        answers = Answers(people, sparse.csr_array((every @ (1.0 * pooled))[:, None]))
    table, ticks = answers.table().toarray(), answers.ticks.astype(float)
    squares = people.amounts * people.weight
    totals = sums_at(people.cells, people.amounts * given, len(rows))
    n_choices = count(columns & (people.amounts * rows[people.cells] @ every > 0))
    # Whoever ticks every choice, or none, adds no noise.
    noise = sums_at(people.cells, squares * given * (n_choices - given), len(rows))
    masses, noise = (ratio(one, one @ rows) for one in (totals, noise))
    profile = ratio(rows @ table, totals @ rows)
    squares = squares * rows[people.cells]
    spread = squares @ ticks.power(2) - 2 * profile * ((squares * given) @ ticks)
    spread += profile**2 * (squares @ given**2)
    variances = np.outer(noise * (1 - 2 * masses * rows) + masses**2, np.maximum(spread, 0))
    return ratio(table - np.outer(totals, profile), np.sqrt(variances))


def deviates_of_rows(answers: Answers, chosen: Mask, among: Mask, columns: Mask) -> Floats:
    """``deviates`` of the sum of the chosen rows, in a table of the rows of ``among``."""
    people, part = answers.respondents, np.where(among, 1 * ~chosen, 2)
    merged = Answers(replace(people, cells=part[people.cells], shape=(3,)), answers.ticks)
    return deviates(merged, np.array([True, True, False]), columns)[0]
