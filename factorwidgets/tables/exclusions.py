"""The levels that a specific analysis leaves out, while their rows stay."""

from collections.abc import Hashable

import numpy as np

from ..arrays import Mask
from ..errors import InputError, quote, unknown
from ..options import Options
from .encoded import EncodedTable
from .gaps import excludes_gaps
from .levels import as_typed

Pairs = list[tuple[Hashable, Hashable]]


def excluded_levels(table: EncodedTable, options: Options) -> tuple[Mask, dict[Hashable, Pairs]]:
    """Which of the table's columns are excluded, and the levels that each entry stands for."""
    source, excluded = table.source, np.zeros(len(table.variable), dtype=bool)
    levels, named = excluded[len(excluded) - table.sizes.sum() :], dict[Hashable, Pairs]()
    if excludes_gaps(options):
        levels |= table.missing_levels(np.ones(len(source.columns), dtype=bool))
    for entry in options.get("exclude", ()):
        variables, level, what = np.arange(len(table.sizes)), entry, "level called"
        if isinstance(entry, tuple):
            variables = np.flatnonzero(table.categorical == source.positions(entry[:1])[0])
            level, what = entry[1], f"level of {entry[0]!r} called"
            if not len(variables):
                raise unknown("categorical variable", entry[0], source.columns[table.categorical])
        named[entry], spelt = [], as_typed(level)
        for at in variables.tolist():
            labels = table.levels[at].labels
            same = [k for k, one in enumerate(labels) if one == level or as_typed(one) == spelt]
            for code in same[:1]:
                levels[table.starts[at] + code] = True
                named[entry].append((source.names[table.categorical[at]], labels[code]))
        if not named[entry] and source.has(entry):
            takes = "exclude takes a list of levels, or of (variable, level) pairs"
            raise InputError(f"{quote(entry)} is a variable, and {takes}.")
        if not named[entry]:
            raise unknown(what, level, (one for at in variables for one in table.levels[at].labels))
    return excluded, named
