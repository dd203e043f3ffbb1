"""The test of the number of axes."""

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .samples import METHODS, fit


def simulated(method, rank, rng):
    hidden = rng.normal(size=(150, rank))
    pattern = np.array([[1] * 12, [1, -1] * 6, [1, 1, -1, -1] * 3])[:rank]
    values = hidden @ pattern + rng.normal(size=(150, 12))
    if method == "CA":
        scores = np.array([[1, -1] * 6, [1, 1, -1, -1] * 3])[:rank]
        return fw.CA(rng.poisson(20 * (1 + np.tanh(hidden) @ scores / 3)))
    data = pd.DataFrame(values)
    coded = {"MCA": range(12), "FAMD": range(6), "MFA": range(4)}.get(method, ())
    for column in coded:
        data[column] = data[column] > 0
    return fit(method, data, groups={"a": range(4), "b": range(4, 8), "c": range(8, 12)})


@pytest.mark.parametrize("method", METHODS)
def test_the_test_of_axes_finds_a_planted_rank_and_little_in_noise(method):
    rng = np.random.default_rng(1)
    assert [simulated(method, rank, rng).test_axes(99).n_axes for rank in (1, 2)] == [1, 2]
    found = [simulated(method, 0, rng).test_axes(19, alpha=0.2).n_axes > 0 for _ in range(100)]
    assert 0.1 <= np.mean(found) <= 0.3
