"""Pick the method from the table."""

from typing import Any

from ..analysis.base import Given
from ..analysis.factor import Analysis
from ..errors import Note
from ..options import COMMON, Groups, Options
from ..tables.frames import grouped
from ..tables.reading import check_header, to_source
from ..tables.schema import ColumnRules, Kind, infer_schema
from .famd import FAMD
from .mca import MCA
from .mfa import MFA
from .pca import PCA

_MIXED = ColumnRules(active=(Kind.NUMERIC, Kind.CATEGORICAL), title="FAMD")


def analyze(data: Any, groups: Groups = None, **options: Any) -> Analysis:
    """Fit the method that suits the table. The first of the result's ``notes`` says which.

    With groups (or two-level columns, or a dict of frames) it is MFA. Otherwise the active
    columns decide: PCA for numbers, MCA for categorical variables, FAMD for both.

    Parameters
    ----------
    data : DataFrame
        A pandas, Polars, Arrow or Dask table.
    groups : dict, optional
        Each group's name, and its columns or a ``Group``.
    **options
        Those of the method.

    Examples
    --------
    >>> import factorwidgets as fw
    >>> fw.analyze(fw.datasets.states()).notes[0]
    'FAMD was chosen: the active columns are both numeric and categorical.'
    """
    table, implied = grouped(data)
    source = to_source(table)
    groups = groups or implied
    method: type[Analysis] = MFA
    reason = "the columns come in groups"
    if not groups:
        check_header(source)
        checked = Options(**{name: one for name, one in options.items() if name in COMMON})
        schema = infer_schema(source, checked, _MIXED)
        kinds = schema.kinds[~schema.supplementary(source, checked.supplementary, _MIXED)]
        if Kind.CATEGORICAL not in kinds:
            method, reason = PCA, "the active columns are all numeric"
        elif Kind.NUMERIC not in kinds:
            method, reason = MCA, "the active columns are all categorical"
        else:
            method, reason = FAMD, "the active columns are both numeric and categorical"
    note = Note(f"{method.__name__} was chosen: {reason}.", warns=False)
    return method(Given(source, [note]), groups=groups, **options)
