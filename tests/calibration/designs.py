"""Random tables with a known number of axes."""

import numpy as np
import pandas as pd


def pattern(rank, p):
    """(rank, p) orthogonal loadings: a general factor, then contrasts."""
    return np.array([np.ones(p), *((-1) ** (np.arange(p) // 2**k) for k in range(3))])[:rank]


def numbers(rng, rank, n=150, p=12, noise=1.0):
    values = rng.normal(size=(n, rank)) @ pattern(rank, p) + noise * rng.normal(size=(n, p))
    return pd.DataFrame(values).add_prefix("v")


def answers(rng, rank, n=200, p=8, shares=(0.5, 0.3, 0.2)):
    """Each row is in one of ``rank + 1`` classes, whose answer it gives half of the time."""
    own = rng.integers(rank + 1, size=(n, 1))
    codes = rng.choice(len(shares), (n, p), p=shares)
    codes = np.where(rng.random((n, p)) < 0.5 * bool(rank), own, codes)
    return pd.DataFrame(np.array(list("abcdefgh"))[codes]).add_prefix("q")


def rates(rng, rank, n, p, mean, uneven=0.0):
    """Expected counts with ``rank`` axes, and margins that vary by ``uneven``, in logs."""
    scores = rng.permuted(np.tile(np.resize([-1, 1], n), (rank, 1)), axis=1).T
    margins = np.outer(*(np.exp(uneven * rng.normal(size=size)) for size in (n, p)))
    return mean * margins * (1 + 0.9 / max(rank, 1) * scores @ pattern(rank + 1, p)[1:])


def clumped(rng, means, shape=0.5):
    return rng.poisson(means * rng.gamma(shape, 1 / shape, means.shape))


def scattered(rng, data, share=0.2):
    return data.mask(rng.random(data.shape) < share)


def dropouts(data, answered=1):
    """A third of the rows stop early."""
    gaps = np.zeros(data.shape, dtype=bool)
    gaps[: len(data) // 3, answered:] = True
    return data.mask(gaps)


def split(data):
    """A split questionnaire: 30% of the rows lack its first half, and 30% its second."""
    gaps, (n, p) = np.zeros(data.shape, dtype=bool), data.shape
    gaps[: 3 * n // 10, : p // 2] = gaps[3 * n // 10 : 6 * n // 10, p // 2 :] = True
    return data.mask(gaps)


def weights(rng, n):
    return rng.lognormal(0, 0.8, n)


def two_blocks(rng, n, p, first, second):
    """Two independent halves, with those correlations inside them."""
    inside = np.repeat([first, second], p // 2)
    common = rng.normal(size=(n, 2)).repeat(p // 2, axis=1)
    values = common * np.sqrt(inside) + rng.normal(size=(n, p)) * np.sqrt(1 - inside)
    return pd.DataFrame(values).add_prefix("v")
