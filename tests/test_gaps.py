"""The default imputation: what it recovers, and that it works on every shape of table."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw
from factorwidgets import sklearn as transformers

from .samples import (
    COUNT_GROUPS,
    COUNTS,
    GROUPS,
    all_tables,
    close,
    fit,
    noted,
    same_map,
    same_results,
    sample,
    table,
)

with_gaps = pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])


def planted(rng, n, width, rank):
    """Each column follows one of the factors, with noise of its own size."""
    hidden = rng.normal(size=(n, rank))[:, np.arange(width) % rank] if rank else 0
    noise = rng.normal(size=(n, width)) * rng.uniform(0.4, 0.9, width)
    return pd.DataFrame(hidden + noise).add_prefix("v")


def holed(data, share, seed=0):
    gaps = np.random.default_rng(seed).random(data.shape) < share
    gaps[:, 0] &= ~gaps.all(axis=1)
    return data.mask(gaps)


def agreement(analysis, truth):
    a, b = (one.rows.coord.to_numpy()[:, :2] for one in (analysis, truth))
    return ((a.T @ b) ** 2).sum() / np.sqrt(((a.T @ a) ** 2).sum() * ((b.T @ b) ** 2).sum())


@pytest.mark.parametrize("shape", [(300, 20), (40, 300), (30_000, 20)])
@pytest.mark.parametrize("rank", [0, 1, 4])
def test_the_number_of_axes_is_the_planted_one(shape, rank):
    pca = fw.PCA(holed(planted(np.random.default_rng(1), *shape, rank), 0.15))
    assert noted(pca, {0: "used no axis", 1: "used 1 axis", 4: "used 4 axes"}[rank])
    assert noted(pca, "sample of 20,000 rows") == (shape[0] > 20_000)


def test_a_split_questionnaire_invents_no_axis():
    full = planted(np.random.default_rng(0), 300, 10, 1)
    data = full.copy()
    data.iloc[:100, :5] = data.iloc[100:200, 5:] = np.nan
    second = [fw.PCA(one, **rule).eigenvalues["percent"]["dim2"] for one, rule in
              ((full, {}), (data, {}), (data, {"missing": "mean"}))]  # fmt: skip
    assert second[1] < second[0] < second[2] / 2


def test_people_who_skip_questions_make_no_axis_and_stay_in_view():
    rng = np.random.default_rng(0)
    full = planted(rng, 300, 12, 2).gt(0).replace({True: "yes", False: "no"})
    gaps = (rng.random(full.shape) < 0.7) & (rng.random((300, 1)) < 0.15)
    gaps[:, 0] = False
    mca = fw.MCA(full.mask(gaps))
    assert agreement(mca, fw.MCA(full)) > 0.93 > 0.7 > agreement(mca.refit(missing="mean"), mca)
    assert mca.categories.supplementary["v1", "(missing)"]
    close(mca.rows.imputed, gaps.mean(axis=1))
    heavy = np.flatnonzero(gaps.mean(axis=1) >= 0.5)
    assert noted(mca, f"imputed in {len(heavy)} rows")
    spec = mca.plot.rows().to_dict()
    marks = [mark for marks in spec["datasets"].values() for mark in marks]
    crosses = {int(mark["id"][1:]) for mark in marks if mark.get("shape") == "cross"}
    assert len(crosses) > 0.9 * len(heavy)
    assert crosses <= set(heavy)
    assert "half or more imputed" in str(spec["title"])


@with_gaps
def test_the_chosen_axes_give_the_fixed_point_of_the_same_axes_asked_for(method):
    chosen = fit(method, holed(sample(method, n=200), 0.1), impute_tol=1e-11)
    assert chosen._imputer.n_axes > 0
    same_map(chosen, chosen.refit(impute_components=chosen._imputer.n_axes))


def test_a_level_named_in_exclude_is_kept_and_not_imputed():
    data = sample("MCA")
    data.loc[["r1", "r2"], "q1"] = None
    exclude = [("q1", "(missing)")]
    same_map(fw.MCA(data, exclude=exclude), fw.MCA(data, exclude=exclude, missing="mean"))


def test_the_fractions_of_an_answer_add_up_to_one_beside_an_excluded_level():
    mca = fw.MCA(holed(sample("MCA", n=200), 0.1), exclude=[("q2", "a")], impute_components=2)
    close(mca.completed_indicators.T.groupby(level=0).sum(), 1)


@pytest.mark.parametrize("seed", range(40))
def test_any_table_that_the_mean_can_fill_is_imputed(seed):
    rng = np.random.default_rng(seed)
    method, full = ["PCA", "MCA", "FAMD", "MFA"][seed % 4], table(seed, rng.choice([8, 15, 100]))
    data = holed(full[sample(method).columns], rng.choice([0.05, 0.3, 0.6]), seed)
    data.iloc[:4] = full[data.columns][:4]
    options = {"weights": rng.integers(1, 5, len(data))} if seed % 3 else {}
    if method == "MFA" and not options:
        data, options = data.join(full[COUNTS]), {"groups": GROUPS | COUNT_GROUPS}
    analysis = fit(method, data, **options)
    assert not noted(analysis, "converge")
    assert all_tables(analysis)["rows.coord"].notna().all(axis=None)
    close(analysis.project(data), analysis.rows.coord)
    close(analysis.rows.inertia.sum(), analysis.total_inertia)


@pytest.mark.parametrize("method", ["MCA", "FAMD"])
def test_a_long_table_is_learnt_from_the_same_sample_in_memory_and_on_dask(method):
    full = sample(method, n=26_000).reset_index(drop=True)
    data = holed(full, 0.1).sort_values("q0", ignore_index=True)
    analysis = fit(method, data)
    every_row = analysis.refit(impute_components=analysis._imputer.n_axes)
    assert not noted(every_row, "sample")
    assert 0.999 < agreement(analysis, every_row) < 1
    with dask.config.set(scheduler="synchronous"):
        lazy = fit(method, dd.from_pandas(data, 7, sort=False))
        same_results(lazy, analysis, ["rows.", "partial_rows"])
        close(lazy.rows.coord.compute(), analysis.rows.coord)
        close(lazy.rows.imputed.compute(), analysis.rows.imputed)
    close(lazy.project(data[:50]), analysis.rows.coord[:50])


def test_columns_that_the_sample_never_sees_are_filled_with_their_average():
    data = holed(sample("FAMD", n=60_000).reset_index(drop=True), 0.02)
    drawn = np.argsort(np.random.default_rng(0).random(len(data)))
    data["seldom"], data["asked"] = np.nan, None
    data.loc[drawn[-3:], "seldom"], data.loc[drawn[-3:], "asked"] = [4.0, 5, 9], ["u", "v", "v"]
    famd = fw.FAMD(data)
    close(famd.completed["seldom"][drawn[:100]], 6)
    close(famd.completed_indicators["asked"].sum(axis=1), 1)


@with_gaps
def test_the_transformers_impute_new_rows(method):
    data = holed(sample(method, n=120), 0.1)
    groups = {"groups": GROUPS} if method == "MFA" else {}
    found = getattr(transformers, method)(**groups).fit(data[:100]).transform(data[100:])
    both = fit(method, data, supplementary_rows=data.index[100:], n_components=2)
    close(found, both.rows.coord[100:])


@pytest.mark.parametrize("missing", ["impute", "mean", "drop"])
@pytest.mark.parametrize("supplementary", [[], ["x1", "q1"]])
def test_rows_are_described_on_observed_values(missing, supplementary):
    data = sample("FAMD", n=200)
    data[["x1", "q1"]] = holed(data, 0.3)[["x1", "q1"]]
    famd = fw.FAMD(data, missing=missing, supplementary=supplementary)
    data = data[famd.rows.mass > 0]
    chosen = data["x0"] > 0.5
    found = famd.describe_rows(data.index[chosen], alpha=1)
    x = data["x1"].dropna()
    expected = [x[chosen].mean(), x.mean(), x[chosen].std(ddof=0), x.std(ddof=0)]
    close(found.numeric.loc["x1"][:5], [*expected, x.corr(chosen) * np.sqrt(len(x) - 1)])
    shares = data["q1"][chosen].value_counts(normalize=True, dropna=missing != "mean")
    close(found.categories.loc[("q1", "a"), "percent_in_rows"], 100 * shares["a"])
    clustering = famd.cluster(3)
    means = x.groupby(clustering.labels[x.index]).transform("mean")
    close(clustering.variables.loc["x1", "eta2"], means.var() / x.var())


def test_the_rv_test_takes_no_imputed_value_for_evidence():
    data = sample("PCA")
    data.loc["r25":, ["x2", "x3", "x4"]] = np.nan
    groups = {
        "a": fw.Group(["x0", "x1"], scale=False),
        "b": fw.Group(["x2", "x3", "x4"], scale=False),
    }
    close(fw.MFA(data, groups).rv_test("a", "b"), fw.MFA(data.dropna(), groups).rv_test("a", "b"))
