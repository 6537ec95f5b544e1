"""Reading JSON from outside, where any value may be missing or of another type."""

import json
from typing import Any


def parse_json(data: bytes | str) -> Any:
    """The JSON value, or None where there is none."""
    try:
        return json.loads(data if isinstance(data, str) else data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def value_at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *path: str) -> str:
    found = value_at(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *path: str) -> list[Any]:
    found = value_at(value, *path)
    return found if isinstance(found, list) else []


def amount_at(value: Any, *path: str) -> float | None:
    """A number that could be a count or a cost."""
    found = value_at(value, *path)
    return found if type(found) in (int, float) and 0 <= found < 2**53 else None


def count_at(value: Any, *path: str) -> int:
    return int(amount_at(value, *path) or 0)
