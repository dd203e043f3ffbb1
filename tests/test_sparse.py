"""Sparse count groups, against the same counts in full."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import factorwidgets as fw
from factorwidgets.core import covariance

from .samples import same_map, same_results, table


@pytest.mark.parametrize("shape", [(60, 25), (1300, 1100)])
def test_sparse_count_groups_equal_dense_ones(shape):
    counts = np.random.default_rng(0).poisson(0.1, shape) + np.eye(*shape)
    counts[:, 0] += 1
    others = table(n=shape[0])[["x0", "x1", "q1"]]
    thin = fw.MFA({"words": sparse.csr_array(counts), "others": others}, n_components=2)
    assert sparse.issparse(thin.solution.axes.centred.cells.counts)
    words = pd.DataFrame(counts, others.index).add_prefix("words ")
    groups = {"words": fw.Group(words.columns, "counts"), "others": list(others)}
    same_results(thin, fw.MFA(words.join(others), groups, n_components=2))
    same_map(fw.CA(words.astype(pd.SparseDtype(float, 0))), fw.CA(words))
    assert thin.explore()._scene["error"] == ""


@pytest.mark.parametrize("off", [[], ["words"], ["words", "tags"]])
def test_links_of_sparse_groups_equal_those_of_the_full_product(off, monkeypatch):
    words, tags = np.random.default_rng(0).poisson(0.3, (2, 90, 30))
    words[:, 0], words[:, 5] = words[:, 0] + 1, 0
    others = table(n=90)[["x0", "x1", "q1"]]
    others.iloc[3, 0] = np.nan
    data = {"words": sparse.csr_array(words), "others": others, "tags": sparse.csr_array(tags)}
    options = {"supplementary": off, "supplementary_rows": ["r2"], "n_components": 2}
    full = fw.MFA(data, **options)
    assert isinstance(full.solution.axes.covariance, covariance.TallCovariance)
    monkeypatch.setattr(
        "factorwidgets.analysis.pipeline.covariance_for", covariance.ImplicitCovariance
    )
    same_results(fw.MFA(data, **options), full)
