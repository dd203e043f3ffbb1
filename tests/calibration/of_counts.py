"""CA's test of independence, and the word that it gives to the strength of an association."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

import factorwidgets as fw

from .checks import check

TEST = "CA's test of independence"


def zipf(n):
    shares = 1 / np.arange(1, n + 1)
    return shares / shares.sum()


def even(n):
    return np.full(n, 1 / n)


def answers(rng, n, rows, columns, link=0.0):
    """Two answers with those shares. For the share ``link``, the row decides the column."""
    i, j = rng.choice(len(rows), n, p=rows), rng.choice(len(columns), n, p=columns)
    return i, np.where(rng.random(n) < link, i % len(columns), j)


def crossed(rng, n, rows, columns, link=0.0):
    table = sparse.coo_array((np.ones(n), answers(rng, n, rows, columns, link))).tocsr()
    return table if len(rows) * len(columns) > 10_000 else pd.DataFrame(table.toarray())


def counts(*design):
    return lambda rng, link=0.0: fw.CA(crossed(rng, *design, link))


def rare_lines(n):
    """Three common answers and five that a handful gave."""
    return np.append(even(3) * (1 - 15 / n), np.full(5, 3 / n))


def percentages(sizes):
    def made(rng, link=0.0):
        shares = (1 - link) * zipf(5) + link * np.eye(5)[: len(sizes)]
        table = pd.DataFrame(rng.multinomial(sizes, shares))
        return fw.CA((100 * table.div(sizes, axis=0)).round(), base=sizes)

    return made


def survey(n, shape, by=None, option="weights"):
    """With ``by``, rows or cells are sampled at unequal rates, which the weights undo."""

    def made(rng, link=0.0):
        rates = rng.lognormal(0, 0.7, {"row": (shape[0], 1), "cell": shape, None: (1, 1)}[by])
        rates = np.broadcast_to(rates, shape)
        i, j = answers(rng, 5 * n, even(shape[0]), even(shape[1]), link)
        drawn = rates[i, j] / rates[i, j].sum()
        if by == "cell" and not link:  # straight from the population, which is independent
            i, j = np.divmod(rng.choice(rates.size, n, p=rates.ravel() / rates.sum()), shape[1])
        else:
            kept = rng.choice(5 * n, n, replace=False, p=drawn)
            i, j = i[kept], j[kept]
        weights = rng.lognormal(0, 0.3 if by else 0.8, n) / rates[i, j]
        data = pd.DataFrame({"a": pd.Categorical(i), "b": pd.Categorical(j), "w": weights})
        return fw.CA.from_records(data, "a", "b", **{option: "w"})

    return made


def with_gaps(rng, link=0.0):
    data = pd.DataFrame(dict(zip("ab", answers(rng, 120, zipf(6), zipf(5), link), strict=True)))
    return fw.CA.from_records(data.mask(rng.random(data.shape) < 0.1), "a", "b")


DESIGNS = {
    "5 × 4, 500 counts": counts(500, zipf(5), zipf(4)),
    "3 × 3, 20 counts": counts(20, even(3), even(3)),
    "8 × 8 with unequal masses, 250 counts": counts(250, zipf(8), zipf(8)),
    "40 × 200 with unequal masses, 800 counts": counts(800, zipf(40), zipf(200)),
    "10 × 500 with unequal masses, 25,000 counts": counts(25_000, zipf(10), zipf(500)),
    "sparse 3,000 × 1,000, 25,000 counts": counts(25_000, zipf(3_000), zipf(1_000)),
    "8 × 8 with rare lines, 10,000 counts": counts(10_000, rare_lines(1e4), rare_lines(1e4)),
    "whole percentages of 30 to 400, with base": percentages([30, 80, 150, 400]),
    "whole percentages of 1,500 to 3,000, with base": percentages([1_500, 2_000, 2_500, 3_000]),
    "records with gaps": with_gaps,
    "4 × 4, 500 weighted records": survey(500, (4, 4)),
    "4 × 4, 500 records with fractional freq_weights": survey(500, (4, 4), option="freq_weights"),
    "4 × 4, 500 records weighted by cell": survey(500, (4, 4), "cell"),
    "10 × 12, 250 records weighted by row": survey(250, (10, 12), "row"),
    "150 × 200, 3,000 weighted records": survey(3_000, (150, 200)),
}


def significant(made, link, rng):
    return made(rng, link).chi2.p_value < 0.05


for design, made in DESIGNS.items():
    check(TEST, design, "false alarms", quick_runs=30)(partial(significant, made, 0.0))
    link = 0.8 if design.startswith("3 × 3") else 0.4
    check(TEST, design, "power", runs=30, quick_runs=4)(partial(significant, made, link))


def named(words, link, rng):
    """φ is about 0.85 by chance alone. The link splits the rows and the columns in two."""
    i, j = answers(rng, 4_000, even(50), even(60))
    j = np.where(rng.random(len(i)) < link, j // 2 * 2 + i % 2, j)  # so that φ = link
    return f"The association is {words}:" in fw.CA(pd.crosstab(i, j)).summary()


for words, link in (("moderate", 0.4), ("strong", 0.7)):
    check(f"CA's “{words}” association", f"50 × 60, 4,000 counts, φ = {link}", "power", 60, 5)(
        partial(named, words, link)
    )
