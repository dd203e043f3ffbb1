"""Tick-all-that-apply records, adjusted residuals and the description of columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import factorwidgets as fw

from .samples import COUNTS, close, noted, same_results, table

CHOICES = ["radio", "paper", "web", "friends"]
pytestmark = pytest.mark.filterwarnings("ignore::factorwidgets.DataWarning")


def survey(n=120):
    rng = np.random.default_rng(0)
    age = rng.integers(4, size=n)
    shares = 0.3 + np.outer(age, [0.1, 0.15, -0.08, 0])
    data = pd.DataFrame(rng.random((n, 4)) < shares, columns=CHOICES)
    weights = {"times": rng.integers(1, 4, n), "weight": rng.uniform(0.3, 3, n)}
    return data.assign(age=np.array(list("abcd"))[age], sex=rng.choice(["f", "m"], n), **weights)


DATA = survey()
BY_HAND = DATA.groupby("age")[CHOICES].sum()


def ticks(data=DATA, rows="age", **options):
    return fw.CA.from_records(data, rows, CHOICES, multiple=True, **options)


SPELLINGS = {
    "booleans": lambda x: x,
    "nullable": lambda x: x.astype("boolean"),
    "0/1": lambda x: x.astype(int),
    "floats": lambda x: x.astype(float),
    "text of digits": lambda x: x.astype(int).astype(str),
    "Yes/No": lambda x: x.map({True: "Yes", False: "No"}),
    "categories": lambda x: x.map({True: " YES", False: "no "}).astype("category"),
    "checked": lambda x: x.map({True: "Checked", False: "Unchecked"}),
    "label": lambda x: x.map({True: f"I use {x.name}", False: None}),
    "empty text": lambda x: x.map({True: "x", False: ""}),
    "code": lambda x: x.map({True: 3, False: np.nan}),
    "1/blank": lambda x: x.map({True: 1, False: np.nan}),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_ticks_are_counted_however_they_were_saved(spelling):
    ca = ticks(DATA.assign(**{name: SPELLINGS[spelling](DATA[name]) for name in CHOICES}))
    same_results(ca, fw.CA(BY_HAND))
    close(ca.chi2.statistic, stats.chi2_contingency(BY_HAND).statistic)
    assert ca.notes == []


def test_a_choice_called_no_and_one_that_nobody_ticked():
    data = DATA.assign(No=DATA["web"].map({True: "No", False: None}), never="No", blank=np.nan)
    ca = fw.CA.from_records(data, "age", ["radio", "No", "never", "blank"], multiple=True)
    plain = fw.CA.from_records(data, "age", ["radio", "web"], multiple=True)
    close(ca.chi2, plain.chi2)
    close(ca.adjusted_residuals.iloc[:, :2], plain.adjusted_residuals)
    assert noted(ca, "no counts", "'never', 'blank'")


def test_weights_and_crossed_rows():
    summed = DATA[CHOICES].mul(DATA["weight"], axis=0).groupby([DATA["age"], DATA["sex"]]).sum()
    close(ticks(rows=["age", "sex"], weights="weight").rows.coord, fw.CA(summed).rows.coord)
    counted, repeated = ticks(freq_weights="times"), ticks(DATA.loc[DATA.index.repeat(DATA.times)])
    close(counted.chi2, repeated.chi2)
    close(counted.adjusted_residuals, repeated.adjusted_residuals)
    close(ticks(weights=7 * DATA["weight"]).chi2, ticks(weights="weight").chi2)


def test_gaps():
    data = DATA.assign(web=DATA["web"].astype(float).mask(DATA.index < 9))
    ca = ticks(data)
    same_results(ca, ticks(data.fillna(0)))
    assert noted(ca, "9 missing answers counted as not ticked", "'web'")
    same_results(ca.refit(missing="drop"), ticks(data.dropna()))
    with pytest.raises(fw.InputError, match="'web' has no value in row 0"):
        ticks(data, missing="raise")
    ca = ticks(DATA.assign(age=DATA["age"].mask(DATA.index < 9)))
    assert ca.rows.supplementary["(missing)"]
    close(ca.chi2, ticks(DATA[9:]).chi2)


def test_the_test_is_that_of_all_pairs_of_respondents():
    ca = ticks(weights="weight", supplementary=["web"], supplementary_rows=["b"])
    data = DATA[DATA["age"] != "b"]
    y = data[["radio", "paper", "friends"]].mul(data["weight"], axis=0).to_numpy(float)
    given, profile = y.sum(axis=1), y.sum(axis=0) / y.sum()
    z = (y - np.outer(given, profile)) / np.sqrt(profile)
    same = data["age"].to_numpy()[:, None] == data["age"].to_numpy()
    terms = (same / (same @ given) - 1 / y.sum()) * (z @ z.T)
    size = y.sum() ** 2 / (given @ given)
    mean = np.trace(terms) * size / (size - 1)
    variance = 2 * ((terms**2).sum() - (terms.diagonal() ** 2).sum())
    close(ca.chi2.p_value, stats.gamma.sf(terms.sum(), mean**2 / variance, scale=variance / mean))
    assert ca.chi2.df == 4


def test_a_choice_saved_twice_is_no_more_evidence():
    twice = DATA.join(DATA[CHOICES].add_suffix(" again"))
    both = fw.CA.from_records(twice, "age", [*CHOICES, *twice.columns[-4:]], multiple=True)
    close(both.chi2.statistic, 2 * ticks().chi2.statistic)
    close(both.chi2.p_value, ticks().chi2.p_value)


def test_code_pickle_and_report(tmp_path):
    ca = ticks(weights="weight").refit(supplementary=["web"])
    explorer = pickle.loads(pickle.dumps(ca)).explore()
    assert "multiple=True" in explorer.code()
    exec(explorer.code(), names := {"data": DATA})
    same_results(names["analysis"], ca)
    assert names["analysis"].chi2 == ca.chi2
    page = ca.report(tmp_path / "ticks.html").read_text(encoding="utf-8")
    assert "allowing for several ticks each" in page and "could not be tested" in page


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ticks().bootstrap(), "bootstrap .* multiple=True"),
        (lambda: ticks().test_axes(), "test_axes .* multiple=True"),
        (lambda: ticks(base=100), "Remove base="),
        (lambda: ticks(DATA.assign(web=DATA["web"] + 1)), "'web' holds 1, 2"),
        (lambda: ticks(DATA.assign(web=np.where(DATA["web"], "Unsure", "No"))), "'Unsure'"),
        (lambda: ticks(DATA.assign(**dict.fromkeys(CHOICES, 0))), "No record has a tick"),
        (lambda: fw.CA.from_records(DATA, CHOICES, "age", multiple=True), "one column for each"),
        (lambda: fw.CA.from_records(DATA, "age", CHOICES, multiple="yes"), "multiple"),
        (lambda: ticks().describe_columns(CHOICES), "but not all"),
        (lambda: ticks().describe_columns([]), "Choose some"),
        (lambda: ticks().describe_columns("wbe"), "Did you mean 'web'"),
        (lambda: fw.CA(table()[[*COUNTS, "q0"]]).describe_columns("q0"), "without 'q0'"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(fw.InputError, match=words):
        call()


def haberman(counts):
    counts = np.asarray(counts, float)
    rows, columns = (one / counts.sum() for one in stats.contingency.margins(counts))
    expected = counts.sum() * rows * columns
    return (counts - expected) / np.sqrt(expected * (1 - rows) * (1 - columns))


def test_adjusted_residuals():
    counts = table()[COUNTS]
    close(fw.CA(counts).adjusted_residuals, haberman(counts))
    close(fw.CA(sparse.csr_array(counts.to_numpy())).adjusted_residuals, haberman(counts))
    found = fw.CA(counts, supplementary=["a0"], supplementary_rows=["r0"]).adjusted_residuals
    close(found.iloc[1:, 1:], haberman(counts.iloc[1:, 1:]))
    assert found["a0"].isna().all() and found.loc["r0"].isna().all()
    shares = counts.div(totals := counts.sum(axis=1), axis=0)
    close(fw.CA(shares, base=totals).adjusted_residuals, haberman(counts))
    # With one tick each, the respondents tell no more than the table.
    one = pd.get_dummies(DATA["times"]).assign(age=DATA["age"])
    found = fw.CA.from_records(one, "age", [1, 2, 3], multiple=True).adjusted_residuals
    close(found, haberman(pd.crosstab(DATA["age"], DATA["times"])))


@pytest.mark.parametrize("chosen", [["a1"], ["a1", "b2"], ["a0"], ["a0", "b0"]])
def test_describe_columns_is_describe_rows_of_the_transpose(chosen):
    counts = table()[COUNTS]
    ca = fw.CA(counts, supplementary=["a0"], supplementary_rows=["r3"])
    turned = fw.CA(counts.T, supplementary=["r3"], supplementary_rows=["a0"])
    for labels in (
        chosen,
        counts.columns.isin(chosen),
        counts.sum().index.to_series().isin(chosen),
    ):
        for alpha in (0.05, 1):
            ours, theirs = ca.describe_columns(labels, alpha), turned.describe_rows(chosen, alpha)
            assert ours.counts.index.equals(theirs.counts.index) and len(ours.counts)
            close(ours.counts, theirs.counts)


def test_descriptions_from_records_agree_with_the_adjusted_residuals():
    for ca in (ticks(), fw.CA.from_records(DATA, "age", "web", weights="weight")):
        cells = ca.adjusted_residuals
        found = ca.describe_columns(cells.columns[1], 1).counts["vtest"]
        close(found[cells.index], cells.iloc[:, 1])
        found = ca.describe_rows(["a"], 1).counts["vtest"]
        close(found.reindex(cells.columns), cells.loc["a"])


def test_shares_are_described_without_a_test():
    found = fw.CA(BY_HAND / 7.3).describe_columns("web").counts
    close(found["percent_in_columns"][BY_HAND.index], 100 * BY_HAND["web"] / BY_HAND["web"].sum())
    assert found["p_value"].isna().all()
