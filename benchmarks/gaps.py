"""What the default imputation costs: a fit beside ``missing="mean"``, a click beside no gaps."""

import warnings
from functools import partial

import numpy as np

import factorwidgets as fw

from . import tables
from .timing import best_time, header, line, seconds

LARGE = {
    "PCA 1,000,000 × 30": (fw.PCA, lambda: tables.numbers(1_000_000, 30)),
    "PCA 200 × 30,000": (fw.PCA, lambda: tables.numbers(200, 30_000)),
    "PCA 3,000 × 3,000": (fw.PCA, lambda: tables.numbers(3_000, 3_000)),
    "MCA 1,000,000 × 30": (fw.MCA, lambda: tables.answers(1_000_000, 30)),
    "FAMD 300,000 × (10 + 10)": (fw.FAMD, lambda: tables.mixed(300_000, 10, 10)),
}
SMALL = {
    "MFA of the states": (
        lambda data: fw.MFA(data, fw.datasets.groups("states")),
        fw.datasets.states,
        "crime",
    ),
    "FAMD of the penguins": (fw.FAMD, lambda: fw.datasets.penguins().dropna(), "sex"),
    "MCA 300 × 18": (fw.MCA, lambda: tables.answers(300, 18), "q0"),
}


def holed(data):
    return data.mask(np.random.default_rng(0).random(data.shape) < 0.05)


def click(analysis, name):
    explorer = analysis.explore()

    def there_and_back():
        for off in ([name], []):
            explorer.supplementary = off

    return best_time(there_and_back)[0] / 2


if __name__ == "__main__":
    warnings.simplefilter("ignore", fw.DataWarning)
    header(["numpy"], "with 5% gaps", "imputed", "beside", "its time", "ratio")
    for name, (method, make, switch) in SMALL.items():
        gappy, whole = (click(method(data), switch) for data in (holed(make()), make()))
        line(
            f"click on the {name}",
            seconds(gappy),
            "no gaps",
            seconds(whole),
            f"{gappy / whole:.1f}×",
        )
    for name, (method, make) in LARGE.items():
        data = holed(make())
        imputed, mean = (
            best_time(partial(method, data, missing=rule))[0] for rule in ("impute", "mean")
        )
        line(f"fit {name}", seconds(imputed), '`"mean"`', seconds(mean), f"{imputed / mean:.1f}×")
