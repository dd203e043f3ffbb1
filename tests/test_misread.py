"""Tables as people have them: the clean table's result, or an error whose remedy gives it."""

import io

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .samples import NUMBERS, close, fit, noted, same_map, sample


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


@pytest.mark.parametrize("method", ["PCA", "CA", "MCA", "FAMD"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Unnamed: 0", np.arange(40) % 20),
        ("CASEID", np.arange(40)[::-1] * 7),
        ("patient_id", 1000 + np.arange(40) // 2),
        ("patient_id", [f"p{k % 14}" for k in range(40)]),
        ("respondent", np.arange(40) * 3),
        ("lfd", np.delete(np.arange(1, 43), [4, 9])),
        ("who", pd.Categorical(range(40))),
        ("code", [f"{k:05}" for k in range(39)] + ["7X001"]),
    ],
)
def test_identifiers_build_no_axis(method, name, values):
    analysis = fit(method, sample(method).assign(**{name: values}))
    same_map(analysis, fit(method, sample(method)))
    assert noted(analysis, repr(name))


def test_a_doubtful_column_stays_in_view_and_can_be_named():
    data = sample("PCA").assign(No=range(40))
    assert fw.PCA(data).columns.supplementary["No"]
    assert not fw.PCA(data, supplementary=["No"]).notes
    assert not fw.PCA(data, numeric=["No"]).columns.supplementary["No"]


def test_years_are_a_variable_but_not_counts():
    years = {"year": range(1981, 2021)}
    assert not fw.PCA(sample("PCA").assign(**years)).columns.supplementary["year"]
    data = sample("CA").assign(**years)
    same_map(fw.CA(data), fw.CA(sample("CA")))
    counted = fw.CA(data, groups={"g": fw.Group(["year"], "counts")})
    assert not counted.columns.supplementary["year"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Index", np.arange(40) * 37 % 101),
        ("season", ["2008-09", "2009-10"] * 20),
        ("fertiliser", ["10-10-10", "15-15-15"] * 20),
        ("income", ["<10,000", "10,000-20,000", ">20,000", ">20,000"] * 10),
        ("site_id", ["north", "south"] * 20),
    ],
)
def test_real_variables_are_active(name, values):
    famd = fw.FAMD(sample("FAMD").assign(**{name: values}))
    assert not famd.variables.supplementary[name]


def test_an_identifier_named_as_supplementary_is_kept():
    data = sample("PCA").assign(team=[f"t{k % 26}" for k in range(40)])
    named = fw.PCA(data).refit(supplementary=["team"])
    assert len(named.categories.coord.loc["team"]) == 26
    assert not len(named.refit(supplementary=[]).categories)


@pytest.mark.parametrize("place", [0, 17, 40])
def test_a_row_of_sums_under_any_label(place):
    data = sample("PCA").abs()
    padded = pd.concat([data[:place], data.sum().to_frame("World").T, data[place:]])
    same_map(pca := fw.PCA(padded), fw.PCA(data))
    assert noted(pca, "totals", "'World'")


def test_a_total_that_averages_rates():
    data = sample("PCA").abs()
    padded = data.copy()
    padded.loc["Total (all)"] = data.mean().where(~data.columns.isin(NUMBERS[-2:]), data.sum())
    same_map(fw.PCA(padded), fw.PCA(data))


def test_unlabelled_sums_of_counts_are_supplementary():
    data = sample("CA")
    padded = data.assign(N=data.sum(axis=1))
    padded.insert(3, "first", data.iloc[:, :3].sum(axis=1))
    padded.loc["World"] = padded.sum()
    same_map(ca := fw.CA(padded), fw.CA(data))
    close(ca.rows.coord.loc["World"], 0)
    close(ca.columns.coord.loc["N"], 0)
    assert noted(ca, "'first', 'N'")
    assert not fw.CA(padded, supplementary=["first", "N"], supplementary_rows=["World"]).notes


def test_subtotals_of_scattered_columns():
    data = sample("CA").set_axis([f"{a} {b}" for a in "xyz" for b in ("am", "pm")], axis=1)
    sums = {f"Total {half}": data.filter(like=half).sum(axis=1) for half in ("am", "pm")}
    same_map(fw.CA(data.assign(**sums)), fw.CA(data))


@pytest.mark.parametrize(("code", "rows"), [(-999, [3]), (99, [3, 8]), (-9, [3, 8]), (999.9, [0])])
def test_codes_for_gaps(code, rows):
    data = sample("PCA").assign(score=np.arange(40) % 5 + 1.0).reset_index(drop=True)
    data.loc[rows, "score"] = code
    with pytest.raises(fw.InputError, match=rf"na_values=\{{'score': \[{code}\]\}}"):
        fw.PCA(data)
    mended = read(data.to_csv(index=False), na_values={"score": [code]})
    same_map(fw.PCA(mended), fw.PCA(data.replace({"score": {code: np.nan}})))
    assert not fw.PCA(data, numeric=["score"]).columns.supplementary["score"]


def test_99_among_percentages_is_a_value():
    data = sample("PCA").assign(score=np.tile([99, 80, 61, 45], 10))
    close(fw.PCA(data).total_inertia, data.shape[1])


@pytest.mark.parametrize("marker", ["?", ".", "N.A."])
def test_markers_among_levels_are_gaps(marker):
    data, clean = sample("MCA"), sample("MCA")
    data.iloc[::9, 1], clean.iloc[::9, 1] = marker, None
    same_map(mca := fw.MCA(data), fw.MCA(clean))
    assert noted(mca, repr(marker))
    assert marker in fw.MCA(data.astype("category")).categories.coord.loc["q1"].index


@pytest.mark.parametrize("retype", [str.title, str.upper, lambda word: word + "\u200b"])
def test_one_answer_in_two_spellings(retype):
    clean = sample("MCA").replace({"q0": {"a": "no", "b": "yes"}})
    data = clean.copy()
    data.iloc[::7, 0] = data.iloc[::7, 0].map(retype)
    same_map(mca := fw.MCA(data), fw.MCA(clean))
    assert mca.categories.coord.loc["q0"].index.tolist() == ["no", "yes"]
    close(mca.project(data[::7]), mca.rows.coord[::7])


@pytest.mark.parametrize(
    "levels",
    [["AA", "Aa", "aa"], ["AABB", "Aabb", "aabb"], pd.Categorical(["Male", "male", "other"])],
)
def test_codes_and_categories_keep_their_case(levels):
    data = sample("MCA").assign(q0=pd.Series(levels).array[np.arange(40) % 3])
    assert len(fw.MCA(data).categories.coord.loc["q0"]) == 3


ANSWERS = sample("MCA").to_csv(index=False)
MEASURES = sample("PCA").to_csv(index=False)
COUNTS = "town;bus;car\nA;1.200;3.400\nB;340;2.900\nC;560;780\nD;80;760\n"


def second_line(text, line):
    return text.replace("\n", f"\n{line}\n", 1)


@pytest.mark.parametrize(
    ("method", "clean", "text", "cause", "remedy"),
    [
        ("MCA", ANSWERS, ANSWERS + "Source: us\n", "skipfooter", {"skipfooter": 1}),
        ("MCA", ANSWERS, ANSWERS * 2, "header is repeated", {"nrows": 40}),
        ("MCA", ANSWERS, second_line(ANSWERS, "Why?,Who?,How?"), "skiprows", {"skiprows": [1]}),
        ("PCA", MEASURES, second_line(MEASURES, "mm,g,s"), "skiprows", {"skiprows": [1]}),
        (
            "PCA",
            MEASURES,
            MEASURES.replace("\n", ",\n").replace(",\n", "\n", 1),
            "index_col=False",
            {"index_col": False},
        ),
    ],
    ids=["footnote", "joined files", "questions", "units", "trailing comma"],
)
def test_lines_that_are_not_data(method, clean, text, cause, remedy):
    with pytest.raises(fw.InputError, match=cause):
        fit(method, read(text))
    same_map(fit(method, read(text, engine="python", **remedy)), fit(method, read(clean)))


def test_errors_name_the_true_cause():
    codes = [f"{k:05}" if k != 450 else "7X001" for k in range(900)]
    for call, cause in (
        (lambda: fw.CA(read(COUNTS, index_col=0)), "sep=';'"),
        (lambda: fw.CA(read(COUNTS, index_col=0, sep=";")), r"thousands='\.'"),
        (lambda: fw.CA(sample("MCA")), "from_records"),
        (lambda: fw.PCA(sample("PCA").corr()), "correlations"),
        (lambda: fw.PCA(sample("PCA").cov()), "covariances"),
        (lambda: fw.PCA(sample("PCA", n=900).assign(c=codes), numeric=["c"]), "'7X001'"),
    ):
        with pytest.raises(fw.InputError, match=cause):
            call()


def test_a_dask_frame_follows_the_same_rules():
    dd = pytest.importorskip("dask.dataframe")
    n = 12_000
    data = sample("FAMD", n=n).reset_index(drop=True).replace({"q0": {"a": "no", "b": "yes"}})
    data[NUMBERS] = data[NUMBERS].abs()
    data.loc[[5, n - 9], "q0"] = ["Yes", "?"]
    data.loc[7_000, NUMBERS] = data[NUMBERS].drop(7_000).sum()
    data = data.assign(lfd=range(n), visit_id=np.arange(n) // 3, height=np.arange(n) * 3)
    lazy, whole = (fw.FAMD(one, missing="drop") for one in (dd.from_pandas(data, 3), data))
    close(lazy.eigenvalues, whole.eigenvalues)
    assert lazy.notes[:-1] == whole.notes[:-1]
    assert noted(lazy, "totals")
    assert lazy.columns.supplementary[-3:].tolist() == [True, True, False]
    data.loc[9_001, "x1"] = -999
    with pytest.raises(fw.InputError, match="'x1' holds -999"):
        fw.FAMD(dd.from_pandas(data, 3))
