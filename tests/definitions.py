"""Each figure of an analysis by its textbook definition, on dense matrices."""

import numpy as np
import pandas as pd

MISSING = "(missing)"


class Definitions:
    """``blocks`` maps each group to its columns; outside MFA each variable is a group.

    ``numbers``, ``counts`` and ``indicators`` are the completed table. ``weights`` are 0 on the
    rows that are not active.
    """

    def __init__(self, method, numbers, counts, indicators, weights, blocks, options):
        self.method, self.options, self.blocks = method, options, blocks
        self.active = [name for name in blocks if name not in options.get("supplementary", ())]
        analysed = {column for name in self.active for column in blocks[name]}
        totals = counts[[c for c in counts if c in analysed]].sum(axis=1)
        totals = totals if totals.any() else pd.Series(1.0, counts.index)
        self.masses = m = (weights * totals / (weights * totals).sum()).to_numpy()

        self.columns, self.metric, self.owner = {}, {}, {}
        for name, values in numbers.items():
            centred = (values - m @ values).to_numpy()
            self._add(name, name, centred, 1 / (m @ centred**2) if self._scaled(name) else 1)
        for name, values in counts.items():
            table = next((b for b in blocks.values() if name in b and method == "MFA"), None)
            table = counts[table or [c for c in counts if c in analysed]].sum(axis=1) / totals
            share = m @ (values / totals)
            self._add(name, name, (values / totals / share - table / (m @ table)).to_numpy(), share)
        self.shares = m @ indicators
        for level, values in indicators.items():
            weight = 0 if level in options.get("exclude", ()) else 1 / self.shares[level]
            self._add(level, level[0], (values - self.shares[level]).to_numpy(), weight)

        self.tables = {name: self._table(columns) for name, columns in blocks.items()}
        if method == "MFA":
            self.tables = {g: z / self._svd(z)[0][0] ** 0.5 for g, z in self.tables.items()}
        if method == "MCA":
            self.tables = {g: z / len(self.active) ** 0.5 for g, z in self.tables.items()}
        self.z = pd.concat([self.tables[name] for name in self.active], axis=1)
        self.values, self.vectors = self._svd(self.z)

    def _scaled(self, name):
        return self.options.get("scale", True)

    def _add(self, key, owner, centred, weight):
        self.columns[key], self.metric[key], self.owner[key] = centred, weight, owner

    def _table(self, variables):
        keys = [key for key, owner in self.owner.items() if owner in variables]
        values = np.array([self.columns[key] * self.metric[key] ** 0.5 for key in keys]).T
        return pd.DataFrame(values, columns=pd.Index(keys, tupleize_cols=False))

    def _svd(self, z):
        _, roots, vectors = np.linalg.svd(z.to_numpy() * self.masses[:, None] ** 0.5, False)
        kept = roots > 1e-6 * roots[0]
        return roots[kept] ** 2, vectors[kept].T

    def scores(self, like):
        """The rows' coordinates, with the signs of those given."""
        scores = self.z.to_numpy() @ self.vectors[:, : like.shape[1]]
        return scores * np.sign((scores * like).sum(axis=0))

    def lg(self, a, b):
        return ((a.to_numpy().T * self.masses @ b.to_numpy()) ** 2).sum()

    def greenacre_total(self):
        own = sum(self.lg(self.tables[name], self.tables[name]) for name in self.active)
        return ((self.values**2).sum() - own) / (1 - 1 / len(self.active))


def correlation(x, scores, masses):
    """Of one column with each axis, on the rows where it has a value."""
    x = np.asarray(x, dtype=float)
    known = ~np.isnan(x) & (masses > 0)
    covariances = np.cov(x[known], scores[known].T, aweights=masses[known])
    return covariances[0, 1:] / np.sqrt(covariances[0, 0] * covariances.diagonal()[1:])


def correlation_ratio(answers, scores, masses):
    """η² of a categorical variable with each axis, on the rows where it has a value."""
    known = answers.notna().to_numpy() & (masses > 0)
    held, m = pd.get_dummies(answers[known]).to_numpy(float), masses[known] / masses[known].sum()
    centred = scores[known] - m @ scores[known]
    return ((held.T * m @ centred) ** 2 / (m @ held)[:, None]).sum(axis=0) / (m @ centred**2)


def effective_size(scores, masses, repeats):
    """Of the rows that have a mass, for each axis."""
    m = masses / masses.sum()
    squares = (scores - m @ scores) ** 2
    return np.minimum(m @ squares / ((m**2 / repeats) @ squares), repeats[m > 0].sum())
