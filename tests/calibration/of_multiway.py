"""The tests and verdicts of LogLinear, anova_interaction and Midova."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

import factorwidgets as fw
from factorwidgets.charts.multiway import mosaic

from .checks import check

NAMES = "abcd"


def terms(names, size):
    return ["".join(term) for term in combinations(names, size)]


def sampled(rng, shape, n, margins, weighted=False, extra=None):
    """Records from a model with those margins and random effects, and the model's fit.

    The ``extra`` term multiplies or divides the cells by 2, as on a chessboard.
    """
    names, logs = NAMES[: len(shape)], np.zeros(shape)
    for margin in margins:
        own = [size if name in margin else 1 for name, size in zip(names, shape, strict=True)]
        logs = logs + rng.normal(0, 0.4, own)
    if extra:
        logs += np.log(2) * (-1) ** np.indices(shape)[[names.index(k) for k in extra]].sum(axis=0)
    shares = np.exp(logs).ravel()
    codes = np.unravel_index(rng.choice(shares.size, n, p=shares / shares.sum()), shape)
    data = pd.DataFrame(dict(zip(names, map(pd.Categorical, codes), strict=True)))
    weights = rng.lognormal(0, 0.7, n) if weighted else None
    return fw.LogLinear(data, map(list, margins), weights=weights)


def rejected(design, extra, rng):
    return sampled(rng, *design, extra=extra).p_value < 0.05


def said(words, design, extra, rng):
    return words in sampled(rng, *design, extra=extra).summary()


def added(term, design, extra, rng):
    small = sampled(rng, *design, extra=extra)
    return small.compare(small.refit(margins=[*small.margins, list(term)])).p_value < 0.05


THICK = (3, 3, 2), 1_000, terms("abc", 2)
THIN = (5, 5, 5, 5), 1_000, "abcd"
STRATA = (60, 4, 2), 300, ["ab", "ac"]
THIN_PAIRS = (4, 4, 4, 4), 300, terms("abcd", 2)
WEIGHTED = (4, 4), 500, "ab", True
# Each with the term that is missing in the trials of power.
MODELS = {
    "3 × 3 × 2, all pairs, 1,000 records": (THICK, "abc"),
    "5⁴ cells, independence, 1,000 records": (THIN, "ab"),
    "4 × 2 in 60 strata, 300 records": (STRATA, "bc"),
    "4⁴ cells, all pairs, 300 records": (THIN_PAIRS, "abc"),
    "2 × 2 in 100 strata, all pairs, 600 records": (((100, 2, 2), 600, terms("abc", 2)), "abc"),
    "4 × 4, 500 weighted records": (WEIGHTED, "ab"),
    "4³ cells, all pairs, 400 weighted records": (((4, 4, 4), 400, terms("abc", 2), True), "abc"),
}
for name, (design, extra) in MODELS.items():
    check("LogLinear's p-value", name, "false alarms", 400, 20)(partial(rejected, design, None))
    check("LogLinear's p-value", name, "power", 30, 3)(partial(rejected, design, extra))
for name in list(MODELS)[1:3]:
    design, extra = MODELS[name]
    verdict = partial(said, "does not fit", design)
    check("LogLinear's “does not fit”", name, "false alarms", 1_000, 15)(partial(verdict, None))
    check("LogLinear's “does not fit”", name, "power", 30, 3)(partial(verdict, extra))
check("LogLinear's “It fits”", "3 × 3 × 2, a true model, 1,000 records", "power", 100, 10)(
    partial(said, "It fits", THICK, None)
)
check(
    "LogLinear's “It fits”", "4⁴ cells, a false model, 60 records", "false alarms, at most", 60, 5
)(partial(said, "It fits", ((4, 4, 4, 4), 60, "abcd"), "abc"))
for name, (design, term) in {
    "a pair, on 5⁴ cells of 1,000 records": (THIN, "ab"),
    "a pair, in 60 strata of 5 records": (STRATA, "bc"),
    "a triple, on 4⁴ cells of 300 records": (THIN_PAIRS, "abc"),
    "a pair, on 3³ cells of 500 weighted records": (((3, 3, 3), 500, ["ab", "ac"], True), "bc"),
}.items():
    result = "LogLinear's compare, and a click"
    check(result, name, "false alarms", 400, 15)(partial(added, term, design, None))
    check(result, name, "power", 30, 3)(partial(added, term, design, term))


def contrast_covers(n, weighted, rng):
    """The true log ratio of odds ratios is 8 ln 2."""
    found = sampled(rng, (2, 2, 2), n, "abc", weighted, extra="abc").contrast
    return abs(abs(found.estimate) - 8 * np.log(2)) < 1.96 * found.standard_error


def darkest(design, extra, rng):
    tiles = mosaic(sampled(rng, *design, extra=extra), (600, 400)).data["boxes"]
    return np.max(tiles["shade"]) >= 4 / 4.5


for name, design in {"100 records": (100, False), "600 weighted records": (600, True)}.items():
    check("LogLinear's contrast", name, "coverage", 400, 30)(partial(contrast_covers, *design))
for name, design in {"5⁴ cells, 300 records": ((5,) * 4, 300, "abcd"), "weights": WEIGHTED}.items():
    check("The mosaic's darkest shade", name, "false alarms, at most", 200, 15)(
        partial(darkest, design, None)
    )
check("The mosaic's darkest shade", "2 × 2, 500 records", "power", 30, 3)(
    partial(darkest, ((2, 2), 500, "ab"), "ab")
)


def anova(sizes, spreads, option, effect, rng):
    """Additive means, plus ``effect`` on a chessboard. Without ``spreads``, a 0/1 response."""
    sizes = np.array(sizes)
    i, t = (codes.ravel().repeat(sizes.ravel()) for codes in np.indices(sizes.shape))
    means = 0.1 + 0.3 * i / i.max() + 0.1 * (t % 2) + effect * ((i + t) % 2)
    if spreads is None:
        y = rng.random(len(i)) < means
    else:
        y = 8 * means + np.broadcast_to(spreads, sizes.shape)[i, t] * rng.normal(size=len(i))
    data = pd.DataFrame({"i": i, "t": t, "y": y})
    options = {option: rng.lognormal(0, 0.8, len(i))} if option else {}
    return fw.anova_interaction(data, "y", ["i", "t"], **options).p_value < 0.05


UNEVEN = [[8, 60, 30], [60, 10, 40]]
for name, design in {
    "equal cells and variances": ([[10] * 3] * 2, 1, None),
    "the small cells vary most": (UNEVEN, [[3, 1, 1], [1, 3, 1]], None),
    "the large cells vary most": (UNEVEN, [[1, 3, 2], [3, 1, 2]], None),
    "5 × 4 cells of 0 to 4 records": (np.arange(20).reshape(5, 4) * 3 % 5, 1, None),
    "a 0/1 response, unequal cells": ([[12, 150, 60], [150, 20, 80]], None, None),
    "weights": ([[40] * 3] * 2, 2, "weights"),
    "a 0/1 response, fractional freq_weights": ([[80] * 3] * 2, None, "freq_weights"),
}.items():
    check("anova_interaction", name, "false alarms", 1_000, 50)(partial(anova, *design, 0))
    check("anova_interaction", name, "power", 50, 5)(partial(anova, *design, 0.45))


def items(rng, n, width, density, linked=0.0):
    """Independent items. For the share ``linked``, the third is on if one of the first two is."""
    held = rng.random((n, width)) < density
    held[:, 2] = np.where(rng.random(n) < linked, held[:, 0] ^ held[:, 1], held[:, 2])
    return pd.DataFrame(held).add_prefix("item")


def unadjusted(level, rng):
    found = fw.Midova(items(rng, 2_000, 8, 0.4), adjust="none")
    return (found.significant()["level"] == level).sum() / len(found.itemsets(level))


def any_at_level(design, adjust, rng):
    levels = fw.Midova(items(rng, *design), adjust=adjust).significant()["level"]
    return [(levels == level).any() for level in (2, 3)]


for level in (2, 3):
    check("Midova's p-value", f"level {level}, 2,000 records", "false alarms", 100, 8)(
        partial(unadjusted, level)
    )
for name, design, adjust in (
    ("Holm, 500 records of 10 items", (500, 10, 0.4), "holm"),
    ("Benjamini-Hochberg, 30 records of 40 items", (30, 40, 0.3), "bh"),
):
    check("Midova's finds in a level", name, "false alarms, at most", 200, 10)(
        partial(any_at_level, design, adjust)
    )


@check("Midova's finds in a level", "one triple among 10 items", "power", 30, 3)
def triple(rng):
    found = fw.Midova(items(rng, 500, 10, 0.5, linked=0.4)).significant()
    return ("item0", "item1", "item2") in found["items"].tolist()
