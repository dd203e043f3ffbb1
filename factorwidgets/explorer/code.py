"""Python that rebuilds what is on screen."""

import datetime
import decimal
import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.factor import Analysis
from ..arrays import Mask
from ..errors import InputError, plain, quote
from ..options import Group, Options
from ..tables.rows import choose_rows, read_weights
from ..tables.source import Source
from .state import State

_WIDTH = 88
_IMPORTS = {
    "datetime": "import datetime",
    "decimal": "import decimal",
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "fw": "import factorwidgets as fw",
}


class Code(str):
    """Source text, as opposed to a string that must be quoted."""


def python_code(state: State, data: str = "data") -> str:
    """Bind ``analysis``, from the table named ``data``, and display the same view."""
    writer = Writer()
    source = state.analysis.solution.prepared.source
    view = {**state.view.given(), "color": state.view.color}
    if state.selected is not None:
        view["selection"] = writer.rows(source, state.selected)
    lines = [f"analysis = {writer.analysis(state.analysis, Code(data))}"]
    lines.append(writer.call("analysis.explore", [], view))
    return writer.program(lines)


class Writer:
    """Writes values as source text. Every name from the data goes through ``repr``."""

    def __init__(self) -> None:
        self._modules = {"fw"}

    def program(self, lines: list[str]) -> str:
        imports = [line for module, line in _IMPORTS.items() if module in self._modules]
        return "\n".join([*imports, "", *lines, ""])

    def analysis(self, analysis: Analysis, data: Code) -> Code:
        prepared = analysis.solution.prepared
        options = self._options(prepared.options, prepared.source)
        if analysis._parent is not None:
            parent, group = analysis._parent
            if isinstance(parent, Analysis):
                own = f"{self.analysis(parent, data)}.separate[{self.literal(group)}]"
            else:
                own = f"{self.model(parent, data)}.{group}"
            return self.call(f"{own}.refit", [], options)
        if (records := getattr(analysis, "_records", None)) is not None:
            options |= self._options(records.options, records.source)
            return self.call(
                "fw.CA.from_records", [data, list(records.rows), list(records.columns)], options
            )
        return self.call(f"fw.{analysis._rules.method}", [data], options)

    def model(self, model: Any, data: Code) -> Code:
        """A multiway analysis."""
        options = {k: v for k, v in model._options.items() if not k.endswith("weights")}
        options |= self._options(model._weights, model._source)
        return self.call(f"fw.{type(model).__name__}", [data], options)

    def call(
        self, function: str, arguments: list[Any], keywords: Mapping[str, Any], depth: int = 0
    ) -> Code:
        parts = [self.literal(argument, depth + 1) for argument in arguments]
        parts += [f"{name}={self.literal(value, depth + 1)}" for name, value in keywords.items()]
        return _wrapped(f"{function}(", parts, ")", depth)

    def rows(self, source: Source, rows: Mask) -> Any:
        """Labels where they name exactly those rows, else a mask by position."""
        labels = source.index[rows].tolist()
        # True and False would be read as a mask.
        if not any(isinstance(label, bool) for label in labels):
            with suppress(InputError):
                if np.array_equal(choose_rows(source, tuple(labels)), rows):
                    return Code(self.literal(labels, 1))
        self._modules.add("np")
        positions = self.literal(np.flatnonzero(rows).tolist(), 1)
        return Code(f"np.isin(np.arange({len(rows)}), {positions})")

    def literal(self, value: Any, depth: int = 0) -> str:
        value = plain(value)
        match value:
            case Code():
                return value
            case float() if not math.isfinite(value):
                return f"float({str(value)!r})"
            case None | bool() | int() | float() | str() | bytes():
                return repr(str(value) if isinstance(value, str) else value)
            case Group(columns, kind, scale):
                own = {"kind": kind} if kind else {}
                keywords = own if scale else {**own, "scale": False}
                if not keywords:
                    return self.literal(list(columns), depth)
                return self.call("fw.Group", [list(columns)], keywords, depth)
            case list():
                return _wrapped(
                    "[", [self.literal(item, depth + 1) for item in value], "]", depth, True
                )
            case tuple():
                return f"({', '.join(map(self.literal, value))}{',' * (len(value) == 1)})"
            case Mapping():
                pairs = [
                    f"{self.literal(k)}: {self.literal(v, depth + 1)}" for k, v in value.items()
                ]
                return _wrapped("{", pairs, "}", depth)
        return self._constructed(value)

    def _constructed(self, value: Any) -> str:
        match value:
            case pd.Timestamp():
                zone = {"tz": str(value.tz)} if value.tz else {}
                return self._from("pd", "Timestamp", [value.isoformat()], zone)
            case pd.Timedelta():
                return self._from("pd", "Timedelta", [value.isoformat()])
            case pd.Period():
                return self._from("pd", "Period", [str(value.start_time), value.freqstr])
            case pd.Interval():
                return self._from("pd", "Interval", [value.left, value.right, value.closed])
            case decimal.Decimal():
                return self._from("decimal", "Decimal", [str(value)])
            case datetime.date() | datetime.time():
                return self._from(
                    "datetime", f"{type(value).__name__}.fromisoformat", [value.isoformat()]
                )
        raise InputError(f"The name {quote(value)} cannot be written as code. Rename it as text.")

    def _from(self, module: str, name: str, arguments: list[Any], keywords: Any = None) -> str:
        self._modules.add(module)
        return self.call(f"{module}.{name}", arguments, keywords or {})

    def _series(self, values: "pd.Series[float]") -> Any:
        """With its labels, which still find their rows when the table has been sorted since."""
        index, keywords = values.index, {}
        if not index.equals(pd.RangeIndex(len(index))):
            try:
                labels = self.literal(index.tolist(), 2)
            except InputError:  # labels that are objects of the user's own classes
                return values.tolist()
            many = isinstance(index, pd.MultiIndex)
            keywords["index"] = Code(f"pd.MultiIndex.from_tuples({labels})" if many else labels)
        self._modules.add("pd")
        return self.call("pd.Series", [values.tolist()], keywords, 1)

    def _options(self, options: Options, source: Source) -> dict[str, Any]:
        written: dict[str, Any] = {}
        for name, value in options.given().items():
            if name == "supplementary_rows":
                if (rows := choose_rows(source, value)).any():
                    written[name] = self.rows(source, rows)
            elif name == "base" and isinstance(value, pd.Series):
                used = value.index.isin(source.index) | value.index.isin(source.columns)
                written[name] = self._series(value[used].astype(float))
            elif name == "base" and isinstance(value, np.ndarray):
                written[name] = value.tolist()
            elif isinstance(value, pd.Series | np.ndarray):
                weights = pd.Series(read_weights(source, value, name, None), source.index)
                by_label = isinstance(value, pd.Series)
                written[name] = self._series(weights) if by_label else weights.tolist()
            else:
                is_list = isinstance(value, tuple) and not name.endswith("weights")
                written[name] = list(value) if is_list else value
        return written


def _wrapped(opening: str, parts: list[str], closing: str, depth: int, fill: bool = False) -> Code:
    """On one line if it fits; else one part, or with ``fill`` several, on each line."""
    line = ", ".join(parts)
    if len(line) + len(opening) + 4 * depth < _WIDTH - 22 and "\n" not in line:
        return Code(opening + line + closing)
    indent, lines = "    " * (depth + 1), list[str]()
    for part in parts:
        if fill and lines and len(lines[-1]) + len(part) + 2 <= _WIDTH:
            lines[-1] += f" {part},"
        else:
            lines.append(f"{indent}{part},")
    return Code("\n".join([opening, *lines, "    " * depth + closing]))
