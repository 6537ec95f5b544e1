"""Read untrusted JSON, in which any value may be missing or have the wrong type."""

import json
from typing import Any


def parse_json(data: bytes | str) -> Any:
    """Parse JSON, returning None if it is invalid."""
    if isinstance(data, bytes):
        data = data.decode(errors="replace")
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def value_at(value: Any, *path: str) -> Any:
    """Follow `path` through nested objects, returning None if any step is missing."""
    for key in path:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def text_at(value: Any, *path: str) -> str:
    """Return the string at `path`, or an empty one."""
    found = value_at(value, *path)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *path: str) -> list[Any]:
    """Return the list at `path`, or an empty one."""
    found = value_at(value, *path)
    return found if isinstance(found, list) else []


def amount_at(value: Any, *path: str) -> float | None:
    """Return the number at `path` if it is plausible as a count or a cost, or else None."""
    found = value_at(value, *path)
    if isinstance(found, bool) or not isinstance(found, int | float):
        return None
    return found if 0 <= found < 2**53 else None


def count_at(value: Any, *path: str) -> int:
    """Return the count at `path`, or 0."""
    return int(amount_at(value, *path) or 0)
