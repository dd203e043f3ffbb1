"""Gaps, weights, awkward rows, and tables of counts."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse, stats

import factorwidgets as fw

from .samples import (
    COUNT_GROUPS,
    COUNTS,
    GROUPS,
    METHODS,
    SPARE,
    close,
    fit,
    noted,
    same_map,
    same_results,
    sample,
    table,
)


@pytest.mark.parametrize("method", METHODS)
def test_empty_rows_are_set_aside(method):
    data = sample(method)
    analysis = fit(method, data.reindex(["blank", *data.index]))
    same_results(analysis, fit(method, data), skip=["rows.", "partial_rows"])
    same_map(analysis, fit(method, data))
    assert analysis.rows.coord.loc["blank"].isna().all()
    assert noted(analysis, "Set aside 1 row", "'blank'")


def test_empty_rows_can_be_kept():
    data = sample("PCA").reindex([*table().index, "blank"])
    close(fw.PCA(data, keep_empty_rows=True).rows.coord.loc["blank"], 0)


@pytest.mark.parametrize("method", ["FAMD", "MFA"])
def test_rules_for_missing_values(method):
    data = sample(method)
    data.loc[["r1", "r2"], "x0"] = np.nan
    data.loc["r3", "q1"] = None
    analysis = fit(method, data, missing="mean")
    filled = data.fillna({"x0": data["x0"].mean(), "q1": "(missing)"})
    same_results(analysis, fit(method, filled, missing="mean"), skip=["describe.numeric"])
    pd.testing.assert_frame_equal(analysis.completed, filled)
    assert analysis.completed_indicators["q1", "(missing)"].sum() == 1
    assert noted(analysis, "2 in 'x0'")
    assert noted(analysis, "1 in 'q1'")
    close(analysis.project(data), analysis.rows.coord)
    dropped = analysis.refit(missing="drop")
    same_results(dropped, fit(method, data.dropna()), skip=["rows.", "partial_rows"])
    close(dropped.project(data), dropped.rows.coord)
    with pytest.raises(fw.InputError, match="'x0' has no value in row 'r1'"):
        analysis.refit(missing="raise")


@pytest.mark.parametrize("method", ["PCA", "MCA", "FAMD", "MFA"])
@pytest.mark.parametrize("missing", ["impute", "mean", "drop", "raise"])
def test_gaps_in_a_supplementary_variable_move_nothing(method, missing):
    data, (name, columns) = sample(method), SPARE[method]
    data.loc[["r1", "r2"], columns] = None
    analysis = fit(method, data, supplementary=[name], missing=missing)
    same_map(analysis, fit(method, data.drop(columns=columns)))
    assert analysis.variables.coord.notna().all(axis=None)


@pytest.mark.parametrize(
    ("method", "column", "value", "message"),
    [
        ("PCA", "x1", np.inf, "'x1' holds inf in row 'r2'"),
        ("CA", "a1", -1, "'a1' holds -1 in row 'r2'"),
        ("CA", "a1", np.inf, "'a1' holds inf in row 'r2'"),
        ("CA", "a1", np.nan, "column 'a1', row 'r2', is missing"),
    ],
)
def test_bad_cells(method, column, value, message):
    data = sample(method).astype(float)
    data.loc["r2", column] = value
    with pytest.raises(fw.InputError, match=message):
        fit(method, data)


def test_weights():
    data, weights = sample("PCA"), table()["a0"].astype(float)
    pca = fw.PCA(data.assign(w=weights), weights="w")
    same_results(pca, fw.PCA(data, weights=weights.sample(frac=1, random_state=0)))
    with pytest.raises(fw.InputError, match="no value for the rows 'r9'"):
        fw.PCA(data, weights=weights.drop("r9"))
    with pytest.raises(fw.InputError, match="-2 in row 'r9'"):
        fw.PCA(data, weights=weights.mask(weights.index == "r9", -2))
    zero = fw.PCA(data, weights=weights.mask(weights.index == "r9", 0))
    same_results(zero, pca.refit(supplementary_rows=["r9"]))
    with pytest.raises(fw.InputError, match="Weights cannot be combined with active counts"):
        fw.MFA(table(), COUNT_GROUPS, weights=weights)


def test_a_repeated_label_means_all_its_rows():
    data = sample("PCA").rename(index={"r1": "r0"})
    assert fw.PCA(data, supplementary_rows=["r0"]).rows.supplementary.sum() == 2
    assert fw.PCA(data, supplementary_rows=np.arange(40) == 1).rows.supplementary.sum() == 1


@pytest.mark.parametrize("exclude", [[], [("q1", "a")]])
def test_a_level_follows_its_only_row_and_an_unseen_level_is_average(exclude):
    data = sample("MCA")
    data.loc["r0", "q1"] = "new"
    mca = fw.MCA(data, supplementary_rows=["r0"], exclude=exclude)
    assert mca.categories.supplementary["q1", "new"]
    assert mca.categories.coord.loc["q1", "new"].notna().all()
    without = fw.MCA(data.drop("r0"), exclude=exclude)
    same_map(mca, without)
    with pytest.warns(fw.DataWarning, match="'q1' has levels.*'new'"):
        projected = without.project(data.loc[["r0"]])
    close(projected, mca.rows.coord.loc[["r0"]])
    every_answer = data.drop("r0").assign(q0=data.loc["r0", "q0"], q2=data.loc["r0", "q2"])
    close(projected.iloc[0], without.project(every_answer).mean())
    with pytest.raises(fw.InputError, match="lack the active columns 'q2'"):
        without.project(data.drop(columns="q2"))


def test_a_dominant_row_or_level_is_named():
    data = sample("PCA")
    assert fw.PCA(data).notes == []
    data.loc["r5"] = 1000.0
    assert noted(fw.PCA(data), "Row 'r5'", "supplementary_rows=['r5']")
    assert "Row 'r5' alone makes" in fw.PCA(data).summary()
    answers = sample("MCA")
    answers.loc["r5", ["q0", "q1"]] = "odd"
    assert noted(fw.MCA(answers), "rare level 'odd'", "exclude=")


def test_blank_counts_where_supplementary_rows_meet_supplementary_columns():
    data = sample("CA").astype(float)
    options = {"supplementary": ["b2"], "supplementary_rows": ["r0"]}
    reference = fw.CA(data, **options)
    data.loc["r0", "b2"] = np.nan
    same_results(ca := fw.CA(data, **options), reference)
    with pytest.raises(fw.InputError, match="'b2', row 'r0', is missing"):
        ca.refit(supplementary=[])


def test_a_count_group_of_one_column_still_sets_the_masses():
    data = table()
    mfa = fw.MFA(data, {"one": fw.Group(["a0"], "counts"), "x": ["x0", "x1"]})
    close(mfa.rows.mass, data["a0"] / data["a0"].sum())
    close(mfa.project(data), mfa.rows.coord)


def test_rows_without_counts():
    data = table()
    data.loc["r0", COUNTS] = 0
    data.loc["r1", COUNTS[:3]] = 0
    ca = fw.CA(data[COUNTS])
    same_map(ca, fw.CA(data[COUNTS].drop("r0")))
    assert noted(ca, "Set aside 1 row", "'r0'")

    mfa = fw.MFA(data, GROUPS | COUNT_GROUPS)
    assert noted(mfa, "empty in one count group", "'r1'")
    close(mfa.partial_rows["a"].loc["r1"], 0)
    only_a = mfa.refit(supplementary=["b"])
    assert only_a.rows.supplementary["r1"]
    assert only_a.rows.mass["r1"] == 0
    assert only_a.rows.coord.loc["r1"].isna().all()
    no_counts = mfa.refit(supplementary=["a", "b"])
    same_map(no_counts, fw.MFA(data, GROUPS))
    assert no_counts.columns.coord.notna().all(axis=None)


@pytest.mark.parametrize("label", ["Total", "ALL", " sum "])
def test_margins_are_set_aside(label):
    data = sample("CA")
    padded = data.assign(**{label: data.sum(axis=1)})
    padded.loc[label] = padded.sum()
    ca = fw.CA(padded)
    same_map(ca, fw.CA(data))
    assert noted(ca, "column of totals")
    assert noted(ca, "row of totals")
    same_map(fw.CA(padded.reset_index(names="name")), fw.CA(data.reset_index(drop=True)))
    assert len(fw.CA(data.rename(columns={"b2": label})).columns) == 6


def test_an_unlabelled_sum_warns():
    data = sample("CA")
    with pytest.warns(fw.DataWarning, match="sum of others.*supplementary: 'everyone'"):
        assert len(fw.CA(data.assign(everyone=data.sum(axis=1))).columns) == 7


def test_long_form_counts_are_not_taken_for_records():
    records = table(n=400)[["q1", "q2"]]
    long = records.value_counts().reset_index(name="n")
    for call in (lambda data: fw.CA.from_records(data, "q1", "q2"), fw.MCA, fw.analyze):
        with pytest.raises(fw.InputError, match="freq_weights='n'"):
            call(long)
    crossed = fw.CA(pd.crosstab(records["q1"], records["q2"]))
    same_results(fw.CA.from_records(long, "q1", "q2", freq_weights="n"), crossed)
    close(fw.MCA(long, freq_weights="n").eigenvalues, fw.MCA(records).eigenvalues)


def test_records_with_gaps_and_their_refit():
    data = table(n=200)
    data.loc["r3", "q1"] = None
    ca = fw.CA.from_records(data, "q1", "q2", n_components=1)
    assert ca.rows.coord.index.tolist() == ["a", "b", "c", "(missing)"]
    dropped = fw.CA.from_records(data.dropna(), "q1", "q2", n_components=1)
    same_results(ca.refit(missing="drop"), dropped)


def test_strength_of_association_against_scipy():
    data = sample("CA")
    ca, test = fw.CA(data), stats.chi2_contingency(data)
    close(ca.chi2, (test.statistic, test.dof, test.pvalue), atol=0)
    close(ca.expected, test.expected_freq)
    close(ca.residuals, (data - test.expected_freq) / np.sqrt(test.expected_freq))
    ours = {"cramer": ca.cramers_v, "tschuprow": ca.tschuprow_t}
    for name, value in (ours | {"pearson": ca.contingency_coefficient}).items():
        close(value, stats.contingency.association(data, method=name))
    close(ca.row_profiles, data.div(data.sum(axis=1), axis=0))
    close(ca.column_profiles, data / data.sum())
    close(ca.rows.quality([1, 3]), ca.rows.cos2[["dim1", "dim3"]].sum(axis=1))


def test_describe_rows_against_scipy():
    data = table(n=300)
    chosen = data["x0"] > 0.5
    found = fw.FAMD(data).describe_rows(chosen, alpha=1)
    r = data["x1"].corr(chosen)
    close(found.numeric.loc["x1", "vtest"], r * np.sqrt(299))
    assert found.numeric.index[0] == "x0"

    def mid_p(x, total, marked, drawn):
        law = stats.hypergeom(total, marked, drawn)
        return 2 * min(law.cdf(x - 1), law.sf(x)) + law.pmf(x)

    for (name, level), line in found.categories.iterrows():
        has = data[name] == level
        close(line["p_value"], mid_p((has & chosen).sum(), 300, has.sum(), chosen.sum()), atol=0)
    counts = data[COUNTS]
    p_value = mid_p(
        counts["a0"][chosen].sum(),
        counts.sum().sum(),
        counts["a0"].sum(),
        counts[chosen].sum().sum(),
    )
    close(fw.CA(counts).describe_rows(chosen, alpha=1).counts.loc["a0", "p_value"], p_value, atol=0)
    with pytest.raises(fw.InputError, match="not all"):
        fw.FAMD(data).describe_rows(data.index)


def test_totals_that_are_rounded_or_beside_a_supplementary_column():
    data = sample("CA")
    padded = data.assign(age=np.arange(40), Total=data.sum(axis=1))
    padded.loc["Total"] = padded.sum()
    padded.loc["Total", "age"] = 20
    same_map(fw.CA(padded, supplementary=["age"]), fw.CA(data))
    shares = (padded.drop(columns="age") / data.sum().sum()).round(5)
    same_map(fw.CA(shares), fw.CA(shares.iloc[:-1, :-1]))
    with pytest.warns(fw.DataWarning, match="'Total' looks like a sum"):
        fw.CA(data.assign(Total=data.sum(axis=1) + 7))


def test_more_kinds_of_long_form_counts():
    long = table(n=900)[["q0", "q1", "q2"]].value_counts().reset_index(name="n")
    coded = long.assign(q0=1 * (long["q0"] == "a"))
    for call in (
        lambda: fw.MCA(long.assign(share=long["n"] / 900)),
        lambda: fw.MCA(coded),
        lambda: fw.Midova(coded),
        lambda: fw.MFA(long, {"a": ["q0", "q1"], "b": ["q2"]}),
        lambda: fw.CA.from_records(long.rename(columns={"n": "people"}), "q1", "q2"),
    ):
        with pytest.raises(fw.InputError, match="freq_weights="):
            call()


def test_proportions_are_not_taken_for_observations():
    with pytest.raises(fw.InputError, match="not proportions"):
        fw.CA(sample("CA") / 1e4).test_axes()
    with pytest.warns(fw.DataWarning, match="sum to 1.*use weights="):
        pca = fw.PCA(sample("PCA"), freq_weights=np.full(40, 1 / 40))
    with pytest.raises(fw.InputError, match="not proportions"):
        pca.bootstrap()


@pytest.mark.parametrize("column", ["x1", "q2"])
def test_project_imputes_where_the_table_had_no_gap(column):
    data = sample("FAMD")
    data.loc["r0", column] = None
    options = {"missing": "impute", "impute_tol": 1e-12}
    both = fw.FAMD(data, supplementary_rows=["r0"], **options)
    close(fw.FAMD(data[1:], **options).project(data[:1]), both.rows.coord[:1])


@pytest.mark.parametrize("matrix", [np.array, sparse.csr_array])
def test_project_refuses_a_matrix_with_more_columns(matrix):
    counts = sample("CA").to_numpy()
    with pytest.raises(fw.InputError, match=r"has 6 columns, and the analysed table had 5"):
        fw.CA(matrix(counts[:, 1:])).project(matrix(counts))


def test_arrow_arrays_choose_rows():
    data = sample("PCA").reset_index(drop=True)
    expected = fw.PCA(data, supplementary_rows=[3, 4])
    for rows in (pa.array([3, 4]), pa.chunked_array([data.index.isin([3, 4])])):
        same_results(fw.PCA(pa.table(data), supplementary_rows=rows), expected)


def test_a_measurement_in_ca_has_its_mass_weighted_correlation():
    data, depth = sample("CA"), table()["x0"]
    for options in ({"supplementary": ["depth"]}, {}):
        ca = fw.CA(data.assign(depth=depth), numeric=["depth"], **options)
        same_map(ca, fw.CA(data))
        both = np.cov(depth, ca.rows.coord["dim1"], aweights=ca.rows.mass)
        close(ca.columns.cor.loc["depth", "dim1"], both[0, 1] / np.sqrt(both[0, 0] * both[1, 1]))
        assert ca.describe_rows(["r0"], alpha=1).numeric.index.tolist() == ["depth"]


def test_a_supplementary_column_of_counts_changes_no_description_of_the_others():
    data = sample("CA")
    plain, wider = fw.CA(data.drop(columns="b2")), fw.CA(data, supplementary=["b2"])
    for describe in (
        lambda ca: ca.describe_rows(["r0", "r1"], alpha=1).counts,
        lambda ca: ca.cluster(3).describe(1, alpha=1).counts,
        lambda ca: ca.describe(1, alpha=1).numeric,
    ):
        pd.testing.assert_frame_equal(describe(wider).drop("b2"), describe(plain))


def test_records_that_lack_an_answer_make_no_association():
    rng = np.random.default_rng(0)
    answers = pd.DataFrame(rng.choice(list("abc"), (3_000, 2)), columns=["q", "r"])
    ca = fw.CA.from_records(answers.mask(rng.random(answers.shape) < 0.25), "q", "r")
    assert ca.rows.supplementary["(missing)"] and ca.columns.supplementary["(missing)"]
    close(ca.chi2, ca.refit(missing="drop").chi2)
    assert ca.refit(missing="mean").chi2.p_value < 1e-9 < 0.05 < ca.chi2.p_value


def test_rows_of_shares_are_described_without_a_test_unless_there_is_a_base():
    counts = sample("CA")
    shares = counts.div(counts.sum(axis=1), axis=0)
    found = fw.CA(shares).describe_rows(["r0"]).counts
    assert len(found) == 6 and found["p_value"].isna().all()
    tests = [
        ca.describe_rows(["r0"]).counts["p_value"]
        for ca in (fw.CA(shares, base=counts.sum(axis=1)), fw.CA(counts))
    ]
    pd.testing.assert_series_equal(*tests)
