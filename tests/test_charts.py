"""``plot.*``: ordinary Altair charts that hold the analysis's numbers."""

import altair as alt
import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from . import cases
from .samples import METHODS, close, fit, sample, table
from .test_reference import needs_shared

COMMON = ["scree", "rows", "variables", "biplot", "contributions"]
OWN = {
    "PCA": ["columns"],
    "CA": ["columns", "cells"],
    "MCA": ["categories"],
    "FAMD": ["columns", "categories"],
    "MFA": [
        "columns",
        "categories",
        "groups",
        "partial_rows",
        "partial_categories",
        "partial_axes",
        "rv",
    ],
}


def points(chart, kind):
    data = next(layer.data for layer in chart.layer if "hollow" in layer.data)
    return data[data["id"].str.startswith(kind)]


@pytest.mark.parametrize("method", METHODS)
def test_every_chart_validates_and_saves(method, tmp_path):
    settings = (alt.data_transformers.active, alt.renderers.active, alt.theme.active)
    analysis = fit(method, sample(method))
    for name in COMMON + OWN[method]:
        chart = getattr(analysis.plot, name)(title="A <b> & c")
        chart.save(tmp_path / "chart.svg")
        assert "A &lt;b&gt; &amp; c" in (tmp_path / "chart.svg").read_text(encoding="utf-8")
    assert settings == (alt.data_transformers.active, alt.renderers.active, alt.theme.active)


def test_charts_restyle_layer_and_concatenate(tmp_path):
    pca = fw.PCA(sample("PCA"))
    mark = alt.Chart(pd.DataFrame({"x": [0], "y": [1]})).mark_text(text="mine").encode(x="x", y="y")
    both = (pca.plot.rows() + mark) | pca.plot.columns()
    both.configure_axis(labelColor="red").save(tmp_path / "chart.svg")
    svg = (tmp_path / "chart.svg").read_text(encoding="utf-8")
    assert all(part in svg for part in (">mine<", ">x4<", ">r7<", 'fill="red"'))
    assert "image/png" in pca.plot.rows()._repr_mimebundle_()[0]


def test_a_map_has_equal_scales_and_any_axis():
    mfa = fit("MFA", table(), n_components=2)
    chart = mfa.plot.rows(3, 1, "q0", width=700, height=250)
    close(points(chart, "r")[["x", "y"]], mfa.refit(n_components=3).rows.coord[["dim3", "dim1"]])
    encoding = chart.to_dict()["layer"][-1]["encoding"]
    close(np.ptp(encoding["x"]["scale"]["domain"]) / np.ptp(encoding["y"]["scale"]["domain"]), 2.8)


def test_the_four_scalings():
    ca = fw.CA(sample("CA"))
    rows, columns, root = (
        ca.rows.coord["dim1"],
        ca.columns.coord["dim1"],
        ca.singular_values["dim1"],
    )
    expected = {
        "symmetric": (rows, columns),
        "row-principal": (rows, columns / root),
        "column-principal": (rows / root, columns),
        "contribution": (rows, columns / root * np.sqrt(ca.columns.mass)),
    }
    for scaling, (at_rows, at_columns) in expected.items():
        chart = ca.plot.biplot(scaling=scaling)
        close(points(chart, "r")["x"], at_rows)
        close(points(chart, "v")["x"], at_columns)
        assert scaling in chart.title.text


def test_a_concentration_ellipse_has_the_clouds_shape():
    pca = fw.PCA(sample("PCA"))
    chart = pca.plot.rows(ellipses="concentration", level=0.9)
    outline = next(layer.data for layer in chart.layer if "path" in layer.data)
    values = pca.eigenvalues["eigenvalue"]
    close(outline["x"] ** 2 / values["dim1"] + outline["y"] ** 2 / values["dim2"], 4.605170186)


@pytest.mark.parametrize("questions", [3, 14])
def test_long_tables_raise_no_row_limit(questions, tmp_path):
    answers = np.random.default_rng(0).integers(3, size=(30_000, questions))
    chart = fw.MCA(answers).plot.biplot(color=0)
    chart.save(tmp_path / "chart.png")
    assert (
        len(points(chart, "r")) == 27 if questions == 3 else "density" in str(chart.title.subtitle)
    )
    assert len(points(chart, "k")) == 3 * questions


def test_a_chart_that_does_not_apply_says_so():
    pca = fw.PCA(sample("PCA"))
    for call, message in [
        (lambda: pca.plot.groups(), "no groups to draw"),
        (lambda: pca.plot.categories(), "no categories"),
        (lambda: pca.plot.rows(x=9), "no axis 9"),
        (lambda: pca.plot.rows(color="x11"), "Did you mean 'x1'"),
    ]:
        with pytest.raises(fw.InputError, match=message):
            call()


@needs_shared
@pytest.mark.parametrize("method", [fw.MCA, fw.analyze])
def test_the_raw_stroke_file_draws(method):
    analysis = method(pd.read_csv(cases.SHARED / "data" / "healthcare-dataset-stroke-data.csv"))
    assert len(points(analysis.plot.biplot(), "k")) == len(analysis.categories)
    assert analysis.explorer._scene["error"] == ""


def test_names_that_svg_or_javascript_would_trip_on(tmp_path):
    data = table().assign(q0=["constructor", "a\x01b"] * 20).rename(index={"r1": "r\x1b"})
    mfa = fw.MFA(data, {"toString": ["x0", "x1"], "__proto__": ["q0", "x2"]})
    for chart in (mfa.plot.biplot(color="q0", title="\x00"), mfa.plot.rv(), mfa.plot.columns()):
        chart.save(tmp_path / "chart.svg")
    assert "toString" in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_the_most_disputed_rows_are_those_farthest_from_their_partial_points():
    mfa = fit("MFA", table())
    apart = sum(
        ((one - mfa.rows.coord) ** 2).iloc[:, :2].sum(axis=1) for one in mfa.partial_rows.values()
    )
    drawn = points(mfa.plot.partial_rows(), "r")
    assert set(drawn["name"][drawn["selected"] > 0]) == set(apart.nlargest(6).index)
