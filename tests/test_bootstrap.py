"""The bootstrap's regions and intervals."""

import numpy as np
import pandas as pd
import pytest

import factorwidgets as fw

from .calibration import designs
from .samples import close, sample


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


def close_pair(n=100):
    return designs.two_blocks(np.random.default_rng(1), n, 8, 0.6, 0.6)


def test_close_axes_have_small_regions_and_low_stability():
    half = close_pair().iloc[:, :4].to_numpy()
    tied = np.block([[half, half[::-1]], [half, -half[::-1]]])  # two equal eigenvalues
    bootstrap = fw.PCA(tied).bootstrap()
    assert bootstrap.columns.regions()["major"].max() < 0.35
    assert bootstrap.axes["stability"][:2].max() < 0.97
    apart = designs.two_blocks(np.random.default_rng(1), 500, 8, 0.9, 0.3)
    assert fw.PCA(apart).bootstrap().axes["stability"][:2].min() > 0.99


def test_a_run_of_close_axes_goes_past_the_last_one_kept():
    regions = [fw.PCA(close_pair(), n_components=k).bootstrap().columns for k in (1, 5)]
    close(regions[0].replicates["dim1"], regions[1].replicates["dim1"])


def test_squares_are_taken_after_the_rotation():
    data = close_pair()
    bootstrap = fw.MFA({"a": data.iloc[:, :1], "b": data.iloc[:, 1:]}).bootstrap(20)
    squares = bootstrap.columns.replicates**2
    close(bootstrap.variables.replicates, squares)
    close(bootstrap.groups.replicates.xs("a", level=1), squares.xs("v0", level=1))


def test_a_supplementary_number_with_gaps_turns_with_the_others():
    data = close_pair().assign(extra=lambda data: data["v0"].mask(data.index % 4 == 0))
    bootstrap = fw.PCA(data, supplementary=["extra"]).bootstrap(50)
    squares = bootstrap.columns.replicates.xs("extra", level=1) ** 2
    close(bootstrap.variables.replicates.xs("extra", level=1), squares)


def test_axes_of_noise_get_no_interval():
    data = designs.two_blocks(np.random.default_rng(0), 50, 40, 0.5, 0.3)
    axes = fw.PCA(data).bootstrap().axes
    assert axes["low"].notna().tolist() == [True, True, False, False, False]
    assert axes["eigenvalue"].between(axes["low"], axes["high"])[:2].all()


def test_a_category_of_one_row_is_as_uncertain_as_a_row():
    data = close_pair().assign(kind=["rare"] + ["usual"] * 99)
    pca = fw.PCA(data, supplementary=["kind"])
    regions = pca.bootstrap().categories.regions().loc["kind"]
    assert regions.loc["rare", "minor"] > 2.4 * np.sqrt(pca.eigenvalues["eigenvalue"]["dim2"])
    assert regions.loc["usual", "major"] < 0.2


def test_a_draw_of_a_single_row_is_skipped():
    replicates = fw.PCA(close_pair(2), freq_weights=[1, 2]).bootstrap(30).columns.replicates
    assert 0 < replicates["dim1"].isna().mean() < 0.7


def test_shares_are_resampled_on_their_base():
    counts = sample("CA", n=8)
    shares = 100 * counts / counts.sum().sum()
    for job in (fw.CA(shares).bootstrap, fw.CA(shares).test_axes):
        with pytest.raises(fw.InputError, match="base="):
            job()
    based, counted = fw.CA(shares, base=int(counts.sum().sum())), fw.CA(counts)
    close(based.bootstrap(50).rows.regions(), counted.bootstrap(50).rows.regions(), rtol=1e-6)
    close(based.test_axes().table, counted.test_axes().table, rtol=1e-6)


def test_frequencies_that_are_not_whole_are_resampled_as_sampling_weights():
    data, weights = sample("PCA"), np.random.default_rng(0).uniform(50, 900, 40)
    ours, theirs = fw.PCA(data, freq_weights=weights), fw.PCA(data, weights=weights)
    close(ours.bootstrap(20).columns.regions(), theirs.bootstrap(20).columns.regions())
    close(ours.test_axes(20).table, theirs.test_axes(20).table)
