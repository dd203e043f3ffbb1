"""Fit plus row coordinates on 5 axes, beside prince, scikit-learn and, if installed, FactoMineR.

``python -m benchmarks.fit [word ...]`` runs the cases whose name holds one of the words.
"""

import itertools
import subprocess
import sys

import numpy as np
import prince
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import factorwidgets as fw

from . import r, tables
from .timing import best_time, header, line, megabytes, peak_memory, seconds

MOST_CELLS_FOR_R = 10_000_000  # larger tables take it many minutes
CASES = {
    "MFA 100,000 × 300": lambda: tables.numbers(100_000, 300),
    "MFA 200 × 30,000": lambda: tables.numbers(200, 30_000),
    "MCA 200,000 × 30": lambda: tables.answers(200_000, 30),
    "MCA 200,000 × 30, text": lambda: tables.answers(200_000, 30, dtype="str"),
    "MCA 50,000 × 8, 200 levels": lambda: tables.answers(50_000, 8, levels=200),
    "FAMD 100,000 × (20 + 20)": lambda: tables.mixed(100_000, 20, 20),
    "PCA 200,000 × 200": lambda: tables.numbers(200_000, 200),
    "CA 10,000 × 3,000, 5% filled": lambda: tables.counts(10_000, 3_000, mean=0.05),
    "CA 10,000 × 3,000, 80% filled": lambda: tables.counts(10_000, 3_000, mean=2),
    "MFA 20 × 18": lambda: tables.numbers(20, 18),
    "MCA 20 × 6": lambda: tables.answers(20, 6, levels=3),
    "FAMD 20 × (4 + 4)": lambda: tables.mixed(20, 4, 4, levels=3),
    "PCA 20 × 8": lambda: tables.numbers(20, 8),
    "CA 20 × 8": lambda: tables.counts(20, 8, mean=20),
}


def ours(method, data, **options):
    analysis = getattr(fw, method)(data, **options)
    return analysis.rows.coord, analysis.eigenvalues["eigenvalue"].to_numpy()[:5]


def with_prince(method, data, **options):
    model = getattr(prince, method)(n_components=5, random_state=0).fit(data, **options)
    return model.row_coordinates(data), model.eigenvalues_


def with_sklearn(method, data):
    pipeline = make_pipeline(StandardScaler(), PCA(5))
    return pipeline.fit_transform(data), pipeline[-1].explained_variance_ * (1 - 1 / len(data))


def with_factominer(method, data):
    groups = "group = rep(ncol(data) / 6, 6), " if method == "MFA" else ""
    call = f"{method}(data, {groups}ncp = 5, graph = FALSE)$eig"
    elapsed, peak, values = r.timed(data, call, timeout=100)
    return elapsed, peak, values.iloc[:5, 0].to_numpy()


def compare(name, method, data):
    options = {"groups": tables.split(data, 6)} if method == "MFA" else {}

    def measure(library):
        elapsed, (_, values) = best_time(lambda: library(method, data, **options))
        return elapsed, peak_memory(lambda: library(method, data, **options)), values

    our_time, our_peak, our_values = measure(ours)
    peers = {"prince": with_prince} | ({"scikit-learn": with_sklearn} if method == "PCA" else {})
    results = {peer: measure(library) for peer, library in peers.items()}
    if r.available() and data.size <= MOST_CELLS_FOR_R:
        try:
            results["FactoMineR"] = with_factominer(method, data)
        except subprocess.TimeoutExpired:
            line(
                name, seconds(our_time), megabytes(our_peak), "FactoMineR", "over 100 s", "", "", ""
            )
    for peer, (elapsed, peak, values) in results.items():
        gap = np.abs(values / our_values - 1).max()
        cost = (seconds(our_time), megabytes(our_peak), peer, seconds(elapsed), megabytes(peak))
        line(name, *cost, f"{elapsed / our_time:.1f}×", f"{gap:.0e}")
    if method == "MFA" and data.size > 1e6:
        toggle(name, data, options["groups"])


def toggle(name, data, groups):
    """Each run switches off a group in a new analysis, so no result is met twice."""
    fresh = [fw.MFA(data, groups) for _ in range(2)]
    turns = itertools.product(fresh, groups)

    def switch():
        analysis, group = next(turns)
        return analysis.refit(supplementary=[group]).rows.coord

    our_time, _ = best_time(switch, most=2 * len(groups))
    off = {"groups": groups, "supplementary_groups": ["group 5"]}
    elapsed, _ = best_time(lambda: with_prince("MFA", data, **off))
    cost = (seconds(our_time), "", "prince", seconds(elapsed), "")
    line(f"{name}, one toggle", *cost, f"{elapsed / our_time:.0f}×", "")


if __name__ == "__main__":
    columns = ["table", "our time", "our peak", "peer", "its time", "its peak", "speed-up"]
    header(["numpy", "pandas", "prince", "scikit-learn"], *columns, "eigenvalues differ by")
    for name, make in CASES.items():
        if any(word in name for word in sys.argv[1:] or [""]):
            compare(name, name.split()[0], make())
