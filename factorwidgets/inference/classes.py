"""Compare classes of rows on every variable, each on the rows where it was observed."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, Mask, ratio
from ..core.blocks import NumberBlock
from ..core.observed import known_sums
from ..tables.encoded import Cells


class Classes:
    """Sums for each number and then each level, by class: of shape (n_columns, n_classes).

    ``members`` has a line for each class. ``units`` is the weight of each of a row's observations.
    """

    def __init__(
        self,
        cells: Cells,
        sizes: Ints,
        nonresponse: Mask,
        members: Mask,
        weights: Floats,
        units: Floats,
    ) -> None:
        vectors, k = members * weights, len(members)
        everyone = vectors.sum(axis=0)
        block = NumberBlock.fit(cells.numbers, cells.has_missing, everyone / everyone.sum())
        both = np.vstack([vectors, vectors * units])
        sums = known_sums(cells, block.means, sizes, nonresponse, both)
        self.numbers, self.levels = slice(0, block.width), slice(block.width, None)
        self.centres, self._constant = block.means, block.constant
        known = np.where(sums.known > 1e-12 * sums.known.max(axis=0, initial=0), sums.known, 0)
        self.weights, self._squared_weights = known[:, :k], known[:, k:]
        self.values, self.squares = sums.values[:, :k], sums.squares[:, :k]
        self.total = self.weights.sum(axis=1)

    @cached_property
    def n_classes(self) -> Ints:
        """How many classes have a value of each column's variable."""
        return (self.weights > 0).sum(axis=1)

    @cached_property
    def size(self) -> Floats:
        """How many rows of equal weight would tell the classes apart as well.

        It is Kish's size if the weights vary alike in all classes, and smaller if a small class
        holds the heavy rows.
        """
        others = ratio(self.total[:, None] - self.weights, self.weights, undefined=0)
        spread = (self._squared_weights * others).sum(axis=1)
        return ratio((self.n_classes - 1) * self.total**2, spread)

    @cached_property
    def variances(self) -> Floats:
        """Of the numbers, over all the classes."""
        variances = ratio(self.squares.sum(axis=1), self.total)[self.numbers]
        return np.where(self._constant & ~np.isnan(variances), 0, variances)

    @cached_property
    def eta2(self) -> Floats:
        """The share of each number's variance that lies between the classes."""
        between = ratio(self.values**2, self.weights, undefined=0).sum(axis=1)
        return ratio(ratio(between, self.total)[self.numbers], self.variances)

    @cached_property
    def scale(self) -> Floats:
        """What turns a column's weights into numbers of observations."""
        return np.nan_to_num(ratio(self.size, self.total))
