"""Notes on a row or a rare level that makes an axis by itself."""

import numpy as np

from ..core.fit import Fit
from ..errors import quote

_RARE = 0.05


def dominance_notes(fit: Fit, can_exclude: bool) -> list[str]:
    """Look at the first two axes, which make the usual map."""
    axes, space, study = fit.axes, fit.axes.space, fit.study
    notes = []
    for axis, scores in enumerate(axes.scores(range(min(axes.k, 2)))):
        shares = space.masses * scores**2 / axes.values[axis]
        row = int(shares.argmax())
        if shares[row] > 0.5 and space.n_active >= 10 and space.masses[row] < 0.25:
            label = quote(study.source.index[row])
            notes.append(
                f"Row {study.source.row_name(row)} alone makes {shares[row]:.0%} of dim "
                f"{axis + 1}. To see the others without it, pass supplementary_rows=[{label}]."
            )
        held = space.means[space.levels]
        rare = np.where(held < _RARE, axes.contributions[space.levels, axis], 0)
        if len(rare) and rare.max() > 25:
            name, level = study.table.categories[int(rare.argmax())]
            remedy = f"pass exclude=[({quote(name)}, {quote(level)})]"
            notes.append(
                f"The rare level {quote(level)} of {quote(name)} ({held[rare.argmax()]:.2%} of the "
                f"rows) makes {rare.max():.0f}% of dim {axis + 1}. Merge it with another level, or "
                f"{remedy if can_exclude else 'make its rows supplementary'}."
            )
    return notes
