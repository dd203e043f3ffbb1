"""The first trials of each check. It fails if they rule out every rate within its limits."""

import numpy as np
import pytest
from scipy import stats

from .checks import LIMITS, every_check

DOUBT = 0.002


@pytest.mark.parametrize("check", every_check(), ids=lambda check: check.name)
def test_rate(check):
    outcomes, (low, high) = check.outcomes(check.quick_runs), LIMITS[check.measure]
    rate, worth = outcomes.mean(), len(outcomes)
    if 0 < outcomes.var() < rate * (1 - rate):  # a share of many elements tells more than a yes
        worth *= rate * (1 - rate) / outcomes.var()
    least = np.nan_to_num(stats.beta.ppf(DOUBT, rate * worth, (1 - rate) * worth + 1), nan=0)
    most = np.nan_to_num(stats.beta.isf(DOUBT, rate * worth + 1, (1 - rate) * worth), nan=1)
    assert np.isfinite(rate)
    assert least <= high and most >= low, f"{rate:.1%} in {len(outcomes)} tables"
