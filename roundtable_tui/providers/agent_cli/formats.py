"""A parser for the JSON events of each built-in agent CLI. No I/O."""

from collections.abc import Iterator
from typing import Any

from roundtable_tui.providers.agent_cli.output import JsonLinesParser, OutputParser, PlainTextParser
from roundtable_tui.providers.base import Activity, Chunk, Thinking, TokenUsage
from roundtable_tui.providers.errors import INCOMPLETE_REPLY_MESSAGES
from roundtable_tui.providers.json_access import amount_at, count_at, list_at, text_at, value_at


class ClaudeParser(JsonLinesParser):
    """Claude Code prints its text three times: in deltas, in each message and in the result."""

    _has_deltas = False

    def _read_event(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind == "stream_event" and not value_at(event, "parent_tool_use_id"):
            yield from self._read_delta(value_at(event, "event", "delta"))
        elif kind == "assistant":
            yield from self._read_message(event)
        elif value_at(event, "subtype") == "api_retry":
            self._record_error(text_at(event, "error"), count_at(event, "error_status"))
            yield Activity(f"Retrying after {self.error_message}")
        elif kind == "result":
            yield from self._read_result(event)

    def _read_delta(self, delta: Any) -> Iterator[Chunk]:
        if text := text_at(delta, "text"):
            self._has_deltas = True
            yield from self._emit_text(text)
        elif thinking := text_at(delta, "thinking"):
            yield Thinking(thinking)

    def _read_message(self, event: Any) -> Iterator[Chunk]:
        # The text of a subagent or of an error is not part of the reply.
        is_reply = not (value_at(event, "parent_tool_use_id") or value_at(event, "error"))
        for block in list_at(event, "message", "content"):
            if value_at(block, "type") == "tool_use":
                yield self._tool_activity(text_at(block, "name"), value_at(block, "input"))
            elif value_at(block, "type") == "text" and is_reply:
                if not self._has_deltas:
                    yield from self._emit_text(text_at(block, "text"))
                self._end_paragraph()

    def _read_result(self, event: Any) -> Iterator[Chunk]:
        usage = value_at(event, "usage")
        input_keys = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        prompt_tokens = sum(count_at(usage, key) for key in input_keys)
        if prompt_tokens:
            cost = amount_at(event, "total_cost_usd") or None
            self.usage = TokenUsage(prompt_tokens, count_at(usage, "output_tokens"), cost)
        subtype = text_at(event, "subtype")
        # A failure can have the subtype "success".
        if value_at(event, "is_error") or subtype.startswith("error"):
            message = text_at(event, "result") or " ".join(map(str, list_at(event, "errors")))
            self._record_error(message or subtype, count_at(event, "api_error_status"))
        elif value_at(event, "stop_reason") == "max_tokens":
            self._record_error(INCOMPLETE_REPLY_MESSAGES["length"])
        else:
            self._record_success()
            if not self.has_text:
                yield from self._emit_text(text_at(event, "result"))


class CodexParser(JsonLinesParser):
    """Codex prints items of the type `error` in successful runs too, so those are ignored."""

    def _read_event(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind == "item.started":
            yield from self._read_started_item(value_at(event, "item"))
        elif kind == "item.completed":
            yield from self._read_completed_item(value_at(event, "item"))
        elif kind == "error":
            self._record_error(text_at(event, "message"))
            yield Activity(self.error_message)
        elif kind == "turn.failed":
            self._record_error(text_at(event, "error", "message"))
        elif kind == "turn.completed":
            self._record_success()
            self.usage = _read_token_counts(value_at(event, "usage"))

    def _read_started_item(self, item: Any) -> Iterator[Chunk]:
        kind = text_at(item, "type")
        if kind == "command_execution":
            yield self._tool_activity("run", item)
        elif kind in ("mcp_tool_call", "web_search"):
            yield self._tool_activity(text_at(item, "tool") or "search", item)

    def _read_completed_item(self, item: Any) -> Iterator[Chunk]:
        kind = text_at(item, "type")
        if kind == "agent_message":
            yield from self._emit_text(text_at(item, "text"))
            self._end_paragraph()
        elif kind == "reasoning":
            yield Thinking(text_at(item, "text"))
        elif kind == "file_change":
            for change in list_at(item, "changes"):
                yield self._tool_activity("edit", change)


class GeminiParser(JsonLinesParser):
    """Gemini CLI echoes the prompt as a user message, so only assistant messages are read."""

    def _read_event(self, kind: str, event: Any) -> Iterator[Chunk]:
        if kind == "message" and value_at(event, "role") == "assistant":
            yield from self._emit_text(text_at(event, "content"))
        elif kind == "tool_use":
            yield self._tool_activity(text_at(event, "tool_name"), value_at(event, "parameters"))
        elif kind == "error":
            self._record_error(text_at(event, "message"))
        elif kind == "result":
            self.usage = _read_token_counts(value_at(event, "stats"))
            if value_at(event, "status") == "success":
                self._record_success()
            else:
                self._record_error(text_at(event, "error", "message") or self.error_message)


class OpenCodeParser(JsonLinesParser):
    """OpenCode works in steps, and reports the usage of each step separately."""

    def _read_event(self, kind: str, event: Any) -> Iterator[Chunk]:
        part = value_at(event, "part")
        if kind == "step_start":
            self.is_finished = False
        elif kind == "text":
            yield from self._emit_text(text_at(part, "text"))
            self._end_paragraph()
        elif kind == "tool_use":
            yield self._tool_activity(text_at(part, "tool"), value_at(part, "state", "input"))
        elif kind == "step_finish":
            self._add_usage(part)
            reason = text_at(part, "reason").replace("-", "_")
            if reason in INCOMPLETE_REPLY_MESSAGES:
                self._record_error(INCOMPLETE_REPLY_MESSAGES[reason])
            elif reason == "stop":
                self._record_success()
        elif kind == "error":
            details = value_at(event, "error", "data")
            message = text_at(details, "message") or text_at(event, "error", "name")
            self._record_error(message, count_at(details, "statusCode"))

    def _add_usage(self, step: Any) -> None:
        earlier = self.usage or TokenUsage(0, 0)
        tokens = value_at(step, "tokens")
        cached = count_at(tokens, "cache", "read") + count_at(tokens, "cache", "write")
        cost = (earlier.cost_usd or 0) + (amount_at(step, "cost") or 0)
        self.usage = TokenUsage(
            earlier.prompt_tokens + count_at(tokens, "input") + cached,
            earlier.reply_tokens + count_at(tokens, "output") + count_at(tokens, "reasoning"),
            # OpenCode reports 0 for a model whose price it does not know.
            cost or None,
        )


def _read_token_counts(usage: Any) -> TokenUsage | None:
    prompt_tokens = count_at(usage, "input_tokens")
    reply_tokens = count_at(usage, "output_tokens")
    if prompt_tokens or reply_tokens:
        return TokenUsage(prompt_tokens, reply_tokens)
    return None


OUTPUT_PARSERS: dict[str, type[OutputParser]] = {
    "plain": PlainTextParser,
    "claude": ClaudeParser,
    "codex": CodexParser,
    "gemini": GeminiParser,
    "opencode": OpenCodeParser,
}
