"""Counts of a Dask frame's rows and gaps, which tell whether a refit must read it again."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Floats, count
from ..errors import quote
from .prepared import PreparedTable
from .rows import HEAVILY_IMPUTED, imputed_shares
from .sampled import needs_memory


@dataclass(frozen=True, eq=False)
class Census:
    """Of some partitions. Gaps are counted by the source's column."""

    active: int = 0
    supplementary: int = 0
    unusable: int = 0  # the rows set aside for their gaps
    unusable_gaps: "Counter[int]" = field(default_factory=Counter)
    gaps: "Counter[int]" = field(default_factory=Counter)  # of the rows that are not set aside
    most_gaps: int = 0  # in one of these
    heavily_imputed: int = 0
    weightless: "Counter[int]" = field(default_factory=Counter)  # by level, the rows of weight 0

    @classmethod
    def of(cls, prepared: PreparedTable) -> "Census":
        table, rows = prepared.table, prepared.rows
        kept, unusable = ~rows.aside, rows.aside & ~table.margin_rows
        gaps: Counter[int] = Counter()
        unusable_gaps: Counter[int] = Counter()
        by_row = np.zeros(len(kept), np.min_scalar_type(len(prepared.active)))
        for j, gap in table.gaps(table.cells, np.ones_like(prepared.active)).items():
            gaps[j], unusable_gaps[j] = count(gap & kept), count(gap & unusable)
            by_row += gap
        held = table.cells.codes[:, rows.supplementary] + table.starts[:, None]
        weightless = Counter(dict(enumerate(np.bincount(held.ravel()).tolist())))
        most_gaps = int(by_row.max(where=kept, initial=0))
        heavy = count(
            kept & (imputed_shares(table, prepared.imputed, prepared.active) >= HEAVILY_IMPUTED)
        )
        return cls(
            *rows.tally(), count(unusable), +unusable_gaps, +gaps, most_gaps, heavy, +weightless
        )

    def __add__(self, other: "Census") -> "Census":
        sums = {name: value + getattr(other, name) for name, value in vars(self).items()}
        return replace(Census(**sums), most_gaps=max(self.most_gaps, other.most_gaps))

    def holds_for(self, prepared: PreparedTable, earlier: PreparedTable) -> bool:
        """Whether the rows surely weigh what they did. A toggle only changes that through gaps."""
        new, old = prepared.options, earlier.options
        same_weights = (new.freq_weights, new.weights) == (old.freq_weights, old.weights)
        if prepared.table is not earlier.table or not same_weights:
            return False
        has_missing, can_be_empty = self._gappy(prepared)
        were_gappy, could_be_empty = self._gappy(earlier)
        if has_missing and new.missing == "drop":
            return old.missing == "drop" and has_missing == were_gappy
        if new.missing == "raise" and has_missing & self.gaps.keys():
            return False
        if not can_be_empty:
            return not self.unusable
        still_empty = all(self.unusable_gaps[j] == self.unusable for j in has_missing)
        no_others = self.most_gaps < len(has_missing) or (
            could_be_empty and were_gappy <= has_missing
        )
        return still_empty and no_others

    def _gappy(self, prepared: PreparedTable) -> tuple[set[int], bool]:
        """The active columns that have gaps, and whether a row could be set aside as empty."""
        has_missing = {j for j in self.gaps + self.unusable_gaps if prepared.active[j]}
        return has_missing, len(has_missing) == count(
            prepared.active
        ) and not prepared.options.keep_empty_rows

    def refuse_weightless_levels(self, sample: PreparedTable, shares: Floats) -> None:
        """A level that only rows of weight 0 hold lies at their mean, so all must be at hand."""
        for level in sorted(self.weightless - Census.of(sample).weightless):
            if shares[level] == 0:
                name, label = map(quote, sample.table.categories[level])
                raise needs_memory(f"Level {label} of {name}, which only rows of weight 0 hold,")
