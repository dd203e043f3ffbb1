"""Awkward tables, files and options: the clean result, or a message with the cause."""

import io

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from . import cases
from .samples import (
    GROUPS,
    NUMBERS,
    close,
    every_method,
    fit,
    noted,
    same_map,
    same_results,
    sample,
    table,
)
from .test_reference import needs_shared


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table().to_csv(sep=";"), "sep=';'"),
        (table().to_csv(sep=";", decimal=",", float_format="%.2f"), "sep=';'"),
        (table().to_csv(sep="\t"), r"sep='\\t'"),
        ("Results" + "," * 14 + "\n" + table().to_csv(), "title"),
        ("Results\n" + table().to_csv(), "title"),
        ("sep=,\n" + table().to_csv(), "skiprows=1"),
    ],
    ids=["semicolons", "decimal commas", "tabs", "padded title", "bare title", "sep line"],
)
def test_files_read_wrongly(text, cause):
    with pytest.raises(fw.InputError, match=cause):
        fw.analyze(pd.read_csv(io.StringIO(text)))


def test_a_row_of_totals_under_measurements():
    data = sample("FAMD")
    padded = pd.concat([data, data[NUMBERS].sum().to_frame("sums").T.assign(q0="Total")])
    same_results(famd := fw.FAMD(padded), fw.FAMD(data), skip=["rows."])
    assert noted(famd, "totals", "'sums'")
    last = padded.assign(q0=data["q0"], who=[*data.index, "Total"])
    same_results(fw.FAMD(last), fw.FAMD(data), skip=["rows."])
    assert fw.FAMD(data.rename(index={"r39": "Total"})).rows.coord.notna().all(axis=None)


def test_no_inertia_and_nothing_active():
    with pytest.raises(fw.InputError, match=r"no inertia.*'a', 'b'"):
        fw.PCA(pd.DataFrame({"a": [0.1] * 7, "b": 1e9}))
    with pytest.raises(fw.InputError, match=r"no inertia.*same profile"):
        fw.CA(pd.DataFrame(np.outer([1, 2, 7], [3, 4, 11])))
    with pytest.raises(fw.InputError, match=r"no active group.*'scaled'"):
        fit("MFA", table(), supplementary=list(GROUPS))
    with pytest.raises(fw.InputError, match=r"no active column.*FAMD"):
        fw.PCA(sample("MCA"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"supplementary": ["scaeld"]}, "no group 'scaeld'. Did you mean 'scaled'"),
        ({"groups": {"g": ["x0", "X1"]}}, "group 'g'.*no column 'X1'. Did you mean 'x1'"),
        ({"groups": {"g": ["x0"], "h": ["x1", "x0"]}}, "'x0' is in two groups, 'g' and 'h'"),
        ({"groups": {"g": ["x0", "x0"]}}, "'x0' is listed twice"),
        ({"groups": {"MFA": ["x0"]}}, "cannot be named 'MFA'"),
        ({"groups": {"x1": ["x0"]}}, "'x1' is named like a column"),
        ({"groups": {"g": []}}, "'g' has no columns"),
        ({"groups": [2, 3]}, "groups must map"),
        ({"supplementary_rows": ["r400"]}, "no row labelled 'r400'"),
        ({"supplementary_rows": [True, False]}, "2 values for 40 rows"),
        ({"exclude": [("q0", "z")]}, "no level of 'q0' called 'z'"),
        ({"exclude": ["q0"]}, "pairs"),
        ({"n_components": 0}, "n_components must be a whole number"),
        ({"n_component": 2}, "Did you mean 'n_components'"),
        ({"missing": "Mean"}, "Did you mean 'mean'"),
        ({"flip": [50]}, "axis 50"),
        ({"numeric": ["x0"], "categorical": ["x0"]}, "both numeric= and categorical="),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(fw.InputError, match=message):
        fit("MFA", table(), **options)


def test_bad_tables():
    with pytest.raises(fw.InputError, match="repeated 'x0'"):
        fw.PCA(table()[["x0", "x1", "x0"]])
    with pytest.raises(fw.InputError, match="read_csv"):
        fw.PCA("wines.csv")
    with pytest.raises(fw.InputError, match="0 rows"):
        fw.PCA(table()[:0])
    with pytest.raises(fw.InputError, match="'x0' are too large"):
        fw.PCA(sample("PCA").assign(x0=lambda data: data["x0"] * 1e200))


def test_groups_from_two_level_columns_or_a_dict_of_frames():
    data = table()
    reference = fw.MFA(data, {"n": NUMBERS, "q": ["q0", "q1"]})
    frames = {"n": data[NUMBERS], "q": data[["q0", "q1"]].sample(frac=1, random_state=0)}
    same_results(fw.MFA(frames), reference)
    two_level = fw.MFA(pd.concat(frames, axis=1))
    same_map(two_level, reference)
    close(two_level.columns.coord.loc["n"], reference.columns.coord)
    close(two_level.separate["q"].rows.coord, reference.separate["q"].rows.coord)
    twins = {"now": data[NUMBERS], "then": table(1)[NUMBERS]}
    mfa = fw.MFA(twins)
    assert mfa.columns.coord.index[0] == ("now", "x0")
    close(mfa.project(twins), mfa.rows.coord)
    with pytest.raises(fw.InputError, match="Rows 'r3' of frame 'n' are absent from frame 'q'"):
        fw.MFA(frames | {"q": frames["q"].drop("r3")})


@every_method
def test_names_of_any_kind(method):
    data = sample(method)
    names = dict(
        zip(data, [0, "a.b[0]", "<b>é</b>", ("t", 1), "名前", 2.5, "x'\"", -1], strict=False)
    )
    renamed = data.set_axis(pd.Index(names.values(), tupleize_cols=False), axis=1)
    groups = {1: list(renamed)[:4], "two": list(renamed)[4:]} if method == "MFA" else None
    plain = {1: list(data)[:4], "two": list(data)[4:]} if method == "MFA" else None
    analysis = fit(method, renamed, groups=groups)
    same_map(analysis, fit(method, data, groups=plain))
    assert analysis.variables.coord.index.tolist() == list(names.values())


@every_method
def test_smallest_tables(method):
    data = pd.DataFrame({"x0": [1, 5], "x1": [4, 2], "q0": ["a", "b"], "q1": ["u", "v"]})
    data = {"PCA": data.iloc[:, :2], "CA": data.iloc[:, :2], "MCA": data.iloc[:, 2:]}.get(
        method, data
    )
    analysis = fit(method, data, n_components=7)
    assert analysis.rows.coord.shape == (2, 1)
    close(analysis.eigenvalues["percent"], [100])
    close(analysis.rows.quality(), 1)
    assert analysis.describe(1, alpha=1).numeric["p_value"].isna().all()


@pytest.mark.parametrize("shape", [(500, 6), (8, 30)])
@pytest.mark.parametrize("case", ["offset", "graded", "nearly collinear"])
def test_badly_conditioned_numbers(shape, case):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape) @ rng.normal(size=(shape[1], shape[1]))
    if case == "offset":
        values += 1e9
    elif case == "graded":
        values[:, 1] *= 1e8
    else:
        values = values[:, :1] + 1e-7 * values
    shifted = values - values[0]
    exact = np.linalg.svd(shifted - shifted.mean(axis=0), compute_uv=False)[:5] ** 2 / shape[0]
    pca = fw.PCA(values, scale=False)
    close(pca.eigenvalues["eigenvalue"][:5], exact, rtol=1e-6, atol=0)
    close(pca.rows.coord.var(ddof=0), exact, rtol=1e-6, atol=0)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_collinear_columns_invent_no_axis(offset):
    data = sample("PCA")[["x0", "x1"]] + offset
    assert len(fw.PCA(data.assign(both=data.sum(axis=1))).eigenvalues) == 2


def test_a_job_too_large_is_refused(monkeypatch):
    ca = fw.CA(pd.DataFrame(np.random.default_rng(0).poisson(1, (20_000, 200))))
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 1e8}))
    with pytest.raises(fw.InputError, match=r"20,000 × 200 cells needs about 0.1 GB.*rows.contrib"):
        _ = ca.residuals


@pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD"])
def test_analyze_says_what_it_chose(method):
    analysis = fw.analyze(sample(method).assign(id=range(40)))
    assert type(analysis).__name__ == method
    assert analysis.notes[0].startswith(method)
    same_results(analysis, fit(method, sample(method)))
    assert isinstance(fw.analyze(table(), GROUPS), fw.MFA)


@needs_shared
@pytest.mark.parametrize("method", [fw.MCA, fw.analyze])
def test_the_raw_stroke_file(method):
    data = pd.read_csv(cases.SHARED / "data" / "healthcare-dataset-stroke-data.csv")
    analysis = method(data)
    assert analysis.rows.coord.notna().all(axis=1).sum() == 5110
    assert noted(analysis, "Identifiers", "'id'")
    assert noted(analysis, "201 in 'bmi'")
