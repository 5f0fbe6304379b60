"""Python values as TOML, which is how the scenario reader takes them."""

import json
import os
from collections.abc import Mapping

import numpy as np

from ._errors import InvalidValue


def value(item: object) -> str:
    """On one line. A table's keys that hold `None` are left out."""
    match item:
        case np.ndarray() | np.generic():
            return value(item.tolist())
        case bool():
            return str(item).lower()
        case int() | float():
            return repr(item)
        case str() | os.PathLike():
            return json.dumps(os.fspath(item), ensure_ascii=False)
        case Mapping():
            return "{" + ", ".join(assignments(item)) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(value, item)) + "]"
    raise InvalidValue(f"a scenario holds numbers, strings, booleans, lists and dicts, not {item!r}")


def assignments(table: Mapping[str, object]) -> list[str]:
    return [f"{value(str(key))} = {value(item)}" for key, item in table.items() if item is not None]
