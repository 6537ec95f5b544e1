"""What the server really sent.

litellm rewords errors, reports some under another status, and drops a body that it cannot parse.
It takes no hook for all of its providers, so the worker listens on httpx itself.
"""

from collections.abc import AsyncIterator
from contextvars import ContextVar

import httpx

_KEPT_BYTES = 2**20
_current: ContextVar["Tap"] = ContextVar("tap")
_read = httpx.Response.aiter_bytes


class Tap:
    """The last response that the current task read, and the start of its body."""

    def __init__(self) -> None:
        self.response: httpx.Response | None = None
        self.body = bytearray()
        _current.set(self)

    async def aclose(self) -> None:
        if self.response:
            await self.response.aclose()


async def _listen(self: httpx.Response, chunk_size: int | None = None) -> AsyncIterator[bytes]:
    tap = _current.get(None)
    if tap:
        tap.response, tap.body = self, bytearray()
    async for data in _read(self, chunk_size):
        if tap and len(tap.body) < _KEPT_BYTES:
            tap.body += data
        yield data


httpx.Response.aiter_bytes = _listen  # type: ignore[method-assign]
