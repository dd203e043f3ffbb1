"""P-values adjusted for the number of tests."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import unknown

_METHODS = {"holm": "holm", "bh": "bh", "fdr": "bh", "none": None, None: None}


def adjustment(value: Any, _: str = "") -> str | None:
    """Check an ``adjust`` option, and give its method: "holm", "bh" or None."""
    if value not in list(_METHODS):
        raise unknown("adjustment", value, ["holm", "bh", "none"])
    return _METHODS[value]


def adjusted(p_values: Floats, family: float, method: str | None) -> Floats:
    """The smallest p-values of a family of that size, adjusted by Holm or Benjamini-Hochberg.

    NaN stands for a test that could not be made, and stays NaN.
    """
    order = np.argsort(p_values, kind="stable")
    ranks, values = np.arange(1, len(order) + 1), p_values[order]
    if method == "holm":
        values = np.maximum.accumulate(values * (family - ranks + 1))
    elif method == "bh":
        values = np.fmin.accumulate((values * family / ranks)[::-1])[::-1]
    result = np.empty(len(order))
    result[order] = np.minimum(values, 1)
    return result
