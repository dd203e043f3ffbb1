"""Interaction CA, log-linear models and ANOVA: worked examples and identities."""

import itertools
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import factorwidgets as fw

from .samples import close, same_results, table
from .test_explorer import rerun

PAIRS = [["A", "B"], ["A", "C"], ["B", "C"]]


def cells(counts):
    """A long table of variables A, B..., with the counts in ``n``."""
    counts = np.asarray(counts)
    frame = pd.DataFrame(np.ndindex(counts.shape), columns=list("ABCDEF")[: counts.ndim])
    return frame.assign(n=counts.ravel())


def rounded(actual, printed):
    close(actual, printed, rtol=0, atol=5.1e-7)


def test_worked_example_of_three_binary_variables():
    data = cells(np.reshape([7, 3, 5, 5, 6, 4, 3, 7], (2, 2, 2)))
    records = data.loc[data.index.repeat(data["n"])].drop(columns="n")
    for anova in (
        fw.anova_interaction(records, "C", ["A", "B"]),
        fw.anova_interaction(data, "C", ["A", "B"], "n"),
    ):
        rounded(
            [anova.contrast, anova.f, anova.p_value, *anova.df], [0.1, 0.098901, 0.754968, 1, 36]
        )
    model = fw.LogLinear(data, PAIRS, "n")
    rounded([*model.contrast, model.g2, model.df], [0.405465, 1.330055, False, 0.093019, 1])
    found = fw.Midova(records).itemsets(3).iloc[0]
    assert found.tolist() == [("A", "B", "C"), 7, 4, 10, 12, 0]
    assert fw.Midova(records).significant(alpha=1).iloc[-1]["p_value"] == 1


@pytest.mark.parametrize(
    ("model", "last_row", "eigenvalues"),
    [
        ("additive", [-1.235294, 4.764706, 26.470588], [0.649745, 0.041610]),
        ("lancaster", [-2.081633, 4.734694, 27.346939], [0.665003, 0.041643]),
        ("loglinear", [0.242188, 3.236296, 26.521516], [0.662484, 0.112161]),
    ],
)
def test_worked_example_of_interaction(model, last_row, eigenvalues):
    data = cells([[[18, 1, 1], [2, 6, 2]], [[1, 3, 6], [1, 2, 27]]])
    found = fw.Interaction(data, ["A", "B"], "C", "n", model)
    rounded(found.with_interaction.eigenvalues["eigenvalue"], [0.675959, 0.262425])
    rounded(found.fitted.iloc[-1], last_row)
    rounded(found.without_interaction.eigenvalues["eigenvalue"], eigenvalues)
    assert ((1, 1, 0) in found.negative_cells.index) == (model != "loglinear")
    if model == "additive":
        rounded(found.inertia, [0.938384, 0.563384, 0.127971, 0.247029])
    rounded(fw.LogLinear(data, PAIRS, "n").g2, 4.881304)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("model", ["additive", "lancaster", "loglinear"])
def test_identities_of_interaction(seed, model):
    counts = np.random.default_rng(seed).poisson(6, (3, 4, 5)) + 1
    if seed == 3 and model != "lancaster":
        counts[1, 2] = 0
    found = fw.Interaction(cells(counts), ["A", "B"], "C", "n", model)
    observed, fitted, inertia = found.observed, found.fitted, found.inertia
    close(fitted.sum(axis=1), observed.sum(axis=1))
    for level in "AB":
        close(fitted.groupby(level).sum(), observed.groupby(level).sum())
    masses = np.outer(observed.sum(axis=1), observed.sum())
    values = np.linalg.svd((observed - fitted) / np.sqrt(masses), compute_uv=False)
    close(found.interaction_only.singular_values, values[:4])
    close(found.interaction_only.total_inertia, inertia["interaction"])
    if model == "additive":
        close(inertia.iloc[1:].sum(), inertia["total"])
        for coord in (
            found.without_interaction.rows.coord,
            found.with_interaction.project(fitted.clip(0)),
        ):
            close(coord.loc[0].diff()[1:], coord.loc[2].diff()[1:])


def test_a_table_without_interaction_says_so():
    found = fw.Interaction(cells([[[2, 8], [4, 6]], [[5, 5], [7, 3]]]), ["A", "B"], "C", "n")
    close(found.inertia["interaction"], 0)
    with pytest.raises(fw.InputError, match="interaction_only has no inertia"):
        _ = found.interaction_only
    assert len(found.explorer._controller.panels) == 1


def test_nested_models_and_awkward_tables():
    data = cells(np.random.default_rng(0).poisson(9, (2, 3, 4)))
    small, large = fw.LogLinear(data, [["A", "B"], "C"], "n"), fw.LogLinear(data, PAIRS, "n")
    close(small.compare(large)[:2], (small.g2 - large.g2, 3 + 6))
    close(small.g2, 2 * (small.observed * np.log(small.observed / small.fitted)).sum())
    close(small.x2, fw.CA.from_records(data, ["A", "B"], "C", freq_weights="n").chi2.statistic)
    assert fw.LogLinear(data, [["A", "B", "C"]], "n").p_value == 1
    with pytest.raises(fw.InputError, match="not nested"):
        small.compare(small.refit(margins=[["A", "C"], ["B"]]))
    with pytest.raises(fw.InputError, match="binary variables, unlike 'B', 'C'"):
        _ = small.contrast
    with pytest.raises(fw.InputError, match="freq_weights='n'"):
        fw.LogLinear(data, PAIRS)
    with pytest.raises(fw.InputError, match="freq_weights='n'"):
        fw.LogLinear(data.astype({"C": "category"}), [["A"], ["B"]])
    with pytest.raises(fw.InputError, match="'B' has no value in row 3"):
        fw.LogLinear(data.assign(B=data["B"].mask(data.index == 3)), PAIRS, "n")
    with pytest.raises(fw.InputError, match="-1 in row 0"):
        fw.Interaction(data.assign(n=data["n"].mask(data.index == 0, -1)), ["A", "B"], "C", "n")
    with pytest.warns(fw.DataWarning, match="did not converge"):
        slow = fw.LogLinear(cells(np.reshape([0, 3, 5, 5, 6, 4, 3, 0], (2, 2, 2))), PAIRS, "n")
    assert slow.contrast.corrected


def test_anova_with_an_empty_cell_against_least_squares():
    data = table(n=120).query("not (q1 == 'a' and q2 == 'b')")

    def fit(*factors):
        design = pd.concat([pd.get_dummies(factor) for factor in factors], axis=1).to_numpy(float)
        effects, _, rank, _ = np.linalg.lstsq(design, data["x0"])
        return ((data["x0"] - design @ effects) ** 2).sum(), rank

    (additive, few), (full, many) = fit(data["q1"], data["q2"]), fit(data["q1"] + data["q2"])
    anova = fw.anova_interaction(data, "x0", ["q1", "q2"])
    assert anova.df == (many - few, len(data) - many)
    close(anova.f, (additive - full) / (many - few) / (full / (len(data) - many)))
    assert anova.plot().to_dict()["layer"]
    single = fw.anova_interaction(data.drop_duplicates(["q1", "q2"]), "x0", ["q1", "q2"])
    assert np.isnan(single.f)


def test_widgets_have_traits_code_and_charts():
    data = table(n=300)[["q0", "q1", "q2", "a0"]]
    widget = fw.Interaction(data, ["q0", "q1"], "q2", "a0").explorer
    widget.model, widget.interaction = "lancaster", False
    analysis, again = rerun(widget, data)
    close(analysis.fitted, widget.analysis.fitted)
    assert again.interaction is False
    inner = analysis.without_interaction.explore(supplementary=["a"])
    same_results(rerun(inner, data)[0], inner.analysis)

    model = fw.LogLinear(data, itertools.combinations(["q0", "q1", "q2"], 2))
    model.explorer.margins = [["q0"], ["q1", "q2"]]
    close(rerun(model.explorer, data)[0].g2, model.explorer.analysis.g2)
    found = fw.Midova(data.drop(columns="a0"))
    assert rerun(found.explore(show="itemsets", level=3), data.drop(columns="a0"))[1].level == 3
    for one in (analysis, model, found):
        assert one.plot().to_dict()["layer"]
        assert repr(pickle.loads(pickle.dumps(one))) == one.summary()


def test_anova_of_four_cells_is_welchs_test_of_the_contrast():
    rng, sizes = np.random.default_rng(0), np.array([6, 50, 40, 9])
    cell = np.arange(4).repeat(sizes)
    y = rng.normal(cell == 0, np.array([4, 1, 1, 3])[cell])
    anova = fw.anova_interaction(
        pd.DataFrame({"A": cell // 2, "B": cell % 2, "y": y}), "y", ["A", "B"]
    )
    errors = pd.Series(y).groupby(cell).var() / sizes
    df = errors.sum() ** 2 / (errors**2 / (sizes + 1)).sum() - 2  # Welch (1947)
    close(anova.p_value, 2 * stats.t.sf(abs(anova.contrast) / errors.sum() ** 0.5, df))
    assert anova.adjusted and "unequal variances" in repr(anova)


def test_anova_of_cells_of_shares_has_no_test():
    data = cells(np.reshape([7, 3, 5, 5, 6, 4, 3, 7], (2, 2, 2)) / 40)
    with pytest.warns(fw.DataWarning, match="no test"):
        anova = fw.anova_interaction(data, "C", ["A", "B"], "n")
    close(anova.contrast, 0.1)
    assert np.isnan(anova.p_value)


def test_the_interaction_that_chance_gives_is_the_mean_of_samples_without_one():
    rng = np.random.default_rng(0)
    profiles = (rng.dirichlet([2] * 4, (4, 1)) + rng.dirichlet([2] * 4, 3)) / 2
    shares = (profiles * rng.dirichlet([5] * 12).reshape(4, 3, 1)).ravel()
    samples = rng.multinomial(400, shares, 150).reshape(-1, 4, 3, 4)
    found = [fw.Interaction(cells(counts), ["A", "B"], "C", "n") for counts in samples]
    printed = [float(re.search(r"about ([\d.]+)%", one.summary())[1]) for one in found]
    actual = [100 * one.inertia["interaction"] / one.inertia["total"] for one in found]
    close(np.mean(printed), np.mean(actual), rtol=0.1)
