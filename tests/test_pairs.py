"""Every two options together, for every method: each figure against its definition."""

import re
from itertools import combinations

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import factorwidgets as fw

from .definitions import MISSING, Definitions, correlation, correlation_ratio, effective_size
from .samples import ANSWERS, COLUMNS, COUNTS, METHODS, NUMBERS, close, table

N, K = 90, 2
GAPS, WEIGHTS = {"impute", "mean", "drop"}, {"weights", "freq_weights"}
OWN = {"PCA": {"unscaled"}, "MCA": {"exclude", "burt"}, "MFA": {"exclude", "counts"}}
COMMON = GAPS | WEIGHTS | {"supplementary", "supplementary_rows", "dask"}
CLASHES = [GAPS, {"counts", "dask"}, {"supplementary_rows", "dask"}]
CLASHES += [{"counts", name} for name in WEIGHTS]
GROUPS = {"numbers": NUMBERS[:4], "answers": ANSWERS[:2], "mixed": ["x4", "q2"]}
SPARE = {"PCA": ["x4"], "CA": ["b2"], "MCA": ["q2"], "FAMD": ["x4", "q2"], "MFA": ["mixed"]}


def pairs():
    for method in METHODS:
        options = COMMON | OWN.get(method, set())
        options = {"supplementary", "supplementary_rows"} if method == "CA" else options
        for pair in combinations(sorted(options), 2):
            if not any(set(pair) <= clash for clash in CLASHES):
                yield pytest.param(method, set(pair), id=f"{method}-{'-'.join(pair)}")


def study(method, chosen):
    """The table, the options, and each group's columns."""
    rng, full = np.random.default_rng(len(method)), table(3, N)
    data, options = full[COLUMNS.get(method, NUMBERS + ANSWERS)], {"n_components": K}
    for rule in chosen & GAPS:
        gaps = rng.random(data.shape) < 0.08
        gaps[:, 0] &= ~gaps[:, 1]
        data, options["missing"] = data.mask(gaps), rule
    blocks = {name: [name] for name in data}
    if method == "MFA":
        blocks, options["groups"] = dict(GROUPS), dict(GROUPS)
    if "counts" in chosen:
        data = data.join(full[COUNTS])
        for name, columns in (("a", COUNTS[:3]), ("b", COUNTS[3:])):
            blocks[name], options["groups"][name] = columns, fw.Group(columns, "counts")
    amounts = {"weights": rng.lognormal(0, 0.7, N), "freq_weights": rng.integers(1, 5, N)}
    for name in chosen & WEIGHTS:
        data, options[name] = data.assign(**{name: amounts[name]}), name
    settings = {
        "supplementary": ("supplementary", SPARE[method]),
        "supplementary_rows": ("supplementary_rows", data.index[::9].tolist()),
        "unscaled": ("scale", False),
        "exclude": ("exclude", [("q1", "a")]),
        "burt": ("burt", True),
    }
    return data, options | dict(settings[name] for name in chosen & settings.keys()), blocks


def defined(method, data, options, blocks, analysis):
    """The definitions on the rows that have a place. Only imputed values come from the product."""
    rule, passive = options.get("missing"), options.get("supplementary", ())
    active = [column for name in blocks if name not in passive for column in blocks[name]]
    data = data.dropna(subset=active) if rule == "drop" else data
    weights = data.filter(WEIGHTS).prod(axis=1)
    weights[data.index.isin(options.get("supplementary_rows", []))] = 0
    answers = data.filter(ANSWERS).fillna(MISSING)
    indicators = {(q, level): answers[q] == level for q in answers for level in answers[q].unique()}
    numbers = analysis.completed.loc[data.index].filter(NUMBERS)
    if rule == "impute":
        fractions = analysis.completed_indicators
        indicators = {level: fractions[level] for level in fractions}
    indicators = pd.DataFrame(indicators, data.index, dtype=float)
    found = Definitions(method, numbers, data.filter(COUNTS), indicators, weights, blocks, options)
    return found, data, active


@pytest.mark.parametrize(("method", "chosen"), list(pairs()))
def test_each_figure_is_its_definition(method, chosen):
    data, options, blocks = study(method, chosen)
    analysis = getattr(fw, method)(data, **options)
    truth, placed, active = defined(method, data, options, blocks, analysis)
    with dask.config.set(scheduler="synchronous"):
        if "dask" in chosen:
            analysis = getattr(fw, method)(dd.from_pandas(data, 3, sort=False), **options)
        rows = {name: getattr(analysis.rows, name) for name in ("coord", "contrib", "cos2")}
        rows = {
            n: (t.compute() if "dask" in chosen else t).loc[placed.index] for n, t in rows.items()
        }
        scores = truth.scores(like=rows["coord"].to_numpy())
        check_axes(analysis, truth, rows, scores)
        check_variables(analysis, truth, placed, active, scores)
        check_description(analysis, truth, placed, scores)
        if method == "MFA":
            check_groups(analysis, truth, scores)


def check_axes(analysis, truth, rows, scores):
    m, values = truth.masses, truth.values ** (2 if truth.options.get("burt") else 1)
    percent = 100 * values / values.sum()
    close(analysis.eigenvalues, np.column_stack([values, percent, percent.cumsum()]))
    close(rows["coord"], scores)
    close(rows["contrib"][m > 0], (100 * m[:, None] * scores**2 / truth.values[:K])[m > 0])
    close(rows["cos2"], scores**2 / (truth.z.to_numpy() ** 2).sum(axis=1, keepdims=True))
    title = re.search(r"Dim 1 \(([^)]*)\)", str(analysis.plot.rows().to_dict()))[1]
    assert title.startswith(f"{percent[0]:.1f}%")
    assert analysis.findings([1])["Dim 1"].startswith(f"It holds {percent[0]:.1f}%")
    if truth.method == "MCA":
        q = len(truth.active)
        adjusted = (q / (q - 1) * (truth.values[truth.values > 1 / q + 1e-12] - 1 / q)) ** 2
        shares = 100 * adjusted / truth.greenacre_total()
        expected = np.column_stack([adjusted, 100 * adjusted / adjusted.sum(), shares])
        close(analysis.adjusted_eigenvalues, expected)
        assert title.endswith(f"adjusted {shares[0]:.1f}%")
        assert shares.sum() <= 100 + 1e-9


def check_variables(analysis, truth, data, active, scores):
    m, values = truth.masses, truth.values[:K]
    shares = pd.DataFrame(100 * truth.vectors[:, :K] ** 2, truth.z.columns)
    fills = truth.options.get("missing") == "mean"
    for name, cor in analysis.columns.cor.iterrows():
        observed = name in NUMBERS and name not in active and not fills
        close(cor, correlation(data[name] if observed else truth.columns[name], scores, m))
        if name in active:
            close(analysis.columns.contrib.loc[name], shares.loc[name])

    size = effective_size(scores, m, repeats(data))
    dilation = values**-0.5 if truth.method == "MCA" and not truth.options.get("burt") else 1
    categories = analysis.categories
    for level, coord in categories.coord.iterrows():
        if nonresponse := level not in truth.columns:  # of an imputed variable
            held = data[level[0]].isna().to_numpy(float)
        else:
            held = truth.columns[level] + truth.shares[level]
        close(coord, m * held @ scores / (m @ held) * dilation)
        close(categories.vtest.loc[level], correlation(held, scores, m) * np.sqrt(size - 1))
        builds = level[0] in active and not nonresponse and truth.metric[level] > 0
        assert categories.supplementary[level] != builds
        if builds:
            close(categories.contrib.loc[level], shares.loc[[level]].iloc[0])
    for name in data.filter(ANSWERS):
        if name in active and truth.options.get("missing") == "impute":
            own = [level for level in truth.columns if level[0] == name]
            eta2 = sum((m * truth.columns[k] @ scores) ** 2 / truth.shares[k] for k in own) / values
        else:
            eta2 = correlation_ratio(data[name].fillna(MISSING) if fills else data[name], scores, m)
        close(analysis.variables.coord.loc[name], eta2)
    close(analysis.variables.contrib.sum(), 100)


def repeats(data):
    return data.get("freq_weights", pd.Series(1, data.index)).to_numpy(float)


def check_description(analysis, truth, data, scores):
    found, m = analysis.describe(2, alpha=1), truth.masses
    for name in data.filter(NUMBERS + ANSWERS):
        values = data[name]
        if name in ANSWERS and truth.options.get("missing") == "mean":
            values = values.fillna(MISSING)
        known = m * values.notna().to_numpy()
        n = effective_size(scores, known, repeats(data))[1]
        if name in NUMBERS:
            figure, terms = correlation(values, scores, m)[1], 1
            line, share = found.numeric.loc[name], figure**2
        else:
            figure = share = correlation_ratio(values, scores, m)[1]
            line, terms = found.categorical.loc[name], values[m > 0].nunique() - 1
        p_value = stats.beta.sf(share, terms / 2, (n - 1 - terms) / 2)
        close(line.iloc[:2].astype(float), [figure, p_value])


def check_groups(mfa, truth, scores):
    standard = pd.DataFrame(scores / np.sqrt(truth.values[:K]))
    for name, own in truth.tables.items():
        close(mfa.groups.coord.loc[name], [truth.lg(own, standard[[k]]) for k in range(K)])
        for other, theirs in truth.tables.items():
            rv = truth.lg(own, theirs) / np.sqrt(truth.lg(own, own) * truth.lg(theirs, theirs))
            close(mfa.rv.loc[name, other], rv)
    close(sum(mfa.partial_categories.values()) / len(truth.active), mfa.categories.coord)
