"""What must hold for every method, on seeded random tables."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .samples import (
    COUNT_GROUPS,
    GROUPS,
    METHODS,
    SPARE,
    close,
    every_method,
    fit,
    same_map,
    same_results,
    sample,
    seeds,
    table,
)


@every_method
@seeds
def test_contributions_sum_to_100_and_cos2_to_1(method, seed):
    analysis = fit(method, sample(method, seed), n_components=99, supplementary_rows=["r3"])
    close(analysis.rows.contrib.sum(), 100)
    close(analysis.columns.contrib.sum() + analysis.categories.contrib.sum(), 100)
    close(analysis.variables.contrib.sum(), 100)
    for elements in (analysis.rows, analysis.columns, analysis.categories):
        close(elements.cos2[~elements.supplementary].sum(axis=1), 1)
    inertia = analysis.total_inertia
    close(analysis.eigenvalues["eigenvalue"].sum(), inertia)
    close(analysis.rows.inertia.sum(), inertia)
    close(analysis.columns.inertia.sum() + analysis.categories.inertia.sum(), inertia)


@seeds
def test_partial_points_average_to_the_point(seed):
    mfa = fw.MFA(table(seed), GROUPS | COUNT_GROUPS, supplementary_rows=["r1"])
    close(sum(mfa.partial_rows.values()) / 6, mfa.rows.coord)
    close(sum(mfa.partial_categories.values()) / 6, mfa.categories.coord)
    close(mfa.rows.within_inertia.sum(), 100)


@pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])
@seeds
def test_frequency_weights_equal_repeated_rows(method, seed):
    data = sample(method, seed)
    times = np.random.default_rng(seed).integers(1, 4, len(data))
    weighted = fit(method, data.assign(w=times), freq_weights="w")
    repeated = fit(method, data.loc[data.index.repeat(times)])
    same_results(weighted, repeated, skip=["rows.", "partial_rows"])
    close(weighted.rows.coord, repeated.rows.coord.groupby(level=0, sort=False).first())
    chosen = ["r1", "r2", "r3", "r8"]
    for name in ("numeric", "categories"):
        tables = (getattr(a.describe_rows(chosen, alpha=1), name) for a in (weighted, repeated))
        close(*(one.sort_index() for one in tables))


@seeds
def test_frequency_weights_equal_repeated_records(seed):
    data = table(seed).assign(w=np.random.default_rng(seed).integers(1, 4, 40))
    same_results(
        fw.CA.from_records(data, ["q0", "q1"], "q2", freq_weights="w"),
        fw.CA.from_records(data.loc[data.index.repeat(data["w"])], ["q0", "q1"], "q2"),
    )


def test_sampling_weights_give_the_same_map_and_tests_on_kishs_size():
    data, weights = sample("MFA"), np.random.default_rng(1).uniform(1, 5, 40)
    mfa = fit("MFA", data, weights=weights)
    same_results(mfa, mfa.refit(weights=1000 * weights))
    as_counts = weights * weights.sum() / (weights @ weights)
    same_results(mfa, fit("MFA", data, freq_weights=as_counts), skip=["categories.count"])


@every_method
@seeds
def test_order_changes_nothing_but_signs(method, seed):
    data = sample(method, seed)
    shuffled = data.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    ours, theirs = fit(method, shuffled), fit(method, data)
    same_map(ours, theirs)
    assert ours.variables.coord.index.equals(shuffled.columns)
    close(ours.variables.coord.loc[data.columns], theirs.variables.coord)


@every_method
@seeds
def test_supplementary_elements_never_move_an_axis(method, seed):
    data, (name, columns), rows = sample(method, seed), SPARE[method], ["r0", "r7"]
    analysis = fit(method, data, supplementary=[name], supplementary_rows=rows)
    without = fit(method, data.drop(rows).drop(columns=columns))
    same_map(analysis, without)
    close(without.project(data.loc[rows]), analysis.rows.coord.loc[rows])


@every_method
@seeds
def test_a_training_row_projects_onto_itself(method, seed):
    data = sample(method, seed)
    analysis = fit(method, data, flip=[1])
    close(analysis.project(data), analysis.rows.coord)
    alone = data.iloc[[5], ::-1].assign(extra="ignored")
    close(analysis.project(alone), analysis.rows.coord.iloc[[5]])
    close(analysis.project(data.iloc[5]), analysis.rows.coord.iloc[[5]])


@pytest.mark.parametrize("method", [*METHODS, "MFA with counts"])
@seeds
def test_full_reconstruction_returns_the_table(method, seed):
    if method in METHODS:
        analysis = fit(method, data := sample(method, seed), n_components=2)
    else:
        analysis = fw.MFA(data := table(seed), GROUPS | COUNT_GROUPS)
    rebuilt = analysis.reconstruct(len(analysis.eigenvalues))
    pd.testing.assert_frame_equal(rebuilt, data, check_dtype=False, rtol=1e-9)
    assert not analysis.reconstruct(1).equals(rebuilt)


@pytest.mark.parametrize("missing", ["impute", "mean", "drop"])
def test_refit_equals_a_fresh_fit_for_every_subset_of_groups(missing):
    data, groups = table(), GROUPS | COUNT_GROUPS
    data.loc["r4", ["a0", "a1", "a2"]] = 0
    data.loc["r5", ["x0", "x1"]] = np.nan
    data.loc["r6", "q0"] = None
    mfa = fw.MFA(data, groups, missing=missing)
    for size in range(len(groups)):
        for off in itertools.combinations(groups, size):
            mfa = mfa.refit(supplementary=off)
            same_results(mfa, fw.MFA(data, groups, supplementary=off, missing=missing))


def test_a_toggle_does_not_read_the_rows_again(monkeypatch):
    mfa = fit("MFA", sample("MFA"))
    monkeypatch.setattr("factorwidgets.core.centred.CentredTable.blocks", None)
    assert mfa.refit(supplementary=["answers"]).groups.coord.shape == (4, 5)


@pytest.mark.parametrize("name", [*GROUPS, *COUNT_GROUPS])
def test_one_active_group_is_its_own_analysis_rescaled(name):
    groups = GROUPS | COUNT_GROUPS
    mfa = fw.MFA(table(), groups, supplementary=[other for other in groups if other != name])
    own = mfa.separate[name]
    close(mfa.rows.coord * np.sqrt(own.eigenvalues.iloc[0, 0]), own.rows.coord)
    close(mfa.inertia_ratio, 1)


def test_famd_is_mfa_with_one_variable_in_each_group():
    data = sample("FAMD")
    same_map(fw.FAMD(data), fw.MFA(data, {name: [name] for name in data}))


def test_specific_mca_inside_mfa():
    data, exclude = sample("MCA"), [("q2", "d")]
    mca, mfa = fw.MCA(data, exclude=exclude), fw.MFA(data, {"all": list(data)}, exclude=exclude)
    close(mfa.rows.coord * np.sqrt(mca.eigenvalues.iloc[0, 0]), mca.rows.coord)
    assert mfa.categories.supplementary.sum() == 1
    same_results(mfa.separate["all"], mca)


@every_method
def test_flip_mirrors_and_refit_resets_it(method):
    analysis = fit(method, sample(method), n_components=2)
    mirrored = analysis.refit(flip=[2])
    close(mirrored.rows.coord, analysis.rows.coord * [1, -1])
    close(mirrored.columns.coord, analysis.columns.coord * [1, -1])
    close(mirrored.categories.vtest, analysis.categories.vtest * [1, -1])
    same_results(mirrored.refit(), analysis)


@every_method
def test_an_analysis_never_changes(method):
    data = sample(method)
    analysis, reference = fit(method, data), fit(method, data.copy())
    data.iloc[:20] = data.iloc[20:].to_numpy()
    data.index.name = "changed"
    coord = analysis.rows.coord
    coord.iloc[0] = 99.0
    same_results(analysis, reference)
    same_results(analysis.refit(), reference)
    same_results(pickle.loads(pickle.dumps(analysis)), reference)
    assert analysis.rows.coord.index.name is None
    with pytest.raises(AttributeError, match="refit"):
        analysis.supplementary = []
    for elements in (analysis.rows, analysis.columns, analysis.categories, analysis.variables):
        with pytest.raises(AttributeError, match="coord cannot be set"):
            elements.coord = coord


def test_a_point_at_the_centre_has_no_direction():
    steps = [[0.1, 0.2, 0.3], [0.7, 1.1, 1.5]]
    design = pd.MultiIndex.from_product(steps, names=["a", "b"]).to_frame(index=False)
    design = design.assign(c=3 * design["a"] + design["b"], ring=list("ceceoecec"))
    pca = fw.PCA(design, supplementary=["ring"])
    assert pca.rows.dist[4] == 0
    assert pca.rows.cos2.isna().all(axis=1).tolist() == [row == 4 for row in range(9)]
    assert pca.categories.cos2.isna().all(axis=None)
