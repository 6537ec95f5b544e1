"""Record what the server really sent to litellm.

litellm rewords errors, reports some under another status, and drops a body that it cannot parse.
So it is given an HTTP client whose transport copies each response to the current task's `Tap`.
"""

from collections.abc import AsyncIterator
from contextvars import ContextVar

import httpx

_MAX_RECORDED_BYTES = 2**20
# All calls share one client, so the transport finds the right tap through the calling task.
_current_tap: ContextVar["Tap | None"] = ContextVar("tap", default=None)


class Tap:
    """Within `async with`, holds the task's latest response and the start of its body."""

    def __init__(self) -> None:
        self.response: httpx.Response | None = None
        self.body = bytearray()
        # Set by the caller, as on some routes litellm bypasses the transport.
        self.is_reply_started = False

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")

    async def __aenter__(self) -> "Tap":
        self._token = _current_tap.set(self)
        return self

    async def __aexit__(self, *_: object) -> None:
        _current_tap.reset(self._token)
        # litellm does not always close a response that it stops reading.
        if self.response:
            await self.response.aclose()


class TapTransport(httpx.AsyncBaseTransport):
    """Sends requests through another client, whose proxy and certificate settings thus apply."""

    def __init__(self, client: httpx.AsyncClient) -> None:
        self._client = client

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        response = await self._client.send(request, stream=True, follow_redirects=False)
        tap = _current_tap.get() or Tap()
        tap.response = response
        tap.body = bytearray()
        # The body is passed on decompressed, so these headers would no longer be true.
        headers = response.headers.copy()
        headers.pop("content-encoding", None)
        headers.pop("content-length", None)
        return httpx.Response(
            response.status_code,
            headers=headers,
            stream=_RecordingStream(response, tap.body),
            extensions=response.extensions,
        )


class _RecordingStream(httpx.AsyncByteStream):
    def __init__(self, response: httpx.Response, recording: bytearray) -> None:
        self._response = response
        self._recording = recording

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for data in self._response.aiter_bytes():
            if len(self._recording) < _MAX_RECORDED_BYTES:
                self._recording += data
            yield data

    async def aclose(self) -> None:
        await self._response.aclose()
