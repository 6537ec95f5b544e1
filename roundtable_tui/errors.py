"""Errors that are shown to the user as a message, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class RoundtableError(Exception):
    """An expected failure. Its message names the cause and the fix."""

    exit_status = 1


class InputError(RoundtableError):
    """A command, file or value from the user that cannot be used."""

    exit_status = 2


def suggest_name(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the closest known name, or lists them all if none is close."""
    names = sorted(known)
    if not names:
        return "There are none to choose from."
    if closest := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean '{closest[0]}'?"
    return f"Choose from: {', '.join(names)}."
