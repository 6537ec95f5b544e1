"""Parse an agent CLI's standard output into chunks. No I/O.

This module has the base classes and plain text. `formats.py` has each CLI's own event format.
"""

import codecs
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any

from roundtable_tui.providers.base import Activity, Chunk, Text, TokenUsage
from roundtable_tui.providers.json_access import parse_json, text_at
from roundtable_tui.providers.lines import LineSplitter

# The arguments that can say what a tool acts on, in order of preference.
_TARGET_KEYS = ("file_path", "filePath", "command", "pattern", "path", "dir_path", "url", "query")
_HTTP_STATUS = re.compile(r"(?:status|code|API Error)\W{1,4}([45]\d\d)\b")
_MAX_LOG_CHARS = 2048


class OutputParser(ABC):
    """Parses the standard output of one run, and records how the run went."""

    def __init__(self) -> None:
        self.has_text = False
        # The CLI reported that its turn was over.
        self.is_finished = False
        # Why the turn failed. It is cleared if the CLI recovers.
        self.error_message = ""
        self.http_status: int | None = None
        self.usage: TokenUsage | None = None
        # The end of the output that was not an event, to quote if the run fails.
        self.log_tail = ""

    @abstractmethod
    def feed(self, data: bytes) -> list[Chunk]:
        """Return the chunks that `data` completes."""

    @abstractmethod
    def end(self) -> list[Chunk]:
        """Return the chunks that are left when the output ends."""

    def _append_log(self, text: str) -> None:
        self.log_tail = (self.log_tail + text)[-_MAX_LOG_CHARS:]


class PlainTextParser(OutputParser):
    """Treats everything that is printed as the reply."""

    def __init__(self) -> None:
        super().__init__()
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")

    def feed(self, data: bytes) -> list[Chunk]:
        return self._text_chunks(self._decoder.decode(data))

    def end(self) -> list[Chunk]:
        self.is_finished = True
        return self._text_chunks(self._decoder.decode(b"", final=True))

    def _text_chunks(self, text: str) -> list[Chunk]:
        self.has_text = self.has_text or bool(text.strip())
        self._append_log(text)
        return [Text(text)] if text else []


class JsonLinesParser(OutputParser):
    """The base for CLIs that print one JSON event a line, perhaps mixed with other output."""

    def __init__(self) -> None:
        super().__init__()
        self._splitter = LineSplitter()
        # Goes before the next text, so that a reply never ends in a paragraph break.
        self._pending_break = ""

    def feed(self, data: bytes) -> list[Chunk]:
        return [chunk for line in self._splitter.feed(data) for chunk in self._read_line(line)]

    def end(self) -> list[Chunk]:
        return list(self._read_line(self._splitter.flush()))

    @abstractmethod
    def _read_event(self, kind: str, event: Any) -> Iterator[Chunk]:
        """Yield the chunks in one event, whose `type` is `kind`. Unknown kinds are ignored."""

    def _read_line(self, line: bytes) -> Iterator[Chunk]:
        # Other output may precede an event on its line.
        event_start = max(0, line.find(b'{"'))
        event = parse_json(line[event_start:])
        if kind := text_at(event, "type"):
            yield from self._read_event(kind, event)
        elif line.strip():
            self._append_log("\n" + line.decode(errors="replace"))

    def _emit_text(self, text: str) -> Iterator[Chunk]:
        if text:
            yield Text(self._pending_break + text)
            self._pending_break = ""
            self.has_text = self.has_text or bool(text.strip())

    def _end_paragraph(self) -> None:
        self._pending_break = "\n\n" if self.has_text else ""

    def _tool_activity(self, tool: str, arguments: Any) -> Activity:
        """Describe a tool call, which also ends the current paragraph."""
        self._end_paragraph()
        for key in _TARGET_KEYS:
            if target := text_at(arguments, key):
                return Activity(f"{tool} {target}".strip())
        return Activity(tool.strip())

    def _record_error(self, message: str, http_status: int = 0) -> None:
        self.error_message = message or "It reported an error, and no reason."
        if not http_status and (match := _HTTP_STATUS.search(message)):
            http_status = int(match[1])
        self.http_status = http_status or None

    def _record_success(self) -> None:
        self.is_finished = True
        self.error_message = ""
        self.http_status = None
