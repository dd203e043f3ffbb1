"""Explore tables by factor analysis in Jupyter: PCA, CA, MCA, FAMD and MFA."""

from . import datasets
from .errors import DataWarning, InputError
from .methods.analysis import Analysis
from .methods.ca import CA
from .methods.choose import analyze
from .methods.famd import FAMD
from .methods.mca import MCA
from .methods.mfa import MFA
from .methods.pca import PCA
from .tables.options import Group

__version__ = "0.1.0"
__all__ = [
    "CA",
    "FAMD",
    "MCA",
    "MFA",
    "PCA",
    "Analysis",
    "DataWarning",
    "Group",
    "InputError",
    "analyze",
    "datasets",
]
