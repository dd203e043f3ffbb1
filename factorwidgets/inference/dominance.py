"""Notes on a row or a rare level that makes an axis by itself."""

import numpy as np

from ..core.solution import Solution
from ..errors import quote

_RARE = 0.05


def dominance_notes(solution: Solution) -> list[str]:
    """Look at the first two axes, which make the usual map."""
    axes, centred, prepared = solution.axes, solution.axes.centred, solution.prepared
    notes = []
    for axis, scores in enumerate(axes.scores(range(min(axes.n_axes, 2)))):
        shares = centred.masses * scores**2 / axes.variances[axis]
        row = int(shares.argmax())
        if shares[row] > 0.5 and centred.n_active >= 10 and centred.masses[row] < 0.25:
            label = quote(prepared.source.index[row])
            notes.append(
                f"Row {prepared.source.row_name(row)} alone makes {shares[row]:.0%} of dim "
                f"{axis + 1}. To see the others without it, pass supplementary_rows=[{label}]."
            )
        held = centred.means[centred.levels]
        rare = np.where(held < _RARE, axes.contributions[centred.levels, axis], 0)
        if len(rare) and rare.max() > 25:
            name, level = prepared.table.categories[int(rare.argmax())]
            remedy = f"pass exclude=[({quote(name)}, {quote(level)})]"
            notes.append(
                f"The rare level {quote(level)} of {quote(name)} ({held[rare.argmax()]:.2%} of the "
                f"rows) makes {rare.max():.0f}% of dim {axis + 1}. Merge it with another level, or "
                f"{remedy if 'exclude' in prepared.options else 'make its rows supplementary'}."
            )
    return notes
