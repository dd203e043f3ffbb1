"""Anderson's acceleration of a fixed-point iteration."""

import numpy as np

from ..arrays import Floats


class Extrapolation:
    """Mixes the results of the last ``depth`` rounds so that their steps nearly cancel."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self.forget()

    def forget(self) -> None:
        self._results: list[Floats] = []
        self._steps: list[Floats] = []

    def after(self, result: Floats, step: Floats) -> Floats:
        """Where to start the next round, given this one's result and its scaled step."""
        if not self._depth:
            return result
        if self._steps and step @ step > self._steps[-1] @ self._steps[-1]:
            self.forget()  # steps grow on the way out of a saddle, which mixing would lead back to
        self._results = [*self._results, result][-self._depth :]
        self._steps = [*self._steps, step][-self._depth :]
        if len(self._steps) < 2:
            return result
        steps = np.array(self._steps)
        products = steps @ steps.T
        products.flat[:: len(steps) + 1] *= 1 + 1e-8
        mix = np.linalg.solve(products, np.ones(len(steps)))
        return (mix / mix.sum()) @ np.array(self._results)
