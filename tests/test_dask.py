"""Dask frames, on a cluster of local processes."""

import shutil

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster

import factorwidgets as fw

from .samples import COUNTS, GROUPS, SPARE, close, fit, same_results, sample, table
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
    explorer.selection = explorer.analysis.rows.labels[:3]
    open_every_tab(explorer)
    assert "12,000 rows (maps draw a sample of 4,00" in repr(explorer)
    shown = explorer.analysis
    same_results(
        shown, analysis.refit(supplementary=shown.supplementary, flip=shown.flip), ROW_TABLES
    )


@pytest.mark.parametrize("missing", ["impute", "mean", "drop"])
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
        lambda: lazy.refit(supplementary_rows=[0]),
        lambda: fw.CA(frame),
    ):
        with pytest.raises(fw.InputError, match=r"Dask frame.*compute\(\)"):
            call()


def long_table(method="FAMD", n=13_000):
    return sample(method, n=n).reset_index(drop=True)


def partitioned(data):
    return dd.from_pandas(data, npartitions=3, sort=False)


@pytest.fixture
def reads():
    """Wraps a table so that each partition read is listed."""
    seen = []

    def watched(data):
        frame = partitioned(data)
        return frame.map_partitions(lambda part: seen.append(1) or part, meta=frame._meta)

    with dask.config.set(scheduler="synchronous"):
        yield watched, seen


ROWS = np.arange(13_000)
DOUBTFUL = {
    "names": ({"who": [f"n{k}" for k in ROWS]}, {}),
    "serial": ({"user_id": ROWS}, {}),
    "serial with one repeat": ({"user_id": np.append(ROWS[:-1], 0)}, {}),
    "seldom filled levels": ({"town": [None if k % 5 else f"t{k % 3_000}" for k in ROWS]}, {}),
    "rare codes": ({"job": np.where(ROWS % 40, 0, ROWS)}, {"categorical": ["job"]}),
    "a blank among numbers": ({"size": np.where(ROWS == 9_999, " ", (ROWS / 8).astype(str))}, {}),
}


@pytest.mark.parametrize("case", DOUBTFUL)
def test_columns_are_judged_on_all_rows_and_not_on_the_sample(case, client):
    columns, options = DOUBTFUL[case]
    data = long_table().assign(**columns)
    lazy, analysis = fw.FAMD(partitioned(data), **options), fw.FAMD(data, **options)
    same_results(lazy, analysis, ROW_TABLES)
    close(lazy.rows.coord.compute(), analysis.rows.coord)
    assert lazy.notes == analysis.notes


def test_a_column_of_names_does_not_bias_the_sample(client):
    data = long_table().assign(who=[f"n{k}" for k in ROWS]).sort_values("x0", ignore_index=True)
    groups = {"a": ["x0", "x1"], "b": ["q0"]}
    two_level = pd.concat({"all": data}, axis=1)
    for lazy in (fw.MFA(partitioned(data), groups), fw.FAMD(partitioned(two_level))):
        assert "a sample of 4,000" in repr(lazy)
        assert abs(np.mean(lazy.rows.labels) / len(data) - 0.5) < 0.02


@pytest.mark.parametrize("n", [30, 13_000])
@pytest.mark.parametrize("label", ["index", "column"])
def test_a_row_of_totals_is_set_aside(n, label, client):
    clean = long_table("PCA", n).set_axis([f"r{k}" for k in range(n)])
    data = pd.concat([clean, clean.sum().to_frame("Total").T])
    data = data if label == "index" else data.reset_index(names="who")
    lazy = fw.PCA(partitioned(data))
    close(lazy.eigenvalues, fw.PCA(clean).eigenvalues)
    same_as_in_memory(lazy, fw.PCA(data))
    assert lazy.notes == fw.PCA(data).notes


def test_tables_past_the_limits_are_refused(client):
    data = long_table()
    codes = data.assign(town=ROWS % 3_000)
    for given, options, words in (
        (data.assign(town=[f"t{k}" for k in ROWS % 3_000]), {}, "'town' has over 2,000 levels"),
        (codes, {"categorical": ["town"]}, "'town' has over 2,000 levels"),
        (data.assign(w=1 * (data["q1"] != "a")), {"weights": "w"}, "'a' of 'q1'.*weight 0"),
        (data.rename(columns={"x1": "x0"}), {}, "rename the repeated 'x0'"),
    ):
        with pytest.raises(fw.InputError, match=words):
            fw.FAMD(partitioned(given), **options)


def test_with_gaps_everywhere_a_toggle_reads_only_if_rows_may_come_or_go(reads):
    watched, seen = reads
    data = long_table(n=5_000)
    data = data.mask(np.random.default_rng(0).random(data.shape) < 0.02)
    data.iloc[7] = np.nan
    data["region"] = np.where(data.index % 2, "north", "south")
    lazy = fw.FAMD(watched(data), supplementary=["region"], missing="mean")
    analysis = fw.FAMD(data, supplementary=["region"], missing="mean")
    for off, rereads in (
        (["region", "x0"], False),
        (["region", "q0", "q1"], False),
        (["region", "x0", "x1", "x2", "x3", "q0", "q1"], True),  # other rows are now empty
        (["region"], True),  # and come back
        ([], True),  # row 7 has a region
        (["x0"], False),
    ):
        seen.clear()
        lazy = lazy.refit(supplementary=off)
        assert bool(seen) == rereads, off
        same_results(lazy, analysis.refit(supplementary=off), ROW_TABLES)


@pytest.mark.parametrize("seed", range(4))
def test_any_chain_of_refits_equals_pandas(seed, reads):
    rng = np.random.default_rng(seed)
    data = long_table(n=400)
    data = data.mask(rng.random(data.shape) < [0.01, 0.1][seed % 2])
    data.iloc[rng.integers(400, size=3), seed // 2 :] = np.nan
    lazy, analysis = fw.FAMD(reads[0](data)), fw.FAMD(data)
    for _ in range(10):
        options = {
            "supplementary": list(rng.choice(data.columns, rng.integers(5), replace=False)),
            "missing": str(rng.choice(["impute", "mean", "mean", "drop"])),
            "keep_empty_rows": bool(rng.random() < 0.2),
        }
        lazy = lazy.refit(**options)
        same_results(lazy, analysis.refit(**options), ROW_TABLES)


def test_a_dask_series_is_refused_with_a_remedy():
    frame = partitioned(long_table("PCA", 50))
    with pytest.raises(fw.InputError, match="must be one of its columns"):
        fw.PCA(frame, weights=frame["x4"])
    with pytest.raises(fw.InputError, match="rows and columns"):
        fw.analyze(frame["x4"])
