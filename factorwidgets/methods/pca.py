"""Principal component analysis."""

from typing import Any, Unpack

from ..analysis.factor import Analysis
from ..options import CommonOptions, Groups
from ..tables.reading import to_source
from ..tables.schema import ColumnRules, Kind


class PCA(Analysis):
    """Principal component analysis of a table of numbers.

    The axes are the eigenvectors of the correlation matrix, or of the covariance matrix if
    ``scale=False``. Variances divide by n. Categorical columns are supplementary.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table.
    groups : dict, optional
        Columns to toggle and colour together. They do not change the result.
    scale : bool, default True
        Whether each column is divided by its standard deviation.
    {common}

    Examples
    --------
    >>> import factorwidgets as fw
    >>> pca = fw.PCA(fw.datasets.states(), supplementary=["region"])
    >>> pca.rows.coord.shape
    (50, 5)
    """

    _rules = ColumnRules("PCA", active=(Kind.NUMERIC,))
    _own_options = ("scale",)

    def __init__(
        self,
        data: Any,
        *,
        scale: bool = True,
        groups: Groups | None = None,
        **options: Unpack[CommonOptions],
    ) -> None:
        self._start(to_source(data), {"scale": scale, "groups": groups, **options})
