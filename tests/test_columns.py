"""Awkward columns: each gives the clean result, or a message with the cause."""

import decimal
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import factorwidgets as fw

from .samples import (
    GROUPS,
    close,
    every_method,
    fit,
    noted,
    same_map,
    same_results,
    sample,
    table,
)


@pytest.mark.parametrize("method", ["PCA", "CA", "FAMD", "MFA"])
@pytest.mark.parametrize(
    "dtype", ["int16", "Int64", "float32", "int64[pyarrow]", object, "decimal"]
)
def test_number_types(method, dtype):
    data = sample(method).round()
    numbers = data.select_dtypes("number")
    numbers = numbers.map(decimal.Decimal) if dtype == "decimal" else numbers.astype(dtype)
    same_results(fit(method, data.assign(**numbers)), fit(method, data))


@pytest.mark.parametrize("dtype", ["string", "category", object, pd.ArrowDtype(pa.string())])
def test_text_types(dtype):
    data = sample("MCA")
    data.loc["r1", "q1"] = None
    same_results(fw.MCA(data.astype(dtype)), fw.MCA(data))


@pytest.mark.parametrize("dtype", ["Float64", "double[pyarrow]", object])
def test_gaps_in_nullable_numbers(dtype):
    data = sample("PCA")
    data.loc[["r0", "r5"], "x1"] = np.nan
    same_results(fw.PCA(data.astype(dtype)), fw.PCA(data))


@pytest.mark.parametrize("dtype", [bool, "boolean", object])
def test_booleans_are_categories(dtype):
    data = sample("FAMD")
    famd = fw.FAMD(data.assign(q0=(data["q0"] == "b").astype(dtype)))
    same_map(famd, fw.FAMD(data))
    assert famd.categories.coord.loc["q0"].index.tolist() == [False, True]


@every_method
@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow(method, convert):
    data = sample(method).reset_index(drop=True)
    analysis = fit(method, convert(data), **({"groups": GROUPS} if method == "MFA" else {}))
    same_results(analysis, fit(method, data))
    close(analysis.project(convert(data)), analysis.rows.coord)


def test_polars_objects_and_dates():
    data = sample("FAMD").reset_index(drop=True).assign(day=pd.date_range("2020", periods=40))
    answers = pl.Series("q0", data["q0"].tolist(), dtype=pl.Object)
    famd = fw.FAMD(pl.from_pandas(data).with_columns(answers, pl.col("day").cast(pl.Date)))
    same_results(famd, fw.FAMD(data))
    assert famd.completed["day"].dtype.kind == "M"


def test_a_category_column_keeps_its_order_and_loses_unused_levels():
    data = sample("PCA")
    data["size"] = pd.Categorical(np.arange(40) % 3 * 1.5, categories=[3.0, 9.0, 0.0, 1.5])
    famd = fw.FAMD(data)
    assert famd.categories.coord.loc["size"].index.tolist() == [3, 0, 1.5]
    assert "Unused levels of 'size' left out, 1 in all." in famd.notes


def test_text_in_pca_is_supplementary():
    with pytest.warns(fw.DataWarning, match="supplementary: 'q0'") as caught:
        pca = fw.PCA(sample("FAMD"))
    assert [warning.filename for warning in caught] == [__file__]
    same_map(pca, fw.PCA(sample("PCA")))
    assert pca.categories.supplementary.all()
    with warnings.catch_warnings(action="error"):
        pca.refit(n_components=2)


def test_numbers_in_mca():
    data = sample("MCA").assign(
        score=np.arange(40) % 12, age=np.arange(40) % 13, half=[0.5, 1] * 20
    )
    mca = fw.MCA(data)
    same_map(mca, fw.MCA(data[["q0", "q1", "q2", "score"]].astype(str)))
    assert mca.columns.supplementary.to_dict() == {"age": True, "half": True}
    assert noted(mca, "'age', 'half'")


@every_method
@pytest.mark.parametrize(
    ("spell", "remedy"),
    [
        (lambda i: f"{i},5", "decimal=','"),
        (lambda i: f"{i + 1} 200", "thousands=' '"),
        (lambda i: f"{i + 1},200.5", "thousands=','"),
        (lambda i: f"{i}%", "remove the '%'"),
        (lambda i: f"${i}.50", r"remove the '\$'"),
        (lambda i: "n/a" if i == 7 else f"{i}.5", r"na_values=\['n/a'\]"),
        (lambda i: "n/a" if i == 7 else i + 0.5, r"na_values=\['n/a'\]"),
        (lambda i: f"{i}.5 mm", "remove the 'mm'"),
        (lambda i: f"{i % 20:05}", "numeric="),
    ],
)
def test_numbers_stored_as_text(method, spell, remedy):
    data = sample(method).assign(price=[spell(i) for i in range(40)])
    options = {"groups": GROUPS | {"cost": ["price"]}} if method == "MFA" else {}
    with pytest.raises(fw.InputError, match=f"'price' holds numbers as text.*{remedy}"):
        fit(method, data, **options)


def test_declared_types_settle_numbers_stored_as_text():
    data = sample("PCA")
    same_results(fw.PCA(data.astype({"x0": str})), fw.PCA(data))
    same_results(fw.PCA(data.astype({"x0": str}), numeric=["x0"]), fw.PCA(data))
    rates = data.assign(rate=["5%", "10%"] * 20)
    assert len(fw.FAMD(rates, categorical=["rate"]).categories) == 2
    with pytest.raises(fw.InputError, match=r"'q0' must hold numbers, but holds '[ab]'"):
        fw.FAMD(sample("FAMD"), numeric=["q0"])


@pytest.mark.parametrize("method", ["PCA", "CA", "MCA", "FAMD"])
@pytest.mark.parametrize(
    ("name", "values", "word"),
    [
        ("id", range(40), "Identifiers"),
        ("Person ID", range(40), "Identifiers"),
        ("user_id", range(40), "Identifiers"),
        ("Unnamed: 0", range(40), "Identifiers"),
        ("name", [f"n{i % 30}" for i in range(40)], "Identifiers"),
        ("day", pd.date_range("2020-01-01", periods=40), "Dates"),
        ("day", ["2020-01-02", "2021-03-04"] * 20, "Dates"),
        ("day", ["02/01/2020", "4.3.2021"] * 20, "Dates"),
        ("tags", [[1, 2]] * 40, "neither"),
        ("void", [np.nan] * 40, "Empty"),
        ("void", [" "] * 40, "Empty"),
    ],
)
def test_unusable_columns_are_set_aside(method, name, values, word):
    data = sample(method)
    with pytest.warns(fw.DataWarning, match=f"{word}.*'{name}'"):
        analysis = fit(method, data.assign(**{name: list(values)}))
    same_results(analysis, fit(method, data))


def test_naming_an_identifier_or_a_date():
    data = sample("PCA").assign(id=range(40), day=pd.date_range("2020-01-01", periods=40))
    assert fw.PCA(data, numeric=["id", "day"]).columns.coord.index.tolist()[-2:] == ["id", "day"]
    assert "id" in fw.MFA(data, {"g": ["x0", "id"]}).columns.coord.index
    with pytest.raises(fw.InputError, match="'day' is in a group but holds dates"):
        fw.MFA(data, {"g": ["x0", "day"]})


def test_a_column_of_names_labels_the_rows_but_results_keep_the_index():
    data = sample("PCA").rename_axis("name").reset_index()
    pca = fw.PCA(data, supplementary_rows=["r3"], row_labels="name")
    assert pca.rows.coord.index.equals(data.index)
    assert pca.rows.supplementary[3]


def test_levels_that_look_alike_are_one():
    typed = ["l'été", "l’e\u0301te\u0301", "a b", "a\xa0 b", "\uff41 b"] * 8
    mca = fw.MCA(sample("MCA").assign(q0=typed))
    assert mca.categories.mass["q0"].mul(3).round(9).to_dict() == {"a b": 0.6, "l'été": 0.4}


def test_levels_are_trimmed_and_case_is_kept():
    data = sample("MCA")
    padded = data.copy()
    padded.iloc[::2] = " " + padded.iloc[::2] + "\xa0"
    padded.loc["r1", "q1"], data.loc["r1", "q1"] = "  ", None
    same_results(fw.MCA(padded), fw.MCA(data))
    data.loc["r2", "q0"] = "A"
    with pytest.warns(fw.DataWarning, match="differ only in case.*'A', 'a'"):
        assert len(fw.MCA(data).categories.coord.loc["q0"]) == 3


@every_method
def test_constant_columns_have_no_effect(method):
    data = sample(method)
    extra = {"PCA": [0.3, 0.1 + 0.2] * 20, "CA": 0}.get(method, "same")
    options = {"groups": GROUPS | {"still": ["flat"]}} if method == "MFA" else {}
    analysis = fit(method, data.assign(flat=extra), n_components=99, **options)
    same_map(analysis, clean := fit(method, data, n_components=99))
    assert noted(analysis, "'flat'")
    if method == "MFA":
        close(analysis.partial_rows["mixed"], clean.partial_rows["mixed"])
        assert noted(analysis, "'still'")


def test_columns_that_are_constant_but_for_rounding():
    data, steps = sample("PCA"), np.arange(1, 41, dtype="float32")
    noisy = data.assign(a=(data["x0"] + 0.1) - data["x0"], b=np.float32(0.1) * steps / steps)
    same_map(fw.PCA(noisy), fw.PCA(data))


def test_dates_of_any_type_count_in_days():
    days = pd.date_range("2020-01-01", periods=40)
    expected = fw.PCA(sample("PCA").assign(day=range(40)), scale=False)
    for values in (days, days.date, days.strftime("%Y-%m-%d"), days.to_period("D")):
        same_map(fw.PCA(sample("PCA").assign(day=values), numeric=["day"], scale=False), expected)
    with pytest.raises(fw.InputError, match=r"'day'.*pd\.to_datetime"):
        fw.PCA(sample("PCA").assign(day=days.strftime("%d/%m/%Y")), numeric=["day"])


def test_numbers_as_text_are_not_crossed():
    data = table().assign(price=[f"R$ {i},50" for i in range(40)])
    with pytest.raises(fw.InputError, match="'price' holds numbers as text"):
        fw.CA.from_records(data, "price", "q0")


@pytest.mark.parametrize("dtype", [object, "string[python]"])
def test_long_columns_of_shared_objects_equal_categorical_ones(dtype):
    data = sample("MCA", n=6_000)
    data.iloc[[5, 5_000], 0] = None
    shared = data.astype("category").astype(dtype)
    shared.iloc[10:20, 1] = [f" {level} " for level in data.iloc[10:20, 1]]
    shared.iloc[5_000, 0] = np.nan
    same_results(fw.MCA(shared[::-1]), fw.MCA(data[::-1].astype("category")))


@pytest.mark.parametrize("levels", [[30, 10, 20], ["low", "mid", "high"]])
def test_an_arrow_dictionary_is_a_category_in_its_own_order(levels):
    codes, data = np.arange(40) % 3, sample("PCA")
    column = pa.DictionaryArray.from_arrays(codes, levels, ordered=True)
    famd = fw.FAMD(data.assign(grade=pd.arrays.ArrowExtensionArray(column)))
    same_results(famd, fw.FAMD(data.assign(grade=pd.Categorical.from_codes(codes, levels, True))))
    assert pa.array(famd.completed["grade"].array).equals(column)


@pytest.mark.parametrize("levels", [["low", "mid", "high"], [3, 1, 2]])
def test_an_arrow_dictionary_is_completed_in_its_own_type(levels):
    codes = pa.array(np.arange(40) % 3, mask=np.arange(40) % 13 == 0)
    column = pa.DictionaryArray.from_arrays(codes, levels, ordered=True)
    data = sample("PCA").assign(grade=pd.arrays.ArrowExtensionArray(column))
    famd = fw.FAMD(data)
    filled = pa.array(famd.completed["grade"].array)
    assert (filled.type, filled.null_count) == (column.type, 0)
    assert filled.dictionary.to_pylist() == levels
    assert famd.reconstruct()["grade"].dtype == data["grade"].dtype
    assert fw.FAMD(data, missing="mean").completed["grade"].iloc[0] == "(missing)"
