"""An analysis in plain sentences, each made from its numbers."""

import contextlib
from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np

from ..arrays import Floats
from ..charts.panel import text
from ..errors import InputError, p_text
from ..methods.analysis import Analysis
from ..methods.ca import CA
from ..methods.mfa import MFA
from ..methods.mfa_results import disagreement

_MOST_TESTED_CELLS = 200_000
_MOST_AXES = 4
_FEW = 3


def paragraphs(analysis: Analysis, shown: Iterable[int]) -> dict[str, str]:
    """By heading. ``shown`` are axes, counted from 0, to describe whatever their size."""
    kept, verdict = _axes_to_keep(analysis)
    found = {"The association": f"{analysis._strength()}."} if isinstance(analysis, CA) else {}
    found["How many axes"] = verdict
    for axis in sorted({*shown, *range(min(kept, _MOST_AXES, analysis.n_components))}):
        found[f"Dim {axis + 1}"] = _axis(analysis, axis)
    if isinstance(analysis, MFA) and len(analysis.partial_rows) > 1:
        found["Which groups agree"] = _agreement(analysis)
        found["Where the groups differ"] = _disputed(analysis, list(shown))
    return found


def _joined(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def _axes_to_keep(analysis: Analysis) -> tuple[int, str]:
    space, shares = analysis._fit.axes.space, analysis.eigenvalues["cumulative_percent"].tolist()

    def holding(kept: int) -> str:
        subject = (
            "the first axis, which holds" if kept == 1 else f"the first {kept} axes, which hold"
        )
        return f"Keep {subject} {shares[kept - 1]:.0f}% of the inertia."

    if len(shares) == 1:
        return 1, "The table has a single axis."
    if max(space.n_rows, analysis._fit.sample_size) * space.width <= _MOST_TESTED_CELLS:
        with contextlib.suppress(InputError):  # some tables cannot be shuffled
            test = analysis.test_axes()
            basis = f"Against 200 shuffled tables, {test._verdict}."
            if not test.n_axes:
                return 0, f"{basis} Read what follows with caution: it may be noise."
            return test.n_axes, f"{basis} {holding(test.n_axes)}"
    rank = space.largest_rank(analysis._fit.axes.active.columns)
    kept = max(int((analysis._spectrum > analysis.total_inertia / rank).sum()), 1)
    among = "" if analysis._fit.axes.complete else f", of the {len(shares)} computed,"
    count = f"1 eigenvalue{among} is" if kept == 1 else f"{kept} eigenvalues{among} are"
    return kept, f"{count} above the average. {holding(kept)}"


def _sides(elements: Any, axis: int, usable: Any = True) -> list[list[int]]:
    """On the negative side and the positive: the few that contribute most, and above average."""
    if not len(elements):
        return [[], []]
    shares, coord = (elements._array(name)[:, axis] for name in ("contrib", "coord"))
    shares = np.nan_to_num(shares)
    notable = usable & (shares > 0) & (shares >= 0.999 * shares.sum() / max((shares > 0).sum(), 1))
    sides = [np.flatnonzero(notable & (sign * coord > 0)) for sign in (-1, 1)]
    return [side[np.argsort(-shares[side], kind="stable")[:_FEW]].tolist() for side in sides]


def _axis(analysis: Analysis, axis: int) -> str:
    columns, categories, source = analysis.columns, analysis.categories, analysis._fit.study.source
    cor: Floats = columns._array("cor")[:, axis]
    numeric = columns._columns < analysis._fit.axes.space.numbers.stop
    linked = np.flatnonzero(numeric & ~columns._array("supplementary") & (np.abs(cor) >= 0.5))
    linked = linked[np.argsort(-np.abs(cor[linked]), kind="stable")]
    telling = (np.abs(categories._array("vtest")[:, axis]) >= 2) & (
        categories._array("contrib")[:, axis] >= 1
    )
    sides = zip(
        (-1, 1),
        _sides(columns, axis, ~numeric),
        _sides(categories, axis, telling),
        _sides(analysis.rows, axis),
        strict=True,
    )
    share = analysis.eigenvalues["percent"].iloc[axis]
    sentences = [f"It holds {share:.1f}% of the inertia."]
    for sign, counts, levels, rows in sides:
        numbers = [j for j in linked.tolist() if sign * cor[j] > 0][:_FEW]
        traits = [f"high {text(columns._index[j])} (r = {cor[j]:.2f})" for j in numbers]
        traits += [f"a large share of {text(columns._index[j])}" for j in counts]
        traits += [" = ".join(map(text, categories._index[k])) for k in levels]
        named = source.row_names.dtype.kind not in "iu" and rows
        examples = f"{_joined(text(source.row_names[i]) for i in rows)}" if named else ""
        side = f"Its {'positive' if sign > 0 else 'negative'} side"
        if traits:
            sentences.append(
                f"{side} goes with {_joined(traits)}{examples and f', as in {examples}'}."
            )
        elif examples:
            sentences.append(f"{side} is led by {examples}.")
    if len(sentences) == 1:
        sentences.append("No variable stands out on it.")
    if isinstance(analysis, MFA) and len(analysis.partial_rows) > 1:
        shares = analysis.groups.contrib.iloc[:, axis].dropna().nlargest(_FEW)
        parts = (f"{text(name)} {value:.0f}%" for name, value in shares.items())
        sentences.append(f"Groups that build it: {_joined(parts)}.")
    return " ".join(sentences)


def _agreement(mfa: MFA) -> str:
    names, rv = mfa._balance.names, mfa.rv.to_numpy()
    pairs = sorted(
        combinations(map(names.index, mfa._balance.active), 2), key=lambda pair: -rv[pair]
    )

    def about(pair: tuple[int, int]) -> str:
        a, b, test = names[pair[0]], names[pair[1]], ""
        if mfa._fit.axes.space.n_rows <= 5_000:
            with contextlib.suppress(InputError):  # too few rows
                test = f", {p_text(mfa.rv_test(a, b).p_value)}"
        return f"{text(a)} and {text(b)} (RV = {rv[pair]:.2f}{test})"

    scale = (
        "RV runs from 0, for groups that share nothing, to 1, for groups that draw the same map."
    )
    if len(pairs) == 1:
        return f"The active groups are {about(pairs[0])}. {scale}"
    return f"The most alike are {about(pairs[0])}; the least, {about(pairs[-1])}. {scale}"


def _disputed(mfa: MFA, shown: list[int]) -> str:
    shares = disagreement(mfa.rows, mfa.groups, shown)
    if not shares.any():
        return "On the axes shown, all groups put every row in the same place."
    rows = np.argsort(-shares, kind="stable")[:_FEW]
    names = mfa._fit.study.source.row_names
    prefix = "row " * (names.dtype.kind in "iu")
    listed = _joined(f"{prefix}{text(names[row])} ({shares[row]:.2g}%)" for row in rows)
    unit = "in shares of all their disagreement"
    return f"On the axes shown, the groups disagree most about {listed}, {unit}."
