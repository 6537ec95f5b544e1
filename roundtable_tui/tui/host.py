"""What a screen or dialog may ask of the app, so that none of them has to import it."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from textual.app import App

from roundtable_tui.config.settings import Settings
from roundtable_tui.tui.driver import Driver


class SessionHost(Protocol):
    """Holds the open session and switches between sessions.

    A method that opens a dialog must be awaited in a worker; `run_in_worker` starts one.
    """

    settings: Settings
    driver: Driver

    @property
    def app(self) -> App[Any]:
        """The Textual app, for pushing screens and showing notifications."""

    def run_in_worker(self, action: Callable[[], Awaitable[object]]) -> None:
        """Run an action in the background, showing any `RoundtableError` as a notification."""

    async def open_session(self, name: str) -> None:
        """Switch to a stored session."""

    async def fork_session(self, id: str, length: int | None = None) -> None:
        """Switch to a copy of a stored session, or of its first `length` events."""

    async def replay_session(self, name: str) -> bool:
        """Replay a stored session until the user leaves. Return True if they switched to a fork."""
