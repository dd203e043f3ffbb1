"""The description of an axis: its categories, adjusted p-values, and the strongest lines."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import factorwidgets as fw

from .samples import ANSWERS, NUMBERS, close, fit, table

pytestmark = pytest.mark.filterwarnings("ignore::factorwidgets.DataWarning")
DATA = table(n=60)[NUMBERS + ANSWERS]
methods = pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])


@methods
def test_categories_are_listed_as_they_lie_on_the_map(method):
    analysis = fit(method, DATA, flip=2)
    found = analysis.describe(2, alpha=1).categories
    assert list(found) == ["coord", "vtest", "count", "estimate", "p_value", "active"]
    assert found["vtest"].is_monotonic_decreasing
    close(found["coord"], analysis.categories.coord["dim2"][found.index])
    close(found["vtest"], analysis.categories.vtest["dim2"][found.index])
    assert found["count"].tolist() == [(DATA[name] == level).sum() for name, level in found.index]


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("missing", [None, "impute", "drop"])
@pytest.mark.parametrize("weights", [(), ("freq_weights",), ("freq_weights", "weights")])
def test_count_is_of_active_observations(lazy, missing, weights):
    rng = np.random.default_rng(0)
    data = table(n=4_500)[ANSWERS].reset_index(drop=True)
    data = data.assign(**{name: rng.integers(0, 4, len(data)) for name in weights})
    if missing:
        data["q1"] = data["q1"].mask(rng.random(len(data)) < 0.1)
    options = {name: name for name in weights} | {"missing": missing or "raise"}
    found = fw.MCA(dd.from_pandas(data, 3) if lazy else data, **options).categories.count
    data = data.dropna() if missing == "drop" else data.fillna("(missing)")
    data = data[data["weights"] > 0] if "weights" in data else data
    times = data.get("freq_weights", pd.Series(1, data.index))
    by_hand = pd.concat({name: times.groupby(data[name]).sum() for name in ANSWERS})
    assert found.to_dict() == by_hand.to_dict() and found.dtype == np.int64


def test_count_leaves_out_supplementary_rows():
    found = fw.MCA(DATA[ANSWERS], supplementary_rows=DATA["q2"] == "a").categories.count["q2"]
    assert found.to_dict() == DATA["q2"].value_counts().to_dict() | {"a": 0}


@methods
@pytest.mark.parametrize("adjust", ["bh", "holm"])
def test_adjusted_p_values(method, adjust):
    analysis = fit(method, DATA)
    some = analysis.describe(2, adjust=adjust)
    for name, every in analysis.describe(2, alpha=1, adjust=adjust).filled:
        p = every["p_value"].sort_values()
        holm = (p * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
        close(
            every["p_adjusted"][p.index],
            stats.false_discovery_control(p) if adjust == "bh" else holm,
        )
        pd.testing.assert_frame_equal(getattr(some, name), every[every["p_adjusted"] <= 0.05])


def test_a_column_that_cannot_be_tested_is_not_in_the_family():
    found = fw.PCA(DATA.assign(same=1.0)).describe(2, alpha=1, adjust="bh").numeric["p_adjusted"]
    close(found.drop("same"), fw.PCA(DATA).describe(2, alpha=1, adjust="bh").numeric["p_adjusted"])
    assert np.isnan(found["same"])


def test_top_keeps_the_strongest_of_both_signs():
    analysis = fw.FAMD(DATA)
    every, top = (analysis.describe(1, alpha=1, adjust="bh", top=top) for top in (None, 2))
    strengths = {
        "numeric": every.numeric["correlation"].abs(),
        "categorical": -every.categorical["p_value"],
        "categories": every.categories["vtest"].abs(),
    }
    for name, strength in strengths.items():
        expected = getattr(every, name)[strength.rank(ascending=False, method="first") <= 2]
        pd.testing.assert_frame_equal(getattr(top, name), expected)
    assert set(np.sign(analysis.describe(1, top=4).categories["vtest"])) == {-1, 1}


@pytest.mark.parametrize(
    "options", [{"top": 0}, {"top": 2.5}, {"adjust": "bonf"}, {"adjust": True}]
)
def test_bad_options(options):
    with pytest.raises(fw.InputError, match=next(iter(options))):
        fw.PCA(DATA).describe(1, **options)
