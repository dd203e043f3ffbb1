"""``describe``, v-tests, ``describe_rows``, a partition's variables, and ``rv_test``."""

from functools import partial

import numpy as np
import pandas as pd

import factorwidgets as fw

from .checks import check

NUMBERS, ANSWERS, SHARES = ([f"{kind}{j}" for j in range(10)] for kind in "xqc")


def measures(rng, n, width=6):
    hidden = rng.normal(size=(n, 2)) * [1.5, 1]
    values = hidden @ rng.normal(size=(2, width)) + rng.normal(size=(n, width))
    return pd.DataFrame(values).add_prefix("v")


def counts(rng, totals, width=6, spread=0.6):
    shares = np.exp(spread * rng.normal(size=(len(totals), 1)) * np.linspace(-1, 1, width))
    drawn = rng.poisson(shares / shares.sum(axis=1, keepdims=True) * totals[:, None])
    drawn[drawn.sum(axis=1) == 0, 0] = 1
    return pd.DataFrame(drawn).add_prefix("v")


def with_dropouts(data, rng):
    """A third of the rows skip most questions, and keep the first."""
    gaps = (rng.random(data.shape) < 0.6) & (rng.random((len(data), 1)) < 0.3)
    gaps[:, 0] = False
    return data.mask(gaps)


def stratified(rng):
    """The rows at both ends of the first axis were sampled eight times less."""
    data = measures(rng, 200)
    first = fw.PCA(data).rows.coord["dim1"]
    return data, {"weights": np.where(first.abs() > 1.3 * first.std(), 8.0, 1.0)}


DESIGNS = {
    "equal masses": lambda rng: (measures(rng, 60), {}),
    "more columns than rows": lambda rng: (measures(rng, 20, 60), {}),
    "weights": lambda rng: (measures(rng, 100), {"weights": rng.lognormal(0, 0.8, 100)}),
    "weights that follow the axis": stratified,
    "survey weights as freq_weights": lambda rng: (
        measures(rng, 100),
        {"freq_weights": rng.lognormal(3, 0.8, 100)},
    ),
    "gaps": lambda rng: (measures(rng, 100), {"gaps": True}),
    "counts of unequal mass": lambda rng: (counts(rng, rng.lognormal(5, 1.2, 40)), {"ca": True}),
    "thin counts": lambda rng: (counts(rng, rng.lognormal(2, 1, 100), 30), {"ca": True}),
}


def beside_others(design, rng, effect=0.0):
    """An analysis with supplementary variables, which follow its first axis by ``effect``."""
    data, options = DESIGNS[design](rng)
    method, gaps = fw.CA if options.pop("ca", False) else fw.PCA, options.pop("gaps", False)
    values = rng.normal(size=(len(data), 20))
    if effect:
        first = method(data, **options).rows.coord[["dim1"]].to_numpy()
        values += effect * first / first.std()
    others = pd.DataFrame(values, columns=NUMBERS + ANSWERS)
    others[ANSWERS] = np.array(list("lmh"))[np.digitize(others[ANSWERS], [-0.43, 0.43])]
    data = with_dropouts(data.join(others), rng) if gaps else data.join(others)
    return method(data, supplementary=NUMBERS + ANSWERS, numeric=NUMBERS, **options)


def answers_of(table):
    """The lines of the real levels. Non-response is linked with the axes, through the gaps."""
    return table[table.index.get_level_values("level") != "(missing)"].loc[ANSWERS]


def of_an_axis(design, rng):
    analysis, axis = beside_others(design, rng), int(rng.integers(1, 3))
    return analysis.describe(axis, alpha=1)


def of_some_rows(design, rng):
    analysis = beside_others(design, rng)
    first = analysis.rows.coord["dim1"]
    return analysis.describe_rows(first > first.quantile(0.7), alpha=1)


TESTS = {
    "describe: a number": lambda d, rng: of_an_axis(d, rng).numeric["p_value"][NUMBERS],
    "describe: η²": lambda d, rng: of_an_axis(d, rng).categorical["p_value"][ANSWERS],
    "describe: a category": lambda d, rng: answers_of(of_an_axis(d, rng).categories)["p_value"],
    "describe_rows: a number": lambda d, rng: of_some_rows(d, rng).numeric["p_value"][NUMBERS],
    "describe_rows: a category": lambda d, rng: answers_of(of_some_rows(d, rng).categories)[
        "p_value"
    ],
    "cluster.variables": lambda d, rng: (
        beside_others(d, rng).cluster(3).variables["p_value"][NUMBERS + ANSWERS]
    ),
}


def rejects(test, design, rng):
    return test(design, rng) < 0.05


def far_from_the_origin(design, rng):
    return (
        answers_of(beside_others(design, rng).categories.vtest).iloc[:, :2].abs().to_numpy() > 1.96
    )


def finds_the_links(design, rng):
    analysis = beside_others(design, rng, effect=2)
    found, first = analysis.describe(1, alpha=1), analysis.rows.coord["dim1"]
    apart = analysis.describe_rows(first > first.median(), alpha=1).numeric
    tables = found.numeric.loc[NUMBERS], found.categorical.loc[ANSWERS], apart.loc[NUMBERS]
    return pd.concat(tables)["p_value"] < 0.05


for design in DESIGNS:
    for result, test in TESTS.items():
        check(result, design, "false alarms", 150, 8)(partial(rejects, test, design))
    check("categories.vtest", design, "false alarms", 150, 8)(partial(far_from_the_origin, design))
    check("describe, describe_rows", design, "power", 50, 4)(partial(finds_the_links, design))


def beside_other_counts(rng, clumping):
    totals = rng.lognormal(5, 1.2, 40)
    rates = rng.gamma(1 / clumping, clumping, (40, 10)) if clumping else np.ones((40, 10))
    data = counts(rng, totals)
    extra = rng.poisson(0.3 * data.sum(axis=1).to_numpy()[:, None] * rates)
    return fw.CA(data.join(pd.DataFrame(extra, columns=SHARES)), supplementary=SHARES)


def of_a_column_of_counts(clumping, rng):
    return beside_other_counts(rng, clumping).describe(1, 1).numeric["p_value"][SHARES] < 0.05


for design, clumping in (("unequal masses", 0), ("unequal masses, clumped", 0.25)):
    trial = partial(of_a_column_of_counts, clumping)
    check("describe: a column of counts", design, "false alarms", 200, 15)(trial)


@check("describe_rows: counts", "one profile, unequal masses", "false alarms", 200, 15)
def _(rng):
    data = counts(rng, rng.lognormal(3, 1, 30), 12, spread=0)
    return fw.CA(data).describe_rows(list(range(8)), alpha=1).counts["p_value"] < 0.05


def without_a_block(rng):
    second = measures(rng, 50, 60)
    second.iloc[30:] = np.nan
    return measures(rng, 50, 20), second, {}


def with_shared_gaps(rng, n, widths):
    both = with_dropouts(pd.concat([measures(rng, n, w) for w in widths], axis=1), rng)
    return both.iloc[:, : widths[0]], both.iloc[:, widths[0] :], {}


def two_count_tables(rng):
    totals = rng.lognormal(4, 1.2, 40)
    return counts(rng, totals), counts(rng, totals), {"kind": "counts"}


PAIRS = {
    "equal masses": lambda rng: (measures(rng, 30), measures(rng, 30), {}),
    "more columns than rows": lambda rng: (measures(rng, 15, 40), measures(rng, 15, 60), {}),
    "weights": lambda rng: (
        measures(rng, 80),
        measures(rng, 80).gt(0),
        {"weights": rng.lognormal(0, 0.8, 80)},
    ),
    "a block lacking from 40% of the rows": without_a_block,
    "rows with gaps in both groups": partial(with_shared_gaps, n=40, widths=(30, 50)),
    "the same, on 2,500 rows": partial(with_shared_gaps, n=2_500, widths=(5, 5)),
    "two tables of counts": two_count_tables,
}


def linked(design, effect, rng):
    first, second, options = PAIRS[design](rng)
    if effect:
        second = second + first.iloc[:, [0]].to_numpy() + first.iloc[:, [1]].fillna(0).to_numpy()
    data = pd.concat([first.add_prefix("a"), second.add_prefix("b")], axis=1)
    kind = options.pop("kind", None)
    groups = {name: fw.Group(data.filter(like=name).columns, kind) for name in "ab"}
    return fw.MFA(data, groups, **options).rv_test("a", "b").p_value < 0.05


for design in PAIRS:
    check("rv_test", design, "false alarms", 600, 30)(partial(linked, design, 0))
for design in ("equal masses", "weights", "a block lacking from 40% of the rows"):
    check("rv_test", design, "power", 100, 10)(partial(linked, design, 1))
