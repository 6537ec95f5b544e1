"""Errors that are shown to the person as a message, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class RoundtableError(Exception):
    """Something failed. The message names the cause and the fix."""

    exit_status = 1


class InputError(RoundtableError):
    """A command, a file or a value that the person gave cannot be used."""

    exit_status = 2


def suggest_name(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them when none is near."""
    names = sorted(known)
    if nearest := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There are none to choose from."
