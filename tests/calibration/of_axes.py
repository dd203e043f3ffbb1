"""``test_axes``: an axis in noise, an axis too many, and the exact number."""

import numpy as np
import pandas as pd

import factorwidgets as fw

from .checks import check
from .designs import answers, clumped, dropouts, numbers, rates, scattered, split, weights


def stopped_by_an_answer(rng, rank):
    data = numbers(rng, rank, 300, noise=0.6)
    data.loc[data["v0"] > 0.5, data.columns[6:]] = np.nan
    return fw.PCA(data, missing="mean")


def mixed(rng, rank):
    """Half of the questions are read as numbers."""
    data = answers(rng, rank, p=12)
    for name, level in zip(data.columns[:6], "abcabc", strict=True):
        data[name] = (data[name] == level) + 0.3 * rng.normal(size=len(data))
    return fw.FAMD(data)


def with_a_group_of_noise(rng, rank):
    return fw.MFA({"real": numbers(rng, rank, p=8), "noise": numbers(rng, 0, p=6)})


def counts_and_numbers(rng, rank):
    counts = pd.DataFrame(rng.poisson(rates(rng, rank, 60, 12, 8, 0.5))).add_prefix("c")
    data = counts.join(numbers(rng, 0, 60, 4))
    return fw.MFA(data, {"counts": fw.Group(list(counts), "counts"), "numbers": list(data)[12:]})


def in_clumps(rng, rank):
    return fw.CA(clumped(rng, rates(rng, rank, 60, 24, 10)))


def counted(n, p, mean, uneven):
    return lambda rng, rank: fw.CA(rng.poisson(rates(rng, rank, n, p, mean, uneven)))


DESIGNS = {
    "PCA, 150 × 12": lambda rng, rank: fw.PCA(numbers(rng, rank)),
    "unscaled PCA, 1,000 × 8, noise from 0.2 to 3": lambda rng, rank: fw.PCA(
        numbers(rng, rank, 1_000, 8, np.geomspace(0.2, 3, 8)), scale=False
    ),
    "PCA, rows of uneven noise": lambda rng, rank: fw.PCA(
        numbers(rng, rank, noise=rng.lognormal(0, 0.5, (150, 1)))
    ),
    "PCA, 20 × 100": lambda rng, rank: fw.PCA(numbers(rng, rank, 20, 100)),
    "PCA, weights": lambda rng, rank: fw.PCA(numbers(rng, rank), weights=weights(rng, 150)),
    "PCA, 20% gaps, imputed": lambda rng, rank: fw.PCA(scattered(rng, numbers(rng, rank))),
    "PCA, dropouts, mean": lambda rng, rank: fw.PCA(dropouts(numbers(rng, rank)), missing="mean"),
    "PCA, split questionnaire, mean": lambda rng, rank: fw.PCA(
        split(numbers(rng, rank, 300, noise=0.6)), missing="mean"
    ),
    "PCA, gaps that follow an answer": stopped_by_an_answer,
    "MCA, rare levels": lambda rng, rank: fw.MCA(
        answers(rng, rank, shares=(0.5, 0.3, 0.15, 0.03, 0.02))
    ),
    "MCA, dropouts as a level": lambda rng, rank: fw.MCA(
        dropouts(answers(rng, rank)), missing="mean"
    ),
    "FAMD": mixed,
    "MFA, a group of noise": with_a_group_of_noise,
    "MFA, counts and numbers": counts_and_numbers,
    "CA, 6 × 4": counted(6, 4, 60, 0.5),
    "CA, 40 × 12, unequal masses": counted(40, 12, 10, 0.8),
    "CA, 100 × 40, 0.5 in a cell": counted(100, 40, 0.3, 0.7),
}
ONLY_NOISE = {
    "CA, 10 × 8, 2 in a cell": counted(10, 8, 1.5, 0.5),
    "MCA, 30 rows, 120 levels": lambda rng, rank: fw.MCA(answers(rng, rank, 30, 40)),
}


def declare(result, name, design, measure, ranks, **runs):
    @check(result, name, measure, **runs)
    def trial(rng):
        rank = rng.choice(ranks)
        found = design(rng, rank).test_axes(39).n_axes
        return found >= rank if measure == "power" else found > rank


for name, design in (DESIGNS | ONLY_NOISE).items():
    declare("test_axes, in noise", name, design, "false alarms", [0], runs=600, quick_runs=40)
# A few huge counts make the first axis, and random signs have few ways to rearrange them.
declare("test_axes, in noise", "CA, 60 × 24, clumped", in_clumps, "false alarms, at most", [0])
for name, design in DESIGNS.items():
    # An axis is only tested once those before it have passed, which makes the test cautious.
    later = "test_axes, after 1 or 2 real axes"
    declare(later, name, design, "false alarms, at most", [1, 2], runs=300, quick_runs=25)
    declare("test_axes, 2 real axes", name, design, "power", [2], runs=50, quick_runs=8)
