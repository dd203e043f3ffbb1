"""The exact test of an itemset's highest-order interaction."""

import numpy as np

from ..arrays import Floats, Ints
from .loglinear import signs

_STEPS = 8


def exact_test(cells: Ints, alpha: float) -> tuple[Floats, Floats]:
    """Two-sided p-values and signs. A p-value that is proved to exceed ``alpha`` is given as 1.

    Given the margins, the support can only move by adding the same amount to the cells with an
    even number of zeros and taking it from the others, with probability proportional to one over
    the product of the cells' factorials. Both tails are summed outwards from the observed table,
    relative to its probability. Each term's ratio to the last only falls, which bounds the rest.
    """
    plus = signs(len(cells).bit_length() - 1) > 0
    even, odd = cells[plus].astype(float), cells[~plus].astype(float)
    shrinking, growing = np.stack([odd, even], axis=1), np.stack([even, odd], axis=1) + 1
    p_values, directions = np.ones(cells.shape[1]), np.zeros(cells.shape[1])
    open_ = np.arange(cells.shape[1])
    terms, tails = np.ones((2, len(open_))), np.zeros((2, len(open_)))  # upwards, downwards
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        while len(open_):
            for _ in range(_STEPS):
                ratios = (shrinking / growing).prod(axis=0)
                terms = np.minimum(terms * ratios, 1e305)
                tails += terms
                shrinking -= 1
                growing += 1
            terms = np.abs(terms)
            rest = np.where((ratios < 1) | (terms == 0), terms / np.abs(1 - ratios), np.inf)
            rest[terms == 0] = 0
            doubled, total = 2 * (1 + tails.min(axis=0)), 1 + tails.sum(axis=0)
            vanishing = tails.max(axis=0) >= 1e305
            done = vanishing | (rest <= 1e-16 * (1 + tails)).all(axis=0)
            found = np.where(vanishing, 0, np.minimum(doubled / total, 1))
            p_values[open_[done]] = found[done]
            directions[open_[done]] = np.sign(tails[1] - tails[0])[done]
            going = ~done & ((doubled / (total + rest.sum(axis=0)) <= alpha) | (alpha >= 1))
            open_, terms, tails = open_[going], terms[:, going], tails[:, going]
            shrinking, growing = shrinking[..., going], growing[..., going]
    return p_values, directions
