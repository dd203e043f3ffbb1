"""Tables of other shapes: a second table, long form, an outer join, and no groups at all."""

import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import factorwidgets as fw

from .samples import ANSWERS, COUNTS, NUMBERS, every_method, fit, sample, table
from .test_explorer import gesture, nodes, open_every_tab

pytestmark = pytest.mark.filterwarnings("ignore::factorwidgets.DataWarning")


def same(ours, theirs):
    for name in ("rows", "columns", "categories"):
        a, b = getattr(ours, name).coord, getattr(theirs, name).coord
        assert a.index.tolist() == b.index.tolist()
        np.testing.assert_allclose(a, b, atol=1e-9)


def survives(analysis, **tables):
    """Pickling, the explorer and its code."""
    exec(pickle.loads(pickle.dumps(analysis)).explore().code(), tables)
    same(tables["analysis"], analysis)


def second():
    return table(5)[["x0", "q1"]].set_axis(["size", "kind"], axis=1)


@every_method
def test_a_supplement_is_a_join_by_hand(method):
    data, extra = sample(method), second()
    extra.iloc[3] = np.nan
    before = fit(method, data, flip=[2])
    after = before.supplement(shuffled := extra.sample(frac=1, random_state=0))
    options = {"supplementary": ["size", "kind"], "numeric": ["size"]}
    if method == "MFA":
        groups = before.options.groups | {"supplement": ["size", "kind"]}
        options = {"supplementary": ["supplement"], "groups": groups}
    same(after, fit(method, data.join(extra), flip=[2], **options))
    np.testing.assert_allclose(after.rows.coord, before.rows.coord, atol=1e-10)
    np.testing.assert_allclose(after.project(data), before.rows.coord, atol=1e-10)
    assert before.supplementary == [] and "size" not in before.columns.coord.index
    survives(after, data=data, second_table=shuffled)
    again = after.refit(n_components=2).supplement(more := table(6)["x1"].rename("more"))
    survives(again.refit(flip=1), data=data, second_table=extra, second_table_2=more)
    assert "# second_table must be the table given to supplement" in after.explore().code()


@pytest.mark.parametrize("kind", ["dense", "sparse", "records"])
def test_a_supplement_of_counts_holds_measurements(kind):
    data = table()[COUNTS].reset_index(drop=True)
    if kind == "records":
        data = fw.datasets.election()
        data.loc[data.index[:9], "party"] = np.nan
        ca = fw.CA.from_records(data, "party", ["education", "vote"])
    else:
        ca = fw.CA(data := sparse.csr_array(data) if kind == "sparse" else data)
    rows = ca.rows.coord[~ca.rows.supplementary]
    extra = pd.DataFrame({"depth": np.arange(len(rows)) ** 2 - 9}, rows.index)
    after = ca.supplement(extra)
    moments = np.cov(extra["depth"], rows["dim1"], aweights=ca.rows.mass[rows.index])
    expected = moments[0, 1] / np.sqrt(moments[0, 0] * moments[1, 1])
    assert after.columns.cor["dim1"].iloc[-1] == pytest.approx(expected)
    assert after.chi2 == pytest.approx(ca.chi2)
    survives(after.refit(missing="drop"), data=data, second_table=extra)


def test_a_supplement_finds_rows_by_their_names_and_is_copied():
    data, extra = table()[NUMBERS], second()
    expected = fw.PCA(data).supplement(extra).columns.coord
    named = fw.PCA(data.reset_index(), row_labels="index")
    for other in (extra[::-1], extra[::-1].reset_index()):
        pd.testing.assert_frame_equal(named.supplement(other).columns.coord, expected)
    fewer = fw.PCA(data[:30]).supplement(extra)
    assert "Left out 10 rows of the second table" in fewer.notes[0]
    extra["size"] = 0
    same(fewer.refit(categorical=["kind"]), fewer)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (table()[["x0"]], "already has columns or groups named 'x0'"),
        (second()[2:], "lacks the rows 'r0', 'r1'. Add them"),
        (second().reset_index(), "Its own labels are 0, 1, 2"),
        (pd.concat([second(), second()[:1]]), "repeats the row labels 'r0'"),
        (pd.Series(1.0, table().index), "has no name"),
        (second().assign(day=pd.Timestamp(0))[["day"]], "no numbers or categories"),
        (dd.from_pandas(second(), 2), "supplement needs all the rows"),
    ],
)
def test_bad_supplements(extra, message):
    with pytest.raises(fw.InputError, match=message):
        fw.PCA(table()[NUMBERS]).supplement(extra)


def tasting(n_judges=6):
    rng = np.random.default_rng(0)
    levels = [[f"wine {k}" for k in range(8)], range(n_judges), ["first", "second"]]
    lines = pd.MultiIndex.from_product(levels, names=["wine", "judge", "session"]).to_frame(False)
    truth = rng.normal(size=(8, 3)).repeat(2 * n_judges, axis=0)
    lines[["acid", "body", "sweet"]] = truth + rng.normal(size=truth.shape)
    return lines.sample(frac=1, random_state=0)


def pivoted(lines):
    wide = lines.pivot_table(["acid", "body", "sweet"], "wine", "judge")
    return wide.swaplevel(axis=1).sort_index(axis=1)


def test_long_form_is_a_pivot_by_hand():
    lines = tasting().query("not (judge == 2 and wine == 'wine 3')")[3:].copy()
    lines.loc[lines["judge"] == 4, "body"] = np.nan
    mfa = fw.MFA.from_long(lines, rows="wine", groups="judge", scale=False, supplementary=[5])
    same(mfa, by_hand := fw.MFA(pivoted(lines), scale=False, supplementary=[5]))
    assert "Some rows lack a whole block. 2 is absent for 1 row: 'wine 3'." in mfa.notes
    for new in (lines, pivoted(lines), lines[lines["wine"] == "wine 3"]):
        placed = mfa.project(new)
        np.testing.assert_allclose(placed, by_hand.rows.coord.loc[placed.index], atol=1e-9)
    with pytest.warns(fw.DataWarning, match="no group for 9"):
        mfa.project(lines.replace({"judge": {0: 9}}))
    survives(mfa, data=lines)
    groups = {f"judge {name}": one for name, one in mfa.options.groups.items()}
    survives(mfa.refit(groups=groups, supplementary=["judge 1"]), data=lines)
    prices = pd.DataFrame({"price": np.arange(8.0)}, mfa.rows.coord.index)
    survives(priced := mfa.supplement(prices), data=lines, second_table=prices)
    np.testing.assert_allclose(priced.project(lines), mfa.rows.coord, atol=1e-9)


def test_a_supplemented_panel_has_every_tab_and_a_report(tmp_path):
    mfa = fw.MFA.from_long(tasting(3), "wine", "judge")
    mfa = mfa.supplement(pd.Series(np.arange(8.0), mfa.rows.coord.index, name="price"), "shop")
    open_every_tab(mfa.explore())
    page = mfa.report(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "3 active groups, 1 supplementary" in page and "second_table must be" in page


def test_long_form_with_categories_and_two_keys():
    lines = tasting().assign(pile=lambda one: np.where(one["acid"] > 0, "sharp", "soft"))
    mfa = fw.MFA.from_long(lines, ["wine", "session"], "judge", ["body", "pile"])
    wide = lines.set_index(["wine", "session", "judge"])[["body", "pile"]].unstack()
    same(mfa, fw.MFA(wide.swaplevel(axis=1).sort_index(axis=1)))
    survives(mfa, data=lines)
    with pytest.raises(fw.InputError, match="differ in 'pile'"):
        fw.MFA.from_long(lines, "wine", "judge", ["pile"])


def test_bad_long_forms():
    lines = tasting()
    for data, arguments, message in [
        (lines, ("wine", "jugde"), "Did you mean 'judge'"),
        (lines, ("wine", "wine"), "different columns"),
        (lines, ("wine", ["judge"]), "one column"),
        (lines[["wine", "judge"]], ("wine", "judge"), "no numbers or categories"),
        (lines.assign(acid=np.inf), ("wine", "judge"), "'acid' holds inf"),
        (dd.from_pandas(lines, 2), ("wine", "judge"), "from_long needs all the rows"),
    ]:
        with pytest.raises(fw.InputError, match=message):
            fw.MFA.from_long(data, *arguments)
    with pytest.raises(fw.InputError, match="long form needs all the rows"):
        fw.MFA.from_long(lines, "wine", "judge").project(dd.from_pandas(lines, 2))
    unlabelled = fw.MFA.from_long(lines.replace({"wine": {"wine 0": " "}}), "wine", "judge")
    assert len(unlabelled.rows.coord) == 7 and "Left out 12 lines" in unlabelled.notes[0]


def test_scale_is_the_default_of_every_group():
    data, own = table(), fw.Group(NUMBERS[2:], scale=True)
    mfa = fw.MFA(data, {"a": NUMBERS[:2], "b": own}).refit(scale=False)
    same(mfa, fw.MFA(data, {"a": fw.Group(NUMBERS[:2], scale=False), "b": NUMBERS[2:]}))
    assert [one.options.scale for one in mfa.separate.values()] == [False, True]
    shown = nodes(mfa.explore(tab="Groups")._scene["root"])
    assert [one["value"] for one in shown if one["key"].startswith("scale:")] == [False, True]
    survives(mfa, data=data)


def test_a_resample_of_groups_is_the_analysis_of_the_groups_drawn():
    wide = pivoted(tasting())
    mfa = fw.MFA(wide, supplementary=[5], n_components=7)
    bootstrap, rng = mfa.bootstrap(20, seed=3, over="groups"), np.random.default_rng(3)
    times = [rng.multinomial(5, [0.2] * 5) for _ in range(41)][-1]  # after the pilots
    drawn = fw.MFA(dict(enumerate(wide[j] for j in np.repeat(range(5), times))), n_components=7)
    ours, theirs = bootstrap.rows.replicates.loc[0].fillna(0), drawn.rows.coord
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=1e-9)
    chart = str(bootstrap.plot.rows().to_dict())
    assert "95% bootstrap regions" in chart and "no regions" not in chart
    assert not hasattr(mfa.bootstrap(20, seed=3), "rows")
    assert len(pickle.loads(pickle.dumps(mfa)).bootstrap(20, over="groups").rows.regions()) == 8
    with pytest.raises(fw.InputError, match="at least 3 active"):
        mfa.refit(supplementary=[0, 1, 2, 3]).bootstrap(over="groups")
    with pytest.raises(fw.InputError, match="Did you mean 'groups'"):
        mfa.bootstrap(over="group")


@pytest.mark.parametrize("keyed", [False, True])
def test_an_outer_join_is_a_concat_by_hand(keyed):
    data = table()
    frames = {"a": data[NUMBERS[:3]][2:], "b": data[ANSWERS][:-1], "c": data[NUMBERS[3:]][::-1]}
    if keyed:
        frames["c"] = frames["c"].set_axis(NUMBERS[:2], axis=1)
    mfa, whole = fw.MFA(frames, join="outer"), pd.concat(frames, axis=1)
    np.testing.assert_allclose(mfa.rows.coord, fw.MFA(whole).rows.coord, atol=1e-9)
    note = "'a' is absent for 2 rows: 'r0', 'r1'. 'b' is absent for 1 row: 'r39'."
    assert note in mfa.notes[0] and note in fw.analyze(frames, join="outer").notes[1]
    for new in (
        frames,
        {name: frames[name].loc[["r0"]] for name in "bc"},
        {name: frames[name].loc[["r39"]] for name in "ac"},
        {name: one[one.index == "r39"] for name, one in frames.items()},
    ):
        placed = mfa.project(new)
        np.testing.assert_allclose(placed, mfa.rows.coord.loc[placed.index], atol=1e-9)
    survives(mfa.refit(supplementary=["c"]), data=frames)
    with pytest.raises(fw.InputError, match="join='outer'"):
        fw.MFA(frames)
    with pytest.raises(fw.InputError, match="'b' shares no row label"):
        fw.MFA(frames | {"b": frames["b"].reset_index(drop=True)}, join="outer")
    with pytest.raises(fw.InputError, match="repeats the row labels 'r2'"):
        fw.MFA(frames | {"a": frames["a"].iloc[[0, 0, 1]]}, join="outer")


def test_a_row_that_lacks_a_block_of_counts_has_none():
    data = table()
    frames = {"a": data[COUNTS[:3]], "b": data[COUNTS[3:]][2:]}
    groups = {name: fw.Group(one.columns, "counts") for name, one in frames.items()}
    mfa = fw.MFA(frames, groups, join="outer")
    same(mfa, fw.MFA(frames["a"].join(frames["b"]).fillna(0), groups))
    np.testing.assert_allclose(mfa.project({"a": frames["a"][:2]}), mfa.rows.coord[:2], atol=1e-9)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("taste_a taste_b smell.a smell.b price", {"taste": 2, "smell": 2, "other numbers": 1}),
        ("s_Q1_a s_Q1_b s_Q2_a s_Q2_b s_Q2_c", {"s_Q1": 2, "s_Q2": 3}),
        ("sepalLength sepalWidth petal petal2 petal3", {"sepal": 2, "petal": 3}),
        ("MFA_a MFA_b u v w", {"MFA 2": 2, "other numbers": 3}),
        ("a b c d numbers", {"numbers": 5}),
        ("v1 v2 v3 v4 v5", {"numbers": 5}),
    ],
)
def test_groups_are_proposed_from_prefixes(names, expected):
    mfa = fw.MFA(table()[NUMBERS].set_axis(names.split(), axis=1))
    assert {name: len(one.columns) for name, one in mfa.options.groups.items()} == expected


def test_groups_are_proposed_from_types_and_then_edited():
    data = table()[["x0", "x1", "q0", "q1"]].set_axis(["age", "pay", "sex", "job"], axis=1)
    data = data.assign(id=range(40), day=pd.date_range("2020", periods=40), w=np.arange(1, 41))
    data = data.assign(name=data.index, code=data.index + "x")
    options = {"weights": "w", "row_labels": "name"}
    mfa = fw.MFA(data, **options)
    same(mfa, fw.MFA(data, {"numbers": ["age", "pay"], "categories": ["sex", "job"]}, **options))
    assert "2 groups came from the columns' types: 'numbers', 'categories'" in mfa.notes[0]
    lazy = fw.MFA(dd.from_pandas(data, 3, sort=False), **options)
    np.testing.assert_allclose(lazy.eigenvalues, mfa.eigenvalues)
    assert list(fw.MFA(data, supplementary=["job"]).options.groups)[-1] == "job"
    gesture(explorer := mfa.explore(tab="Groups"), "column:1", 3)
    assert explorer.analysis.options.groups["group 1"].columns == ("pay",)
    assert "No groups were given" not in explorer.analysis.summary()
    survives(explorer.analysis, data=data)
    with pytest.raises(fw.InputError, match="no column to make a group of"):
        fw.MFA(data[["id", "day"]])
