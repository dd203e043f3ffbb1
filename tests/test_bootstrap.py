"""The bootstrap's regions and intervals."""

import numpy as np
import pandas as pd

import factorwidgets as fw


def population(n, rng):
    """Two clear factors behind six numbers and two questions."""
    hidden = rng.normal(size=(n, 2))
    loadings = np.array([[1, 1, 1, 0.9, 0.2, 0, 1, 0.3], [0.2, -0.3, 0, 0.2, 1, 1, 0, 1]])
    values = hidden @ loadings + 0.8 * rng.normal(size=(n, 8))
    data = pd.DataFrame(values[:, :6], columns=list("abcdef"))
    for name, column in zip("gh", values[:, 6:].T, strict=True):
        data[name] = np.array(list("lmh"))[np.digitize(column, [-0.6, 0.6])]
    return data


def coverage(truth, analyses, holders):
    found = {name: [] for name in holders}
    for analysis in analyses:
        bootstrap = analysis.bootstrap(100)
        signs = np.sign((analysis.columns.coord * truth.columns.coord).sum())
        for name in holders:
            points = getattr(truth, name).coord * (1 if name in ("groups", "variables") else signs)
            found[name].append(getattr(bootstrap, name).contains(points).mean())
    return {name: np.mean(shares) for name, shares in found.items()}


def test_regions_cover_about_95_percent():
    rng = np.random.default_rng(0)
    groups = {"one": list("abe"), "two": list("cdf"), "three": list("gh")}
    truth, *samples = (
        fw.MFA(population(n, rng), groups, n_components=2) for n in [400_000] + [400] * 80
    )
    for name, share in coverage(
        truth, samples, ["columns", "categories", "variables", "groups"]
    ).items():
        assert 0.91 < share < 0.99, name


def test_multinomial_regions_cover_about_95_percent():
    rng = np.random.default_rng(0)
    shares = np.array([[9, 3, 1, 1], [4, 8, 3, 1], [1, 4, 8, 3], [1, 1, 3, 9], [3, 3, 3, 3]]) / 72
    samples = [fw.CA(rng.multinomial(1500, shares.ravel()).reshape(5, 4)) for _ in range(60)]
    for name, share in coverage(fw.CA(shares), samples, ["rows", "columns"]).items():
        assert 0.91 < share < 0.99, name
