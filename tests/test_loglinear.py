"""The df, tests and verdicts of log-linear models, on sparse, thin and weighted tables."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import factorwidgets as fw
from factorwidgets.charts.multiway import mosaic
from factorwidgets.inference.hierarchy import parameters
from factorwidgets.multiway.loglinear_page import _what_changed

from .samples import close
from .test_multiway import PAIRS, cells

SURVEY = fw.datasets.election()


def test_df_of_towns_within_regions():
    counts = np.zeros((8, 16, 2), dtype=int)
    for town in range(16):
        counts[town // 2, town] = np.roll([35, 15], town)
    model = fw.LogLinear(cells(counts), [["A", "B"], ["A", "C"]], "n")
    assert model.df == 8
    close(model.p_value, stats.chi2.sf(model.g2, 8), atol=0)
    assert model.compare(model.refit(margins=PAIRS)).df == 8


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("margins", [[(0, 1), (0, 2), (1, 2), (3,)], [(0, 1), (2, 3), (1, 2)]])
def test_parameters_are_the_rank_of_the_design(seed, margins):
    rng, shape = np.random.default_rng(seed), (4, 3, 5, 2)
    live = np.ones(shape, dtype=bool)
    for margin in margins:
        filled = rng.random([n if k in margin else 1 for k, n in enumerate(shape)]) < 0.75
        filled[0, 0, 0, 0] = True
        live &= filled
    codes = np.array(np.nonzero(live))
    keys = [np.ravel_multi_index(codes[list(one)], [shape[k] for k in one]) for one in margins]
    design = np.hstack([np.eye(20)[key] for key in keys])
    assert parameters(margins, live) == np.linalg.matrix_rank(design)


def test_cells_that_only_tend_to_zero_are_not_counted():
    assert fw.LogLinear(cells(np.reshape([0, 3, 5, 5, 6, 4, 3, 0], (2, 2, 2))), PAIRS, "n").df == 0


@pytest.mark.parametrize(
    "names",
    [
        ["party", "self_placement", "education", "vote"],
        ["party", "self_placement", "education", "income"],
        ["income", "education", "tv_news", "vote"],
        ["education", "tv_news", "dole_placement", "vote"],
    ],
)
def test_election_variables_are_not_independent(names):
    model = fw.LogLinear(SURVEY, names)
    assert "It does not fit" in model.summary()


@pytest.mark.parametrize("seed", range(8))
def test_the_verdict_foresees_every_click_on_a_pair(seed):
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(rng.integers(0, 4, (1_500, 4)), columns=list("abcd"))
    data["b"] = data["b"].mask(rng.random(len(data)) < 0.05, data["a"])
    model = fw.LogLinear(data, list("abcd"))
    clicks = [model.refit(margins=[*"abcd", pair]) for pair in itertools.combinations("abcd", 2)]
    matters = any(": they matter" in _what_changed(model, click) for click in clicks)
    assert ("It fits" in model.summary()) == (not matters and model.p_value >= 0.05)


def test_too_few_observations_vouch_for_no_model():
    few, many = (fw.LogLinear(cells(np.full((3, 3), n)), ["A", "B"], "n") for n in (3, 30))
    assert "too few" in few.summary() and "It fits" in many.summary()


def test_weights():
    weights = np.random.default_rng(0).lognormal(0, 0.8, len(SURVEY))
    plain = fw.LogLinear(SURVEY, ["education", "party"])
    weighted = plain.refit(weights=weights)
    close(weighted.observed.sum(), weights.sum() ** 2 / (weights @ weights))
    with pytest.warns(fw.DataWarning, match="sampling weights"):
        close(plain.refit(freq_weights=50 * weights).p_value, weighted.p_value)
    equal = plain.refit(weights=np.full(len(SURVEY), 7))
    close([equal.g2, equal.p_value], [plain.g2, plain.p_value])
    with pytest.raises(fw.InputError, match="no observations"):
        plain.refit(weights=0 * weights)


def test_the_contrast_of_a_case_control_sample():
    """Weighting each cell back to the population leaves Woolf's error of the records."""
    data = cells([[40, 10], [20, 30]]).assign(w=[9.0, 1, 9, 1])
    found = fw.LogLinear(data, ["A", "B"], "n", "w").contrast
    close(found[:2], [np.log(6), np.sqrt((1 / data["n"]).sum())])


def test_cells_of_shares_get_no_verdict():
    data = cells([[0.4, 0.1], [0.2, 0.3]])
    model = fw.LogLinear(data, ["A", "B"], "n")
    full = model.refit(margins=[["A", "B"]])
    assert np.isnan([model.p_value, model.compare(full).p_value, model.contrast[1]]).all()
    assert "cannot be tested" in model.summary() and "cannot" in _what_changed(model, full)


def test_one_observation_in_an_unlikely_cell_is_not_the_darkest_tile():
    model = fw.LogLinear(cells([[1, 9], [9, 981]]), ["A", "B"], "n")
    tiles = mosaic(model, (600, 400)).data["boxes"]
    assert tiles["residual"][0] > 2.8 and tiles["shade"][0] < 2 / 4.5
