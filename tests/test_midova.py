"""MIDOVA against worked examples and brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import factorwidgets as fw
from factorwidgets.multiway import labels

from .samples import close
from .test_multiway import cells


def random_items(seed, n=45, d=7):
    rng = np.random.default_rng(seed)
    held = rng.random((n, d)) < rng.uniform(0.15, 0.7, d)
    return pd.DataFrame(held.astype(int), columns=list("ABCDEFGHIJKL")[:d])


def counted(data, items):
    codes = data[list(items)].to_numpy(int) @ (2 ** np.arange(len(items))[::-1])
    table = np.bincount(codes, minlength=2 ** len(items))
    even = np.array([(len(items) - cell.bit_count()) % 2 == 0 for cell in range(len(table))])
    return table, np.where(even, 1, -1)


def test_worked_example_of_rules():
    rows = ["0000", "0110", "0110", "1010", "1101", "1101"]
    found = fw.Midova(
        pd.DataFrame([list(map(int, row)) for row in rows], columns=list("ABCD")), None
    )
    assert found.itemsets(1)["residue"].tolist() == [3, 2, 3, 2]
    assert found.itemsets(2)["residue"].tolist() == [2, 2, 0, 2, 0, 0]
    assert found.itemsets(3).iloc[0].tolist()[:4] == [("A", "B", "C"), 0, 0, 1]
    assert found.itemsets(4).empty
    rules = found.rules()
    assert rules["rule"][:3].tolist() == ["If D, then A", "If D, then B", "If C, then not D"]
    assert rules["support"][:3].tolist() == [2, 2, 3]
    assert rules["cell"][3:].tolist() == [(0, 0, 1), (0, 1, 0), (1, 0, 0), (1, 1, 1)]
    assert (found.support(list("ABD")), found.support(list("ABCD"))) == (2, 0)


@pytest.mark.parametrize(
    ("counts", "numbers", "p_value", "grade"),
    [
        ([8, 2, 3, 7, 2, 8, 9, 1], [1, 0, 8, 4, -12], 2705 / 3191513, -2),
        ([74, 10, 10, 6], [6, 0, 16, 12, -4], 0.040031, 1),
    ],
)
def test_worked_examples_of_the_test(counts, numbers, p_value, grade):
    data = cells(np.reshape(counts, [2] * int(math.log2(len(counts)))))
    line = fw.Midova(data, adjust="none", freq_weights="n").significant().iloc[-1]
    assert line[["support", "lower", "upper", "residue", "gain"]].tolist() == numbers
    close(line["p_value"], p_value, rtol=0, atol=5e-7)
    assert line["grade"] == grade


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("threshold", [0, 5])
def test_extraction_bounds_and_tests_against_brute_force(seed, threshold):
    data = random_items(seed)
    found, fertile = fw.Midova(data, None, threshold), {()}
    tested = found.significant(alpha=1).set_index("items")
    for k in range(1, 8):
        expected = []
        for items in itertools.combinations(data, k):
            if not all(subset in fertile for subset in itertools.combinations(items, k - 1)):
                continue
            table, signs = counted(data, items)
            moves = [d for d in range(-45, 46) if (table + d * signs >= 0).all()]
            residue = 2 ** (k - 1) * table.min()
            expected.append(
                [items, table[-1], table[-1] + moves[0], table[-1] + moves[-1], residue]
            )
            fertile |= {items} if residue > threshold else set()
            if k > 1:
                odds = {
                    d: Fraction(1, math.prod(map(math.factorial, table + d * signs))) for d in moves
                }
                tails = [sum(odds[d] for d in moves if side * d >= 0) for side in (1, -1)]
                close(tested["p_value"][items], min(1, float(2 * min(tails) / sum(odds.values()))))
        assert found.itemsets(k).iloc[:, :5].to_numpy().tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_every_support_is_rebuilt(seed):
    data = random_items(seed, n=30).assign(G=seed % 2)
    found = fw.Midova(data, max_level=None)
    for k in range(8):
        for items in itertools.combinations(data, k):
            assert found.support(items) == data[list(items)].all(axis=1).sum()
    assert found.support(["A", ("B", 0)]) == (data["A"] > data["B"]).sum()
    with pytest.raises(fw.InputError, match=r"between \d+ and \d+.*max_level=None"):
        fw.Midova(data, max_level=1).support(["A", "B"])


def test_adjustments_and_skipping_against_scipy():
    data = random_items(0, n=3000, d=12)
    data["B"] |= data["A"] & data["C"] & (data.index % 3 == 0)
    pairs = fw.Midova(data, adjust="bh").significant(alpha=1).query("level == 2")
    close(pairs["p_adjusted"], stats.false_discovery_control(pairs["p_value"]), atol=0)
    for items, p_value in zip(pairs["items"], pairs["p_value"], strict=True):
        table = counted(data, items)[0].reshape(2, 2)
        tails = [stats.fisher_exact(table, side).pvalue for side in ("less", "greater")]
        close(p_value, min(1, 2 * min(tails)), atol=0)
    for adjust in ("holm", "bh", "none"):
        every = fw.Midova(data, adjust=adjust).significant(alpha=1)
        quick = fw.Midova(data, adjust=adjust).significant()
        pd.testing.assert_frame_equal(
            quick, every[every["p_adjusted"] <= 0.05].reset_index(drop=True)
        )
    holm = fw.Midova(data).significant(involving="C").iloc[0]
    assert "C" in holm["items"]
    assert 64 <= holm["p_adjusted"] / holm["p_value"] <= 66.001


def test_a_planted_three_way_interaction_is_found_alone():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.random((2000, 10)) < 0.5, columns=list("ABCDEFGHIJ"))
    data["C"] = data["A"] ^ data["B"] ^ (rng.random(2000) < 0.3)
    found = fw.Midova(data).significant(alpha=0.01)
    assert found[["items", "grade"]].to_numpy().tolist() == [[("A", "B", "C"), -2]]


def test_the_error_rate_on_independent_columns():
    levels = [
        set(fw.Midova(random_items(seed, 600, 8)).significant()["level"]) for seed in range(1000)
    ]
    for level in (2, 3):
        assert 0 < np.mean([level in found for found in levels]) <= 0.05


def test_categorical_variables_and_their_trivial_rules():
    data = fw.datasets.penguins().dropna()
    with pytest.warns(fw.DataWarning, match="Numbers set aside: 'bill_length_mm'"):
        found = fw.Midova(data)
    assert "sex=male" in found.items
    assert len(found.rules(trivial=True)) - len(found.rules()) == 9
    assert "If species = Gentoo, then island = Biscoe" in found.rules()["rule"].tolist()
    assert found.support([("sex", "female"), "species=Adelie"]) == 73
    with pytest.raises(fw.InputError, match="'sex' has no value in row 3"):
        fw.Midova(fw.datasets.penguins())


def test_long_tables_spell_their_labels_on_demand(monkeypatch):
    found = fw.Midova(random_items(1, 200))
    plain = found.itemsets(3)
    monkeypatch.setattr(labels, "_MADE_AT_ONCE", 0)
    lazy = found.itemsets(3)
    assert lazy["items"].dtype.name == "label"
    assert lazy.to_string().split()[:6] == plain.to_string().split()[:6]
    for use in (
        lambda table: table.sort_values("gain").head()["items"].tolist(),
        lambda table: table[table["items"] == ("A", "B", "D")]["support"].tolist(),
        lambda table: table["items"].map(len).tolist(),
        lambda table: table.astype({"items": object}).set_index("items").index.tolist(),
        lambda table: pd.concat([table, table])["items"].tolist(),
        lambda table: table.to_csv(),
    ):
        assert use(lazy) == use(plain)


def test_a_level_too_large_is_refused_with_its_size(monkeypatch):
    data = pd.DataFrame(np.random.default_rng(0).random((300, 130)) < 0.5)
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 2e8}))
    with pytest.raises(fw.InputError, match=r"Level 4, with up to 11,358,880 itemsets.*max_level"):
        fw.Midova(data, max_level=4)


def test_a_search_that_finds_nothing_still_displays():
    widget = fw.Midova(pd.DataFrame({"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]})).explorer
    assert widget._picture()[0] == {"text/plain": repr(widget)}
    widget._ipython_display_()


def test_a_search_with_no_end_in_sight_is_refused():
    data = pd.DataFrame(np.random.default_rng(0).random((500, 60)) < 0.5)
    with pytest.raises(fw.InputError, match=r"Level 5, with up to 5,461,512.*max_level=4"):
        fw.Midova(data, max_level=None)
