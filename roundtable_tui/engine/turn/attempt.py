"""One call to one model, within the limits of time and size."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from typing import Literal

from roundtable_tui.config.settings import Limits
from roundtable_tui.engine.budget import estimate, usage_of
from roundtable_tui.engine.models import Model
from roundtable_tui.providers.base import (
    Activity,
    Chunk,
    ProviderError,
    Request,
    Text,
    Thinking,
    TokenUsage,
)
from roundtable_tui.providers.errors import as_provider_error
from roundtable_tui.session.events import StreamDelta, Usage
from roundtable_tui.text import clean

_KINDS: dict[type, Literal["text", "thinking", "activity"]] = {
    Text: "text",
    Thinking: "thinking",
    Activity: "activity",
}


class Attempt:
    """Keeps what a call has given so far, so that a call that breaks off is still accounted for."""

    def __init__(self, number: int, model: Model, request: Request) -> None:
        self.number = number
        self._model = model
        self._request = request
        self._parts: list[str] = []
        self._bytes = 0
        self._spent: TokenUsage | None = None

    @property
    def text(self) -> str:
        return "".join(self._parts)

    @property
    def usage(self) -> Usage:
        asked = self._request.length
        # A call that was refused outright is not billed.
        guessed = estimate(asked, self._bytes) if self._bytes else TokenUsage(0, 0)
        return usage_of(self._spent or guessed, self._model.price)

    async def run(self, limits: Limits, emit: Callable[[StreamDelta], None]) -> None:
        """Take the whole reply, or raise `ProviderError`."""
        clock = asyncio.get_running_loop().time
        end = clock() + limits.turn_seconds
        deadline = asyncio.timeout_at(min(end, clock() + limits.idle_seconds))
        try:
            async with deadline, aclosing(self._model.provider.stream(self._request)) as stream:
                async for chunk in stream:
                    if not deadline.expired():
                        deadline.reschedule(min(end, clock() + limits.idle_seconds))
                    self._take(chunk, limits, emit)
        except Exception as error:
            if not deadline.expired():
                raise as_provider_error(error) from None
            raise ProviderError(
                f"Still not finished after {limits.turn_seconds:g} s (limits.turn_seconds)."
                if deadline.when() == end
                else f"Nothing came for {limits.idle_seconds:g} s (limits.idle_seconds)."
            ) from None

    def _take(self, chunk: Chunk, limits: Limits, emit: Callable[[StreamDelta], None]) -> None:
        if isinstance(chunk, TokenUsage):
            self._spent = chunk
            return
        if not (text := clean(chunk.text)):
            return
        self._bytes += len(text.encode())
        if self._bytes > limits.reply_bytes:
            raise ProviderError(
                f"The reply passed {limits.reply_bytes:,} bytes (limits.reply_bytes)."
            )
        if isinstance(chunk, Text):
            self._parts.append(text)
        emit(StreamDelta(self.number, time.time(), _KINDS[type(chunk)], text))
