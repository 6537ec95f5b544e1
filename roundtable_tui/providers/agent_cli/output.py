"""What each agent CLI prints, as chunks. No I/O."""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from roundtable_tui.providers.base import Activity, Chunk, Text, Thinking, TokenUsage
from roundtable_tui.providers.errors import INCOMPLETE
from roundtable_tui.providers.json_access import (
    amount_at,
    count_at,
    list_at,
    parse_json,
    text_at,
    value_at,
)
from roundtable_tui.providers.lines import LineSplitter

_SUBJECTS = ("file_path", "filePath", "command", "pattern", "path", "dir_path", "url", "query")
_LOG_KEPT = 2048


class Output(ABC):
    """The standard output of one run, and what it says of how the run went."""

    def __init__(self) -> None:
        self.spoke = False
        # The CLI said that its turn was over.
        self.finished = False
        # Why the turn failed. A fault that it went on to recover from is forgotten.
        self.fault = ""
        self.status: int | None = None
        self.spent: TokenUsage | None = None
        # The end of what it printed that was no part of the reply.
        self.log = ""

    @abstractmethod
    def feed(self, data: bytes) -> list[Chunk]: ...

    @abstractmethod
    def end(self) -> list[Chunk]: ...


class Plain(Output):
    """Everything printed is the reply."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")

    def feed(self, data: bytes) -> list[Chunk]:
        return self._said(self._decoder.decode(data))

    def end(self) -> list[Chunk]:
        self.finished = True
        return self._said(self._decoder.decode(b"", final=True))

    def _said(self, text: str) -> list[Chunk]:
        self.spoke = self.spoke or bool(text.strip())
        self.log = (self.log + text)[-_LOG_KEPT:]
        return [Text(text)] if text else []


class _Events(Output):
    """One JSON event a line, with anything else among them."""

    def __init__(self) -> None:
        super().__init__()
        self._lines = LineSplitter()
        self._gap = ""

    def feed(self, data: bytes) -> list[Chunk]:
        return [chunk for line in self._lines.feed(data) for chunk in self._line(line)]

    def end(self) -> list[Chunk]:
        return list(self._line(self._lines.rest()))

    def _line(self, line: bytes) -> Iterator[Chunk]:
        event = parse_json(line[max(0, line.find(b'{"')) :])
        if kind := text_at(event, "type"):
            yield from self._take(kind, event)
        elif line.strip():
            self.log = f"{self.log}\n{line.decode(errors='replace')}"[-_LOG_KEPT:]

    @abstractmethod
    def _take(self, kind: str, event: Any) -> Iterator[Chunk]: ...

    def _say(self, text: str) -> Iterator[Chunk]:
        if text:
            yield Text(self._gap + text)
            self._gap = ""
            self.spoke = self.spoke or bool(text.strip())

    def _end_paragraph(self) -> None:
        self._gap = "\n\n" if self.spoke else ""

    def _use(self, tool: str, arguments: Any) -> Activity:
        self._end_paragraph()
        subject = next(filter(None, (text_at(arguments, key) for key in _SUBJECTS)), "")
        return Activity(f"{tool} {subject}".strip())

    def _fail(self, words: str, status: int = 0) -> None:
        self.fault = words or "It reported an error, and no reason."
        named = re.search(r"(?:status|code|API Error)\W{1,4}([45]\d\d)\b", words)
        self.status = status or (int(named[1]) if named else None)

    def _finish(self) -> None:
        self.finished, self.fault, self.status = True, "", None


class Claude(_Events):
    """Text comes in deltas, again in its message, and again in the result."""

    _in_deltas = False

    def _take(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind == "stream_event" and not value_at(event, "parent_tool_use_id"):
            if text := text_at(event, "event", "delta", "text"):
                self._in_deltas = True
                yield from self._say(text)
            elif thought := text_at(event, "event", "delta", "thinking"):
                yield Thinking(thought)
        elif kind == "assistant":
            yield from self._message(event)
        elif value_at(event, "subtype") == "api_retry":
            self._fail(text_at(event, "error"), count_at(event, "error_status"))
            yield Activity(f"Retrying after {self.fault}")
        elif kind == "result":
            yield from self._result(event)

    def _message(self, event: Any) -> Iterator[Chunk]:
        aside = value_at(event, "parent_tool_use_id") or value_at(event, "error")
        for block in list_at(event, "message", "content"):
            if value_at(block, "type") == "tool_use":
                yield self._use(text_at(block, "name"), value_at(block, "input"))
            elif value_at(block, "type") == "text" and not aside:
                if not self._in_deltas:
                    yield from self._say(text_at(block, "text"))
                self._end_paragraph()

    def _result(self, event: Any) -> Iterator[Chunk]:
        usage = value_at(event, "usage")
        read = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        if prompt := sum(count_at(usage, key) for key in read):
            cost = amount_at(event, "total_cost_usd") or None
            self.spent = TokenUsage(prompt, count_at(usage, "output_tokens"), cost)
        # A failure may stand under the subtype "success".
        if value_at(event, "is_error") or text_at(event, "subtype").startswith("error"):
            words = text_at(event, "result") or " ".join(map(str, list_at(event, "errors")))
            self._fail(words or text_at(event, "subtype"), count_at(event, "api_error_status"))
        elif value_at(event, "stop_reason") == "max_tokens":
            self._fail(INCOMPLETE["length"])
        else:
            self._finish()
            if not self.spoke:
                yield from self._say(text_at(event, "result"))


class Codex(_Events):
    """Items of the type `error` appear in good runs too."""

    def _take(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind in ("item.started", "item.completed"):
            yield from self._item(value_at(event, "item"), done=kind == "item.completed")
        elif kind == "error":
            self._fail(text_at(event, "message"))
            yield Activity(self.fault)
        elif kind == "turn.failed":
            self._fail(text_at(event, "error", "message"))
        elif kind == "turn.completed":
            self._finish()
            self.spent = _tokens(value_at(event, "usage"))

    def _item(self, item: Any, *, done: bool) -> Iterator[Chunk]:
        match value_at(item, "type"), done:
            case "agent_message", True:
                yield from self._say(text_at(item, "text"))
                self._end_paragraph()
            case "reasoning", True:
                yield Thinking(text_at(item, "text"))
            case "file_change", True:
                yield from (self._use("edit", change) for change in list_at(item, "changes"))
            case "command_execution", False:
                yield self._use("run", item)
            case "mcp_tool_call" | "web_search", False:
                yield self._use(text_at(item, "tool") or "search", item)


class Gemini(_Events):
    """The prompt comes back as a message of the user's."""

    def _take(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind == "message" and value_at(event, "role") == "assistant":
            yield from self._say(text_at(event, "content"))
        elif kind == "tool_use":
            yield self._use(text_at(event, "tool_name"), value_at(event, "parameters"))
        elif kind == "error":
            self._fail(text_at(event, "message"))
        elif kind == "result":
            self.spent = _tokens(value_at(event, "stats"))
            if value_at(event, "status") == "success":
                self._finish()
            else:
                self._fail(text_at(event, "error", "message") or self.fault)


class OpenCode(_Events):
    """Each step counts its own tokens, and a model of unknown price costs 0."""

    def _take(self, kind: str, event: Any) -> Iterator[Chunk]:
        part = value_at(event, "part")
        if kind == "step_start":
            self.finished = False
        elif kind == "text":
            yield from self._say(text_at(part, "text"))
            self._end_paragraph()
        elif kind == "tool_use":
            yield self._use(text_at(part, "tool"), value_at(part, "state", "input"))
        elif kind == "step_finish":
            self._count(part)
            reason = text_at(part, "reason").replace("-", "_")
            if reason in INCOMPLETE:
                self._fail(INCOMPLETE[reason])
            elif reason == "stop":
                self._finish()
        elif kind == "error":
            data = value_at(event, "error", "data")
            words = text_at(data, "message") or text_at(event, "error", "name")
            self._fail(words, count_at(data, "statusCode"))

    def _count(self, step: Any) -> None:
        tokens, before = value_at(step, "tokens"), self.spent or TokenUsage(0, 0)
        cached = count_at(tokens, "cache", "read") + count_at(tokens, "cache", "write")
        self.spent = TokenUsage(
            before.prompt_tokens + count_at(tokens, "input") + cached,
            before.reply_tokens + count_at(tokens, "output") + count_at(tokens, "reasoning"),
            (before.cost_usd or 0) + (amount_at(step, "cost") or 0) or None,
        )


def _tokens(usage: Any) -> TokenUsage | None:
    tokens = count_at(usage, "input_tokens"), count_at(usage, "output_tokens")
    return TokenUsage(*tokens) if any(tokens) else None


READERS: dict[str, type[Output]] = {
    "plain": Plain,
    "claude": Claude,
    "codex": Codex,
    "gemini": Gemini,
    "opencode": OpenCode,
}
