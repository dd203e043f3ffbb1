"""Imputation, clusters, the bootstrap and the tests: identities, and behaviour on simulations."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy

import factorwidgets as fw
from factorwidgets.inference import kmeans, ward

from .samples import COUNT_GROUPS, GROUPS, METHODS, SPARE, close, fit, same_map, sample, table

with_gaps = pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])


def gappy(method, n=60):
    data = sample(method, n=n)
    holes = np.random.default_rng(0).random(data.shape) < 0.1
    holes[:, 0] &= ~holes.all(axis=1)
    return data.mask(holes)


@with_gaps
def test_imputation_uses_active_data_only(method):
    data, (name, columns), rows = gappy(method), SPARE[method], ["r0", "r2"]
    options = {"missing": "impute", "impute_tol": 1e-12, "impute_components": 1}
    analysis = fit(method, data, **options).refit(supplementary=[name], supplementary_rows=rows)
    without = fit(method, data.drop(rows).drop(columns=columns), **options)
    same_map(analysis, without)
    close(without.project(data), analysis.rows.coord)


@with_gaps
def test_the_completed_table(method):
    data = gappy(method)
    analysis = fit(method, data, missing="impute")
    completed = analysis.completed
    assert completed.notna().all(axis=None)
    assert completed.dtypes.equals(data.dtypes)
    pd.testing.assert_frame_equal(completed.where(data.notna()), data)
    supplementary = analysis.categories.supplementary
    assert supplementary.tolist() == [level == "(missing)" for _, level in supplementary.index]
    close(analysis.completed_indicators.T.groupby(level=0).sum(), 1)
    assert any("imputed" in note for note in analysis.notes)
    with pytest.warns(fw.DataWarning, match="did not converge in 2 rounds"):
        analysis.refit(impute_max_iter=2, impute_components=2)


@with_gaps
def test_imputation_with_frequency_weights_equals_repeated_rows(method):
    data, times = gappy(method), np.arange(60) % 3 + 1
    options = {"missing": "impute", "impute_tol": 1e-12}
    weighted = fit(method, data, freq_weights=times, **options)
    close(
        weighted.eigenvalues, fit(method, data.loc[data.index.repeat(times)], **options).eigenvalues
    )


@pytest.mark.parametrize("shape", [(200, 12), (25, 80)])
def test_imputation_beats_the_mean(shape):
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1]))
    truth += 0.1 * rng.normal(size=shape)
    holes = rng.random(shape) < 0.15
    pca = fw.PCA(np.where(holes, np.nan, truth), missing="impute")
    errors = [
        (one.completed.to_numpy() - truth)[holes].std() for one in (pca, pca.refit(missing="mean"))
    ]
    assert errors[0] < errors[1] / 4


def test_a_groups_own_analysis_uses_the_imputed_values():
    data = table(n=60).assign(**gappy("MFA"))
    mfa = fw.MFA(data, GROUPS | COUNT_GROUPS, missing="impute")
    masses, first = mfa.rows.mass, mfa.rows.coord["dim1"]
    for name, own in mfa.separate.items():
        theirs = own.rows.coord["dim1"]
        r = masses @ (first * theirs) / np.sqrt((masses @ first**2) * (masses @ theirs**2))
        close(r, mfa.partial_axes.cor.loc[(name, "dim1"), "dim1"])


@pytest.mark.parametrize("seed", range(3))
def test_wards_tree_against_scipy(seed):
    rng = np.random.default_rng(seed)
    points, times = rng.normal(size=(300, 3)), rng.integers(1, 4, 300)
    merges = ward.ward(points.T, times.astype(float))
    linkage = hierarchy.ward(points.repeat(times, axis=0))
    close(merges.gains, linkage[-299:, 2] ** 2 / 2)
    theirs = hierarchy.fcluster(linkage, 7, "maxclust")
    assert len(set(zip(merges.cut(7).repeat(times), theirs, strict=True))) == 7


@pytest.mark.parametrize(("n", "count"), [(300, 2), (300, 3), (300, 5), (30_000, 4)])
def test_planted_clusters_are_found(n, count):
    rng = np.random.default_rng(count)
    planted = rng.integers(count, size=n)
    pca = fw.PCA(14 * np.eye(6)[planted] + rng.normal(size=(n, 6)), scale=False)
    clustering = pca.refit(supplementary_rows=[0, 1]).cluster()
    assert clustering.n_clusters == count
    assert len(set(zip(clustering.labels, planted, strict=True))) == count
    assert clustering.centres["dim1"].is_monotonic_increasing


@pytest.mark.parametrize("method", METHODS)
def test_every_conclusion_for_every_method(method):
    data = sample(method).reindex([*table().index, "blank"])
    analysis = fit(method, data, supplementary=[SPARE[method][0]], supplementary_rows=["r0"])
    clustering = analysis.cluster(3)
    assert clustering.labels.isna().tolist() == [False] * 40 + [True]
    close(clustering.inertia_gain.sum(), analysis.eigenvalues["eigenvalue"][:5].sum())
    assert clustering.describe(1).axes["vtest"].min() < -2
    assert clustering.variables["p_value"].between(0, 1).all()
    bootstrap, test = analysis.bootstrap(20), analysis.test_axes(20)
    again = analysis.refit()
    close(bootstrap.variables.replicates, again.bootstrap(20).variables.replicates)
    close(test.table, again.test_axes(20).table)
    assert not bootstrap.axes.equals(analysis.bootstrap(20, seed=1).axes)
    assert bootstrap.variables.contains(analysis.variables.coord).all()
    charts = [clustering.plot.dendrogram(), clustering.plot.rows(), test.plot()]
    for chart in [*charts, bootstrap.plot.biplot()]:
        assert chart.to_dict()["layer"]
    assert "95% bootstrap regions" in str(bootstrap.plot.biplot().to_dict()["title"])


def test_rv_moments_against_every_permutation():
    for n in (5, 7):
        data = table(n=30)[["x0", "x1", "x2", "x3", "x4"]][:n]
        mfa = fw.MFA(data, {"a": ["x0", "x1"], "b": ["x2", "x3", "x4"]})
        z = ((data - data.mean()) / data.std()).to_numpy()
        a, b = z[:, :2] @ z[:, :2].T, z[:, 2:] @ z[:, 2:].T
        orders = itertools.permutations(range(n))
        values = np.array([(a * b[np.ix_(order, order)]).sum() for order in orders])
        values /= np.linalg.norm(a) * np.linalg.norm(b)
        test = mfa.rv_test("a", "b")
        skewness = ((values - values.mean()) ** 3).mean() / values.std() ** 3
        close([test.rv, test.mean, test.variance], [values[0], values.mean(), values.var()])
        close(test.skewness, skewness)
    data, times = table(), np.arange(40) % 3 + 1
    repeated = fw.MFA(data.loc[data.index.repeat(times)], GROUPS).rv_test("scaled", "answers")
    close(fw.MFA(data, GROUPS, freq_weights=times).rv_test("scaled", "answers"), repeated)


@pytest.mark.parametrize("groups", [GROUPS, GROUPS | COUNT_GROUPS])
def test_influence_is_the_change_that_a_refit_makes(groups):
    mfa = fw.MFA(table(), groups, supplementary=["mixed"], n_components=3)
    influence = mfa.influence()
    close(influence.loc["mixed"], 0)
    for name in influence.index.drop("mixed"):
        other = mfa.refit(supplementary=["mixed", name], n_components=5)
        both = np.cov(mfa.rows.coord.T, other.rows.coord.T, aweights=other.rows.mass)
        r = both / np.sqrt(np.outer(both.diagonal(), both.diagonal()))
        close(influence.loc[name], 1 - abs(r[:3, 3:]).max(axis=1))


@pytest.mark.parametrize("k", [2, 7, 40])
def test_k_means_follows_scikit_learns(k):
    from sklearn.cluster import KMeans

    rng = np.random.default_rng(k)
    points, masses = rng.normal(size=(4, 3_000)), rng.uniform(0.2, 3, 3_000)
    start = kmeans.nearest(points, points[:, :k])
    first = kmeans.centres(points, masses, start)[0].T
    theirs = KMeans(k, init=first, n_init=1, tol=0, max_iter=999).fit(
        points.T, sample_weight=masses
    )
    assert (theirs.labels_ != start).mean() > 0.1
    assert (kmeans.kmeans(points, masses, start, rounds=999) == theirs.labels_).all()


@pytest.mark.parametrize("method", ["FAMD", "MFA"])
@pytest.mark.parametrize("seed", range(6))
def test_a_constant_answer_with_gaps_has_no_effect_on_the_imputation(method, seed):
    data = gappy(method, n=37 + seed)
    same = pd.Series("yes", data.index).mask(np.random.default_rng(seed).random(len(data)) < 0.15)
    groups = {"groups": {**GROUPS, "same": ["same"]}} if method == "MFA" else {}
    with_it = fit(method, data.assign(same=same), missing="impute", **groups)
    same_map(with_it, fit(method, data, missing="impute"))
