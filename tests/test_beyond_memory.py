"""Dask frames, on a cluster of local processes; and sparse count groups."""

import shutil

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from scipy import sparse

import factorwidgets as fw
from factorwidgets.core import products

from .samples import COUNTS, GROUPS, SPARE, close, fit, same_map, same_results, sample, table
from .test_explorer import open_every_tab

METHODS = ["PCA", "MCA", "FAMD", "MFA"]
ROW_TABLES = ["rows.", "partial_rows"]


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", processes=True, **options) as cluster,
        Client(cluster) as one,
    ):
        yield one


def same_as_in_memory(lazy, analysis):
    same_results(lazy, analysis, skip=ROW_TABLES)
    for name in ("coord", "contrib", "cos2", "dist", "mass", "inertia", "supplementary"):
        found, expected = getattr(lazy.rows, name).compute(), getattr(analysis.rows, name)
        assert found.index.tolist() == expected.index.tolist()
        close(found.astype(float), expected.astype(float), err_msg=name)


@pytest.mark.parametrize("method", METHODS)
def test_parquet_partitions_equal_pandas_and_a_toggle_reads_none(method, client, tmp_path):
    data = sample(method, n=12_000).sort_values(SPARE[method][1]).reset_index(drop=True)
    if "q0" in data:
        data.loc[11_990, "q0"] = "rare"
    dd.from_pandas(data, npartitions=11).to_parquet(tmp_path)
    options = {"groups": GROUPS} if method == "MFA" else {}
    lazy, analysis = fit(method, dd.read_parquet(tmp_path), **options), fit(method, data)
    same_as_in_memory(lazy, analysis)
    assert isinstance(lazy.rows.coord, dd.DataFrame)
    close(analysis.project(dd.read_parquet(tmp_path)).compute(), analysis.rows.coord)
    if method == "MFA":
        close(lazy.partial_rows["answers"].compute(), analysis.partial_rows["answers"])
        close(lazy.rows.within_inertia.compute(), analysis.rows.within_inertia)

    shutil.rmtree(tmp_path)  # from here on, reading a partition would fail
    with pytest.raises(FileNotFoundError):
        lazy.rows.coord.compute()
    explorer = lazy.explore()
    explorer.supplementary = [SPARE[method][0]]
    explorer.selection = explorer.analysis.rows._index[:3]
    open_every_tab(explorer)
    assert "12,000 rows (maps draw a sample of 4,00" in repr(explorer)
    shown = explorer.analysis
    same_results(
        shown, analysis.refit(supplementary=shown.supplementary, flip=shown.flip), ROW_TABLES
    )


@pytest.mark.parametrize("missing", ["mean", "drop"])
def test_gaps_weights_and_awkward_columns(missing, client):
    data = table(n=9_000).reset_index(drop=True).drop(columns=COUNTS[2:])
    data.loc[:1500, "x0"] = np.nan
    data.loc[8_000, "q1"] = None
    data.loc[17, "a0"] = 0
    data = data.assign(x1=data["x1"] + 1e6, flat=0.1, id=range(9_000)).reindex(range(9_001))
    data["rounded"] = np.nextafter(np.float32(0.1), np.arange(9_001, dtype=np.float32) % 2)
    data.loc[9_000, "rounded"] = np.nan
    options = {"freq_weights": "a0", "weights": "a1", "missing": missing}
    frame = dd.from_pandas(data, npartitions=9)
    lazy, analysis = fw.FAMD(frame, **options), fw.FAMD(data, **options)
    assert "Constant columns have no effect: 'flat', 'rounded'." in analysis.notes
    same_as_in_memory(lazy, analysis)
    assert {note for note in analysis.notes if "missing number" in note} <= set(lazy.notes)
    same_results(lazy.refit(supplementary=["x0"]), analysis.refit(supplementary=["x0"]), ROW_TABLES)


def test_graded_columns_and_what_needs_all_rows(client):
    data = sample("PCA", n=6_000).reset_index(drop=True) * [1e8, 1, 1, 1, 1]
    frame = dd.from_pandas(data, npartitions=3)
    lazy = fw.PCA(frame, scale=False)
    close(lazy.eigenvalues["eigenvalue"], fw.PCA(data, scale=False).eigenvalues["eigenvalue"])
    for call in (
        lazy.cluster,
        lazy.bootstrap,
        lazy.test_axes,
        lazy.reconstruct,
        lambda: lazy.describe_rows([0]),
        lambda: lazy.refit(missing="impute"),
        lambda: lazy.refit(supplementary_rows=[0]),
        lambda: fw.CA(frame),
    ):
        with pytest.raises(fw.InputError, match=r"Dask frame.*compute\(\)"):
            call()


@pytest.mark.parametrize("shape", [(60, 25), (1300, 1100)])
def test_sparse_count_groups_equal_dense_ones(shape):
    counts = np.random.default_rng(0).poisson(0.1, shape) + np.eye(*shape)
    counts[:, 0] += 1
    others = table(n=shape[0])[["x0", "x1", "q1"]]
    thin = fw.MFA({"words": sparse.csr_array(counts), "others": others}, n_components=2)
    assert sparse.issparse(thin._fit.axes.space.cells.counts)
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
    assert isinstance(full._fit.axes.products, products.TallProducts)
    monkeypatch.setattr("factorwidgets.methods.analysis.products_for", products.ImplicitProducts)
    same_results(fw.MFA(data, **options), full)
