"""From the core's columns back to tables in the user's own terms."""

from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, require_memory
from ..tables.levels import MISSING
from .axes import Axes
from .fit import Fit


def reconstruct(fit: Fit, n_axes: int) -> pd.DataFrame:
    """The active columns, predicted from the first axes."""
    study, axes, space = fit.study, fit.axes, fit.axes.space
    table, source = study.table, study.source
    columns = np.flatnonzero(study.active[table.variable] & ~space.nonresponse)
    require_memory(3 * len(columns) * space.n_rows, "The rebuilt table", "Analyse fewer rows.")
    if n_axes > axes.k:
        axes = Axes(axes.products, axes.parts, n_axes)
    n_axes = min(n_axes, axes.k)
    scores = axes.score_matrix[:n_axes]
    rebuilt = (axes.covariances[columns, :n_axes] / axes.values[:n_axes]) @ scores

    counts = (columns >= space.counts.start) & (columns < space.counts.stop)
    rebuilt[~counts] += space.means[columns[~counts], None]
    if space.count_block and counts.any():
        lines = columns[counts] - space.counts.start
        rebuilt[counts] = space.count_block.counts_from(rebuilt[counts], lines)
    rebuilt[:, fit.unplaced] = np.nan

    variable = table.variable[columns]
    numbers = columns < space.levels.start
    answers = {
        position: _likeliest(fit, position, rebuilt[variable == position])
        for position in np.unique(variable[~numbers]).tolist()
    }
    parts = [pd.DataFrame(rebuilt[numbers].T, columns=variable[numbers]), pd.DataFrame(answers)]
    frame = pd.concat([part for part in parts if part.shape[1]], axis=1).sort_index(axis=1)
    names = source.columns[frame.columns.to_numpy(dtype=np.intp)]
    return frame.set_axis(source.index.view()).set_axis(names, axis=1)


def completed(fit: Fit) -> pd.DataFrame:
    """The source, with the gaps of its analysed columns filled as the analysis filled them."""
    study, space = fit.study, fit.axes.space
    table, frame, analysed = study.table, study.source.to_frame(), ~study.rows.aside
    lines = np.flatnonzero(table.cells.gappy)
    if len(lines):
        known = study.source.numbers(table.numeric[lines])
        numbers = np.where(np.isnan(known) & analysed, space.cells.numbers[lines], known)
        numbers = np.where(np.isnan(numbers) & analysed, space.means[lines, None], numbers)
        positions = table.numeric[lines].tolist()
        dtypes = frame.dtypes.iloc[positions].tolist()
        frame.isetitem(positions, numbers.T)
        for position, dtype in zip(positions, dtypes, strict=True):
            if dtype != np.float64 and pd.api.types.is_float_dtype(dtype):
                frame.isetitem(position, frame.iloc[:, position].astype(dtype).array)
            elif isinstance(dtype, pd.api.extensions.ExtensionDtype):  # a mean is seldom whole
                frame.isetitem(position, frame.iloc[:, position].astype("Float64").array)
    categorical = np.isin(np.arange(len(study.active)), table.categorical)
    for position, gap in table.gaps(table.cells, categorical).items():
        if (gap := gap & analysed).any():
            lines = np.flatnonzero((table.variable == position) & ~space.nonresponse)
            shares = space.take(np.flatnonzero(gap)).centred(lines) + space.means[lines, None]
            labels = np.array(study.source.levels(position).labels, dtype=object)
            column = study.source.column(position)
            frame.isetitem(position, _with_answers(column, gap, labels[shares.argmax(axis=0)]))
    return frame


def indicators(fit: Fit) -> pd.DataFrame:
    """One column for each level: 1 where the row holds it."""
    space = fit.axes.space
    levels = fit.held_levels[~space.nonresponse[space.levels][fit.held_levels]]
    columns: Ints = levels + space.levels.start
    require_memory(2 * len(columns) * space.n_rows, "The indicator table", "Analyse fewer rows.")
    values = np.empty((0, space.n_rows))
    if len(columns):
        values = (space.centred(columns) + space.means[columns, None]).round(14)
    values[:, fit.study.rows.aside] = np.nan
    names = fit.study.table.categories[levels]
    return pd.DataFrame(values.T, index=fit.study.source.index.view(), columns=names)


def _likeliest(fit: Fit, position: int, shares: Floats) -> Any:
    """The level with the largest rebuilt indicator, in the column's own type."""
    source = fit.study.source
    levels = source.levels(position)
    example = np.zeros(len(levels.labels), dtype=np.intp)  # a row that holds each level
    example[levels.codes] = np.arange(len(levels.codes))
    rows = np.where(fit.unplaced, -1, example[np.nan_to_num(shares).argmax(axis=0)])
    return source.column(position).array.take(rows, allow_fill=True)


def _with_answers(column: "pd.Series[Any]", gap: Any, answers: Any) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):
        new = [label for label in pd.unique(answers) if label not in column.dtype.categories]
        column = column.cat.add_categories(new)
    elif not pd.api.types.is_string_dtype(column.dtype) and MISSING in answers.tolist():
        column = column.astype(object)
    filled = column.array.copy()
    filled[gap] = answers.tolist()
    return filled
