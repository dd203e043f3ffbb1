"""The scikit-learn transformers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import factorwidgets as fw
from factorwidgets import sklearn as transformers

from .samples import GROUPS, METHODS, close, fit, sample


@parametrize_with_checks([getattr(transformers, method)() for method in METHODS])
def test_scikit_learns_own_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    check(estimator)


@pytest.mark.parametrize("method", METHODS)
def test_a_transformer_gives_the_rows_coordinates(method):
    data = sample(method)
    transformer = getattr(transformers, method)(**({"groups": GROUPS} if method == "MFA" else {}))
    found = transformer.set_output(transform="pandas").fit_transform(data)
    expected = fit(method, data, n_components=2).rows.coord
    assert found.index.equals(expected.index)
    assert found.columns.tolist() == ["dim1", "dim2"]
    close(found, expected)
    close(transformer.transform(data), expected)
    assert isinstance(transformer.analysis_, getattr(fw, method))


def test_grid_search_over_groups():
    data, groups = fw.datasets.tumours(), fw.datasets.groups("tumours")
    del groups["diagnosis"]
    pipeline = make_pipeline(transformers.MFA(groups), LogisticRegression())
    grid = {"mfa__supplementary": [["mean", "worst"], ["error"]], "mfa__n_components": [1, 3]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(
        data.drop(columns="diagnosis"), data["diagnosis"]
    )
    assert search.best_params_ == {"mfa__supplementary": ["error"], "mfa__n_components": 3}
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()


def test_names_that_are_not_text_are_matched_too():
    data = sample("FAMD")
    two_level = pd.concat({"a": data.iloc[:, :4], "b": data.iloc[:, 4:]}, axis=1)
    numbered = data.set_axis(range(8), axis=1)
    for transformer, table in ((transformers.MFA(), two_level), (transformers.FAMD(), numbered)):
        expected = transformer.fit_transform(table)
        close(transformer.transform(table.iloc[:, [1, 0, *range(2, 8)]]), expected)
        close(transformer.transform(table.to_numpy()), expected)


def test_an_earlier_step_may_hand_over_numbers_and_text_as_objects():
    data = sample("FAMD")
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), transformers.FAMD())
    close(pipeline.fit_transform(data), fw.FAMD(data, n_components=2).rows.coord)
    groups = {"a": [0, 1, 5], "b": [2, 6]}
    by_position = fw.MFA(data.set_axis(range(8), axis=1), groups, n_components=2)
    close(transformers.MFA(groups).fit_transform(data.to_numpy()), by_position.rows.coord)
