"""CA's test of independence: thin tables, shares, bases and weights."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import factorwidgets as fw
from factorwidgets.inference import independence as module
from factorwidgets.inference.counts import observed_counts
from factorwidgets.inference.independence import independence

from .samples import close
from .test_explorer import rerun

SURVEY = fw.datasets.election()
COUNTS = pd.crosstab(SURVEY["education"], SURVEY["party"])
BY_ROW = 100 * COUNTS.div(COUNTS.sum(axis=1), axis=0)
BY_COLUMN = COUNTS / COUNTS.sum()


def every_shuffle(table):
    """Pearson's statistic for every order of the observations' columns."""
    i, j = (codes.ravel().repeat(table.ravel()) for codes in np.indices(table.shape))
    orders = np.array(list(itertools.permutations(j)))
    tables = np.einsum("ai,paj->pij", np.eye(len(table))[i], np.eye(table.shape[1])[orders])
    expected = stats.contingency.expected_freq(table)
    return ((tables - expected) ** 2 / expected).sum(axis=(1, 2))


def test_a_thin_table_against_every_shuffle():
    table = np.array([[3, 0, 1], [0, 2, 0], [0, 1, 1]])
    found, law = independence(table), every_shuffle(table)
    tied = np.isclose(law, found.statistic)
    close(found.statistic, stats.chi2_contingency(table).statistic)
    assert found.p_value == pytest.approx(
        (law[~tied] > found.statistic).sum() / len(law) + tied.mean() / 2, abs=0.015
    )
    close(module._variance(module._Table(table)), law.var())
    close(independence(sparse.csr_array(np.pad(table, 1)))[:5], found[:5])
    assert np.isnan(independence(table[:1]).p_value)


def test_a_plain_link_in_a_thin_table_is_not_held_at_the_limit_of_simulation():
    assert independence(4 * np.eye(12)).p_value < 1e-4


def test_a_rare_row_and_a_rare_column_hide_nothing_in_a_large_table():
    table = np.array([[250_900, 249_100, 1], [249_100, 250_900, 0], [1, 0, 0]])
    assert independence(table).p_value < 0.01
    table[:2, :2] = [[250_200, 249_800], [249_800, 250_200]]
    assert independence(table).p_value > 0.05


def test_strength_is_net_of_chance():
    rng = np.random.default_rng(0)
    i, j = rng.integers(0, 100, (2, 40_000))
    j = np.where(rng.random(len(i)) < 0.22, j // 2 * 2 + i % 2, j)  # φ = 0.22
    ca = fw.CA(pd.crosstab(i, j))
    assert ca.total_inertia**0.5 > 0.5
    assert "The association is weak" in ca.summary()


@pytest.mark.parametrize(
    "shares",
    [BY_ROW, BY_ROW.round(), BY_COLUMN, (100 * BY_COLUMN).round().astype(int), COUNTS / 944],
)
def test_shares_get_no_verdict(shares):
    ca = fw.CA(shares)
    for one in (ca, ca.refit(supplementary=["weak Democrat"], supplementary_rows=["high school"])):
        assert np.isnan(one.chi2.p_value)
        assert "cannot be tested" in one.summary() and "base=" in one.summary()
        assert observed_counts(one.solution.prepared).counts is None
    close(ca.cell_contrib.sum().sum(), 100)


def test_whole_percentages_beside_a_supplementary_count_are_shares():
    table = BY_ROW.round().assign(respondents=COUNTS.sum(axis=1))
    assert np.isnan(fw.CA(table, supplementary=["respondents"]).chi2.p_value)


@pytest.mark.parametrize(
    ("shares", "base"),
    [
        (COUNTS / 944, 944),
        (BY_ROW, COUNTS.sum(axis=1)[::-1]),
        (BY_ROW, COUNTS.sum(axis=1).to_dict()),
        (BY_ROW, COUNTS.sum(axis=1).tolist()),
        (BY_COLUMN, tuple(COUNTS.sum().tolist())),
        (BY_COLUMN, COUNTS.sum()),
    ],
)
def test_a_base_gives_the_counts_back(shares, base):
    ca, counted = fw.CA(shares, base=base), fw.CA(COUNTS)
    close(observed_counts(ca.solution.prepared).counts.T, COUNTS)
    close(ca.chi2, counted.chi2)
    close(ca.eigenvalues, fw.CA(shares).eigenvalues)
    options = {"supplementary": ["weak Democrat"], "supplementary_rows": ["high school"]}
    explorer = ca.explore(**options)
    close(explorer.analysis.chi2, counted.refit(**options).chi2)
    close(rerun(explorer, shares)[0].chi2, explorer.analysis.chi2)
    assert np.isnan(ca.refit(base=None).chi2.p_value)


def test_a_base_on_a_sparse_table():
    ca = fw.CA(sparse.csr_array(BY_ROW.to_numpy()), base=COUNTS.sum(axis=1).to_numpy())
    close(ca.chi2, fw.CA(COUNTS).chi2)


def test_a_hundred_observations_in_each_row():
    table = pd.DataFrame([[50, 30, 20], [40, 35, 25]])
    exact = stats.chi2_contingency(table).pvalue
    close([fw.CA(table, base=base).chi2.p_value for base in (200, [100, 100])], exact)
    cells = table.stack().rename_axis(["a", "b"]).reset_index(name="n")
    close(fw.CA.from_records(cells, "a", "b", freq_weights="n").chi2.p_value, exact)


@pytest.mark.parametrize("base", [0, -5, np.nan, "n", True, [1, 2], [np.nan] * 7, {"x": 1}])
def test_a_wrong_base_is_refused(base):
    with pytest.raises(fw.InputError, match="base"):
        fw.CA(BY_ROW, base=base)


def test_weighted_records():
    weights = np.random.default_rng(0).lognormal(0, 0.8, len(SURVEY))
    plain = fw.CA.from_records(SURVEY, "education", "party")
    close(plain.refit(weights=np.full(len(SURVEY), 0.3)).chi2, plain.chi2)
    weighted = plain.refit(weights=weights)
    assert "allowing for the weights" in weighted.summary()
    close(plain.refit(weights=1000 * weights).chi2, weighted.chi2)
    close(plain.refit(freq_weights=1000 * weights).chi2, weighted.chi2)
    close(pickle.loads(pickle.dumps(plain.refit(weights=weights))).chi2, weighted.chi2)
    kept = (SURVEY["party"] != "weak Democrat") & (SURVEY["education"] != "high school")
    fewer = fw.CA.from_records(SURVEY[kept], "education", "party", weights=weights[kept])
    options = {"supplementary": ["weak Democrat"], "supplementary_rows": ["high school"]}
    close(weighted.refit(**options).chi2, fewer.chi2)


def test_cells_with_fractional_counts_need_a_base():
    cells = (COUNTS / 9.44).stack().reset_index(name="percent")
    ca = fw.CA.from_records(cells, "education", "party", freq_weights="percent")
    assert np.isnan(ca.chi2.p_value)
    close(ca.refit(base=944).chi2, fw.CA(COUNTS).chi2)


def test_only_the_observed_table_of_an_interaction_is_tested():
    found = fw.Interaction(SURVEY, ["education", "vote"], "party")
    close(found.with_interaction.chi2, fw.CA(found.observed).chi2)
    assert np.isnan(found.without_interaction.chi2.p_value)
    assert "comes from a model" in found.interaction_only.summary()
