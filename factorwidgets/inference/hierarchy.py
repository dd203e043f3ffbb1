"""The algebra of a hierarchical log-linear model, given by its highest margins."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import linalg, sparse

from ..arrays import Floats, Ints, Mask, ratio

Term = tuple[int, ...]
_LARGEST_RANK = 5_000  # past it, factoring the design would take longer than all the rest


def summed_to(table: Floats | Mask, term: Term, n_variables: int) -> Floats:
    """A margin, with the table's number of axes. Axes past the variables' stack tables."""
    others = tuple(k for k in range(n_variables) if k not in term)
    return table.sum(axis=others, keepdims=True) if others else np.asarray(table, dtype=float)


def cell_in(term: Iterable[int], cells: Ints, shape: tuple[int, ...]) -> Ints:
    """Flat positions of cells, with every variable outside the term put at its first level."""
    strides = np.cumprod((1, *shape[:0:-1]))[::-1]
    return sum((cells // strides[k] % shape[k] * strides[k] for k in term), 0 * cells)


def proportional_fit(
    table: Floats, margins: Sequence[Term], start: Floats, cycles: int, tolerance: float
) -> tuple[Floats, float]:
    """``start`` scaled to the table's margins in turn, and how far off a margin last was.

    ``start`` has an axis for each variable; ``table`` may stack tables along one more.
    """
    n_variables, gap = start.ndim, 0.0
    targets = [summed_to(table, margin, n_variables) for margin in margins]
    stacked = start.reshape(start.shape + (1,) * (table.ndim - n_variables))
    fitted = np.broadcast_to(stacked, table.shape).copy()
    for _ in range(cycles):
        gap = 0.0
        for margin, target in zip(margins, targets, strict=True):
            current = summed_to(fitted, margin, n_variables)
            gap = max(gap, np.abs(current - target).max())
            fitted *= ratio(target, current, undefined=0)
        if gap <= tolerance:
            break
    return fitted, gap


def chained(margins: Sequence[Term]) -> list[Term] | None:
    """The margins in an order where each meets all those before it within one of them.

    There is one only if the model is decomposable; one cycle in that order then fits it.
    """
    left, chain = list(margins), list[Term]()
    while len(left) > 1:
        for margin in reversed(left):
            others = [set(other) for other in left if other != margin]
            shared = set(margin) & set().union(*others)
            if any(shared <= other for other in others):
                break
        else:
            return None
        left.remove(margin)
        chain.insert(0, margin)
    return left + chain


def overlaps(margins: Iterable[Term]) -> dict[Term, int]:
    """How often to count the margins and their intersections for each term to count once."""
    times: Counter[Term] = Counter()
    for margin in margins:
        for term, count in list(times.items()):
            times[tuple(k for k in term if k in margin)] -= count
        times[margin] += 1
    return {term: count for term, count in times.items() if count}


def parameters(margins: Sequence[Term], live: Mask) -> int:
    """How many of the model's parameters the ``live`` cells determine: its design's rank there."""
    terms = overlaps(margins)
    sizes = {term: int(np.count_nonzero(summed_to(live, term, live.ndim))) for term in terms}
    cells = np.flatnonzero(live)
    side = min(len(cells), sum(sizes[margin] for margin in margins))
    if live.all() or chained(margins) or side > _LARGEST_RANK:
        return min(sum(count * sizes[term] for term, count in terms.items()), len(cells))
    keys = [
        cell_in(margin, cells, live.shape) + at * live.size for at, margin in enumerate(margins)
    ]
    columns = np.unique(np.concatenate(keys), return_inverse=True)[1]
    rows = np.tile(np.arange(len(cells)), len(margins))
    design = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    gram = (design @ design.T if side == len(cells) else design.T @ design).toarray()
    return int(linalg.lapack.dpstrf(gram, tol=1e-9 * gram.max())[2])
