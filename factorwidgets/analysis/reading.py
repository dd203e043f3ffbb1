"""An analysis in plain sentences, each made from its numbers."""

import contextlib
from collections.abc import Callable, Iterable
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Floats, count
from ..charts.panel import text
from ..errors import InputError, p_text
from ..inference.permutation import AxesTest
from ..results.declare import keeping
from ..results.groups import disagreement

_MOST_AXES = 4
_FEW = 3


def of_axes(analysis: Any, shown: list[int], test: Callable[[], AxesTest]) -> dict[str, str]:
    """How many axes to keep, and what each opposes. Those ``shown`` are always read."""
    real, doubtful, verdict = _axes_to_keep(analysis, test)
    axes = sorted({*shown, *real[:_MOST_AXES]})
    return {"How many axes": verdict} | {
        f"Dim {k + 1}": _axis(analysis, k, k in doubtful) for k in axes
    }


def of_groups(analysis: Any, shown: list[int]) -> dict[str, str]:
    """For an analysis that has two active groups or more."""
    return {
        "Which groups agree": _agreement(analysis),
        "Where the groups differ": _disputed(analysis, shown),
    }


def _joined(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _dims(axes: list[int]) -> str:
    return f"dim{'s' * (len(axes) > 1)} {_joined(str(axis + 1) for axis in axes)}"


def _among(analysis: Any) -> str:
    """The rows that names are taken from, if they are not all."""
    rows = analysis.solution.prepared.rows
    whole = count(rows.active) == rows.tally()[0]
    return "" if whole else f"a sample of {len(analysis.rows):,} rows"


def _axes_to_keep(
    analysis: Any, test_axes: Callable[[], AxesTest]
) -> tuple[list[int], list[int], str]:
    """Of the kept axes, those to read and those that may be noise; and the verdict."""
    try:
        test = test_axes()
    except InputError as error:
        return [], [], f"The axes could not be tested against chance. {error}"
    kept, shared = test.n_axes, test.shared >= 0.5
    real, doubtful = np.flatnonzero(shared).tolist(), np.flatnonzero(~shared).tolist()
    basis = f"Tested one after the other, {test.verdict}."
    if not kept:
        return [], doubtful, f"{basis} Read what follows with caution: it may be noise."
    # An MFA's balance, a large unit or a missing answer can put an axis ahead of the real ones.
    if ahead := [axis for axis in doubtful if axis < kept]:
        advice = f" Read {_dims(real)}." if real else ""
        causes = "noise, gaps or the spread of a single variable"
        mostly = f"{_dims(ahead)} of the map {'are' if ahead[1:] else 'is'} mostly something else"
        return real, doubtful, f"{basis} But {mostly}: {causes}.{advice}"
    subject = "the first axis, which holds" if kept == 1 else f"the first {kept} axes, which hold"
    rates = keeping(analysis, 0 if analysis.solution.axes.complete else kept).rates
    share, of = rates.percent[:kept].sum(), rates.inertia
    advice = f"Keep {'at least ' * test.cut_short}{subject} {share:.0f}% of the {of}."
    axes = range(analysis.n_components)
    return list(axes[:kept]), list(axes[kept:]), f"{basis} {advice}"


def _sides(elements: Any, axis: int, usable: Any = True) -> list[list[int]]:
    """On the negative side and the positive: the few that contribute most, and above average."""
    if not len(elements):
        return [[], []]
    shares, coord = (elements.array(name)[:, axis] for name in ("contrib", "coord"))
    shares = np.nan_to_num(shares)
    notable = usable & (shares > 0) & (shares >= 0.999 * shares.sum() / max((shares > 0).sum(), 1))
    sides = [np.flatnonzero(notable & (sign * coord > 0)) for sign in (-1, 1)]
    return [side[np.argsort(-shares[side], kind="stable")[:_FEW]].tolist() for side in sides]


def _axis(analysis: Any, axis: int, doubtful: bool) -> str:
    columns, categories = analysis.columns, analysis.categories
    source = analysis.solution.source
    solution = analysis.solution  # an imputed value would strengthen the link that it was made from
    cor: Floats = solution.links(solution.observed).correlations[columns.columns, axis]
    numeric = columns.columns < analysis.solution.axes.centred.numbers.stop
    linked = np.flatnonzero(numeric & ~columns.array("supplementary") & (np.abs(cor) >= 0.5))
    linked = linked[np.argsort(-np.abs(cor[linked]), kind="stable")]
    telling = np.abs(categories.array("vtest")[:, axis]) >= 2
    telling &= categories.array("contrib")[:, axis] >= 1
    found = _sides(columns, axis, ~numeric), _sides(categories, axis, telling)
    sides = zip((-1, 1), *found, _sides(analysis.rows, axis), strict=True)
    share, of = analysis.rates.percent[axis], analysis.rates.inertia
    sentences = [f"It holds {share:.1f}% of the {of}{', and may be noise' * doubtful}."]
    any_named = False
    for sign, counts, levels, rows in sides:
        numbers = [j for j in linked.tolist() if sign * cor[j] > 0][:_FEW]
        traits = [f"high {text(columns.labels[j])} (r = {cor[j]:.2f})" for j in numbers]
        traits += [f"a large share of {text(columns.labels[j])}" for j in counts]
        traits += [" = ".join(map(text, categories.labels[k])) for k in levels]
        named = source.row_names.dtype.kind not in "iu" and rows
        examples = f"{_joined(text(source.row_names[i]) for i in rows)}" if named else ""
        any_named |= bool(examples)
        side = f"Its {'positive' if sign > 0 else 'negative'} side"
        if traits:
            sentences.append(
                f"{side} goes with {_joined(traits)}{examples and f', as in {examples}'}."
            )
        elif examples:
            sentences.append(f"{side} is led by {examples}.")
    if len(sentences) == 1:
        sentences.append("No active variable stands out on it.")
    if any_named and (among := _among(analysis)):
        sentences.append(f"These names come from {among}.")
    if solution.triplet.balance and len(analysis.partial_rows) > 1:
        shares = analysis.groups.contrib.iloc[:, axis].dropna().nlargest(_FEW)
        parts = (f"{text(name)} {value:.0f}%" for name, value in shares.items() if value >= 1)
        if shares.max() >= 1:
            sentences.append(f"Groups that build it most: {_joined(parts)}.")
    return " ".join(sentences)


def _agreement(analysis: Any) -> str:
    names, rv = analysis.solution.balance.names, analysis.rv.to_numpy()
    active = map(names.index, analysis.solution.balance.active)
    pairs = sorted(combinations(active, 2), key=lambda pair: -rv[pair])

    def about(pair: tuple[int, int]) -> str:
        a, b, test = names[pair[0]], names[pair[1]], ""
        if analysis.solution.axes.centred.n_rows <= 5_000:
            with contextlib.suppress(InputError):  # too few rows
                # The pair was picked from all of them, hence Bonferroni's factor.
                test = f", {p_text(min(analysis.rv_test(a, b).p_value * len(pairs), 1))}"
                test += f" allowing for {len(pairs):,} pairs" * (len(pairs) > 1)
        return f"{text(a)} and {text(b)} (RV = {rv[pair]:.2f}{test})"

    scale = (
        "RV runs from 0 to 1, which groups reach if they draw the same map. Unrelated groups get "
        "more than 0 by chance, and much more with few rows and many columns."
    )
    if len(pairs) == 1:
        return f"The active groups are {about(pairs[0])}. {scale}"
    return f"The most alike are {about(pairs[0])}; the least, {about(pairs[-1])}. {scale}"


def _disputed(analysis: Any, shown: list[int]) -> str:
    shares = disagreement(analysis.rows, analysis.groups, shown)
    among = _among(analysis)
    where = "On the axes shown" + (among and f", in {among}")
    if not shares.any():
        return f"{where}, all groups put every row in the same place."
    rows = np.argsort(-shares, kind="stable")[: min(_FEW, count(shares))]
    names = analysis.solution.source.row_names
    prefix = "row " * (names.dtype.kind in "iu")
    figures = (
        np.format_float_positional(shares[row], 2, fractional=False, trim="-") for row in rows
    )
    pairs = zip(rows, figures, strict=True)
    listed = _joined(f"{prefix}{text(names[row])} ({figure}%)" for row, figure in pairs)
    unit = "in shares of all their disagreement"
    return f"{where}, the groups disagree most about {listed}, {unit}."
