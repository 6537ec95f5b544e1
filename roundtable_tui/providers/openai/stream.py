"""OpenAI's Chat Completions format: what is sent, and how the reply is read. No I/O."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from roundtable_tui.providers.base import (
    Activity,
    Chunk,
    Price,
    ProviderError,
    Request,
    Text,
    Thinking,
    TokenUsage,
)
from roundtable_tui.providers.errors import (
    INCOMPLETE,
    error_from_response,
    extract_message,
    permanent_error,
    sanitize,
    truncated_reply_error,
)
from roundtable_tui.providers.json_access import (
    amount_at,
    count_at,
    list_at,
    parse_json,
    text_at,
    value_at,
)
from roundtable_tui.providers.lines import MAX_LINE_BYTES, LineSplitter
from roundtable_tui.providers.masking import StreamMask

_EVENT_FIELDS = (b":", b"event:", b"id:", b"retry:")


def parameters(request: Request, without: Collection[str] = ()) -> dict[str, Any]:
    """The body of a streaming call. It sets no temperature, which current models reject."""
    body: dict[str, Any] = {
        "model": request.model,
        "messages": [
            {"role": message.role, "content": message.content}
            for message in request.messages
            if message.content
        ],
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    if request.schema is not None:
        held_to = {"name": "reply", "strict": True, "schema": dict(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": held_to}
    return {name: value for name, value in body.items() if name not in without}


class Completion:
    """One reply, put together from its decoded events."""

    def __init__(self, secrets: Sequence[str] = (), price: Price | None = None) -> None:
        self._secrets = secrets
        self._price = price
        self._mask = StreamMask(secrets)
        self._spent: TokenUsage | None = None
        self._spoke = self._thought = False
        self.finish = ""

    def take(self, event: Any) -> list[Chunk]:
        if value_at(event, "error") or value_at(event, "object") == "error":
            codes = (count_at(event, "error", "code"), count_at(event, "code"))
            status = next((code for code in codes if 400 <= code < 600), None)
            raise error_from_response(status, event, secrets=self._secrets)
        if usage := value_at(event, "usage"):
            self._count(usage)
        # On a CPU, llama.cpp may take minutes over a prompt. That is work, not silence.
        chunks: list[Chunk] = [Activity("")] if value_at(event, "prompt_progress") else []
        for choice in list_at(event, "choices")[:1]:
            self.finish = text_at(choice, "finish_reason") or self.finish
            said = value_at(choice, "delta") or value_at(choice, "message")
            if thought := text_at(said, "reasoning_content") or text_at(said, "reasoning"):
                self._thought = True
                chunks.append(Thinking(thought))
            if text := _joined(value_at(said, "content")) or text_at(said, "refusal"):
                self._spoke = self._spoke or not text.isspace()
                chunks.append(Text(text))
        return self._mask.feed(chunks)

    def end(self) -> Iterator[Chunk]:
        """The last chunks. What was spent comes before any failure, as it is owed either way."""
        if self.finish:
            yield from self._mask.rest()
        if self._spent:
            yield self._spent
        if self.finish in INCOMPLETE:
            raise ProviderError(INCOMPLETE[self.finish])
        if self.finish in ("", "error", "abort"):
            raise truncated_reply_error()
        if not self._spoke:
            thought = "The model gave only its reasoning, and no reply."
            raise ProviderError(thought if self._thought else "The model gave an empty reply.")

    def _count(self, usage: Any) -> None:
        prompt, reply = count_at(usage, "prompt_tokens"), count_at(usage, "completion_tokens")
        cost = amount_at(usage, "cost")
        if cost is None and self._price:
            cost = prompt * self._price.prompt + reply * self._price.reply
        if prompt or reply:
            self._spent = TokenUsage(prompt, reply, cost)


def _joined(content: Any) -> str:
    if isinstance(content, list):
        return "".join(
            part if isinstance(part, str) else text_at(part, "text")
            for part in content
            if value_at(part, "type") not in ("thinking", "reasoning")
        )
    return content if isinstance(content, str) else ""


class StreamReader:
    """Reads the body of a response with status 200: server-sent events, or one JSON object."""

    def __init__(self, secrets: Sequence[str] = (), price: Price | None = None) -> None:
        self._secrets = secrets
        self._completion = Completion(secrets, price)
        self._lines = LineSplitter()
        self._streamed = False
        # Data that was no JSON by itself, as an event may run over several lines.
        self._event = bytearray()
        # Whatever is no part of an event.
        self._other = bytearray()
        self.done = False

    def feed(self, data: bytes) -> Iterator[Chunk]:
        for line in self._lines.feed(data):
            if not self.done:
                yield from self._line(line)

    def end(self) -> Iterator[Chunk]:
        """The last chunks, and the failure if the reply is not whole."""
        if not self.done:
            yield from self._line(self._lines.rest())
        if self._other and not self._completion.finish:
            yield from self._document(self._other.decode(errors="replace"))
        yield from self._completion.end()

    def _line(self, line: bytes) -> list[Chunk]:
        line = line.removeprefix(b"\xef\xbb\xbf").strip()
        if line.startswith(b"data:"):
            self._streamed = True
            return self._data(line[5:].lstrip())
        if not line:
            return self._end_event()
        if not line.startswith(_EVENT_FIELDS):
            _keep(self._other, line.removeprefix(b"error:"))
        return []

    def _data(self, data: bytes) -> list[Chunk]:
        if data == b"[DONE]":
            chunks = self._end_event()
            self.done = True
            if not self._other:
                self._completion.finish = self._completion.finish or "stop"
            return chunks
        if not self._event and (event := parse_json(data)) is not None:
            return self._completion.take(event)
        if data:
            _keep(self._event, data)
        return []

    def _end_event(self) -> list[Chunk]:
        if not self._event:
            return []
        data = self._event.decode(errors="replace")
        self._event.clear()
        if (event := parse_json(data)) is None:
            # To skip it would drop words from the middle of a reply.
            words = sanitize(data, self._secrets)
            raise ProviderError(f"The stream holds a broken event: {words}", retryable=True)
        return self._completion.take(event)

    def _document(self, body: str) -> Iterator[Chunk]:
        document = parse_json(body)
        yield from self._completion.take(document)
        if list_at(document, "choices"):
            self._completion.finish = self._completion.finish or "stop"
        elif self._streamed or (document is None and body.startswith("{")):
            words = sanitize(extract_message(body), self._secrets)
            raise ProviderError(f"The reply broke off with: {words}", retryable=True)
        else:
            sent = "a web page" if body.startswith("<") else "something else"
            words = sanitize(extract_message(body), self._secrets)
            raise permanent_error(
                f"The server sent {sent} in place of a reply: {words}",
                "Check the endpoint's url, which usually ends in /v1.",
            )


def _keep(held: bytearray, line: bytes) -> None:
    held += line + b"\n"
    if len(held) > MAX_LINE_BYTES:
        raise ProviderError(f"The server sent over {MAX_LINE_BYTES >> 20} MiB that is no reply.")
