"""Read the body of a successful Chat Completions response. No I/O.

The body should be server-sent events, but servers stray from that standard, so this does not use
httpx-sse. That parser requires the content type, waits for a blank line after each event, discards
unknown lines and buffers without limit. Here the content type is ignored, a `data:` line that holds
complete JSON is an event by itself, and unknown lines are kept: they may be an `error:` line, a
reply that was not streamed, or a proxy's web page.
"""

from collections.abc import Iterator, Sequence

from roundtable_tui.providers.base import Chunk, Price, ProviderError
from roundtable_tui.providers.errors import extract_message, permanent_error, sanitize
from roundtable_tui.providers.json_access import list_at, parse_json
from roundtable_tui.providers.lines import MAX_LINE_BYTES, LineSplitter
from roundtable_tui.providers.openai.completion import Completion

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_IGNORED_FIELDS = (b":", b"event:", b"id:", b"retry:")


class StreamReader:
    """Turns the bytes of a body into chunks, whether it holds events or one JSON object."""

    def __init__(self, secrets: Sequence[str] = (), price: Price | None = None) -> None:
        # True once `[DONE]` is received. Anything after it is ignored.
        self.done = False
        self._secrets = secrets
        self._completion = Completion(secrets, price)
        self._splitter = LineSplitter()
        self._has_events = False
        # Data that was not valid JSON by itself, as an event may span several lines.
        self._partial_event = bytearray()
        self._non_event_lines = bytearray()

    def feed(self, data: bytes) -> Iterator[Chunk]:
        """Yield the chunks that `data` completes."""
        for line in self._splitter.feed(data):
            if not self.done:
                yield from self._read_line(line)

    def end(self) -> Iterator[Chunk]:
        """Yield the last chunks, then raise `ProviderError` if the reply is incomplete."""
        if not self.done:
            yield from self._read_line(self._splitter.flush())
        if self._non_event_lines and not self._completion.finish_reason:
            yield from self._read_document(self._non_event_lines.decode(errors="replace"))
        yield from self._completion.end()

    def _read_line(self, line: bytes) -> list[Chunk]:
        line = line.removeprefix(_BYTE_ORDER_MARK).strip()
        if line.startswith(b"data:"):
            self._has_events = True
            return self._read_data(line.removeprefix(b"data:").lstrip())
        if not line:
            return self._finish_partial_event()
        if not line.startswith(_IGNORED_FIELDS):
            _append_line(self._non_event_lines, line.removeprefix(b"error:"))
        return []

    def _read_data(self, data: bytes) -> list[Chunk]:
        if data == b"[DONE]":
            chunks = self._finish_partial_event()
            self.done = True
            if not self._non_event_lines:
                self._completion.assume_finished()
            return chunks
        if not self._partial_event:
            event = parse_json(data)
            if event is not None:
                return self._completion.feed(event)
        if data:
            _append_line(self._partial_event, data)
        return []

    def _finish_partial_event(self) -> list[Chunk]:
        if not self._partial_event:
            return []
        data = self._partial_event.decode(errors="replace")
        self._partial_event.clear()
        event = parse_json(data)
        if event is None:
            # Skipping it would drop text from the middle of the reply.
            excerpt = sanitize(data, self._secrets)
            raise ProviderError(f"The stream holds a broken event: {excerpt}", retryable=True)
        return self._completion.feed(event)

    def _read_document(self, body: str) -> Iterator[Chunk]:
        """Read the lines outside any event as one whole reply, or else report them as an error."""
        document = parse_json(body)
        yield from self._completion.feed(document)
        if list_at(document, "choices"):
            self._completion.assume_finished()
            return
        excerpt = sanitize(extract_message(body), self._secrets)
        is_truncated_json = document is None and body.startswith("{")
        if self._has_events or is_truncated_json:
            raise ProviderError(f"The reply broke off with: {excerpt}", retryable=True)
        received = "a web page" if body.startswith("<") else "something else"
        raise permanent_error(
            f"The server sent {received} in place of a reply: {excerpt}",
            "Check the endpoint's url, which usually ends in /v1.",
        )


def _append_line(buffer: bytearray, line: bytes) -> None:
    buffer += line + b"\n"
    if len(buffer) > MAX_LINE_BYTES:
        raise ProviderError(f"The server sent over {MAX_LINE_BYTES >> 20} MiB that is no reply.")
