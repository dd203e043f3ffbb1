"""The charts that methods choose from. A method lists its own, and may place them otherwise."""

from functools import partial

from ..results.declare import Chart
from . import maps, summaries
from .dendrogram import dendrogram

_plain = partial(Chart, example="fw.FAMD(fw.datasets.states())")
_grouped = partial(Chart, example='fw.MFA(fw.datasets.states(), fw.datasets.groups("states"))')

ROWS = _plain("rows", maps.rows, "The rows, and each category at the mean of its rows.", "main")
ROWS_ALONE = _plain("rows", partial(maps.rows, with_categories=False), "The rows.", "main")
COLUMNS = _plain(
    "columns", maps.columns, "The correlation circle.", "main", (440, 420), needs="columns"
)
COLUMN_POINTS = COLUMNS.placed("main", draw=maps.column_points, about="The columns' coordinates.")
COLUMNS_IN_UNITS = COLUMN_POINTS.placed(
    "main", draw=partial(maps.column_points, title="Columns, in their own units")
)
CATEGORIES = _plain("categories", maps.categories, "The levels.", "main", needs="categories")
VARIABLES = _plain("variables", maps.variables, "Each variable's r² or η².", "lower", (400, 400))
SCREE = _plain("scree", summaries.scree, "The eigenvalues.", "lower", (420, 220), arguments={})
BIPLOT = _plain(
    "biplot", maps.biplot, "Rows, columns and categories, in the view's ``scaling``.", "Biplot"
)
CONTRIBUTIONS = _plain(
    "contributions",
    summaries.contributions,
    "The largest contributions to one axis, against an even share.",
    size=(480, 220),
    arguments={"axis": 1, "of": "variables", "top": 20},
)
MIXED = ROWS, COLUMNS, VARIABLES, SCREE, BIPLOT, CATEGORIES, CONTRIBUTIONS

GROUPS = _grouped("groups", maps.groups, "Each group's inertia on the axes.", "lower", (360, 360))
PARTIAL_ROWS = _grouped(
    "partial_rows",
    maps.partial_rows,
    "The rows in ``selection`` as each group sees them; by default the most disputed.",
    "Partial points",
)
PARTIAL_CATEGORIES = _grouped(
    "partial_categories",
    maps.partial_categories,
    "The categories as each group sees them.",
    "Partial points",
    needs="categories",
)
PARTIAL_AXES = _grouped(
    "partial_axes", maps.partial_axes, "Each group's own axes.", "Partial axes", (440, 420)
)
RV = _grouped("rv", summaries.rv, "RV between groups.", "Partial axes", (400, 320), arguments={})
CELLS = Chart(
    "cells",
    summaries.cells,
    "Each cell's contribution to χ², and whether it is above or below independence.",
    size=(520, 420),
    arguments={},
    example='fw.CA.from_records(fw.datasets.election(), "party", "education")',
)
DENDROGRAM = Chart(
    "dendrogram",
    dendrogram,
    "Ward's tree, or its top if it is large, with the cut.",
    size=(620, 320),
    arguments={},
    example="fw.PCA(fw.datasets.states()).cluster()",
)


def bars(table: str, of: str, title: str, place: str | None = None) -> Chart:
    """A bar for each line of a declared table, as high as its column ``of``."""
    draw = partial(summaries.table_bars, table=table, of=of, title=title)
    return Chart(table, draw, f"{title}.", place, (480, 220), arguments={})
