"""The charts that methods choose from. A method lists its own, and may place them otherwise."""

from functools import partial

from ..results.declare import Chart
from . import maps, summaries
from .dendrogram import dendrogram

_plain = partial(Chart, example="fw.FAMD(fw.datasets.states())")
_grouped = partial(Chart, example='fw.MFA(fw.datasets.states(), fw.datasets.groups("states"))')
_of_counts = partial(Chart, example='fw.CA.from_records(fw.datasets.election(), "party", "vote")')
_clustered = partial(Chart, example="fw.PCA(fw.datasets.states()).cluster()")
_in_units = partial(maps.column_points, title="Columns, in their own units")
_which = {"axis": 1, "of": "variables", "top": 20}

ROWS = _plain("rows", maps.rows, "main")
ROWS_ALONE = _plain("rows", partial(maps.rows, with_categories=False), "main")
COLUMNS = _plain("columns", maps.columns, "main", (440, 420), needs="columns")
COLUMN_POINTS = COLUMNS.placed("main", draw=maps.column_points)
COLUMNS_IN_UNITS = COLUMNS.placed("main", draw=_in_units)
CATEGORIES = _plain("categories", maps.categories, "main", needs="categories")
VARIABLES = _plain("variables", maps.variables, "lower", (400, 400))
SCREE = _plain("scree", summaries.scree, "lower", (420, 220), arguments={})
BIPLOT = _plain("biplot", maps.biplot, "Biplot")
CONTRIBUTIONS = _plain("contributions", summaries.contributions, size=(480, 220), arguments=_which)
MIXED = ROWS, COLUMNS, VARIABLES, SCREE, BIPLOT, CATEGORIES, CONTRIBUTIONS

GROUPS = _grouped("groups", maps.groups, "lower", (360, 360))
PARTIAL_ROWS = _grouped("partial_rows", maps.partial_rows, "Partial points")
PARTIAL_CATEGORIES = _grouped(
    "partial_categories", maps.partial_categories, "Partial points", needs="categories"
)
PARTIAL_AXES = _grouped("partial_axes", maps.partial_axes, "Partial axes", (440, 420))
RV = _grouped("rv", summaries.rv, "Partial axes", (400, 320), arguments={})
CELLS = _of_counts("cells", summaries.cells, size=(520, 420), arguments={})
DENDROGRAM = _clustered("dendrogram", dendrogram, size=(620, 320), arguments={})


def bars(table: str, of: str, title: str, place: str | None = None) -> Chart:
    """A bar for each row of a declared table, as high as its column ``of``."""
    draw = partial(summaries.table_bars, table=table, of=of, title=title)
    return Chart(table, draw, place, (480, 220), arguments={})
