"""A check repeats one random trial, and says within which limits its rate must lie."""

import importlib
import pkgutil
import warnings
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import factorwidgets as fw

LIMITS = {
    "false alarms": (0.02, 0.08),  # at the 5% level
    "false alarms, at most": (0, 0.08),  # of a test that is cautious by construction
    "coverage": (0.9, 1),  # of a 95% region
    "power": (0.8, 1),  # on a plain effect
}
_DECLARED = []


@dataclass(frozen=True)
class Check:
    """``trial(rng)`` says whether the event happened, once or for each of many elements."""

    result: str
    design: str
    measure: str
    trial: Callable
    runs: int
    quick_runs: int

    @property
    def name(self):
        return f"{self.result}, {self.design}: {self.measure}"

    def outcomes(self, runs):
        seed = zlib.crc32(self.name.encode())
        with warnings.catch_warnings(action="ignore", category=fw.DataWarning):
            trials = (self.trial(np.random.default_rng([seed, run])) for run in range(runs))
            return np.array([np.mean(outcome) for outcome in trials])


def check(result, design, measure, runs=600, quick_runs=60):
    """Declare the decorated trial as a check. ``measure`` is one of ``LIMITS``."""

    def declare(trial):
        _DECLARED.append(Check(result, design, measure, trial, runs, quick_runs))
        return trial

    return declare


@cache
def every_check():
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name.startswith("of_"):
            importlib.import_module(f"{__package__}.{module.name}")
    return _DECLARED
