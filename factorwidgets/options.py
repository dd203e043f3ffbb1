"""The options of an analysis, checked and detached from the caller's own objects."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral, Real
from typing import Any, Literal, TypedDict, get_args

import numpy as np
import pandas as pd

from .errors import InputError, quote, unknown

GroupKind = Literal["numeric", "categorical", "mixed", "counts"]
Missing = Literal["impute", "mean", "drop", "raise"]
Names = Iterable[Hashable] | Hashable


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Accept one name where a list of names is expected."""
    if value is None:
        return ()
    if isinstance(value, np.ndarray) and value.dtype.kind in "Mm":
        value = pd.Index(value)  # whose tolist gives dates, not nanoseconds
    if isinstance(value, pd.Index | pd.Series | np.ndarray):
        return tuple(value.tolist())
    return tuple(value) if pd.api.types.is_list_like(value) else (value,)


def whole_number(value: Any, name: str, least: int = 1) -> int:
    """Check an option that counts or numbers axes."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {quote(value)}.")
    return int(value)


def proportion(value: Any, name: str) -> float:
    """Check a level of significance or of confidence."""
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must lie between 0 and 1, not {quote(value)}.")
    return float(value)


@dataclass(frozen=True, init=False)
class Group:
    """Columns that belong together.

    Parameters
    ----------
    columns
        Column names.
    kind
        ``"numeric"``, ``"categorical"``, ``"mixed"`` or ``"counts"`` (a contingency table).
        Without it the column types decide, and never choose ``"counts"``.
    scale
        Whether numbers are divided by their standard deviation, or only centred.
    """

    columns: tuple[Hashable, ...]
    kind: GroupKind | None
    scale: bool

    def __init__(self, columns: Names, kind: GroupKind | None = None, scale: bool = True) -> None:
        if kind is not None and kind not in get_args(GroupKind):
            raise unknown("kind of group", kind, get_args(GroupKind))
        object.__setattr__(self, "columns", as_tuple(columns))
        object.__setattr__(self, "kind", kind)
        object.__setattr__(self, "scale", _flag(scale, "scale"))


Groups = Mapping[Any, Group | Names]


class CommonOptions(TypedDict, total=False):
    """The keywords that every analysis takes, beside ``groups``."""

    n_components: int
    supplementary: Names
    supplementary_rows: Any
    row_labels: Hashable
    categorical: Names
    numeric: Names
    freq_weights: Any
    weights: Any
    missing: Missing
    impute_components: int | None
    impute_tol: float
    impute_max_iter: int
    keep_empty_rows: bool
    flip: Iterable[int] | int


@dataclass(frozen=True, eq=False)
class Options:
    """Every option of every method. Make changed copies with ``updated``, which checks them."""

    groups: dict[Hashable, Group] = field(default_factory=dict)
    n_components: int = 5
    supplementary: tuple[Hashable, ...] = ()
    supplementary_rows: Any = ()
    row_labels: Hashable = None
    categorical: tuple[Hashable, ...] = ()
    numeric: tuple[Hashable, ...] = ()
    freq_weights: Any = None
    weights: Any = None
    missing: Missing = "impute"
    impute_components: int | None = None
    impute_tol: float = 1e-6
    impute_max_iter: int = 1000
    keep_empty_rows: bool = False
    flip: tuple[int, ...] = ()
    scale: bool = True
    exclude: tuple[tuple[Hashable, Hashable], ...] = ()
    burt: bool = False
    base: Any = None

    def updated(self, changes: Mapping[str, Any], own: Iterable[str]) -> "Options":
        """Replace options, accepting the common ones and those in ``own``."""
        allowed = ["groups", *CommonOptions.__annotations__, *own]
        for name in changes:
            if name not in allowed:
                raise unknown("option", name, allowed)
        return replace(
            self, **{name: checked_option(name, value) for name, value in changes.items()}
        )

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = vars(Options())
        return {
            name: value
            for name, value in vars(self).items()
            if type(value) is not type(defaults[name]) or value != defaults[name]
        }

    @property
    def weighted(self) -> bool:
        return self.freq_weights is not None or self.weights is not None

    @property
    def weight_columns(self) -> list[Hashable]:
        """The columns that hold weights, which are never analysed."""
        given = (self.freq_weights, self.weights)
        return [name for name in given if name is not None and isinstance(name, Hashable)]


def checked_option(name: str, value: Any) -> Any:
    match name:
        case "groups":
            return _groups(value)
        case "impute_components" if value is None:
            return None
        case "n_components" | "impute_components" | "impute_max_iter":
            return whole_number(value, name)
        case "impute_tol":
            if not isinstance(value, Real) or not float(value) > 0:
                raise InputError(f"impute_tol must be a positive number, not {quote(value)}.")
            return float(value)
        case "flip":
            return tuple(
                sorted({whole_number(axis, "An axis in flip") for axis in as_tuple(value)})
            )
        case "missing":
            if value not in get_args(Missing):
                raise unknown("rule for missing values", value, get_args(Missing))
            return value
        case "scale" | "burt" | "keep_empty_rows":
            return _flag(value, name)
        case "freq_weights" | "weights" | "base":
            return value if isinstance(value, Hashable) else _copied(value)
        case "row_labels":
            if not isinstance(value, Hashable):
                raise InputError(
                    "row_labels takes the name of a column. Add it to the table first."
                )
            return value
        case "supplementary_rows":
            return row_choice(value)
        case "exclude":
            return _pairs(as_tuple(value))
        case _:
            return as_tuple(value)


def row_choice(value: Any) -> Any:
    """Tell a boolean mask (kept as an array or a Series) from labels (a tuple)."""
    if not hasattr(value, "dtype"):
        value = as_tuple(value.to_pylist() if hasattr(value, "to_pylist") else value)  # Arrow's
        is_mask = len(value) > 0 and all(isinstance(item, bool | np.bool_) for item in value)
        return np.array(value) if is_mask else value
    if pd.api.types.is_bool_dtype(value.dtype) or str(value.dtype) == "Boolean":  # or Polars'
        return _copied(value)
    return as_tuple(value)


def _copied(values: Any) -> Any:
    if isinstance(values, pd.Series | Mapping):
        return pd.Series(values, copy=True)
    if any(map(pd.api.types.is_list_like, values[:1] if isinstance(values, list) else ())):
        raise InputError("Expected one value for each row, not a list of lists.")
    return np.array(values)


def _flag(value: Any, name: str) -> bool:
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {quote(value)}.")
    return bool(value)


def _groups(groups: Any) -> dict[Hashable, Group]:
    if groups is None:
        return {}
    if not isinstance(groups, Mapping):
        raise InputError(
            "groups must map each name to its columns, as in {'taste': ['sweet', 'sour']}."
        )
    return {
        name: group if isinstance(group, Group) else Group(group) for name, group in groups.items()
    }


def _pairs(pairs: tuple[Any, ...]) -> tuple[tuple[Hashable, Hashable], ...]:
    for pair in pairs:
        if len(as_tuple(pair)) != 2:
            raise InputError(f"exclude takes a list of (variable, level) pairs, not {quote(pair)}.")
    return tuple(as_tuple(pair) for pair in pairs)
