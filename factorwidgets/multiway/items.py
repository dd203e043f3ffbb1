"""From variables to MIDOVA's items, and from items back to words."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from ..arrays import Mask, require_memory
from ..errors import InputError, unknown
from .model import Observations


class Items:
    """A variable with two levels is one item, its second; a larger one, an item for each level.

    An item of a 0/1 or boolean column takes the column's name, and others ``"variable=level"``.
    A *literal* is an item present (``2 * item + 1``) or absent (``2 * item``).
    """

    def __init__(self, seen: Observations) -> None:
        self.variables = seen.names
        self.names: list[Hashable] = []
        self._words: list[str] = []
        self._literals: dict[Hashable, int] = {}
        owners, self._levels = [], []
        for owner, (name, labels) in enumerate(zip(seen.names, seen.labels, strict=True)):
            if flag := set(labels) <= {0, 1}:
                labels = sorted(labels)
            chosen = labels if len(labels) > 2 else [True if flag else labels[-1]]
            for level in chosen:
                literal, item = 2 * len(self.names) + 1, name if flag else f"{name}={level}"
                self._literals |= dict.fromkeys([item, (name, level), f"{name}={level}"], literal)
                signs = [f"{name} ≠ {level}", f"{name} = {level}"]
                words = [f"not {name}", f"{name}"] if flag else signs
                if flag or len(labels) == 2:
                    other = False if flag else labels[0]
                    self._literals |= dict.fromkeys([(name, other), f"{name}={other}"], literal - 1)
                    words[0] = words[0] if flag else f"{name} = {other}"
                self.names.append(item)
                self._words += words
                owners.append(owner)
                own = seen.labels[owner]
                self._levels.append(own.index(level) if level in own else len(own))
        self.owner = np.array(owners)

    def held(self, seen: Observations) -> Mask:
        """One line for each record, one column for each item."""
        require_memory(len(self.names) * len(seen.codes[0]), "Coding these items", "Use fewer.")
        pairs = zip(self.owner, self._levels, strict=True)
        return np.array([seen.codes[owner] == level for owner, level in pairs]).T

    def literal(self, name: Any) -> int:
        """For an item's name, or a (variable, level) pair."""
        if not isinstance(name, Hashable) or name not in self._literals:
            raise unknown("item", name, self.names)
        return self._literals[name]

    def involved(self, name: Any) -> Mask:
        """The items of a variable, or one item."""
        if name in self.variables:
            return self.owner == self.variables.index(name)
        try:
            return np.arange(len(self.names)) == self.literal(name) // 2
        except InputError:
            raise unknown("variable or item", name, [*self.variables, *self.names]) from None

    def spell(self, codes: list[int]) -> tuple[Hashable, ...]:
        """Codes past the last item pad the itemsets of a table that mixes levels."""
        return tuple(self.names[code] for code in codes if code < len(self.names))

    def words(self, literal: int) -> str:
        return self._words[literal]

    def sentence(self, literals: list[int]) -> str:
        """The rule that the last literal follows from the others."""
        *conditions, outcome = (self._words[one] for one in literals if one < len(self._words))
        return (
            f"If {' and '.join(conditions)}, then {outcome}" if conditions else f"Always {outcome}"
        )
