"""Pick the method from the table."""

from typing import Any

from ..analysis.factor import Analysis
from ..errors import Note
from ..options import Groups, Options
from ..tables.reading import check_header, grouped, to_source
from ..tables.schema import Kind, infer_schema
from .famd import FAMD
from .mca import MCA
from .mfa import MFA
from .pca import PCA


def analyze(data: Any, groups: Groups | None = None, **options: Any) -> Analysis:
    """Fit the method that suits the table. The first of the result's ``notes`` says which.

    With groups (or two-level columns, or a dict of frames) it is MFA. Otherwise the active
    columns decide: PCA for numbers, MCA for categorical variables, FAMD for both. Other keywords
    go to that method.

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
        checked = Options().updated(options, (*PCA._own_options, *MCA._own_options))
        schema = infer_schema(source, checked, FAMD._rules)
        kinds = schema.kinds[~schema.supplementary(source, checked.supplementary, FAMD._rules)]
        if Kind.CATEGORICAL not in kinds:
            method, reason = PCA, "the active columns are all numeric"
        elif Kind.NUMERIC not in kinds:
            method, reason = MCA, "the active columns are all categorical"
        else:
            method, reason = FAMD, "the active columns are both numeric and categorical"
    note = Note(f"{method._rules.method} was chosen: {reason}.", warns=False)
    analysis = method._made(source, {"groups": groups, **options}, [note])
    analysis._warn(since=None)
    return analysis
